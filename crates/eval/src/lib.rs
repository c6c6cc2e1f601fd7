//! Evaluations: datasets, scorers, the plan of what to run, and reports.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod batch;
mod data;
mod framing;
mod item;
mod plan;
mod remark;
mod replies;
mod report;
mod rescore;
mod score;
mod scorer;
mod template;

pub use batch::{Batch, RowCounts};
pub use data::{Columns, Dataset, DatasetKind, LoadOptions, Mirrors, ScoringRule, download, is_downloadable};
pub use framing::Prompts;
pub use item::{GraphForm, Item};
pub use plan::{
    EqualCost, EvalModels, EvalPlan, Evaluation, ModelSetup, Trial, TrialPlan, TrialSet, assigner, prompt_version,
};
pub use replies::score_replies;
pub use report::{DEFAULT_MARGIN, PAGE_STYLE, Report, Winner, percent, plot, stats};
pub use rescore::rescore;
pub use score::Score;
pub use scorer::{AnyScorer, BuiltInScorer, Scorer};
pub use template::Template;
