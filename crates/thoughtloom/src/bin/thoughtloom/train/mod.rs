//! `thoughtloom train`.

mod collect;
mod fit;
#[cfg(feature = "train")]
mod tune;
#[cfg(not(feature = "train"))]
#[path = "no_tune.rs"]
mod tune;

use clap::Subcommand;
use thoughtloom::Error;

use crate::process::Exit;

/// Train the Graph Theory Agent's selector and decomposer, or its baselines
#[derive(Debug, Subcommand)]
pub enum TrainCommand {
    Collect(Box<collect::Collect>),
    Fit(fit::Fit),
    /// Train a LoRA adapter to imitate replies
    Sft(tune::Sft),
    /// Train a LoRA adapter to prefer one reply to another
    Dpo(tune::Dpo),
}

impl TrainCommand {
    pub fn run(self) -> Result<Exit, Error> {
        match self {
            Self::Collect(collect) => collect.run(),
            Self::Fit(fit) => fit.run().map(|()| Exit::Done),
            Self::Sft(sft) => sft.run(),
            Self::Dpo(dpo) => dpo.run(),
        }
    }
}
