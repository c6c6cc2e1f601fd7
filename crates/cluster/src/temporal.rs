//! Reaching Temporal, and asking it how a submission stands.

use std::collections::HashSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use temporalio_client::envconfig::{ConfigError, LoadClientConfigProfileOptions};
use temporalio_client::{
    Client, ClientOptions, Connection, ConnectionOptions, NamespacedClient, UntypedWorkflow, WorkflowExecutionStatus,
};
use temporalio_common::envconfig::load_client_config_profile;
use temporalio_common::protos::temporal::api::enums::v1::PendingActivityState;
use temporalio_common::protos::temporal::api::failure::v1::Failure;
use temporalio_common::protos::temporal::api::failure::v1::failure::FailureInfo;
use temporalio_common::protos::temporal::api::workflow::v1::PendingActivityInfo;
use thoughtloom_core::text::excerpt;
use thoughtloom_hints::Hint;
use thoughtloom_runner::{Result, RunError};

use crate::error::root_cause;
use crate::window::Completion;

const PATIENCE: Duration = Duration::from_secs(20);

/// The type of a failure whose message is ours.
pub(crate) const REFUSAL: &str = "Refusal";

/// A connection to Temporal, and the task queue that is used there.
#[derive(Debug, Clone)]
pub struct Temporal {
    pub(crate) client: Client,
    pub(crate) address: String,
    pub(crate) queue: String,
}

/// What a worker says with each heartbeat.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Heartbeat {
    pub range: u32,
    pub results: usize,
    pub cost: f64,
    /// Why it is waiting for the store.
    pub trouble: Option<String>,
}

/// A range that is out.
#[derive(Debug)]
pub(crate) struct PendingRange {
    /// Who is at work on it.
    pub worker: Option<String>,
    pub heartbeat: Option<Heartbeat>,
    /// Why the last worker gave it back.
    pub refusal: Option<String>,
}

#[derive(Debug)]
pub(crate) enum WorkflowStatus {
    Running(Vec<PendingRange>),
    /// It has no verdict if it was ended from outside.
    Over(Option<Completion>),
    /// It was never started, or Temporal has forgotten it.
    Unknown,
}

impl Temporal {
    /// The namespace, TLS and the API key are read from Temporal's own variables and configuration file.
    pub async fn connect(address: &str, queue: &str) -> Result<Self> {
        if address.contains(['@', '?']) {
            return Err(RunError::Input(format!(
                "give {} as HOST:PORT, and any key in TEMPORAL_API_KEY",
                Hint::Workers
            )));
        }
        let mut profile =
            load_client_config_profile(LoadClientConfigProfileOptions::default(), None).map_err(unusable)?;
        profile.address = Some(address.into());
        if address.starts_with("https://") {
            profile.tls.get_or_insert_default();
        }
        let namespace = profile.namespace.clone().unwrap_or("default".into());
        let connecting = Connection::connect(ConnectionOptions::try_from(profile).map_err(unusable)?);
        let connection = tokio::time::timeout(PATIENCE, connecting).await.map_err(|late| failed(address, &late))?;
        let connection = connection.map_err(|error| failed(address, &error))?;
        let client = Client::new(connection, ClientOptions::new(namespace).build());
        let client = client.map_err(|error| failed(address, &error))?;
        let temporal = Self { client, address: address.into(), queue: queue.into() };
        // Connecting alone tries neither the namespace nor, on some servers, the key.
        temporal.status("thoughtloom").await.map(|_| temporal)
    }

    /// The ranges of a workflow that are out. `None` if it is not running.
    pub(crate) async fn pending(&self, submission: &str) -> Result<Option<Vec<PendingRange>>> {
        let handle = self.client.get_workflow_handle::<UntypedWorkflow>(submission);
        let description = handle.describe(Default::default()).await.map_err(|error| self.failed(&error))?;
        let is_running = is_running(description.status());
        Ok(is_running.then(|| description.into_raw().pending_activities.into_iter().map(PendingRange::from).collect()))
    }

    /// The address and the namespace, outside which a submission's id means nothing.
    pub(crate) fn place(&self) -> String {
        format!("{}, namespace {}", self.address, self.client.namespace())
    }

    pub(crate) fn failed(&self, error: &(dyn std::error::Error + 'static)) -> RunError {
        failed(&self.address, error)
    }
}

impl PendingRange {
    /// How many workers are at work on these.
    pub fn workers(ranges: &[Self]) -> usize {
        ranges.iter().filter_map(|range| range.worker.as_ref()).collect::<HashSet<_>>().len()
    }
}

impl From<PendingActivityInfo> for PendingRange {
    fn from(activity: PendingActivityInfo) -> Self {
        let is_started = activity.state() == PendingActivityState::Started;
        let details = activity.heartbeat_details.and_then(|details| details.payloads.into_iter().next());
        let is_ours = |failure: &Failure| match &failure.failure_info {
            Some(FailureInfo::ApplicationFailureInfo(info)) => info.r#type == REFUSAL,
            _ => false,
        };
        Self {
            worker: is_started.then_some(activity.last_worker_identity),
            heartbeat: details.and_then(|payload| serde_json::from_slice(&payload.data).ok()),
            refusal: activity.last_failure.filter(is_ours).map(|failure| failure.message),
        }
    }
}

fn failed(address: &str, error: &(dyn std::error::Error + 'static)) -> RunError {
    // A status is only ever shown whole, with its metadata.
    let cause = root_cause(error);
    let message = cause.split_once("message: \"").and_then(|(_, rest)| rest.split('"').next());
    RunError::System(format!(
        "Temporal at {address}: {}; check that it runs, and the TEMPORAL_* variables for its namespace, TLS and key",
        excerpt(message.unwrap_or(&cause).trim_end_matches('.'), 200)
    ))
}

/// A parser's report goes on to quote the line, which may hold a key.
fn unusable(error: ConfigError) -> RunError {
    let problem = error.to_string().lines().next().unwrap_or_default().to_owned();
    RunError::Input(format!("Temporal's settings: {problem}; check {}, TEMPORAL_* and temporal.toml", Hint::Workers))
}

pub(crate) fn is_running(status: WorkflowExecutionStatus) -> bool {
    use WorkflowExecutionStatus::{ContinuedAsNew, Paused, Running};
    matches!(status, Running | ContinuedAsNew | Paused)
}
