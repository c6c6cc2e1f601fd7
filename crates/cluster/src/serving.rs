//! Running a worker until it is told to stop.

use std::num::NonZeroUsize;
use std::time::Duration;

use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, WorkerOptions};
use thoughtloom_runner::Result;

use crate::Temporal;
use crate::activity::Activities;
use crate::protocol::TICK;
use crate::worker::{Worker, WorkerHost};
use crate::workflow::EvalWorkflow;

/// Works until `stop` completes, and then gives its ranges back. Without a concurrency, it takes each run's own.
pub async fn serve(
    temporal: Temporal,
    host: impl WorkerHost,
    concurrency: Option<NonZeroUsize>,
    stop: impl Future<Output = ()>,
) -> Result {
    // The second range fills the slots that the tail of the first leaves empty. More would starve other workers.
    let ranges = 2 + concurrency.map_or(0, |calls| calls.get() / 32);
    let tuner = TunerHolder::builder()
        .activity_task_slot_supplier(FixedSizeSlotSupplier::new(ranges))
        .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(8))
        .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(1))
        .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
    let activities = Activities(Worker::new(temporal.clone(), host, concurrency));
    let options = WorkerOptions::new(&temporal.queue)
        .tuner(tuner.build())
        .max_heartbeat_throttle_interval(TICK)
        .sticky_queue_schedule_to_start_timeout(TICK)
        .graceful_shutdown_period(Duration::ZERO)
        .register_activities(activities)
        .register_workflow::<EvalWorkflow>();
    let options = options.map_err(|error| temporal.failed(&error))?.build();
    let runtime = Runtime::from_current_tokio(Default::default()).map_err(|error| temporal.failed(&error))?;
    let worker = temporalio_sdk::Worker::new(&runtime, temporal.client.clone(), options);
    let mut worker = worker.map_err(|error| temporal.failed(&error))?;
    let shut_down = worker.shutdown_handle();
    let stopping = async {
        stop.await;
        shut_down();
        // If Temporal cannot be told, it will miss the heartbeats.
        tokio::time::sleep(crate::protocol::NOTICE).await;
    };
    tokio::select! {
        ran = worker.run() => ran.map_err(|error| temporal.failed(&error)),
        () = stopping => Ok(()),
    }
}
