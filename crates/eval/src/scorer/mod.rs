//! Scorers other than a dataset's own rule: those that a spec names, and those that users write.

mod built_in;
mod exec;
mod fields;
mod interface;
mod judge;
mod no_model;
mod rubric;
mod scoring;
mod tolerance;

pub use self::built_in::BuiltInScorer;
pub use self::interface::{AnyScorer, Scorer};
pub(crate) use self::judge::Judge;
pub(crate) use self::no_model::without_a_model;
pub(crate) use self::scoring::Scoring;
