//! `thoughtloom eval`, `report`, `score` and `items`.

mod data;
pub(super) mod models;
mod report;
mod run;
mod runner;
mod score;

use std::collections::HashSet;

use clap::Subcommand;

pub(super) use self::data::DataArgs;
pub(super) use self::runner::{Design, Meter, Ran, RunnerArgs};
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

fn distinct<T, Key: std::hash::Hash + Eq>(mut items: Vec<T>, key: impl Fn(&T) -> Key) -> Vec<T> {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(key(item)));
    items
}
