//! Adaptive Graph of Thoughts (Pandey et al., 2025).
//!
//! A graph grows a layer at a time. Each thought is answered directly or, if it is judged complex, by a graph of its
//! own. The paper has no budgets and no failures; what happens under either is our addition, and
//! `docs/strategies.md` describes it. So is the lean form, which does without `classify` and `conclude`.

mod agents;
mod allot;
mod graph;
mod replies;
mod settings;
mod solver;

use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, Context, Failure, Question, Strategy, StrategyInfo};

use self::graph::Graph;
pub use self::settings::Agot;
use self::settings::PAPER;
use self::solver::Solver;
use crate::entry::Entry;
use crate::tools::PreparedData;

pub(crate) const ENTRY: Entry = Entry {
    name: "agot",
    summary: "a graph of thoughts that grows by layers and nests where a thought is complex",
    agents: &agents::NAMES,
    build: |settings| PAPER.build(settings),
};

pub(crate) const LEAN_ENTRY: Entry = Entry {
    name: "agot-lean",
    summary: "agot in fewer calls: layers say what is complex, and one call concludes and answers",
    agents: &["open", "open-nested", "extend", "evaluate"],
    build: |settings| Agot::lean().build(settings),
};

impl Agot {
    fn entry(&self) -> Entry {
        if self.is_lean { LEAN_ENTRY } else { ENTRY }
    }
}

impl Strategy for Agot {
    fn name(&self) -> String {
        self.entry().name_with(&[
            ("max_depth", &self.max_depth, &PAPER.max_depth),
            ("max_layers", &self.max_layers, &PAPER.max_layers),
            ("max_nodes", &self.max_nodes, &PAPER.max_nodes),
            ("tools", &if self.has_tools { "on" } else { "off" }, &"off"),
            ("temperature", &self.temperature, &PAPER.temperature),
        ])
    }

    fn info(&self) -> StrategyInfo {
        if self.has_tools { self.entry().info().with_tools() } else { self.entry().info() }
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let data = self.has_tools.then(|| PreparedData::of(question));
        Solver::new(self, question, data.as_ref()).solve(Graph::default(), cx).await
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        // One thought in the first layer, and then a final one.
        let ending = if self.max_layers > 1 { 2 } else { self.closing_calls() };
        Some(2 + self.classifying_calls(0) + ending..=self.most_calls(0))
    }
}
