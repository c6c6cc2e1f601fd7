//! A worker: it takes ranges from Temporal, and keeps the models of the shipments that they belong to.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{ApplicationFailure, Runtime, WorkerOptions};
use thoughtloom_core::text::plural;
use thoughtloom_providers::RateLimit;
use thoughtloom_runner::Assigner;
use thoughtloom_runner::RangeRunner;
use tokio::sync::Mutex;

use crate::attempt::RangeAttempt;
use crate::share::RateShare;
use crate::store_client::StoreClient;
use crate::temporal::REFUSAL;
use crate::window::RangeOutcome;
use crate::workflow::{ActivityInput, EvalWorkflow, SubmissionAddress};
use crate::{RELEASE, SubmissionConfig, TICK, Temporal};
use thoughtloom_runner::{Result, RunError};

const IDLE_MODELS: Duration = Duration::from_secs(60);
const REFUSING: Duration = Duration::from_secs(30);

/// The machine that a worker runs on.
#[async_trait]
pub trait WorkerHost: Send + Sync + 'static {
    /// Starts the models that a submitter has described, with this machine's keys, and gives the arms their strategies.
    async fn start(
        &self,
        manifest: serde_json::Value,
        models: serde_json::Value,
        concurrency: NonZeroUsize,
        rate_limit: RateLimit,
    ) -> Result<Box<dyn Assigner>, String>;

    /// Shows what the worker has done.
    fn report(&self, news: &str);
}

/// All that a worker needs for the ranges of one shipment.
#[derive(Debug)]
pub(crate) struct LoadedSubmission {
    pub store_client: StoreClient,
    pub range_runner: RangeRunner,
    pub share: Option<RateShare>,
}

pub(crate) struct Worker {
    pub temporal: Temporal,
    pub host: Box<dyn WorkerHost>,
    concurrency: Option<NonZeroUsize>,
    submissions: Mutex<HashMap<String, CachedSubmission>>,
}

/// When a shipment was last worked on or refused, and its post or the reason.
type CachedSubmission = (Instant, Result<Arc<LoadedSubmission>>);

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
    let activities =
        Worker { temporal: temporal.clone(), host: Box::new(host), concurrency, submissions: Mutex::default() };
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
        tokio::time::sleep(crate::NOTICE).await;
    };
    tokio::select! {
        ran = worker.run() => ran.map_err(|error| temporal.failed(&error)),
        () = stopping => Ok(()),
    }
}

#[activities]
impl Worker {
    #[activity(name = "thoughtloom-range-v1")]
    pub(crate) async fn work(
        self: Arc<Self>,
        ctx: ActivityContext,
        activity: ActivityInput,
    ) -> Result<RangeOutcome, ActivityError> {
        let attempt = RangeAttempt::new(&self, &activity);
        let heartbeats = async {
            while ctx.record_heartbeat(attempt.heartbeat()).await.is_ok() {
                tokio::time::sleep(TICK).await;
            }
        };
        let (range, submission) = (activity.ticket.range, &activity.label.submission);
        let done = tokio::select! {
            done = attempt.work() => done,
            () = heartbeats => return Err(ActivityError::cancelled()),
            () = ctx.cancelled() => return Err(ActivityError::cancelled()),
        };
        let refusal = |error| ApplicationFailure::builder(error).type_name(REFUSAL.into()).build();
        let outcome = done.map_err(|error: RunError| ActivityError::application(refusal(error)))?;
        self.host
            .report(&format!("{submission}, range {range}: {}", plural(attempt.heartbeat().results as u64, "result")));
        Ok(outcome)
    }
}

impl Worker {
    /// A refusal is remembered for a while, so that a run which this worker cannot do costs it next to nothing.
    pub async fn loaded(&self, label: &SubmissionAddress) -> Result<Arc<LoadedSubmission>> {
        let mut submissions = self.submissions.lock().await;
        submissions.retain(|submission, (since, loaded)| match loaded {
            Ok(loaded) => {
                *submission == label.submission || Arc::strong_count(loaded) > 1 || since.elapsed() < IDLE_MODELS
            }
            Err(_) => since.elapsed() < REFUSING,
        });
        let loaded = match submissions.get(&label.submission) {
            Some((_, Err(refusal))) => return Err(refusal.clone()),
            Some((_, loaded)) => loaded.clone(),
            None => self.set_up(label).await.map(Arc::new),
        };
        if let Err(refusal) = &loaded {
            self.host.report(&format!("{}: given back, as {refusal}", label.submission));
        }
        submissions.insert(label.submission.clone(), (Instant::now(), loaded.clone()));
        loaded
    }

    async fn set_up(
        &self,
        SubmissionAddress { release, store, submission }: &SubmissionAddress,
    ) -> Result<LoadedSubmission> {
        if release != RELEASE {
            let problem =
                format!("the run is of Thoughtloom {release} and the worker of {RELEASE}; install the same on both");
            return Err(RunError::Input(problem));
        }
        let (store_client, rate_limiter) = (StoreClient::open(store, submission)?, RateLimit::default());
        let order: SubmissionConfig = store_client.require("order").await?;
        let concurrency = self.concurrency.unwrap_or(order.concurrency);
        let assigner = self.host.start(order.manifest, order.models, concurrency, rate_limiter.clone()).await;
        let range_runner = RangeRunner::new(assigner.map_err(RunError::Input)?, concurrency);
        Ok(LoadedSubmission {
            store_client,
            range_runner,
            share: order.calls_a_minute.map(|rate| RateShare::new(rate_limiter, rate)),
        })
    }
}
