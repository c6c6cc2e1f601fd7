//! What submitters and workers agree on, and send each other.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Store;
use crate::window::{RangeDispatcher, RangeGrant};

/// Prompts and scorers differ between releases, so only workers of this one may answer.
pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// How often a worker says that it is alive, and looks whether a range is still its own.
pub(crate) const TICK: Duration = Duration::from_secs(2);

/// Time enough for every worker to have looked.
pub(crate) const NOTICE: Duration = Duration::from_secs(5);

/// What all the ranges of a submission have in common. It travels through the store, never through Temporal.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SubmissionConfig {
    /// The arms, which only a [`WorkerHost`] reads.
    pub manifest: serde_json::Value,
    /// The models' settings, which only a [`WorkerHost`] reads.
    pub models: serde_json::Value,
    pub concurrency: NonZeroUsize,
    pub calls_a_minute: Option<NonZeroU32>,
}

/// Where a submission is, and who may work on it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SubmissionAddress {
    pub release: String,
    pub store: Store,
    #[serde(rename = "shipment")]
    pub submission: String,
}

/// A range that is to be worked on.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ActivityInput {
    #[serde(rename = "label")]
    pub address: SubmissionAddress,
    #[serde(rename = "ticket")]
    pub grant: RangeGrant,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct WorkflowInput {
    #[serde(rename = "label")]
    pub address: SubmissionAddress,
    pub window: RangeDispatcher,
}
