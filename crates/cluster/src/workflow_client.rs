//! Starting, following and ending a workflow.

use temporalio_client::errors::{WorkflowGetResultError, WorkflowInteractionError, WorkflowStartError};
use temporalio_client::{Client, WorkflowExecutionStatus, WorkflowHandle, WorkflowStartOptions};
use thoughtloom_runner::Result;

use crate::protocol::WorkflowInput;
use crate::temporal::{PendingRange, Temporal, WorkflowStatus, is_running};
use crate::workflow::EvalWorkflow;

impl Temporal {
    pub(crate) async fn start(&self, input: WorkflowInput) -> Result {
        let options = WorkflowStartOptions::new(&self.queue, &input.address.submission).build();
        match self.client.start_workflow(EvalWorkflow::run, input, options).await {
            Ok(_) | Err(WorkflowStartError::AlreadyStarted { .. }) => Ok(()),
            Err(error) => Err(self.failed(&error)),
        }
    }

    /// Unlike a query, this needs no worker.
    pub(crate) async fn status(&self, submission: &str) -> Result<WorkflowStatus> {
        let handle = self.handle(submission);
        let description = match handle.describe(Default::default()).await {
            Err(WorkflowInteractionError::NotFound(status)) if !status.message().starts_with("Namespace") => {
                return Ok(WorkflowStatus::Unknown);
            }
            described => described.map_err(|error| self.failed(&error))?,
        };
        Ok(match description.status() {
            status if is_running(status) => WorkflowStatus::Running(
                description.into_raw().pending_activities.into_iter().map(PendingRange::from).collect(),
            ),
            WorkflowExecutionStatus::Completed => match handle.get_result(Default::default()).await {
                Err(error @ WorkflowGetResultError::Rpc(_)) => return Err(self.failed(&error)),
                completion => WorkflowStatus::Over(completion.ok()),
            },
            _ => WorkflowStatus::Over(None),
        })
    }

    /// Unlike a request to cancel, this needs no worker.
    pub(crate) async fn terminate(&self, submission: &str) -> Result {
        match self.handle(submission).terminate(Default::default()).await {
            Ok(()) | Err(WorkflowInteractionError::NotFound(_)) => Ok(()),
            Err(error) => Err(self.failed(&error)),
        }
    }

    pub(crate) fn handle(&self, submission: &str) -> WorkflowHandle<Client, EvalWorkflow> {
        self.client.get_workflow_handle(submission)
    }
}
