//! AGoT's limits, and the calls that follow from them.

use std::ops::RangeInclusive;

use thoughtloom_core::{AnyStrategy, Settings, SpecError};

use crate::entry::DEFAULT_TEMPERATURE;

pub(super) const DEPTHS: RangeInclusive<usize> = 0..=8;

pub(super) const COUNTS: RangeInclusive<usize> = 1..=32;

pub(super) const PAPER: Agot = Agot {
    max_depth: 1,
    max_layers: 3,
    max_nodes: 3,
    temperature: DEFAULT_TEMPERATURE,
    is_lean: false,
    has_tools: false,
};

pub(super) fn clamp(value: usize, range: RangeInclusive<usize>) -> usize {
    value.clamp(*range.start(), *range.end())
}

/// Adaptive Graph of Thoughts: a graph that grows by layers, and nests a graph in each thought that is complex.
///
/// With the paper's settings, which are the default, it makes 5 to 140 calls. Its agents are `open`, `open-nested`,
/// `extend`, `classify`, `evaluate` and `conclude`.
#[derive(Debug, Clone)]
pub struct Agot {
    pub(super) max_depth: usize,
    pub(super) max_layers: usize,
    pub(super) max_nodes: usize,
    pub(super) temperature: f64,
    pub(super) is_lean: bool,
    pub(super) has_tools: bool,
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

    /// Lets each thought but the final one call tools and run programs. It is off by default, as in the paper.
    #[must_use]
    pub fn tools(self, has_tools: bool) -> Self {
        Self { has_tools, ..self }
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

    pub(super) fn build(self, settings: &mut Settings<'_>) -> Result<AnyStrategy, SpecError> {
        let agot = self.limits_from(settings)?.tools(settings.switch("tools", false)?);
        Ok(AnyStrategy::new(agot.temperature(settings.temperature(DEFAULT_TEMPERATURE)?)))
    }

    /// One call writes the final thought, unless the graph is lean, and one answers it.
    pub(super) fn closing_calls(&self) -> u64 {
        2 - u64::from(self.is_lean)
    }

    /// The turns with tools that a thought may take before it answers.
    pub(super) fn tool_steps(&self) -> u64 {
        if self.has_tools { 3 } else { 0 }
    }

    /// The calls that it takes to classify a thought at this depth.
    pub(super) fn classifying_calls(&self, depth: usize) -> u64 {
        u64::from(depth < self.max_depth && !self.is_lean)
    }

    /// The calls of a full graph at this depth, in which every thought that can nest does.
    pub(super) fn most_calls(&self, depth: usize) -> u64 {
        self.most_layer_calls(depth).saturating_mul(self.max_layers as u64).saturating_add(self.closing_calls())
    }

    pub(super) fn most_layer_calls(&self, depth: usize) -> u64 {
        let answering = if depth < self.max_depth { self.most_calls(depth + 1) } else { 1 + self.tool_steps() };
        answering.saturating_add(self.classifying_calls(depth)).saturating_mul(self.max_nodes as u64).saturating_add(1)
    }

    /// The calls of a full layer in which nothing is classified or nested.
    pub(super) fn flat_layer_calls(&self) -> u64 {
        1 + self.max_nodes as u64
    }
}

impl Default for Agot {
    fn default() -> Self {
        PAPER
    }
}
