//! The workflow. Its history holds numbers and the store's address, and nothing else.

use std::time::Duration;

use futures::future::select_all;
use serde::{Deserialize, Serialize};
use temporalio_client::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{ActivityOptions, ContinueAsNewOptions, WorkflowContext, WorkflowResult};

use crate::Store;
use crate::window::{Ticket, Verdict, Window};
use crate::worker::Worker;

/// Temporal warns of a history at 10,240 events, and ends it at 51,200. A range takes up to six.
const MOST_EVENTS: u32 = 9_000;

/// A worker that is silent for this long is taken to be gone.
const SILENCE: Duration = Duration::from_secs(15);

/// Heartbeats find a dead worker, so a live one may take as long as its model needs.
const LONGEST_SHIFT: Duration = Duration::from_secs(30 * 24 * 3600);

/// Where a shipment is, and who may work on it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Label {
    pub release: String,
    pub store: Store,
    pub shipment: String,
}

/// A range that is to be worked on.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Errand {
    pub label: Label,
    pub ticket: Ticket,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Charter {
    pub label: Label,
    pub window: Window,
}

#[workflow]
#[derive(Debug, Default)]
pub(crate) struct Shipment;

#[workflow_methods]
impl Shipment {
    /// The name must change whenever the steps do, so that no worker replays a history that it would not have made.
    #[run(name = "thoughtloom-shipment-v1")]
    pub(crate) async fn run(ctx: &mut WorkflowContext<Self>, charter: Charter) -> WorkflowResult<Verdict> {
        let (Charter { label, mut window }, mut out) = (charter, Vec::new());
        loop {
            while ctx.history_length() < MOST_EVENTS
                && let Some(ticket) = window.issue()
            {
                let receipt = ctx.execute_activity(Worker::work, Errand { label: label.clone(), ticket }, options());
                out.push(Box::pin(async move { (ticket, receipt.await) }));
            }
            if out.is_empty() {
                if window.waiting() > 0 {
                    ctx.continue_as_new(Charter { label, window }, ContinueAsNewOptions::default())?;
                }
                return Ok(Verdict::Finished);
            }
            // This polls in a fixed order, as a replay needs.
            let ((ticket, receipt), _, others) = select_all(out).await;
            if let Some(verdict) = window.settle(ticket, receipt?) {
                return Ok(verdict);
            }
            out = others;
        }
    }
}

/// A range is tried without end, since what one worker cannot do another may.
fn options() -> ActivityOptions {
    let retry = RetryPolicy::builder().maximum_interval(Duration::from_secs(10)).build();
    ActivityOptions::with_start_to_close_timeout(LONGEST_SHIFT).heartbeat_timeout(SILENCE).retry_policy(retry).build()
}
