//! Our distribution, in which no answer is much more common than the others.
//!
//! Settings with two answers come from `twins.rs`. In the rest, a construction widens the range of answers where random
//! graphs have few, and a quota turns down those that are already common.

use foldhash::HashMap;

use super::draft::GraphDraft;
use super::generator::{BenchError, Instance, InstanceGenerator};
use super::rng::SeededRng;
use super::setting::pairs;
use super::{paper, twins};
use crate::{Shape, Task, Value};

/// An answer is common once one instance in this many has it.
const COMMON: usize = 5;
/// If this many draws are all common, the least common of them is taken.
const DRAWS_FOR_A_RARE_ANSWER: usize = 12;

#[derive(Default)]
pub(super) struct AnswerBalancer {
    counts: HashMap<Value, usize>,
    total: usize,
    /// In a setting with two answers, what the next instance must be to even out the last.
    owed: Option<twins::InstanceRequest>,
}

impl AnswerBalancer {
    pub fn next(&mut self, generator: &mut InstanceGenerator) -> Result<Instance, BenchError> {
        if twins::applies(generator.setting) {
            let order = self
                .owed
                .take()
                .unwrap_or_else(|| twins::InstanceRequest { counts: None, is_twin: generator.rng.one_in(2) });
            let instance = generator.until_new(|generator| twins::draw(generator, order))?;
            let counts = Some((instance.graph.order, instance.graph.edges.len()));
            self.owed = order.counts.is_none().then_some(twins::InstanceRequest { counts, is_twin: !order.is_twin });
            return Ok(instance);
        }
        let count = |instance: &Instance| self.counts.get(&instance.answer).copied().unwrap_or(0);
        let mut best = generator.until_new(draw)?;
        for _ in 1..DRAWS_FOR_A_RARE_ANSWER {
            if count(&best) * COMMON <= self.total {
                break;
            }
            best = std::cmp::min_by_key(best, generator.until_new(draw)?, count);
        }
        *self.counts.entry(best.answer.clone()).or_default() += 1;
        self.total += 1;
        Ok(best)
    }
}

fn draw(generator: &mut InstanceGenerator) -> Option<Instance> {
    let order = generator.rng.within(generator.sizes.clone())?;
    let setting = generator.setting;
    let rng = &mut generator.rng;
    let size = rng.within(setting.edge_counts(order))?;
    // On a few vertices, the authors' dense range reaches down to a tree.
    setting.edge_counts_within(order, pairs(order)).contains(&size).then_some(())?;
    let draft = match (setting.task, setting.shape) {
        (Task::MinCycle, _) => with_girth(order, size, rng)?,
        (Task::MaxClique, Shape::Sparse) => with_clique(order, size, rng)?,
        (Task::MaxIndependentSet, Shape::Dense) => {
            let apart = rng.within(1..=order / 2)?;
            GraphDraft::new(order).fill(size, rng, |_, higher| higher >= apart)?
        }
        (Task::BridgeCount | Task::BiconnectedComponents, Shape::Dense) => of_blocks(order, generator)?,
        (_, Shape::Tree) => {
            // Attaching to one of the last few vertices makes a tree deep, and to any makes it bushy.
            let reach = rng.within(2..=order)?;
            GraphDraft::connected(order, size, rng, |earlier, later| later - earlier <= reach)?
        }
        _ => paper::draft(setting, order, size, rng)?,
    };
    let labelled = draft.relabelled(&mut generator.rng);
    generator.finish(labelled)
}

/// A cycle of a chosen length, trees on it, and up to `size` edges in all that close no shorter cycle.
fn with_girth(order: usize, size: usize, rng: &mut SeededRng) -> Option<GraphDraft> {
    let girth = rng.within(3..=(order / 2).clamp(5, 10))?;
    let mut draft = GraphDraft::new(order);
    for vertex in 0..girth {
        draft.join(vertex, (vertex + 1) % girth);
    }
    draft.grow_tree(&Vec::from_iter(0..order), rng, |_, later| later >= girth);
    for _ in draft.edges.len()..size {
        let from = rng.below(order);
        let depth = crate::adjacency::Adjacency::of(&draft.as_built().graph).search(from as u32).depth;
        let far: Vec<_> = (0..order).filter(|&to| depth[to] as usize + 1 >= girth).collect();
        if let Some(to) = rng.pick(&far) {
            draft.join(from, to);
        }
    }
    Some(draft)
}

/// A planted clique, or for a largest clique of two, a graph whose edges all join odd vertices to even ones.
fn with_clique(order: usize, size: usize, rng: &mut SeededRng) -> Option<GraphDraft> {
    let members = rng.within(2..=7)?.min(order);
    let mut draft = GraphDraft::new(order).fill(pairs(members), rng, |_, higher| higher < members)?;
    let allows = |a: usize, b: usize| members > 2 || (a + b) % 2 == 1;
    draft.grow_tree(&Vec::from_iter(0..order), rng, allows);
    draft.fill(size, rng, allows)
}

/// One or two dense cores and some single edges, each attached to what came before at one vertex.
fn of_blocks(order: usize, generator: &mut InstanceGenerator) -> Option<GraphDraft> {
    let rng = &mut generator.rng;
    let mut new_vertices = vec![1; rng.within(0..=(order / 3).min(8))?];
    let in_cores = order - 1 - new_vertices.len();
    let second_core = if rng.one_in(2) { rng.within(2..=in_cores / 2).unwrap_or(0) } else { 0 };
    new_vertices.extend([in_cores - second_core, second_core]);
    rng.shuffle(&mut new_vertices);

    // Each vertex's block, and the vertex at which that block is attached.
    let mut draft = GraphDraft::new(order);
    let mut home = vec![(usize::MAX, 0)];
    for (block, &count) in new_vertices.iter().enumerate() {
        let anchor = rng.below(home.len());
        let ring: Vec<_> = [anchor].into_iter().chain(home.len()..home.len() + count).collect();
        for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            draft.join(a, b);
        }
        home.resize(home.len() + count, (block, anchor));
    }
    let room = new_vertices.iter().map(|count| pairs(count + 1)).sum();
    // The range is that of the tightest case, or a high count of edges would rule the higher answers out.
    let counts = generator.setting.edge_counts_within(order, room);
    let size = rng.within(*counts.start()..=(*counts.end()).min(counts.start() + order))?;
    draft.fill(size, rng, |lower, higher| home[lower].0 == home[higher].0 || home[higher].1 == lower)
}
