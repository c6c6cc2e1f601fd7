//! Doing the work of evaluations that were sent to Temporal.

use std::num::NonZeroUsize;

use async_trait::async_trait;
use serde_json::Value;
use thoughtloom_cluster::{Temporal, WorkerHost, serve};
use thoughtloom_eval::{AnyScorer, Scorer, assigner};
use thoughtloom_providers::RateLimit;
use thoughtloom_runner::Assigner;
use thoughtloom_strategies::register_sampler;

use super::configurations::ModelConfigurations;
use super::options::DEFAULT_QUEUE;
use crate::error::{Error, IntoError};
use crate::loom::Loom;
use crate::progress::Progress;

/// Does the work of evaluations that were sent to [workers](crate::ClusterOptions).
///
/// Each run says which models to call, and keys come from this machine's variables. Of its loom, a worker uses the
/// registry, the base URL, the concurrency, the threads and the home. It gives back work whose strategy or scorer it lacks.
///
/// ```no_run
/// # async fn work() -> Result<(), thoughtloom::Error> {
/// let loom = thoughtloom::Loom::builder().concurrency(8).build_lazily()?;
/// loom.worker("127.0.0.1:7233").task_queue("gpus").run(std::future::pending()).await
/// # }
/// ```
#[must_use]
pub struct Worker {
    loom: Loom,
    temporal: String,
    task_queue: String,
    scorers: Vec<AnyScorer>,
}

impl Loom {
    /// Starts setting up a worker for the Temporal server at `HOST:PORT`. `TEMPORAL_*` variables give its namespace and key.
    pub fn worker(&self, temporal: impl Into<String>) -> Worker {
        Worker { loom: self.clone(), temporal: temporal.into(), task_queue: DEFAULT_QUEUE.into(), scorers: Vec::new() }
    }
}

impl Worker {
    /// Sets the queue to listen on. The default is `thoughtloom`.
    pub fn task_queue(mut self, name: impl Into<String>) -> Self {
        self.task_queue = name.into();
        self
    }

    /// Adds a scorer that runs may name. It has the built-in ones already, but for those that run a command.
    pub fn scorer(mut self, scorer: impl Scorer + 'static) -> Self {
        self.scorers.push(AnyScorer::new(scorer));
        self
    }

    /// Works until `shutdown` completes, and then gives its ranges back.
    pub async fn run(self, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        let temporal = Temporal::connect(&self.temporal, &self.task_queue).await.map_err(IntoError::into_error)?;
        let mut registry = self.loom.registry().0.clone();
        register_sampler(&mut registry)?;
        let host = Host { loom: self.loom, registry, scorers: self.scorers };
        host.report(&format!("Listening on the queue {} at {}", self.task_queue, self.temporal));
        let concurrency = host.loom.0.overrides.concurrency.and_then(NonZeroUsize::new);
        serve(temporal, host, concurrency, shutdown).await.map_err(IntoError::into_error)
    }
}

impl std::fmt::Debug for Worker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Worker").field("task_queue", &self.task_queue).finish_non_exhaustive()
    }
}

/// What this machine has for a run's arms.
struct Host {
    loom: Loom,
    registry: thoughtloom_core::Registry,
    scorers: Vec<AnyScorer>,
}

#[async_trait]
impl WorkerHost for Host {
    async fn start(
        &self,
        manifest: Value,
        models: Value,
        concurrency: NonZeroUsize,
        rate_limit: RateLimit,
    ) -> Result<Box<dyn Assigner>, String> {
        let configurations: ModelConfigurations =
            serde_json::from_value(models).map_err(|_| "the run's models are damaged")?;
        let models =
            configurations.start(&self.loom, concurrency, &rate_limit).await.map_err(|error| error.to_string())?;
        assigner(manifest, &models, &self.registry, &self.scorers)
    }

    fn report(&self, news: &str) {
        self.loom.0.listener.tell(Progress::Status(news));
    }
}
