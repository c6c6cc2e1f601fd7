//! One job: answering its question, scoring the answer and storing both. This is the same on one machine and on many.

use std::fmt::Debug;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::value::RawValue;
use thoughtloom_core::trace::TimeoutCause;
use thoughtloom_core::{AnyStrategy, Question, RunSettings, Stop, Trace, Usage};

use crate::ending::Ending;
use crate::job::{Grade, Grading, Job, JournalEntry, Outcome, Record};
use crate::journal::Journal;
use crate::state::RunState;

/// What a job is about.
#[async_trait]
pub trait Task: Debug + Send + Sync {
    /// What the strategy is asked. An error stops the run.
    fn question(&self) -> Result<Question, String>;

    /// Scores a finished trace. Any call must pass through the journal.
    async fn score(&self, trace: &Trace, journal: &Arc<Journal>) -> ScoringOutcome;

    /// What a worker's [`Assigner`](crate::Assigner) needs to make the task again.
    fn to_json(&self) -> Box<RawValue>;
}

/// What came of scoring an answer.
#[derive(Debug)]
pub struct ScoringOutcome {
    /// The grade and the scores.
    pub grading: Grading,
    /// The scorer's own trace, if it made a call or failed.
    pub trace: Option<Trace>,
}

/// A job, with all that it needs.
#[derive(Debug)]
pub struct Assignment {
    /// Its place in the run file.
    pub job: Job,
    /// The strategy.
    pub strategy: AnyStrategy,
    /// The models and the budget.
    pub settings: Arc<RunSettings>,
    /// The question, and how to score an answer.
    pub task: Box<dyn Task>,
    /// The replies that it has had so far.
    pub entries: Vec<JournalEntry>,
}

/// How a job ended.
pub(crate) struct JobResult {
    /// `None` if the run stopped first.
    pub grade: Option<Grade>,
    pub outage: Option<String>,
    pub spent: Usage,
}

impl Assignment {
    pub(crate) async fn run(self, state: Arc<RunState>) -> JobResult {
        let Self { job, strategy, settings, task, entries } = self;
        let _permit = state.limits.jobs.acquire().await;
        let journal = Journal::new(state.clone(), job, &entries);
        let stop_run = |reason: String, spent| {
            let _ = state.ending.set(Ending::Stopped(reason));
            JobResult { grade: None, outage: None, spent }
        };
        let question = match task.question() {
            Ok(question) => question,
            Err(problem) => return stop_run(problem, Usage::default()),
        };

        let mut trace = journal.wrap(&settings).solve(&strategy, &question).await;
        if trace.timeout == Some(TimeoutCause::HeldUp) && trace.answer.is_none() {
            trace.stop = Some(Stop::Outage);
            trace.reason =
                Some("the time limit was reached while calls waited for the server or for the cap on cost".into());
        }
        let duration_ms = trace.duration_ms.saturating_sub(journal.time_queued().as_millis() as u64);
        let ScoringOutcome { grading, trace: scoring } = task.score(&trace, &journal).await;

        let traces: Vec<_> = [&trace].into_iter().chain(&scoring).collect();
        let spent = newly_spent(&traces);
        // A bad key or a spent cap says nothing about the item, so it stays to be run.
        if let Some(reason) = unanswered(&traces, Stop::Rejected) {
            return stop_run(reason, spent);
        }
        let result = JobResult { grade: Some(grading.grade), outage: unanswered(&traces, Stop::Outage), spent };

        if let Some(scoring) = &scoring {
            trace.notes.extend(scoring.notes.iter().cloned());
            if let Some(reason) = &scoring.reason {
                trace.reason = Some(format!("the scorer failed: {reason}"));
            }
        }
        let answer = trace.answer.as_ref().map(ToString::to_string);
        let judge_usage = scoring.filter(|scoring| !scoring.calls.is_empty()).map(|scoring| scoring.usage);
        let outcome = Outcome { trace: Some(trace), duration_ms, ..Outcome::new(job, answer, grading, judge_usage) };
        match state.writer.write(Record::Outcome(outcome.into())).await {
            Ok(()) => result,
            Err(error) => stop_run(error.to_string(), spent),
        }
    }
}

fn newly_spent(traces: &[&Trace]) -> Usage {
    let mut spent = Usage::default();
    for call in traces.iter().flat_map(|trace| &trace.calls) {
        if call.reply.is_some() && !call.replayed {
            spent += call.usage;
        }
    }
    spent
}

/// The reason of the first trace that stopped in this way with no answer.
fn unanswered(traces: &[&Trace], stop: Stop) -> Option<String> {
    let stopped = traces.iter().find(|trace| trace.stop == Some(stop) && trace.answer.is_none())?;
    Some(stopped.reason.clone().unwrap_or_default())
}
