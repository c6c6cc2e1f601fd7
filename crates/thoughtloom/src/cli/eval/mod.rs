//! `thoughtloom eval`, `report`, `score` and `items`.

mod data;
mod meter;
mod models;
mod report;
mod run;
mod score;

use clap::Subcommand;

use super::Exit;
use crate::Error;

#[derive(Debug, Subcommand)]
pub(super) enum EvalCommand {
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
