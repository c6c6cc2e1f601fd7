//! Input to output: the baseline of one call and no reasoning.

use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Prompt, Question, Strategy, StrategyInfo, Thought};

use crate::entry::{DEFAULT_TEMPERATURE, Entry};

const INSTRUCTION: &str = "Do not show any steps or explanation.";

pub(crate) const ENTRY: Entry = Entry {
    name: "io",
    summary: "one call, the answer alone",
    agents: &["answer"],
    build: |settings| Ok(AnyStrategy::new(Io::default().temperature(settings.temperature(DEFAULT_TEMPERATURE)?))),
};

/// One call that asks for the answer alone.
#[derive(Debug, Clone)]
pub struct Io {
    temperature: f64,
}

impl Io {
    /// Sets the sampling temperature. The default is 0.3.
    #[must_use]
    pub fn temperature(self, temperature: f64) -> Self {
        Self { temperature }
    }
}

impl Default for Io {
    fn default() -> Self {
        Self { temperature: DEFAULT_TEMPERATURE }
    }
}

impl Strategy for Io {
    fn name(&self) -> String {
        ENTRY.name_with(&[("temperature", &self.temperature, &DEFAULT_TEMPERATURE)])
    }

    fn info(&self) -> StrategyInfo {
        ENTRY.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let cx = cx.think(0, 0, Thought::new("Answer directly").concluding());
        let answer = cx.answer(Prompt::new("answer", question, INSTRUCTION).temperature(self.temperature)).await;
        cx.resolve(&answer);
        answer
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        Some(1..=1)
    }
}
