//! The activity that works on one range.

use std::sync::Arc;

use temporalio_macros::activities;
use temporalio_sdk::ApplicationFailure;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use thoughtloom_core::text::plural;
use thoughtloom_runner::RunError;

use crate::attempt::RangeAttempt;
use crate::protocol::{ActivityInput, TICK};
use crate::temporal::REFUSAL;
use crate::window::RangeOutcome;
use crate::worker::Worker;

pub(crate) struct Activities(pub Worker);

#[activities]
impl Activities {
    #[activity(name = "thoughtloom-range-v1")]
    pub(crate) async fn work(
        self: Arc<Self>,
        ctx: ActivityContext,
        activity: ActivityInput,
    ) -> Result<RangeOutcome, ActivityError> {
        let attempt = RangeAttempt::new(&self.0, &activity);
        let heartbeats = async {
            while ctx.record_heartbeat(attempt.heartbeat()).await.is_ok() {
                tokio::time::sleep(TICK).await;
            }
        };
        let range = activity.grant.range;
        let submission = &activity.address.submission;
        let done = tokio::select! {
            done = attempt.work() => done,
            () = heartbeats => return Err(ActivityError::cancelled()),
            () = ctx.cancelled() => return Err(ActivityError::cancelled()),
        };
        let refusal = |error| ApplicationFailure::builder(error).type_name(REFUSAL.into()).build();
        let outcome = done.map_err(|error: RunError| ActivityError::application(refusal(error)))?;
        self.0
            .host
            .report(&format!("{submission}, range {range}: {}", plural(attempt.heartbeat().results as u64, "result")));
        Ok(outcome)
    }
}
