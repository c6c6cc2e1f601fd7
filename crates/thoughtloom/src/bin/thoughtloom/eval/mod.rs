//! `thoughtloom run`, `eval`, `tune`, `report`, `score` and `items`.

mod data;
mod evaluate;
mod report;
mod run;
mod runner;
mod score;
mod texts;
mod tune;

use clap::Subcommand;
use thoughtloom::Error;

pub use self::runner::RunnerArgs;
#[cfg(feature = "cluster")]
pub use self::texts::scorer;
use crate::process::Exit;

#[derive(Debug, Subcommand)]
pub enum EvalCommand {
    Run(Box<run::Run>),
    Eval(Box<evaluate::Eval>),
    Tune(Box<tune::Tune>),
    Report(report::ReportCommand),
    Score(Box<score::Score>),
    Items(Box<score::Items>),
}

impl EvalCommand {
    pub fn run(self) -> Result<Exit, Error> {
        match self {
            Self::Eval(eval) => return eval.run(),
            Self::Report(report) => return report.run(),
            Self::Tune(tune) => return tune.run(),
            Self::Run(run) => return run.run(),
            Self::Score(score) => score.run()?,
            Self::Items(items) => items.run()?,
        }
        Ok(Exit::Done)
    }
}
