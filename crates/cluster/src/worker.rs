//! A worker: it takes ranges from Temporal, and keeps the models of the submissions that they belong to.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use thoughtloom_providers::RateLimit;
use thoughtloom_runner::{Assigner, RangeRunner, Result, RunError};
use tokio::sync::Mutex;

use crate::Temporal;
use crate::protocol::{RELEASE, SubmissionAddress, SubmissionConfig};
use crate::share::RateShare;
use crate::store_client::StoreClient;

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

/// All that a worker needs for the ranges of one submission.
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

/// When a submission was last worked on or refused, and what was loaded or the reason.
type CachedSubmission = (Instant, Result<Arc<LoadedSubmission>>);

impl Worker {
    pub fn new(temporal: Temporal, host: impl WorkerHost, concurrency: Option<NonZeroUsize>) -> Self {
        Self { temporal, host: Box::new(host), concurrency, submissions: Mutex::default() }
    }

    /// A refusal is remembered for a while, so that a run which this worker cannot do costs it next to nothing.
    pub async fn loaded(&self, address: &SubmissionAddress) -> Result<Arc<LoadedSubmission>> {
        let mut submissions = self.submissions.lock().await;
        submissions.retain(|submission, (since, loaded)| match loaded {
            Ok(loaded) => {
                *submission == address.submission || Arc::strong_count(loaded) > 1 || since.elapsed() < IDLE_MODELS
            }
            Err(_) => since.elapsed() < REFUSING,
        });
        let loaded = match submissions.get(&address.submission) {
            Some((_, Err(refusal))) => return Err(refusal.clone()),
            Some((_, loaded)) => loaded.clone(),
            None => self.set_up(address).await.map(Arc::new),
        };
        if let Err(refusal) = &loaded {
            self.host.report(&format!("{}: given back, as {refusal}", address.submission));
        }
        submissions.insert(address.submission.clone(), (Instant::now(), loaded.clone()));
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
        let store_client = StoreClient::open(store, submission)?;
        let rate_limiter = RateLimit::default();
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
