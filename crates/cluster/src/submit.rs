//! The submitting side: sending rounds out, following them, and merging what comes back into the run file.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use futures::stream::FuturesUnordered;
use futures::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use thoughtloom_core::text::plural;
use thoughtloom_hints::Hint;
use thoughtloom_runner::{Ending, JobRange, Plan, Progress, Result, ResultBatch, Round, RunError, RunFile, seal};
use tokio::time::{Instant, sleep};

use crate::protocol::{NOTICE, RELEASE, SubmissionAddress, SubmissionConfig, WorkflowInput};
use crate::store_client::{StoreClient, TRANSFERS, name};
use crate::temporal::{PendingRange, WorkflowStatus};
use crate::window::{Completion, RangeDispatcher};
use crate::{Store, Temporal};

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

/// How long NFS may hide a file that another machine has written.
const FOLDER_LAG: Duration = Duration::from_secs(60);

/// What the user has asked of the workers.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SubmissionOptions {
    /// Where the data goes.
    pub store: Store,
    /// The most ranges that are out at once.
    pub window: u32,
    /// The most dollars for all that the run file holds.
    pub cap: Option<f64>,
    /// The most calls to hosted models, for all workers together.
    pub calls_a_minute: Option<NonZeroU32>,
}

/// What a run file remembers of work that is out.
#[derive(Debug, Serialize, Deserialize)]
struct SubmissionRecord {
    #[serde(rename = "shipment")]
    submission: String,
    temporal: String,
    queue: String,
    #[serde(rename = "terms")]
    options: SubmissionOptions,
    /// The run's progress when this went out.
    total: usize,
    done: usize,
}

/// What a user should see.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// How far the run has got, and how many workers are at work on it.
    Progress(&'a Progress, usize),
    /// Why it is not getting on. The same trouble is told again and again while it lasts.
    Trouble(&'a str),
}

/// Has workers fill one run file. Its futures can be dropped at any point, and the workers go on.
#[derive(Debug)]
pub struct Submitter<'a, OnEvent> {
    /// Where the work is sent.
    pub temporal: Temporal,
    /// Where the results go.
    pub file: &'a RunFile,
    /// What is asked of the workers.
    pub options: SubmissionOptions,
    /// Whether to leave as soon as work is out, rather than wait for it.
    pub detaches: bool,
    /// What has been merged so far.
    pub progress: Progress,
    /// Whether workers would go on if this were dropped now.
    pub is_out: bool,
    /// Hears what happens.
    pub on_event: OnEvent,
}

