//! What a search has tried, and how it did.

use std::collections::BTreeMap;

use serde::Serialize;
use thoughtloom_core::Usage;
use thoughtloom_core::text::{dollars, thousands};
use thoughtloom_eval::stats::{self, Cluster};
use thoughtloom_strategies::workflow::WorkflowFile;

use crate::evaluator::Rollout;

/// A workflow that was proposed. Its number is its position, and 0 is the starting point.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Candidate {
    /// The numbers of those that it was made from.
    pub parents: Vec<usize>,
    /// Why it was proposed.
    pub rationale: String,
    /// Its file, or the reply in which none could be read.
    pub text: String,
    /// Why it was dropped, if it was.
    pub error: Option<String>,
    /// `None` if it was dropped.
    pub validation: Option<Scores>,
    #[serde(skip)]
    pub(crate) file: WorkflowFile,
}

impl Candidate {
    pub(crate) fn new(file: WorkflowFile, parents: &[usize], rationale: impl Into<String>) -> Self {
        Self { parents: parents.into(), rationale: rationale.into(), text: file.to_string(), file, ..Self::default() }
    }

    /// Its mean on the validation items, or 0.
    pub fn score(&self) -> f64 {
        self.validation.as_ref().map_or(0.0, Scores::mean)
    }
}

/// One workflow's results on some items.
#[derive(Debug, Clone, Serialize)]
pub struct Scores {
    /// For each item.
    pub scores: Vec<f64>,
    /// For all of them.
    pub usage: Usage,
}

impl Scores {
    pub(crate) fn of(rollouts: &[Rollout]) -> Self {
        let mut usage = Usage::default();
        rollouts.iter().for_each(|rollout| usage += rollout.usage);
        Self { scores: rollouts.iter().map(|rollout| rollout.score).collect(), usage }
    }

    /// From 0 to 1.
    pub fn mean(&self) -> f64 {
        self.scores.iter().sum::<f64>() / self.scores.len() as f64
    }

    /// The mean's 95% interval, if the items are in these groups.
    pub(crate) fn interval(&self, groups: &[usize]) -> [f64; 2] {
        stats::interval(&clusters(groups, self.scores.iter().copied()))
    }

    /// On an item.
    pub(crate) fn spend(&self, unit: Unit) -> f64 {
        unit.of(self.usage) / self.scores.len() as f64
    }
}

pub(crate) fn clusters(groups: &[usize], values: impl Iterator<Item = f64>) -> Vec<Cluster> {
    let mut clusters = BTreeMap::<_, Cluster>::new();
    for (group, value) in groups.iter().zip(values) {
        clusters.entry(group).or_default().add(value);
    }
    clusters.into_values().collect()
}

/// What spend is counted in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Dollars,
    Tokens,
}

impl Unit {
    /// Dollars if the starting point costs any.
    pub fn for_search(candidates: &[Candidate]) -> Self {
        let cost = candidates.first().and_then(|start| start.validation.as_ref()?.usage.cost);
        if cost.is_some_and(|cost| cost > 0.0) { Self::Dollars } else { Self::Tokens }
    }

    pub fn of(self, usage: Usage) -> f64 {
        match self {
            Self::Dollars => usage.cost.unwrap_or_default(),
            Self::Tokens => usage.total_tokens() as f64,
        }
    }

    pub fn show(self, spend: f64) -> String {
        match self {
            Self::Dollars => dollars(spend),
            Self::Tokens => format!("{} tokens", thousands(spend.round() as u64)),
        }
    }
}
