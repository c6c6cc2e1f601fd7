//! A strategy's only way to a model or a tool.

mod acting;
mod answering;
mod asking;
mod branching;
mod call;
mod long_documents;
mod thought;
mod tools;

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub use self::acting::Action;
pub use self::thought::Thought;
use crate::account::Account;
use crate::prompt::Layout;
use crate::trace::{NodeId, Recorder, Turn};
use crate::{AgentModels, Answer, Failure, Prompt, Request, RunSettings, Thinking, Tokens, ToolSettings, lock};

/// The reply length that planning assumes until it sees a longer one. Each call still reserves its real cap, lowered
/// to fit its share.
const PLANNED_OUTPUT_TOKENS: u64 = 512;

/// Makes a strategy's calls: it reserves budget before each, records it, and asks again after a bad reply.
///
/// A context stands at one place in the graph of thoughts, and spends from one share of the budget. The one that a
/// strategy is given stands at the question and holds the whole budget; [`think`](Self::think) moves to a thought, and
/// [`share`](Self::share) splits the budget.
///
/// Calls with the same prompt are independent samples: the cache never answers one with another.
#[derive(Clone)]
pub struct Context {
    shared: Arc<Shared>,
    account: Arc<Account>,
    node: NodeId,
    /// The best answer so far, of the strategy that this context was given to.
    draft: Arc<Mutex<Option<Answer>>>,
    /// A workflow's standing instructions, by agent.
    standing: Arc<BTreeMap<String, String>>,
}

/// What all contexts of a run have in common.
pub(crate) struct Shared {
    models: AgentModels,
    tools: ToolSettings,
    /// Whether the server has refused a request for having tools.
    refused_tools: AtomicBool,
    seed: Option<u64>,
    repeat: u32,
    timeout: Option<Duration>,
    pub held_up: Arc<AtomicBool>,
    pub state: Arc<Mutex<State>>,
}

pub(crate) struct State {
    pub recorder: Recorder,
    pub cut_short: Option<Failure>,
    times_sent: HashMap<(NodeId, Vec<Turn>), u64>,
    slowest_call: Option<Duration>,
}

impl Shared {
    pub fn new(run: &RunSettings, recorder: Recorder) -> Self {
        let state = State { recorder, cut_short: None, times_sent: HashMap::new(), slowest_call: None };
        Self {
            models: run.models.clone(),
            tools: run.tools.clone(),
            refused_tools: AtomicBool::new(false),
            seed: run.seed,
            repeat: run.repeat,
            timeout: run.budget.timeout,
            held_up: Arc::default(),
            state: Arc::new(state.into()),
        }
    }
}

impl Context {
    pub(crate) fn new(shared: Arc<Shared>, account: Arc<Account>) -> Self {
        Self { shared, account, node: NodeId::default(), draft: Arc::default(), standing: Arc::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.shared.state)
    }

    /// Standing instructions go ahead of the question, where prefix caches serve them for every question.
    fn lay_out(&self, prompt: &Prompt) -> Layout {
        let instruction = self.shared.models.instruction_of(&prompt.agent);
        match self.standing.get(&prompt.agent) {
            Some(text) => prompt.clone().leading(text.as_str()).lay_out(instruction),
            None => prompt.lay_out(instruction),
        }
    }

    /// A context whose calls carry these standing instructions, by agent.
    #[doc(hidden)]
    #[must_use]
    pub fn instructing(&self, standing: Arc<BTreeMap<String, String>>) -> Self {
        Self { standing, ..self.clone() }
    }

    /// How many calls like this one the budget still pays for: `u64::MAX` without a limit, 0 past the deadline.
    pub fn affordable_calls(&self, like: &Prompt) -> u64 {
        let model = self.shared.models.model_of(&like.agent).info();
        let messages = self.lay_out(like).messages;
        let longest_with_margin = self.account.longest_reply().saturating_mul(5) / 4;
        let thinking = self.shared.models.thinking_for(like);
        let planned = PLANNED_OUTPUT_TOKENS + u64::from(thinking.and_then(Thinking::limit).unwrap_or(0));
        let each = Tokens {
            input: Request { messages, ..Request::default() }.estimated_input_tokens(),
            output: planned.max(longest_with_margin).min(model.output_cap(thinking).into()),
            ..Tokens::default()
        };
        self.account.affordable(each, model.price)
    }

    /// Moves `part / whole` of the budget that is left to a new context. What is unspent comes back when it is dropped.
    ///
    /// Give each parallel branch a share, or under a tight budget the fastest branch starves the others.
    #[must_use]
    pub fn share(&self, part: u64, whole: u64) -> Self {
        Self { account: self.account.share(part, whole, Duration::ZERO), ..self.clone() }
    }

    /// A [`share`](Self::share) of everything but the calls, tokens, money and time for `calls` calls like this one.
    #[must_use]
    pub fn all_but(&self, calls: u64, like: &Prompt) -> Self {
        let affordable = self.affordable_calls(like);
        let at_most = self.shared.timeout.unwrap_or_default() / 2;
        // One call's time more than needed, because later prompts are longer.
        let rounds = u32::try_from(calls).unwrap_or(u32::MAX).saturating_add(1);
        let time = self.state().slowest_call.map_or(at_most, |slowest| slowest.saturating_mul(rounds).min(at_most));
        Self { account: self.account.share(affordable.saturating_sub(calls), affordable, time), ..self.clone() }
    }

    /// A [`share`](Self::share) of everything, but of no more than this many calls.
    #[doc(hidden)]
    #[must_use]
    pub fn within_calls(&self, calls: u64) -> Self {
        Self { account: self.account.limited_to(calls), ..self.clone() }
    }

    /// Offers the best answer so far. It becomes the run's answer if the budget ends before the strategy does.
    pub fn draft(&self, answer: impl Into<Answer>) {
        *lock(&self.draft) = Some(answer.into());
    }

    /// Says how likely the run's answer is to be right, from 0 to 1. A strategy that another has delegated to is not heard.
    pub fn state_confidence(&self, confidence: f64) {
        if self.node.depth() == 0 && !confidence.is_nan() {
            self.state().recorder.trace.confidence = Some(confidence.clamp(0.0, 1.0));
        }
    }

    /// Whether the user has given this agent a model other than the main one.
    pub fn has_own_model(&self, agent: &str) -> bool {
        self.shared.models.agents.get(agent).is_some_and(|agent| agent.model.is_some())
    }

    pub(crate) fn take_draft(&self) -> Option<Answer> {
        lock(&self.draft).take()
    }

    /// Says that the strategy did less than its method asks, so that its answer is labelled with the reason.
    pub fn cut_short(&self, reason: Failure) {
        let rank = |failure: &Failure| (failure.stop(), failure.to_string());
        let known = &mut self.state().cut_short;
        // Ranking keeps the label the same whichever branch reports first.
        if known.as_ref().is_none_or(|known| rank(&reason) < rank(known)) {
            *known = Some(reason);
        }
    }
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Context").field("node", &self.node).finish_non_exhaustive()
    }
}
