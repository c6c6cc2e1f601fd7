//! The layer that makes a run resumable call by call: it replays what a job has had, and stores what it gets.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request, RunSettings, Tokens, lock};
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::Ending;
use super::cost_cap::{CostCap, Reservation};
use crate::store::{Entry, Job, Record, Writer};

/// What one machine has room for.
#[derive(Debug)]
pub(crate) struct JobLimits {
    pub size: usize,
    /// One for each job under way.
    pub seats: Semaphore,
    /// A call keeps its slot until its reply is stored, so a kill loses only the calls in flight.
    slots: Semaphore,
    /// How many of the latest jobs have met an outage.
    pub outages: AtomicUsize,
}

impl JobLimits {
    pub fn new(concurrency: NonZeroUsize) -> Arc<Self> {
        let size = concurrency.get().min(Semaphore::MAX_PERMITS);
        Arc::new(Self { size, seats: Semaphore::new(size), slots: Semaphore::new(size), outages: 0.into() })
    }
}

/// What the calls of a run, or of one of its ranges, pass through.
#[derive(Debug)]
pub(crate) struct RunState {
    pub writer: Writer,
    pub limits: Arc<JobLimits>,
    cost_cap: Option<CostCap>,
    /// The dollars spent so far, in this run and those that it resumes.
    pub cost: Mutex<f64>,
    /// Why no more calls are made.
    pub ending: OnceLock<Ending>,
}

impl RunState {
    /// `cost` has been spent already, and counts towards `cap`.
    pub fn new(writer: Writer, limits: Arc<JobLimits>, cost: f64, cap: Option<f64>) -> Self {
        Self {
            writer,
            limits,
            cost_cap: cap.map(|cap| CostCap::new(cap - cost)),
            cost: cost.into(),
            ending: OnceLock::new(),
        }
    }
}

/// One job's calls.
#[derive(Debug)]
pub(super) struct Journal {
    state: Arc<RunState>,
    job: Job,
    replies: HashMap<[u8; 32], Reply>,
    queueing: Mutex<Queueing>,
}

/// Measures the time in which a job did nothing but wait for slots that others held.
#[derive(Debug, Default)]
struct Queueing {
    waiting: i32,
    in_flight: i32,
    since: Option<Instant>,
    total: Duration,
}

impl Journal {
    pub fn new(state: Arc<RunState>, job: Job, entries: &[Entry]) -> Arc<Self> {
        let replies = entries.iter().map(Entry::replayed).collect();
        Arc::new(Self { state, job, replies, queueing: Mutex::default() })
    }

    /// The same settings, with every call passing through this journal.
    pub fn wrap(self: &Arc<Self>, run: &RunSettings) -> RunSettings {
        let models = run.models.wrapped(|model| Arc::new(Journaled { model, journal: self.clone() }));
        RunSettings { models, repeat: self.job.repeat, observer: None, ..*run }
    }

    pub fn time_queued(&self) -> Duration {
        lock(&self.queueing).total
    }

    fn count(&self, waiting: i32, in_flight: i32) {
        let queueing = &mut *lock(&self.queueing);
        queueing.total += queueing.since.map_or(Duration::ZERO, |since| since.elapsed());
        (queueing.waiting, queueing.in_flight) = (queueing.waiting + waiting, queueing.in_flight + in_flight);
        queueing.since = (queueing.waiting > 0 && queueing.in_flight == 0).then(Instant::now);
    }

    /// Ends the run. The error is a fatal one, so that the job gives up without a result.
    fn stop(&self, ending: Ending) -> ModelError {
        ModelError::Rejected(self.state.ending.get_or_init(|| ending).to_string().into())
    }
}

/// A call under a cap. If it is dropped before its end, all that it could cost is stored as spent.
struct InFlight<'a> {
    state: &'a RunState,
    most_cost: Option<f64>,
}

impl InFlight<'_> {
    fn end(mut self) {
        self.most_cost = None;
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        if let Some(cost) = self.most_cost {
            *lock(&self.state.cost) += cost;
            drop(self.state.writer.send(Record::Cancelled { cost }));
        }
    }
}

#[derive(Debug)]
struct Journaled {
    model: Arc<dyn Model>,
    journal: Arc<Journal>,
}

#[async_trait]
impl Model for Journaled {
    fn info(&self) -> &ModelInfo {
        self.model.info()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let (journal, state) = (&self.journal, &self.journal.state);
        // The run file fixes what a name stands for, and each worker may reach that at an address of its own.
        let key = *request.key(&self.info().name).as_bytes();
        if let Some(reply) = journal.replies.get(&key) {
            return Ok(reply.clone());
        }
        let cost = |tokens| self.info().price.map_or(0.0, |price| price.of(tokens));
        journal.count(1, 0);
        let _slot = state.limits.slots.acquire().await;
        let hold = match &state.cost_cap {
            Some(cost_cap) => {
                let most = Tokens {
                    input: request.estimated_input_tokens(),
                    output: request.max_output_tokens.into(),
                    ..Tokens::default()
                };
                let on_wait = || request.held_up.store(true, Ordering::Relaxed);
                Some(cost_cap.hold(cost(most), on_wait).await.ok_or_else(|| journal.stop(Ending::CapReached))?)
            }
            None => None,
        };
        if let Some(ending) = state.ending.get() {
            return Err(journal.stop(ending.clone()));
        }
        journal.count(-1, 1);
        let started = Instant::now();
        let in_flight = InFlight { state, most_cost: hold.as_ref().map(Reservation::amount) };
        let result = self.model.complete(request).await;
        in_flight.end();
        let latency = started.elapsed();
        journal.count(0, -1);

        let estimated = |reply: &Reply| reply.estimated_tokens(request.estimated_input_tokens());
        let tokens = |reply: &Reply| reply.tokens.unwrap_or_else(|| estimated(reply));
        let cost = result.as_ref().map_or(0.0, |reply| cost(tokens(reply)));
        *lock(&state.cost) += cost;
        if let Ok(reply) = &result {
            let spent = reply.replayed.is_none().then(|| tokens(reply).usage(self.info().price));
            let latency = reply.replayed.unwrap_or(latency);
            let entry = Entry {
                job: journal.job,
                key,
                reply: reply.clone(),
                latency,
                cost,
                spent,
                cached_at: reply.cached_at.clone(),
            };
            state
                .writer
                .write(Record::Entry(entry.into()))
                .await
                .map_err(|error| journal.stop(Ending::Stopped(error.to_string())))?;
        }
        hold.into_iter().for_each(|hold| hold.settle(cost));
        result
    }
}
