//! Adaptive Graph of Thoughts (Pandey et al., 2025).
//!
//! A graph grows a layer at a time. Each thought is answered directly or, if it is judged complex, by a graph of its
//! own. The paper has no budgets and no failures; what happens under either is our addition, and
//! `docs/strategies.md` describes it. So is the lean form, which does without `classify` and `conclude`.

mod agents;
mod allot;
mod graph;
mod solver;

use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Question, Settings, SpecError, Strategy, StrategyInfo};

use self::graph::Graph;
use self::solver::Solver;
use crate::entry::{DEFAULT_TEMPERATURE, Entry};

const DEPTHS: RangeInclusive<usize> = 0..=8;
const COUNTS: RangeInclusive<usize> = 1..=32;
const PAPER: Agot =
    Agot { max_depth: 1, max_layers: 3, max_nodes: 3, temperature: DEFAULT_TEMPERATURE, is_lean: false };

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

/// Adaptive Graph of Thoughts: a graph that grows by layers, and nests a graph in each thought that is complex.
///
/// With the paper's settings, which are the default, it makes 5 to 140 calls. Its agents are `open`, `open-nested`,
/// `extend`, `classify`, `evaluate` and `conclude`.
#[derive(Debug, Clone)]
pub struct Agot {
    max_depth: usize,
    max_layers: usize,
    max_nodes: usize,
    temperature: f64,
    is_lean: bool,
}

impl Agot {
    /// Sets how deep graphs may nest, held to 0 to 8. The default is 1.
    #[must_use]
    pub fn max_depth(self, depth: usize) -> Self {
        Self { max_depth: clamp(depth, DEPTHS), ..self }
    }

    /// Sets the most layers in a graph before it concludes, held to 1 to 32. The default is 3.
    #[must_use]
    pub fn max_layers(self, layers: usize) -> Self {
        Self { max_layers: clamp(layers, COUNTS), ..self }
    }

    /// Sets the most thoughts in a layer, held to 1 to 32. The default is 3.
    #[must_use]
    pub fn max_nodes(self, nodes: usize) -> Self {
        Self { max_nodes: clamp(nodes, COUNTS), ..self }
    }

    /// Sets the sampling temperature. The default is 0.3.
    #[must_use]
    pub fn temperature(self, temperature: f64) -> Self {
        Self { temperature, ..self }
    }

    pub(crate) fn lean() -> Self {
        Self { is_lean: true, ..PAPER }
    }

    pub(crate) fn limits_from(self, settings: &mut Settings<'_>) -> Result<Self, SpecError> {
        Ok(Self {
            max_depth: settings.count("max_depth", DEPTHS, self.max_depth)?,
            max_layers: settings.count("max_layers", COUNTS, self.max_layers)?,
            max_nodes: settings.count("max_nodes", COUNTS, self.max_nodes)?,
            ..self
        })
    }

    fn build(self, settings: &mut Settings<'_>) -> Result<AnyStrategy, SpecError> {
        Ok(AnyStrategy::new(self.limits_from(settings)?.temperature(settings.temperature(DEFAULT_TEMPERATURE)?)))
    }

    fn entry(&self) -> Entry {
        if self.is_lean { LEAN_ENTRY } else { ENTRY }
    }

    /// One call writes the final thought, unless the graph is lean, and one answers it.
    fn closing_calls(&self) -> u64 {
        2 - u64::from(self.is_lean)
    }

    /// The calls that it takes to classify a thought at this depth.
    fn classifying_calls(&self, depth: usize) -> u64 {
        u64::from(depth < self.max_depth && !self.is_lean)
    }

    /// The calls of a full graph at this depth, in which every thought that can nest does.
    fn most_calls(&self, depth: usize) -> u64 {
        self.most_layer_calls(depth).saturating_mul(self.max_layers as u64).saturating_add(self.closing_calls())
    }

    fn most_layer_calls(&self, depth: usize) -> u64 {
        let answering = if depth < self.max_depth { self.most_calls(depth + 1) } else { 1 };
        answering.saturating_add(self.classifying_calls(depth)).saturating_mul(self.max_nodes as u64).saturating_add(1)
    }

    /// The calls of a full layer in which nothing is classified or nested.
    fn flat_layer_calls(&self) -> u64 {
        1 + self.max_nodes as u64
    }
}

fn clamp(value: usize, range: RangeInclusive<usize>) -> usize {
    value.clamp(*range.start(), *range.end())
}

impl Default for Agot {
    fn default() -> Self {
        PAPER
    }
}

impl Strategy for Agot {
    fn name(&self) -> String {
        self.entry().name_with(&[
            ("max_depth", &self.max_depth, &PAPER.max_depth),
            ("max_layers", &self.max_layers, &PAPER.max_layers),
            ("max_nodes", &self.max_nodes, &PAPER.max_nodes),
            ("temperature", &self.temperature, &PAPER.temperature),
        ])
    }

    fn info(&self) -> StrategyInfo {
        self.entry().info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        Solver::new(self, question).solve(Graph::default(), cx).await
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        // One thought in the first layer, and then a final one.
        let ending = if self.max_layers > 1 { 2 } else { self.closing_calls() };
        Some(2 + self.classifying_calls(0) + ending..=self.most_calls(0))
    }
}
