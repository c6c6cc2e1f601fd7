//! The layer that makes a run resumable call by call: it replays what a job has had, and stores what it gets.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use thoughtloom_core::{
    Failure, Finish, Model, ModelError, ModelInfo, Reply, Request, RunSettings, Tokens, ToolJournal, ToolOutput,
    ToolSettings, lock,
};
use tokio::time::Instant;

use crate::cost_cap::Reservation;
use crate::ending::Ending;
use crate::job::{Job, JournalEntry, Record};
use crate::state::RunState;

/// One job's calls.
#[derive(Debug)]
pub struct Journal {
    state: Arc<RunState>,
    job: Job,
    replies: HashMap<[u8; 32], Reply>,
    queueing: Mutex<QueueTimer>,
}

/// Measures the time in which a job did nothing but wait for slots that others held.
#[derive(Debug, Default)]
struct QueueTimer {
    waiting: i32,
    in_flight: i32,
    since: Option<Instant>,
    total: Duration,
}

impl Journal {
    pub(crate) fn new(state: Arc<RunState>, job: Job, entries: &[JournalEntry]) -> Arc<Self> {
        let replies = entries.iter().map(JournalEntry::replayed).collect();
        Arc::new(Self { state, job, replies, queueing: Mutex::default() })
    }

    /// The same settings, with every call passing through this journal.
    pub fn wrap(self: &Arc<Self>, run: &RunSettings) -> RunSettings {
        let models = run.models.wrapped(|model| Arc::new(Journaled { model, journal: self.clone() }));
        let tools = ToolSettings { journal: Some(self.clone()), ..run.tools.clone() };
        RunSettings { models, tools, repeat: self.job.repeat, observer: None, ..*run }
    }

    pub(crate) fn time_queued(&self) -> Duration {
        lock(&self.queueing).total
    }

    fn count(&self, waiting: i32, in_flight: i32) {
        let queueing = &mut *lock(&self.queueing);
        queueing.total += queueing.since.map_or(Duration::ZERO, |since| since.elapsed());
        queueing.waiting += waiting;
        queueing.in_flight += in_flight;
        queueing.since = (queueing.waiting > 0 && queueing.in_flight == 0).then(Instant::now);
    }

    /// Ends the run. The error is a fatal one, so that the job gives up without a result.
    fn stop(&self, ending: Ending) -> ModelError {
        ModelError::Rejected(self.state.ending.get_or_init(|| ending).to_string().into())
    }
}

/// An output is stored as a reply that cost nothing, and an error as one that was refused.
#[async_trait]
impl ToolJournal for Journal {
    fn recall(&self, key: &[u8; 32]) -> Option<(ToolOutput, Duration)> {
        let Reply { text, finish, replayed, .. } = self.replies.get(key)?.clone();
        Some((if finish == Finish::Refused { Err(text) } else { Ok(text) }, replayed?))
    }

    async fn keep(&self, key: [u8; 32], output: &ToolOutput, latency: Duration) -> Result<(), Failure> {
        let reply = match output {
            Ok(text) => Reply::new(text),
            Err(error) => Reply { finish: Finish::Refused, ..Reply::new(error) },
        };
        let spent = Some(Default::default());
        let entry = JournalEntry { job: self.job, key, reply, latency, cost: 0.0, spent, cached_at: None };
        let written = self.state.writer.write(Record::Reply(entry.into())).await;
        written.map_err(|error| self.stop(Ending::Stopped(error.to_string())).into())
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
        let journal = &self.journal;
        let state = &journal.state;
        // The run file fixes what a name stands for, and each worker may reach that at an address of its own.
        let key = *request.key(&self.info().name).as_bytes();
        if let Some(reply) = journal.replies.get(&key) {
            return Ok(reply.clone());
        }
        journal.count(1, 0);
        let _permit = state.limits.calls.acquire().await;
        let reservation = self.reserve(request).await?;
        if let Some(ending) = state.ending.get() {
            return Err(journal.stop(ending.clone()));
        }
        journal.count(-1, 1);

        let started = Instant::now();
        let in_flight = InFlight { state, most_cost: reservation.as_ref().map(Reservation::amount) };
        let result = self.model.complete(request).await;
        in_flight.end();
        let latency = started.elapsed();
        journal.count(0, -1);

        let mut cost = 0.0;
        if let Ok(reply) = &result {
            let tokens = reply.tokens.unwrap_or_else(|| reply.estimated_tokens(request.estimated_input_tokens()));
            cost = self.cost_of(tokens);
            *lock(&state.cost) += cost;
            let entry = JournalEntry {
                job: journal.job,
                key,
                reply: reply.clone(),
                latency: reply.replayed.unwrap_or(latency),
                cost,
                spent: reply.replayed.is_none().then(|| tokens.usage(self.info().price)),
                cached_at: reply.cached_at.clone(),
            };
            let written = state.writer.write(Record::Reply(entry.into())).await;
            written.map_err(|error| journal.stop(Ending::Stopped(error.to_string())))?;
        }
        if let Some(reservation) = reservation {
            reservation.settle(cost);
        }
        result
    }
}

impl Journaled {
    fn cost_of(&self, tokens: Tokens) -> f64 {
        self.info().price.map_or(0.0, |price| price.of(tokens))
    }

    /// Sets aside the most that a call can cost, if the run has a cap.
    async fn reserve(&self, request: &Request) -> Result<Option<Reservation<'_>>, ModelError> {
        let Some(cap) = &self.journal.state.cost_cap else { return Ok(None) };
        let input = request.estimated_input_tokens();
        let most = Tokens { input, output: request.max_output_tokens.into(), ..Tokens::default() };
        let on_wait = || request.held_up.store(true, Ordering::Relaxed);
        let reservation = cap.reserve(self.cost_of(most), on_wait).await;
        reservation.map(Some).ok_or_else(|| self.journal.stop(Ending::CapReached))
    }
}
