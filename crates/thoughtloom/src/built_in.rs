//! Every built-in strategy, by name.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use crate::{Answer, Context, Error, Failure, Question, Strategy, trained};

/// Any strategy that `thoughtloom strategies` lists, from its name and settings. Cloning is cheap.
///
/// ```
/// use thoughtloom::{BuiltIn, Strategy};
///
/// let vote: BuiltIn = "self-consistency:samples=9".parse()?;
/// assert_eq!(vote.calls(), Some(5..=9));
/// # Ok::<(), thoughtloom::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct BuiltIn(Arc<thoughtloom_strategies::BuiltIn>);

impl FromStr for BuiltIn {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self, Error> {
        let strategy = trained::parse(spec)?;
        if let Some((agent, model)) = trained::adapters(&strategy).next() {
            return Err(Error::input(format_args!(
                "an adapter is a model, so a Loom must load it: call agent_model({agent:?}, {model:?}) on its builder, and \
                 write selector=prompted or decomposer=on"
            )));
        }
        Ok(Self(strategy.into()))
    }
}

impl Strategy for BuiltIn {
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
