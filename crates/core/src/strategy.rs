//! Methods of reasoning.

use std::ops::RangeInclusive;
use std::pin::Pin;

use crate::{Answer, Context, Failure, Question};

/// A method of reasoning: it turns a question into an answer by making calls through a [`Context`].
///
/// The context enforces the budget, asks again after a bad reply and records the trace, so a strategy holds the
/// method alone.
pub trait Strategy: Send + Sync {
    /// Its name in traces, with any settings that differ from the defaults, as in `agot:max_depth=2`.
    fn name(&self) -> String;

    /// Answers the question.
    fn solve(&self, question: &Question, cx: &Context) -> impl Future<Output = Result<Answer, Failure>> + Send;

    /// The fewest and the most calls it makes, if known, not counting any that ask again.
    fn calls(&self) -> Option<RangeInclusive<u64>> {
        None
    }
}

type Solving<'a> = Pin<Box<dyn Future<Output = Result<Answer, Failure>> + Send + 'a>>;

/// [`Strategy`] in the shape that a trait object needs.
trait Erased: Send + Sync {
    fn name(&self) -> String;
    fn solve<'a>(&'a self, question: &'a Question, cx: &'a Context) -> Solving<'a>;
    fn calls(&self) -> Option<RangeInclusive<u64>>;
}

impl<S: Strategy> Erased for S {
    fn name(&self) -> String {
        Strategy::name(self)
    }

    fn solve<'a>(&'a self, question: &'a Question, cx: &'a Context) -> Solving<'a> {
        Box::pin(Strategy::solve(self, question, cx))
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        Strategy::calls(self)
    }
}

/// A strategy chosen at run time.
pub struct AnyStrategy(Box<dyn Erased>);

impl AnyStrategy {
    /// Hides a strategy's type.
    pub fn new(strategy: impl Strategy + 'static) -> Self {
        Self(Box::new(strategy))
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
}

impl std::fmt::Debug for AnyStrategy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("AnyStrategy").field(&self.0.name()).finish()
    }
}
