//! The workflow. Its history holds numbers and the store's address, and nothing else.

use std::time::Duration;

use futures::future::select_all;
use serde::{Deserialize, Serialize};
use temporalio_client::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{ActivityOptions, ContinueAsNewOptions, WorkflowContext, WorkflowResult};

use crate::Store;
use crate::window::{Completion, RangeGrant, Window};
use crate::worker::Worker;

/// Temporal warns of a history at 10,240 events, and ends it at 51,200. A range takes up to six.
const MOST_EVENTS: u32 = 9_000;

/// A worker that is silent for this long is taken to be gone.
const SILENCE: Duration = Duration::from_secs(15);

/// Heartbeats find a dead worker, so a live one may take as long as its model needs.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// Where a shipment is, and who may work on it.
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
    pub label: SubmissionAddress,
    pub ticket: RangeGrant,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct WorkflowInput {
    pub label: SubmissionAddress,
    pub window: Window,
}

#[workflow]
#[derive(Debug, Default)]
pub(crate) struct EvalWorkflow;

#[workflow_methods]
impl EvalWorkflow {
    /// The name must change whenever the steps do, so that no worker replays a history that it would not have made.
    #[run(name = "thoughtloom-shipment-v1")]
    pub(crate) async fn run(ctx: &mut WorkflowContext<Self>, input: WorkflowInput) -> WorkflowResult<Completion> {
        let (WorkflowInput { label, mut window }, mut out) = (input, Vec::new());
        loop {
            while ctx.history_length() < MOST_EVENTS
                && let Some(ticket) = window.issue()
            {
                let outcome =
                    ctx.execute_activity(Worker::work, ActivityInput { label: label.clone(), ticket }, options());
                out.push(Box::pin(async move { (ticket, outcome.await) }));
            }
            if out.is_empty() {
                if window.waiting() > 0 {
                    ctx.continue_as_new(WorkflowInput { label, window }, ContinueAsNewOptions::default())?;
                }
                return Ok(Completion::Finished);
            }
            // This polls in a fixed order, as a replay needs.
            let ((ticket, outcome), _, others) = select_all(out).await;
            if let Some(verdict) = window.settle(ticket, outcome?) {
                return Ok(verdict);
            }
            out = others;
        }
    }
}

/// A range is tried without end, since what one worker cannot do another may.
fn options() -> ActivityOptions {
    let retry = RetryPolicy::builder().maximum_interval(Duration::from_secs(10)).build();
    ActivityOptions::with_start_to_close_timeout(LONGEST_ATTEMPT).heartbeat_timeout(SILENCE).retry_policy(retry).build()
}
