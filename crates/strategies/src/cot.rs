//! Chain of thought (Wei et al., 2022), without worked examples so that it suits any question.

use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Prompt, Question, Strategy, StrategyInfo, Thought};

use crate::entry::{DEFAULT_TEMPERATURE, Entry};

pub(crate) const ENTRY: Entry = Entry {
    name: "cot",
    summary: "one call, reasoning before the answer",
    agents: &["answer"],
    build: |settings| Ok(AnyStrategy::new(Cot::default().temperature(settings.temperature(DEFAULT_TEMPERATURE)?))),
};

/// The call for one chain of thought, with which other strategies start too.
///
/// It has no instruction of its own, since every call that reasons is told to go step by step.
pub(crate) fn prompt(agent: &str, question: &Question, temperature: f64) -> Prompt {
    Prompt::new(agent, question, "").temperature(temperature)
}

/// Chain of thought: one call that reasons before it answers.
#[derive(Debug, Clone)]
pub struct Cot {
    temperature: f64,
}

impl Cot {
    /// Sets the sampling temperature. The default is 0.3.
    #[must_use]
    pub fn temperature(self, temperature: f64) -> Self {
        Self { temperature }
    }
}

impl Default for Cot {
    fn default() -> Self {
        Self { temperature: DEFAULT_TEMPERATURE }
    }
}

impl Strategy for Cot {
    fn name(&self) -> String {
        ENTRY.name_with(&[("temperature", &self.temperature, &DEFAULT_TEMPERATURE)])
    }

    fn info(&self) -> StrategyInfo {
        ENTRY.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let cx = cx.think(0, 0, Thought::new("Reason step by step").concluding());
        let answer = cx.reasoned_answer(prompt("answer", question, self.temperature)).await;
        cx.resolve(&answer);
        answer
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        Some(1..=1)
    }
}