impl<OnEvent: FnMut(Event<'_>)> Submitter<'_, OnEvent> {
    /// Attaches to any work that is out, and then sends what the file still lacks. `models` is for the workers' hosts.
    pub async fn run(
        &mut self,
        mut plan: impl Plan,
        concurrency: NonZeroUsize,
        models: serde_json::Value,
    ) -> Result<Ending> {
        if let Some(record) = self.record()? {
            let goes_on = match self.status(&record).await? {
                WorkflowStatus::Running(_) => self.check_terms(&record).map(|()| false)?,
                WorkflowStatus::Over(Some(Completion::CapReached)) => record.options.cap != self.options.cap,
                WorkflowStatus::Over(Some(_)) => false,
                WorkflowStatus::Over(None) | WorkflowStatus::Unknown => true,
            };
            match self.follow(&record).await? {
                Ending::Finished => {}
                Ending::CapReached | Ending::Stopped(_) if goes_on => {}
                ending => return Ok(ending),
            }
            self.progress.total = 0;
            self.progress.done = 0;
        }
        while let Some(round) = plan.next_round()? {
            round.add_to(&mut self.progress);
            if round.resumed < round.total {
                let record = self.send(round, models.clone(), concurrency).await?;
                match self.follow(&record).await? {
                    Ending::Finished => {}
                    ending => return Ok(ending),
                }
            }
        }
        Ok(Ending::Finished)
    }

    /// Stops the workers, and merges all that they have done.
    pub async fn cancel(&mut self) -> Result<Ending> {
        let nothing = || self.refuse(format!("no worker has any of its work; leave {} out", Hint::Cancel));
        let record = self.record()?.ok_or_else(nothing)?;
        // The server that it went to may be gone for good, and that must not hold the file for ever.
        if let Err(RunError::Input(_)) = self.status(&record).await {
            let SubmissionRecord { temporal, submission, .. } = &record;
            (self.on_event)(Event::Trouble(&format!(
                "if Temporal at {temporal} still runs, terminate {submission} there"
            )));
        }
        self.temporal.terminate(&record.submission).await?;
        record.options.store.prepare()?;
        self.close(&StoreClient::open(&record.options.store, &record.submission)?).await.map(|()| Ending::Cancelled)
    }

    fn refuse(&self, problem: impl std::fmt::Display) -> RunError {
        RunError::Input(format!("{}: {problem}", self.file.path().display()))
    }

    fn record(&self) -> Result<Option<SubmissionRecord>> {
        let damaged = |error| self.refuse(format_args!("{error}; its record of the submitted work is damaged"));
        self.file.submission()?.map(|options| serde_json::from_str(&options)).transpose().map_err(damaged)
    }

    async fn status(&self, SubmissionRecord { submission, temporal, .. }: &SubmissionRecord) -> Result<WorkflowStatus> {
        match self.temporal.status(submission).await? {
            WorkflowStatus::Unknown if *temporal != self.temporal.place() => {
                let problem =
                    format_args!("its work went to Temporal at {temporal}; attach there, or {} it", Hint::Cancel);
                Err(self.refuse(problem))
            }
            status => Ok(status),
        }
    }

    fn check_terms(&self, record: &SubmissionRecord) -> Result {
        let settings = |options: &SubmissionOptions, queue: &str| {
            [
                (Hint::TaskQueue, Some(queue.into())),
                (Hint::Store, Some(options.store.to_string())),
                (Hint::Window, Some(options.window.to_string())),
                (Hint::MaxRunCost, options.cap.map(|cap| cap.to_string())),
                (Hint::RateLimit, options.calls_a_minute.map(|rate| rate.to_string())),
            ]
        };
        let before = settings(&record.options, &record.queue);
        let now = settings(&self.options, &self.temporal.queue);
        let Some(((hint, value), _)) = before.into_iter().zip(now).find(|(a, b)| a != b) else {
            return Ok(());
        };
        let setting = value.map_or(format!("no {hint}"), |value| hint.set_to(value));
        let problem =
            format_args!("its workers are running with {setting}; attach with the same, or {} first", Hint::Cancel);
        Err(self.refuse(problem))
    }

    async fn send(
        &self,
        round: Round<'_>,
        models: serde_json::Value,
        concurrency: NonZeroUsize,
    ) -> Result<SubmissionRecord> {
        let SubmissionOptions { store, window, cap, calls_a_minute } = self.options.clone();
        let submission = format!("thoughtloom-{}", crate::attempt::token());
        store.prepare()?;
        let store_client = StoreClient::open(&store, &submission)?;
        store_client
            .put("order", &SubmissionConfig { manifest: round.manifest, models, concurrency, calls_a_minute })
            .await?;

        // From here on the file knows of it, so a kill leaves nothing that the next command cannot find.
        let temporal = self.temporal.place();
        let Progress { total, done, .. } = self.progress;
        let queue = self.temporal.queue.clone();
        let options = self.options.clone();
        let record = SubmissionRecord { submission: submission.clone(), temporal, queue, options, total, done };
        self.file.open_submission(&serde_json::json!(record).to_string())?;
        let mut assignments = round.assignments;
        let calls = 2 * concurrency.get().min(1 << 20) as u64;
        let mut uploads = FuturesUnordered::new();
        let mut ranges = 0;
        while let Some(range) = JobRange::take(&mut assignments, calls) {
            if uploads.len() == TRANSFERS {
                uploads.try_next().await?;
            }
            let object = name("parcels", ranges);
            let store_client = &store_client;
            uploads.push(async move { store_client.put_sealed(&object, seal(&range)).await });
            ranges += 1;
        }
        while uploads.try_next().await?.is_some() {}
        let cost = self.file.cost()?;
        let window = RangeDispatcher::new(ranges, window, cap.map(|cap| cap - cost));
        self.temporal
            .start(WorkflowInput { address: SubmissionAddress { release: RELEASE.into(), store, submission }, window })
            .await?;
        Ok(record)
    }

    /// Outlasts any outage of Temporal or the store, as the workers do.
    async fn follow(&mut self, record: &SubmissionRecord) -> Result<Ending> {
        let store_client = StoreClient::open(&record.options.store, &record.submission)?;
        let mut merged = self.file.merged()?;
        let mut last_busy = Instant::now();
        self.progress.total = record.total;
        self.progress.done = record.done + merged.values().sum::<u32>() as usize;
        self.is_out = true;
        let completion = loop {
            let look = async {
                let status = self.status(record).await?;
                self.merge_results(&store_client, &mut merged).await.map(|()| status)
            };
            match look.await {
                Ok(WorkflowStatus::Running(pending)) => self.show(&merged, &pending, &mut last_busy)?,
                Ok(WorkflowStatus::Over(completion)) => break completion,
                Ok(WorkflowStatus::Unknown) => break None,
                Err(RunError::System(trouble)) => (self.on_event)(Event::Trouble(&format!("waiting for {trouble}"))),
                Err(error) => return Err(error),
            }
            if self.detaches {
                return Ok(Ending::Detached);
            }
            sleep(BETWEEN_LOOKS).await;
        };
        self.is_out = false;
        let ending = match completion {
            Some(Completion::Finished) => self.await_results(&store_client).await.map(|()| Ending::Finished)?,
            Some(Completion::CapReached) => Ending::CapReached,
            Some(Completion::Stopped) => Ending::Stopped(format!(
                "on a worker: {}",
                store_client.get::<String>("stop").await?.unwrap_or_default()
            )),
            None => Ending::Stopped("Temporal has ended or lost the run; the same command goes on from here".into()),
        };
        self.close(&store_client).await?;
        Ok(match record.total.saturating_sub(self.progress.done) {
            lost @ 1.. if ending == Ending::Finished => Ending::Stopped(format!(
                "the store lost {}, whose cost is not counted; the same command makes what is missing",
                plural(lost as u64, "result")
            )),
            _ => ending,
        })
    }

    async fn await_results(&mut self, store_client: &StoreClient) -> Result {
        let start = Instant::now();
        let ranges = store_client.ranges("parcels", 0).await?.len();
        while store_client.ranges("results", 0).await?.len() < ranges && start.elapsed() < FOLDER_LAG {
            (self.on_event)(Event::Trouble("waiting for the last results to show in the store"));
            sleep(BETWEEN_LOOKS).await;
        }
        Ok(())
    }

    fn show(&mut self, merged: &BTreeMap<u32, u32>, pending: &[PendingRange], last_busy: &mut Instant) -> Result {
        let mut progress = Progress { cost: self.file.cost()?, ..self.progress };
        let heartbeats = pending.iter().filter_map(|range| range.heartbeat.as_ref());
        for heartbeat in heartbeats.clone().filter(|heartbeat| !merged.contains_key(&heartbeat.range)) {
            progress.done += heartbeat.results;
            progress.cost += heartbeat.cost;
        }
        let workers = PendingRange::workers(pending);
        (self.on_event)(Event::Progress(&progress, workers));

        let refusals = pending.iter().filter_map(|range| range.refusal.as_ref());
        let mut troubles: Vec<_> = refusals.map(|reason| format!("a worker gave work back, as {reason}")).collect();
        troubles.extend(
            heartbeats.filter_map(|heartbeat| Some(format!("a worker is waiting for {}", heartbeat.trouble.as_ref()?))),
        );
        if workers > 0 {
            *last_busy = Instant::now();
        } else if last_busy.elapsed() > NOTICE {
            let Temporal { address, queue, .. } = &self.temporal;
            troubles.push(format!(
                "no worker is listening, or none is free; start one with {} and {}",
                Hint::Workers.set_to(address),
                Hint::TaskQueue.set_to(queue)
            ));
        }
        for trouble in &troubles {
            (self.on_event)(Event::Trouble(trouble));
        }
        Ok(())
    }

    async fn merge_results(&mut self, store_client: &StoreClient, merged: &mut BTreeMap<u32, u32>) -> Result {
        let first_missing = (0..).zip(merged.keys()).take_while(|(expected, found)| expected == *found).count();
        let mut ranges = store_client.ranges("results", first_missing as u32).await?;
        ranges.retain(|range| !merged.contains_key(range));
        let fetch = async |range| {
            store_client.get::<ResultBatch>(&name("results", range)).await.map(|results| (range, results))
        };
        let mut batches = std::pin::pin!(stream::iter(ranges).map(fetch).buffered(TRANSFERS));
        while let Some((range, results)) = batches.try_next().await? {
            if let Some(results) = results {
                merged.insert(range, self.merge(range, results)?);
            }
        }
        Ok(())
    }

    fn merge(&mut self, range: u32, batch: ResultBatch) -> Result<u32> {
        let results = batch.results();
        let failures = batch.failures();
        let spent = batch.spent;
        self.file.merge(range, batch)?;
        self.progress.done += results;
        self.progress.failed += failures;
        self.progress.spent += spent;
        self.progress.cost = self.file.cost()?;
        Ok(results as u32)
    }

    /// Takes back even the replies of unfinished items, and only then deletes anything that they could be read from.
    async fn close(&mut self, store_client: &StoreClient) -> Result {
        if store_client.clear("owners").await? {
            sleep(NOTICE).await;
        }
        let mut merged = self.file.merged()?;
        self.merge_results(store_client, &mut merged).await?;
        for range in store_client.ranges("logs", 0).await?.into_iter().filter(|range| !merged.contains_key(range)) {
            self.merge(range, store_client.log(range).await?)?;
        }
        store_client.clear("").await?;
        self.file.close_submission()
    }
}
