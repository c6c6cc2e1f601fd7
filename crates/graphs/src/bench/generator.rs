//! What one setting's instances are drawn with.

use std::io;
use std::ops::RangeInclusive;

use foldhash::HashSet;

use super::rng::SeededRng;
use super::setting::Setting;
use crate::{Graph, Query, Value};

/// After this many draws that are all repeats, a setting is taken to have too few graphs.
pub(super) const TRIES_FOR_A_NEW_INSTANCE: usize = 200;

/// A graph, a question about it, and the exact answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Instance {
    /// The graph.
    pub graph: Graph,
    /// The question.
    pub query: Query,
    /// The answer.
    pub answer: Value,
}

/// Why a benchmark could not be made.
#[derive(Debug, thiserror::Error)]
pub enum BenchError {
    /// A setting has no instances of the sizes asked for that can be built and solved.
    #[error("{0} could not be built and solved exactly at these sizes; choose smaller ones, or leave the task out")]
    Unreachable(Setting),
    /// The output failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What one setting's instances are drawn with.
pub(super) struct InstanceGenerator {
    pub setting: Setting,
    pub sizes: RangeInclusive<usize>,
    pub rng: SeededRng,
    pub seen: HashSet<u64>,
    /// Draws, and steps in searches that gave up, since the last instance.
    pub tries: usize,
    pub wasted_steps: u64,
}

impl InstanceGenerator {
    /// Draws until there is an instance that has not been used, or else one that has.
    pub fn until_new(&mut self, mut draw: impl FnMut(&mut Self) -> Option<Instance>) -> Result<Instance, BenchError> {
        let mut repeats = 0;
        while self.tries < MOST_TRIES && self.wasted_steps < MOST_WASTED_STEPS {
            self.tries += 1;
            let Some(instance) = draw(self) else { continue };
            repeats += 1;
            if repeats > TRIES_FOR_A_NEW_INSTANCE || !self.seen.contains(&fingerprint(&instance)) {
                return Ok(instance);
            }
        }
        Err(BenchError::Unreachable(self.setting))
    }
}

/// The same for instances that differ only in the order of their edges. It does not depend on the machine.
pub(super) fn fingerprint(Instance { graph, query, .. }: &Instance) -> u64 {
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ (product as u64).rotate_left(23)
    };
    let of_edge = |edge| {
        let ([from, to], [weight, capacity]) = graph.identity(edge);
        [from.into(), to.into(), weight as u64, capacity as u64].into_iter().fold(0x243f_6a88_85a3_08d3, mix)
    };
    let [a, b] = query.pair.unwrap_or_default();
    [graph.order as u64, a.min(b).into(), a.max(b).into()]
        .into_iter()
        .fold((0..graph.edges.len()).map(of_edge).fold(0, u64::wrapping_add), mix)
}

/// After this many steps in searches that gave up, a size is taken to be beyond the solver.
pub(super) const MOST_WASTED_STEPS: u64 = 600_000_000;

pub(super) const MOST_TRIES: usize = 200_000;
