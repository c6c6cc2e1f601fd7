//! Running jobs so that a kill loses only the calls in flight: the journal, the cap on cost, and the run file.
//!
//! A job is one strategy's try at one [`Task`]. What the task is and how its answer is scored are not known here.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod assignment;
mod cost_cap;
mod ending;
mod envelope;
mod error;
mod job;
mod journal;
mod plan;
mod range;
mod scheduler;
mod state;
mod store;

pub use assignment::{Assignment, ScoringOutcome, Task};
pub use ending::Ending;
pub use envelope::{seal, unseal};
pub use error::{Result, RunError};
pub use job::{Grade, Grading, Job, JournalEntry, Outcome};
pub use journal::Journal;
pub use plan::{Plan, Round, RunLimits, run_plan};
pub use range::{Assigner, JobRange, RangeRunner};
pub use scheduler::Progress;
pub use store::{
    ArmName, CacheHitStats, DatasetRecord, MET_OUTAGE, PromptVersions, QuestionRecord, RegisteredDataset, Registrar,
    ResultBatch, RunFile, Scope, Setting,
};
