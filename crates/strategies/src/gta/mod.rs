//! The Graph Theory Agent (Xu et al., 2026).
//!
//! A selector picks how the graph is written, a generator writes a plan, a decomposer turns that into steps, and an
//! executor does them one call at a time, in language alone. Only the executor sees the graph: the other stages see the
//! task and a summary, so they cannot answer out of turn. What happens under a budget or after a failure is our addition.

mod fitted;
mod pipeline;
mod sampler;
mod selector;
mod settings;

use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Question, Strategy, StrategyInfo};

pub use self::fitted::{FittedSelector, Table};
use self::pipeline::Pipeline;
pub use self::sampler::{DECOMPOSITION_SAMPLER, Decomposition, decompositions, register_sampler};
use self::selector::Selector;
pub use self::selector::{heuristic, selector_prompt, selector_reply};
use self::settings::Gta;
use crate::entry::Entry;
use crate::graph_problem;

pub(crate) const ENTRY: Entry = Entry {
    name: "gta",
    summary: "for graph problems: pick a representation, plan, decompose, execute",
    agents: &["selector", "generator", "decomposer", "executor"],
    build: |settings| Gta::new(settings).map(AnyStrategy::new),
};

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
