//! Asking questions.

use std::pin::pin;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use thoughtloom_core::trace::Observer;
use thoughtloom_core::{Answer, Budget, Forecast, Question, Schema, Stop, Strategy, Usage};

use crate::error::Error;
use crate::event::{Event, PartialTrace, observer};
use crate::files::DocumentNotes;
use crate::loom::{Loom, unknown_agent};
use crate::plan::Plan;
use crate::trace::Trace;

/// A small model calls nearly everything complex, and 140 calls would keep a newcomer waiting for long.
const EMBEDDED_CALL_LIMIT: u64 = 30;

/// An answer, and how it came about.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Solved<T = Answer> {
    /// The answer.
    pub answer: T,
    /// [`Stop::Answered`], or what cut the method short.
    pub stop: Stop,
    /// What it used, with replayed calls at their recorded usage.
    pub usage: Usage,
    /// Every thought and call.
    pub trace: Trace,
}

impl Loom {
    /// Answers a question. A spent budget gives the best answer so far; only a run with no answer is an error.
    ///
    /// Dropping the future cancels the calls in flight.
    pub async fn ask(&self, strategy: &impl Strategy, question: impl Into<Question>) -> Result<Solved, Error> {
        let trace = self.prepare(strategy, question)?.run().await?;
        match trace.answer().cloned() {
            Some(answer) => Ok(Solved { answer, stop: trace.stop(), usage: trace.usage(), trace }),
            None => Err(Error::unanswered(trace.reason().unwrap_or_default(), trace.clone())),
        }
    }

    /// Answers a question with a value of type `T`, whose schema the final answer is held to.
    pub async fn ask_as<T: DeserializeOwned + JsonSchema + 'static>(
        &self,
        strategy: &impl Strategy,
        question: impl Into<Question>,
    ) -> Result<Solved<T>, Error> {
        let Solved { answer, stop, usage, trace } =
            self.ask(strategy, question.into().answer_schema(Schema::of::<T>())).await?;
        match T::deserialize(answer.as_json()) {
            Ok(answer) => Ok(Solved { answer, stop, usage, trace }),
            Err(error) => {
                Err(Error::unanswered(format_args!("the answer fits its schema but not its type: {error}"), trace))
            }
        }
    }

    /// Checks the settings for a question, so that it can be forecast, watched or interrupted. Nothing is loaded or called.
    pub fn prepare<S: Strategy>(
        &self,
        strategy: S,
        question: impl Into<Question>,
    ) -> Result<PreparedQuestion<S>, Error> {
        PreparedQuestion::new(self, strategy, question.into(), |trace| trace)
    }
}

/// A question that is ready to be answered. Running it gives its [`Trace`], whether or not it has an answer.
///
/// ```
/// use thoughtloom::{Agot, Budget, Loom};
///
/// let loom = Loom::builder().model("ollama/qwen3").price(1.0, 5.0).build_lazily()?;
/// let prepared = loom.prepare(Agot::default(), "Why?")?.with_budget(Budget::default().calls(20));
/// assert_eq!(prepared.forecast()?.max_calls, 20);
/// # Ok::<(), thoughtloom::Error>(())
/// ```
#[must_use]
pub struct PreparedQuestion<S, Output = Trace> {
    loom: Loom,
    plan: Plan,
    strategy: S,
    question: Question,
    /// Set if an agent is changed that the strategy lacks, or it would not call the tools that were named.
    agent_note: Option<String>,
    observer: Option<Observer>,
    finish: Box<dyn FnOnce(Trace) -> Output + Send + Sync>,
}

impl<S: Strategy, Output> PreparedQuestion<S, Output> {
    pub(crate) fn new(
        loom: &Loom,
        strategy: S,
        question: Question,
        finish: impl FnOnce(Trace) -> Output + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        loom.note_if_default_is_small();
        let config = &loom.0.config;
        let info = strategy.info();
        let overrides = loom.0.overrides.clone().with_adapters_of(&info);
        let plan = overrides.plan(config, |agent| info.may_have_agent(agent))?;
        let infos = [info];
        let agent_note = unknown_agent(&overrides.changed_agents(config), &strategy.name(), &infos)
            .or_else(|| overrides.tools.unused(&strategy.name(), &infos));
        Ok(Self { loom: loom.clone(), plan, strategy, question, agent_note, observer: None, finish: Box::new(finish) })
    }

    /// Refuses a change to an agent that the strategy lacks, and tools that it would not call. Without this check, the trace only notes it.
    pub fn check_agents(&self) -> Result<(), Error> {
        self.loom.check_configured_agents(&[self.strategy.info()])?;
        self.agent_note.as_ref().map_or(Ok(()), |note| Err(Error::input(note)))
    }

    /// The strategy.
    pub fn strategy(&self) -> &S {
        &self.strategy
    }

    /// The main model, as `PROVIDER/NAME`.
    pub fn model(&self) -> String {
        self.plan.main_model().info().name
    }

    /// Whether every call goes to an embedded model.
    pub fn is_embedded(&self) -> bool {
        self.plan.is_embedded()
    }

    /// The limits that it will run under.
    pub fn budget(&self) -> Budget {
        self.plan.budget
    }

    /// Replaces those limits, for this question alone.
    pub fn with_budget(mut self, budget: Budget) -> Self {
        self.plan.budget = budget;
        self
    }

    /// Limits it to 30 calls if it has no limit on them and they all go to an embedded model, as the command does.
    pub fn with_embedded_call_limit(mut self) -> Self {
        if self.is_embedded() {
            self.plan.budget.max_calls.get_or_insert(EMBEDDED_CALL_LIMIT);
        }
        self
    }

    /// Hears each event, with the trace as it then stands. This holds the run up, so it must be quick.
    pub fn on_event(mut self, listen: impl Fn(Event<'_>, PartialTrace<'_>) + Send + Sync + 'static) -> Self {
        self.observer = Some(observer(listen));
        self
    }

    /// The range of calls and cost, worked out without a call.
    pub fn forecast(&self) -> Result<Forecast, Error> {
        self.plan.forecast(&self.strategy, &self.question)
    }

    /// Answers the question. Dropping the future cancels the calls in flight.
    pub async fn run(self) -> Result<Output, Error> {
        self.run_until(std::future::pending()).await
    }

    /// Like [`run`](Self::run), but cancels the calls in flight and gives the trace so far when `interrupt` completes.
    pub async fn run_until(self, interrupt: impl Future<Output = ()>) -> Result<Output, Error> {
        self.plan.check_cost_limit(self.plan.budget.max_cost)?;
        let mut interrupt = pin!(interrupt);
        let mut settings = tokio::select! {
            biased;
            () = &mut interrupt => return Err(Error::interrupted()),
            started = self.loom.start(self.plan) => started?,
        };
        settings.observer = self.observer;
        let mut trace = settings.solve_until(&self.strategy, &self.question, interrupt).await;
        trace.notes.extend(self.agent_note);
        trace.notes.extend(self.question.attachment::<DocumentNotes>().cloned().unwrap_or_default().0);
        Ok((self.finish)(Trace::new(trace)))
    }
}

impl<S: Strategy, Output> std::fmt::Debug for PreparedQuestion<S, Output> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prepared").field("strategy", &self.strategy.name()).finish_non_exhaustive()
    }
}
