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
use thoughtloom_eval::Troupe;
use thoughtloom_eval::ship::Crew;
use thoughtloom_providers::Pace;
use tokio::sync::Mutex;

use crate::depot::Depot;
use crate::error::Result;
use crate::share::Share;
use crate::shift::Shift;
use crate::temporal::REFUSAL;
use crate::window::Receipt;
use crate::workflow::{Errand, Label, Shipment};
use crate::{ClusterError, Order, RELEASE, TICK, Temporal};

const IDLE_MODELS: Duration = Duration::from_secs(60);
const REFUSING: Duration = Duration::from_secs(30);

/// The machine that a worker runs on.
#[async_trait]
pub trait Host: Send + Sync + 'static {
    /// Starts the models that a submitter has described, with this machine's keys.
    async fn start(&self, models: serde_json::Value, concurrency: NonZeroUsize, pace: Pace) -> Result<Troupe, String>;

    /// Shows what the worker has done.
    fn report(&self, news: &str);
}

/// All that a worker needs for the ranges of one shipment.
#[derive(Debug)]
pub(crate) struct Post {
    pub depot: Depot,
    pub crew: Crew,
    pub share: Option<Share>,
}

pub(crate) struct Worker {
    pub temporal: Temporal,
    pub host: Box<dyn Host>,
    concurrency: Option<NonZeroUsize>,
    posts: Mutex<HashMap<String, Standby>>,
}

/// When a shipment was last worked on or refused, and its post or the reason.
type Standby = (Instant, Result<Arc<Post>>);

/// Works until `stop` completes, and then gives its ranges back. Without a concurrency, it takes each run's own.
pub async fn serve(
    temporal: Temporal,
    host: impl Host,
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
    let activities = Worker { temporal: temporal.clone(), host: Box::new(host), concurrency, posts: Mutex::default() };
    let options = WorkerOptions::new(&temporal.queue)
        .tuner(tuner.build())
        .max_heartbeat_throttle_interval(TICK)
        .sticky_queue_schedule_to_start_timeout(TICK)
        .graceful_shutdown_period(Duration::ZERO)
        .register_activities(activities)
        .register_workflow::<Shipment>();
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
    pub(crate) async fn work(self: Arc<Self>, ctx: ActivityContext, errand: Errand) -> Result<Receipt, ActivityError> {
        let shift = Shift::new(&self, &errand);
        let heartbeats = async {
            while ctx.record_heartbeat(shift.pulse()).await.is_ok() {
                tokio::time::sleep(TICK).await;
            }
        };
        let (range, shipment) = (errand.ticket.range, &errand.label.shipment);
        let done = tokio::select! {
            done = shift.work() => done,
            () = heartbeats => return Err(ActivityError::cancelled()),
            () = ctx.cancelled() => return Err(ActivityError::cancelled()),
        };
        let refusal = |error| ApplicationFailure::builder(error).type_name(REFUSAL.into()).build();
        let receipt = done.map_err(|error: ClusterError| ActivityError::application(refusal(error)))?;
        self.host.report(&format!("{shipment}, range {range}: {}", plural(shift.pulse().results as u64, "result")));
        Ok(receipt)
    }
}

impl Worker {
    /// A refusal is remembered for a while, so that a run which this worker cannot do costs it next to nothing.
    pub async fn post(&self, label: &Label) -> Result<Arc<Post>> {
        let mut posts = self.posts.lock().await;
        posts.retain(|shipment, (since, post)| match post {
            Ok(post) => *shipment == label.shipment || Arc::strong_count(post) > 1 || since.elapsed() < IDLE_MODELS,
            Err(_) => since.elapsed() < REFUSING,
        });
        let post = match posts.get(&label.shipment) {
            Some((_, Err(refusal))) => return Err(refusal.clone()),
            Some((_, post)) => post.clone(),
            None => self.set_up(label).await.map(Arc::new),
        };
        if let Err(refusal) = &post {
            self.host.report(&format!("{}: given back, as {refusal}", label.shipment));
        }
        posts.insert(label.shipment.clone(), (Instant::now(), post.clone()));
        post
    }

    async fn set_up(&self, Label { release, store, shipment }: &Label) -> Result<Post> {
        if release != RELEASE {
            let problem =
                format!("the run is of Thoughtloom {release} and the worker of {RELEASE}; install the same on both");
            return Err(ClusterError::Input(problem));
        }
        let (depot, pace) = (Depot::open(store, shipment)?, Pace::default());
        let order: Order = depot.demand("order").await?;
        let concurrency = self.concurrency.unwrap_or(order.concurrency);
        let troupe = self.host.start(order.models, concurrency, pace.clone()).await.map_err(ClusterError::Input)?;
        let crew = Crew::new(&order.manifest, &troupe, concurrency)?;
        Ok(Post { depot, crew, share: order.calls_a_minute.map(|rate| Share::new(pace, rate)) })
    }
}
