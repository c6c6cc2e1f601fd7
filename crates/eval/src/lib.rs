//! Evaluations: datasets, scorers, the plan of what to run, and reports.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod data;
mod item;
mod plan;
mod remark;
mod replies;
mod report;
mod score;
mod scorer;

pub use data::{Columns, Dataset, DatasetKind, LoadOptions, Mirrors, ScoringRule, download, is_downloadable};
pub use item::{GraphForm, Item};
pub use plan::{EqualCost, EvalModels, EvalPlan, Evaluation, ModelSetup, assigner, prompt_version};
pub use replies::score_replies;
pub use report::{Report, Winner, stats};
pub use score::Score;
pub use scorer::{AnyScorer, Scorer};
