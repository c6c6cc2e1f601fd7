//! `thoughtloom eval`, `report`, `score` and `items`.

mod data;
mod report;
mod run;
mod runner;
mod score;

use clap::Subcommand;
use thoughtloom::Error;

pub use self::runner::RunnerArgs;
use crate::process::Exit;

#[derive(Debug, Subcommand)]
pub enum EvalCommand {
    Eval(Box<run::Eval>),
    Report(report::ReportCommand),
    Score(Box<score::Score>),
    Items(Box<score::Items>),
}

impl EvalCommand {
    pub fn run(self) -> Result<Exit, Error> {
        match self {
            Self::Eval(eval) => return eval.run(),
            Self::Report(report) => report.run()?,
            Self::Score(score) => score.run()?,
            Self::Items(items) => items.run()?,
        }
        Ok(Exit::Done)
    }
}
