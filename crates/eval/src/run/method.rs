//! One item: answering it, marking the answer and storing both. This is the same on one machine and on many.

use std::sync::Arc;

use thoughtloom_core::trace::Timeout;
use thoughtloom_core::{RunSettings, Stop, Usage};
use thoughtloom_strategies::BuiltIn;

use super::journal::Journal;
use super::{Ending, ModelSetup, RunState};
use crate::score::judge;
use crate::store::{Entry, Job, Outcome, Record};
use crate::{Form, Grade, Item, Score};

/// How an arm answers, and how it is marked.
#[derive(Debug, Clone)]
pub(crate) struct Method {
    pub strategy: Arc<BuiltIn>,
    pub player: Arc<ModelSetup>,
    pub form: Form,
    /// The primary one first.
    pub metrics: Vec<String>,
    pub judge: Option<RunSettings>,
}

impl Method {
    /// Its player's settings, with its strategy's adapters in their parts.
    pub fn run(&self) -> RunSettings {
        let mut run = self.player.run.clone();
        for part in self.strategy.adapters() {
            run.models.agents.entry(part.agent.into()).or_default().model =
                Some(self.player.adapters[&part.path].clone());
        }
        run
    }
}

/// A job, with all that it needs.
#[derive(Debug)]
pub(crate) struct Assignment {
    pub job: Job,
    pub method: Arc<Method>,
    pub item: Item,
    /// The replies that it has had so far.
    pub entries: Vec<Entry>,
}

/// How a job ended.
pub(super) struct Attempt {
    /// `None` if the run stopped first.
    pub grade: Option<Grade>,
    pub outage: Option<String>,
    pub spent: Usage,
}

impl Assignment {
    pub(super) async fn attempt(self, state: Arc<RunState>) -> Attempt {
        let Self { job, method, item, entries } = self;
        let _seat = state.limits.seats.acquire().await;
        let journal = Journal::new(state.clone(), job, &entries);
        let stop = |reason: String, spent| {
            let _ = state.ending.set(Ending::Stopped(reason));
            Attempt { grade: None, outage: None, spent }
        };
        let question = match item.question(method.form) {
            Ok(question) => question,
            Err(problem) => return stop(format!("item {:?} cannot be asked: {problem}", item.id), Usage::default()),
        };
        let mut trace = journal.wrap(&method.run()).solve(&*method.strategy, &question).await;
        if trace.timeout == Some(Timeout::HeldUp) && trace.answer.is_none() {
            trace.stop = Some(Stop::Outage);
            trace.reason =
                Some("the time limit was reached while calls waited for the server or for the cap on cost".into());
        }
        let duration_ms = trace.duration_ms.saturating_sub(journal.time_queued().as_millis() as u64);
        let answer = trace.answer.as_ref().map(ToString::to_string);
        let mut marks = match (&answer, trace.stop) {
            (Some(answer), _) => item.mark(answer),
            (None, Some(Stop::Truncated)) => Score::none(Grade::Truncated),
            (None, Some(Stop::Unreadable)) => Score::none(Grade::Unparsed),
            (None, _) => Score::none(Grade::Failed),
        };
        let ruling = match &method.judge {
            Some(judge) => judge::review(&journal.wrap(judge), &item, &mut marks).await,
            None => None,
        };
        let (mut spent, calls) = (Usage::default(), [&trace].into_iter().chain(&ruling).flat_map(|trace| &trace.calls));
        calls.filter(|call| call.reply.is_some() && !call.replayed).for_each(|call| spent += call.usage);
        let unanswered = |stop| {
            let stopped =
                [&trace].into_iter().chain(&ruling).find(|trace| trace.stop == Some(stop) && trace.answer.is_none());
            stopped.map(|trace| trace.reason.clone().unwrap_or_default())
        };
        // A bad key or a spent cap says nothing about the item, so it stays to be run.
        if let Some(reason) = unanswered(Stop::Rejected) {
            return stop(reason, spent);
        }
        let (grade, outage) = (Some(marks.grade), unanswered(Stop::Outage));
        if let Some(ruling) = &ruling {
            trace.notes.extend(ruling.notes.iter().cloned());
            trace.reason = ruling.reason.as_ref().map(|reason| format!("the judge failed: {reason}")).or(trace.reason);
        }
        let judge_usage = ruling.map(|ruling| ruling.usage);
        let outcome = Outcome {
            trace: Some(trace),
            judge_usage,
            duration_ms,
            ..Outcome::new(job, answer, marks, &method.metrics)
        };
        match state.writer.write(Record::Outcome(outcome.into())).await {
            Ok(()) => Attempt { grade, outage, spent },
            Err(error) => stop(error.to_string(), spent),
        }
    }
}
