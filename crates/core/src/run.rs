//! Answering one question, from a strategy to a finished trace.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use serde_json::Value;
use tracing::Instrument;

use crate::account::Account;
use crate::context::Shared;
use crate::run_settings::RunSettings;
use crate::trace::{Recorder, State, TimeoutCause, milliseconds};
use crate::{Answer, Context, Failure, Model, Question, Stop, Strategy, Trace, Usage, lock};

impl RunSettings {
    /// Answers a question. A run that fails still gives its thoughts and their cost.
    pub async fn solve(&self, strategy: &impl Strategy, question: &Question) -> Trace {
        self.solve_until(strategy, question, std::future::pending()).await
    }

    /// Like [`solve`](Self::solve), but cancels the calls in flight and returns as soon as `interrupt` completes.
    pub async fn solve_until(
        &self,
        strategy: &impl Strategy,
        question: &Question,
        interrupt: impl Future<Output = ()>,
    ) -> Trace {
        self.solve_watched(strategy, question, interrupt, drop).await
    }

    /// Like [`solve_until`](Self::solve_until), but first hands out a way to look at the trace while it grows.
    pub async fn solve_watched(
        &self,
        strategy: &impl Strategy,
        question: &Question,
        interrupt: impl Future<Output = ()>,
        watch: impl FnOnce(TraceHandle),
    ) -> Trace {
        let recorder = Recorder::new(self.empty_trace(strategy, question), self.observer.clone());
        let shared = Arc::new(Shared::new(self, recorder));
        watch(TraceHandle(shared.clone()));
        let account = Account::open(&self.budget);
        let cx = Context::new(shared.clone(), account.clone());
        let deadline = async {
            match self.budget.timeout {
                Some(timeout) => tokio::time::sleep(timeout).await,
                None => std::future::pending().await,
            }
        };
        let span = tracing::info_span!("question", strategy = strategy.name(), model = self.models.main.info().name);
        let result = tokio::select! {
            biased;
            () = interrupt => Err(Failure::new(Stop::Interrupted, "interrupted")),
            result = cx.solve_whole_or_in_parts(strategy, question).instrument(span.clone()) => result,
            () = deadline => Err(Failure::timeout()),
        };
        let timeout = match &result {
            Err(failure) if failure.is_timeout() && shared.held_up.load(Ordering::Relaxed) => {
                Some(TimeoutCause::HeldUp)
            }
            Err(failure) if failure.is_timeout() => Some(TimeoutCause::Working),
            _ => None,
        };
        let mut state = lock(&shared.state);
        let (answer, ending) = match result.and_then(|answer| fit(answer, question)) {
            Ok(answer) => (Some(answer), state.cut_short.take()),
            Err(failure) => match cx.take_draft().and_then(|draft| fit_draft(draft, question)) {
                Some(draft) if failure.stop() == Stop::Budget => {
                    let ending = Failure::new(Stop::Budget, format!("{failure}; this is an intermediate result"));
                    (Some(draft), Some(ending))
                }
                _ => (None, Some(failure)),
            },
        };

        let recorder = &mut state.recorder;
        recorder.skip_open_nodes();
        let failed = recorder.trace.nodes.iter().filter(|node| node.state == State::Failed).count();
        if failed > 0 && answer.is_some() {
            recorder.note(&format!("{failed} of {} thoughts failed", recorder.trace.nodes.len()));
        }
        for note in self.budget.excess(&recorder.trace.usage) {
            recorder.note(&note);
        }
        let stop = ending.as_ref().map_or(Stop::Answered, Failure::stop);
        let usage = recorder.trace.usage;
        tracing::info!(parent: &span, stop = stop.as_str(), calls = usage.calls, tokens = usage.total_tokens(), "ended");
        Trace {
            confidence: recorder.trace.confidence.filter(|_| answer.is_some()),
            answer,
            stop: Some(stop),
            reason: ending.map(|failure| failure.to_string()),
            timeout,
            duration_ms: milliseconds(account.now()),
            ..recorder.trace.clone()
        }
    }

    fn empty_trace(&self, strategy: &impl Strategy, question: &Question) -> Trace {
        Trace {
            started_at: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            strategy: strategy.name(),
            model: self.models.main.info().name.clone(),
            question: question.text(),
            budget: self.budget,
            answer: None,
            confidence: None,
            tool_calls: Vec::new(),
            stop: None,
            reason: None,
            timeout: None,
            usage: Usage::default(),
            spent: Usage::default(),
            duration_ms: 0,
            notes: Vec::new(),
            nodes: Vec::new(),
            calls: Vec::new(),
            parts: Vec::new(),
            schemas: Vec::new(),
        }
    }
}

/// The answer in the shape of the question's schema, if it has one.
fn fit(answer: Answer, question: &Question) -> Result<Answer, Failure> {
    let Some(schema) = question.schema() else { return Ok(answer) };
    let misfit = |problem| Failure::new(Stop::Unreadable, format!("the answer does not fit its schema: {problem}"));
    schema.conform(answer.as_json()).map(Into::into).map_err(misfit)
}

/// A draft is usually text, which may spell a value that fits the schema.
fn fit_draft(draft: Answer, question: &Question) -> Option<Answer> {
    let spelt = || serde_json::from_str::<Value>(&draft.to_string()).ok();
    fit(draft.clone(), question).ok().or_else(|| fit(spelt()?.into(), question).ok())
}

/// A way to look at a trace that is still being written.
#[derive(Clone)]
pub struct TraceHandle(Arc<Shared>);

impl TraceHandle {
    /// Looks at the trace as it stands. This holds the run up, so it must be quick.
    pub fn with<T>(&self, look: impl FnOnce(&Trace) -> T) -> T {
        look(&lock(&self.0.state).recorder.trace)
    }
}

impl std::fmt::Debug for TraceHandle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TraceHandle").finish_non_exhaustive()
    }
}
