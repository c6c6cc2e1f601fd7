//! Scorers other than a dataset's own rule: a judge model, and those that users write.

mod interface;
mod judge;
mod scoring;

pub use self::interface::{AnyScorer, Scorer};
pub(crate) use self::judge::Judge;
pub(crate) use self::scoring::Scoring;
