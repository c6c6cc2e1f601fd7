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

use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, FileContent, Question, Settings, SpecError, Strategy, StrategyInfo,
};

pub use self::fitted::{Fitted, Table};
use self::pipeline::Pipeline;
pub use self::sampler::{DECOMPOSITION_SAMPLER, Decomposed, decompositions, register_sampler};
use self::selector::Selector;
pub use self::selector::{heuristic, selector_prompt, selector_reply};
use crate::entry::Entry;
use crate::graph_problem;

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
        let as_selector = |content: &FileContent| {
            let FileContent::Text(json) = content else { return Ok(Selector::Prompted) };
            table = Some(Fitted::from_json(json)?.table.into());
            Ok(Selector::Heuristic)
        };
        let as_decomposer = |content: &FileContent| match content {
            FileContent::Adapter => Ok(true),
            FileContent::Text(_) => Err("this is a file, so name an adapter's folder".into()),
        };
        Ok(Self {
            selector: settings.choice_or_file("selector", &Selector::NAMES, Selector::Heuristic, as_selector)?,
            table,
            has_generator: settings.switch("generator", true)?,
            has_decomposer: settings.choice_or_file("decomposer", &Settings::SWITCH, true, as_decomposer)?,
            max_steps: settings.count("max_steps", 1..=32, 3)?,
            temperature: settings.temperature(0.01)?,
            name: settings.spec().to_string(),
        })
    }
}

impl Strategy for Gta {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        let mut info = ENTRY.info();
        info.needs_graph = true;
        info.picks_representation = self.selector != Selector::None;
        info.fingerprint = self.table.as_deref().map(fitted::fingerprint);
        info
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        Pipeline::new(self, question, graph_problem::of(question)?).run(cx).await
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let preparing = [self.selector == Selector::Prompted, self.has_generator, self.has_decomposer]
            .map(u64::from)
            .iter()
            .sum::<u64>();
        Some(preparing + 1..=preparing + if self.has_decomposer { self.max_steps as u64 } else { 1 })
    }
}
