//! The Graph Theory Agent (Xu et al., 2026).
//!
//! A selector picks how the graph is written, a generator writes a plan, a decomposer turns that into steps, and an
//! executor does them one call at a time, in language alone. Only the executor sees the graph: the other stages see the
//! task and a summary, so they cannot answer out of turn. What happens under a budget or after a failure is our addition.

mod pipeline;
mod selector;

use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Question, Strategy};

use self::pipeline::Pipeline;
use self::selector::Selector;
use crate::GraphProblem;
use crate::registry::Entry;

pub(crate) const ENTRY: Entry = Entry {
    name: "gta",
    summary: "for graph problems: pick a representation, plan, decompose, execute",
    agents: &["selector", "generator", "decomposer", "executor"],
    build: |settings| {
        Ok(AnyStrategy::new(Gta {
            selector: settings.choice("selector", &Selector::NAMES, Selector::Heuristic)?,
            has_generator: settings.switch("generator", true)?,
            has_decomposer: settings.switch("decomposer", true)?,
            max_steps: settings.count("max_steps", 1..=32, 3)?,
            temperature: settings.temperature(0.01)?,
            name: settings.spec(),
        }))
    },
};

#[derive(Debug, Clone)]
struct Gta {
    selector: Selector,
    has_generator: bool,
    has_decomposer: bool,
    max_steps: usize,
    temperature: f64,
    name: String,
}

impl Strategy for Gta {
    fn name(&self) -> String {
        self.name.clone()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        Pipeline::new(self, question, GraphProblem::of(question)?).run(cx).await
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let preparing = [self.selector == Selector::Prompted, self.has_generator, self.has_decomposer]
            .map(u64::from)
            .iter()
            .sum::<u64>();
        Some(preparing + 1..=preparing + if self.has_decomposer { self.max_steps as u64 } else { 1 })
    }
}
