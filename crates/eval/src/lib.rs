//! Evaluations: datasets, scorers, the runner, run files and reports.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod data;
mod error;
mod item;
mod replies;
mod report;
mod run;
mod score;
pub mod ship;
mod store;
mod teach;

pub use data::{Columns, Dataset, Kind, LoadOptions, Mirrors, Scorer, download, is_downloadable};
pub use error::EvalError;
pub use item::{Form, Item};
pub use replies::score_replies;
pub use report::{Report, Winner, stats};
pub use run::{Ending, EvalModels, EvalPlan, Evaluation, ModelSetup, Progress, Round};
pub use score::{Grade, Score};
pub use store::{ResultBatch, RunFile};
pub use teach::{Fit, TrainingExamples, TrainingSource, fit};

/// A hash of some texts that is the same on every machine and in every release.
fn digest<T: AsRef<[u8]>>(texts: impl IntoIterator<Item = T>) -> u64 {
    let mut hasher = blake3::Hasher::new();
    for text in texts {
        hasher.update(&(text.as_ref().len() as u64).to_le_bytes()).update(text.as_ref());
    }
    u64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().expect("a hash has 32 bytes"))
}
