//! The trait that every strategy implements.

use std::ops::RangeInclusive;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::info::StrategyInfo;
use crate::{Answer, Context, Failure, Question};

/// A method of reasoning: it turns a question into an answer by making calls through a [`Context`].
///
/// The context enforces the budget, asks again after a bad reply and records the trace, so a strategy holds the
/// method alone.
///
/// ```
/// # use thoughtloom_core as thoughtloom;
/// use thoughtloom::{Answer, Context, Failure, Prompt, Question, Strategy};
///
/// struct Sceptic;
///
/// impl Strategy for Sceptic {
///     fn name(&self) -> String {
///         "sceptic".into()
///     }
///
///     async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
///         cx.reasoned_answer(Prompt::new("answer", question, "Look for a trap in the question first.")).await
///     }
/// }
/// ```
pub trait Strategy: Send + Sync {
    /// Its name in traces, with any settings that differ from the defaults, as in `agot:max_depth=2`.
    fn name(&self) -> String;

    /// Answers the question.
    fn solve(&self, question: &Question, cx: &Context) -> impl Future<Output = Result<Answer, Failure>> + Send;

    /// The fewest and the most calls it makes, if known, not counting any that ask again.
    fn calls(&self) -> Option<RangeInclusive<u64>> {
        None
    }

    /// Its agents, the version of its prompts, and what it needs of a question.
    fn info(&self) -> StrategyInfo {
        StrategyInfo::default()
    }
}

impl<S: Strategy> Strategy for &S {
    fn name(&self) -> String {
        S::name(self)
    }

    fn solve(&self, question: &Question, cx: &Context) -> impl Future<Output = Result<Answer, Failure>> + Send {
        S::solve(self, question, cx)
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        S::calls(self)
    }

    fn info(&self) -> StrategyInfo {
        S::info(self)
    }
}

/// [`Strategy`] in the shape that a trait object needs.
trait DynStrategy: Send + Sync {
    fn name(&self) -> String;
    fn solve<'a>(&'a self, question: &'a Question, cx: &'a Context) -> BoxFuture<'a, Result<Answer, Failure>>;
    fn calls(&self) -> Option<RangeInclusive<u64>>;
    fn info(&self) -> StrategyInfo;
}

impl<S: Strategy> DynStrategy for S {
    fn name(&self) -> String {
        Strategy::name(self)
    }

    fn solve<'a>(&'a self, question: &'a Question, cx: &'a Context) -> BoxFuture<'a, Result<Answer, Failure>> {
        Box::pin(Strategy::solve(self, question, cx))
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        Strategy::calls(self)
    }

    fn info(&self) -> StrategyInfo {
        Strategy::info(self)
    }
}

/// A strategy of any type, such as one that was chosen by name. Cloning is cheap.
#[derive(Clone)]
pub struct AnyStrategy(Arc<dyn DynStrategy>);

impl AnyStrategy {
    /// Hides a strategy's type.
    pub fn new(strategy: impl Strategy + 'static) -> Self {
        Self(Arc::new(strategy))
    }
}

impl Strategy for AnyStrategy {
    fn name(&self) -> String {
        self.0.name()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        self.0.solve(question, cx).await
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        self.0.calls()
    }

    fn info(&self) -> StrategyInfo {
        self.0.info()
    }
}

impl std::fmt::Debug for AnyStrategy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("AnyStrategy").field(&self.0.name()).finish()
    }
}
