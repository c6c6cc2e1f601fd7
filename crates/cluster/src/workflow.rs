//! The workflow. Its history holds numbers and the store's address, and nothing else.

use std::time::Duration;

use futures::future::select_all;
use temporalio_client::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{ActivityOptions, ContinueAsNewOptions, WorkflowContext, WorkflowResult};

use crate::activity::Activities;
use crate::protocol::{ActivityInput, WorkflowInput};
use crate::window::Completion;

/// Temporal warns of a history at 10,240 events, and ends it at 51,200. A range takes up to six.
const MOST_EVENTS: u32 = 9_000;

/// A worker that is silent for this long is taken to be gone.
const SILENCE: Duration = Duration::from_secs(15);

/// Heartbeats find a dead worker, so a live one may take as long as its model needs.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(30 * 24 * 3600);

#[workflow]
#[derive(Debug, Default)]
pub(crate) struct EvalWorkflow;

#[workflow_methods]
impl EvalWorkflow {
    /// The name must change whenever the steps do, so that no worker replays a history that it would not have made.
    #[run(name = "thoughtloom-shipment-v1")]
    pub(crate) async fn run(ctx: &mut WorkflowContext<Self>, input: WorkflowInput) -> WorkflowResult<Completion> {
        let WorkflowInput { address, mut window } = input;
        let mut out = Vec::new();
        loop {
            while ctx.history_length() < MOST_EVENTS
                && let Some(grant) = window.issue()
            {
                let outcome = ctx.execute_activity(
                    Activities::work,
                    ActivityInput { address: address.clone(), grant },
                    activity_options(),
                );
                out.push(Box::pin(async move { (grant, outcome.await) }));
            }
            if out.is_empty() {
                if window.waiting() > 0 {
                    ctx.continue_as_new(WorkflowInput { address, window }, ContinueAsNewOptions::default())?;
                }
                return Ok(Completion::Finished);
            }
            // This polls in a fixed order, as a replay needs.
            let ((grant, outcome), _, others) = select_all(out).await;
            if let Some(completion) = window.settle(grant, outcome?) {
                return Ok(completion);
            }
            out = others;
        }
    }
}

/// A range is tried without end, since what one worker cannot do another may.
fn activity_options() -> ActivityOptions {
    let retry = RetryPolicy::builder().maximum_interval(Duration::from_secs(10)).build();
    ActivityOptions::with_start_to_close_timeout(LONGEST_ATTEMPT).heartbeat_timeout(SILENCE).retry_policy(retry).build()
}
