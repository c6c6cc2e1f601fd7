//! Evaluations on many machines. Temporal hands out ranges of items and retries them; a store holds all the data.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod attempt;
mod error;
mod share;
mod store_client;
mod submit;
mod temporal;
mod window;
mod worker;
mod workflow;

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use serde::{Deserialize, Serialize};
pub use store_client::Store;
pub use submit::{Event, SubmissionOptions, Submitter};
pub use temporal::Temporal;
pub use worker::{WorkerHost, serve};

/// Prompts and scorers differ between releases, so only workers of this one may answer.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// How often a worker says that it is alive, and looks whether a range is still its own.
const TICK: Duration = Duration::from_secs(2);

/// Time enough for every worker to have looked.
const NOTICE: Duration = Duration::from_secs(5);

/// What all the ranges of a shipment have in common. It travels through the store, never through Temporal.
#[derive(Debug, Serialize, Deserialize)]
struct SubmissionConfig {
    /// The arms, which only a [`WorkerHost`] reads.
    manifest: serde_json::Value,
    /// The models' settings, which only a [`WorkerHost`] reads.
    models: serde_json::Value,
    concurrency: NonZeroUsize,
    calls_a_minute: Option<NonZeroU32>,
}
