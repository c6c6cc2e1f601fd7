//! The Graph Theory Agent (Xu et al., 2026).
//!
//! A selector picks how the graph is written, a generator writes a plan, a decomposer turns that into steps, and an
//! executor does them one call at a time, in language alone. Only the executor sees the graph: the other stages see the
//! task and a summary, so they cannot answer out of turn. What happens under a budget or after a failure is our addition.

mod fitted;
mod pipeline;
mod sampler;
mod selector;

use std::ops::RangeInclusive;
use std::sync::Arc;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Question, Strategy};

pub use self::fitted::{Fitted, Table};
use self::pipeline::Pipeline;
pub use self::sampler::{Decomposed, decompositions, parse_name, parse_rehearsal};
use self::selector::Selector;
pub use self::selector::{heuristic, selector_prompt, selector_reply};
use crate::registry::Entry;
use crate::settings::{SWITCH, Settings};
use crate::{GraphProblem, SpecError, Trained};

pub(crate) const ENTRY: Entry = Entry {
    name: "gta",
    summary: "for graph problems: pick a representation, plan, decompose, execute",
    agents: &["selector", "generator", "decomposer", "executor"],
    build: |settings| Gta::new(settings).map(AnyStrategy::new),
};

#[derive(Debug, Clone)]
struct Gta {
    selector: Selector,
    /// Where it has a setting, it beats the heuristic.
    table: Option<Arc<Table>>,
    has_generator: bool,
    has_decomposer: bool,
    max_steps: usize,
    temperature: f64,
    name: String,
}

impl Gta {
    fn new(settings: &mut Settings<'_>) -> Result<Self, SpecError> {
        let mut table = None;
        let as_selector = |trained: &Trained| {
            let Trained::Table(fitted) = trained else { return Ok(Selector::Prompted) };
            table = Some(fitted.clone());
            Ok(Selector::Heuristic)
        };
        let as_decomposer = |trained: &Trained| match trained {
            Trained::Adapter => Ok(true),
            Trained::Table(_) => Err("this is a selector, so name an adapter's folder".into()),
        };
        Ok(Self {
            selector: settings.choice_or_trained("selector", &Selector::NAMES, Selector::Heuristic, as_selector)?,
            table,
            has_generator: settings.switch("generator", true)?,
            has_decomposer: settings.choice_or_trained("decomposer", &SWITCH, true, as_decomposer)?,
            max_steps: settings.count("max_steps", 1..=32, 3)?,
            temperature: settings.temperature(0.01)?,
            name: settings.spec(),
        })
    }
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
