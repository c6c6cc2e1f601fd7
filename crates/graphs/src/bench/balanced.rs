//! Our distribution, in which no answer is much more common than the others.
//!
//! Settings with two answers come from `twins.rs`. In the rest, a construction widens the range of answers where random
//! graphs have few, and a quota turns down those that are already common.

use foldhash::HashMap;

use super::dice::Dice;
use super::setting::pairs;
use super::sketch::Sketch;
use super::{BenchError, Instance, Maker, paper, twins};
use crate::{Shape, Task, Value};

/// An answer is common once one instance in this many has it.
const COMMON: usize = 5;
/// If this many draws are all common, the least common of them is taken.
const DRAWS_FOR_A_RARE_ANSWER: usize = 12;

#[derive(Default)]
pub(super) struct Balance {
    counts: HashMap<Value, usize>,
    total: usize,
    /// In a setting with two answers, what the next instance must be to even out the last.
    owed: Option<twins::Order>,
}

impl Balance {
    pub fn next(&mut self, maker: &mut Maker) -> Result<Instance, BenchError> {
        if twins::applies(maker.setting) {
            let order =
                self.owed.take().unwrap_or_else(|| twins::Order { counts: None, is_twin: maker.dice.one_in(2) });
            let instance = maker.until_new(|maker| twins::draw(maker, order))?;
            let counts = Some((instance.graph.order, instance.graph.edges.len()));
            self.owed = order.counts.is_none().then_some(twins::Order { counts, is_twin: !order.is_twin });
            return Ok(instance);
        }
        let count = |instance: &Instance| self.counts.get(&instance.answer).copied().unwrap_or(0);
        let mut best = maker.until_new(draw)?;
        for _ in 1..DRAWS_FOR_A_RARE_ANSWER {
            if count(&best) * COMMON <= self.total {
                break;
            }
            best = std::cmp::min_by_key(best, maker.until_new(draw)?, count);
        }
        *self.counts.entry(best.answer.clone()).or_default() += 1;
        self.total += 1;
        Ok(best)
    }
}

fn draw(maker: &mut Maker) -> Option<Instance> {
    let order = maker.dice.within(maker.sizes.clone())?;
    let (setting, dice) = (maker.setting, &mut maker.dice);
    let size = dice.within(setting.edge_counts(order))?;
    // On a few vertices, the authors' dense range reaches down to a tree.
    setting.edge_counts_within(order, pairs(order)).contains(&size).then_some(())?;
    let sketch = match (setting.task, setting.shape) {
        (Task::MinCycle, _) => with_girth(order, size, dice)?,
        (Task::MaxClique, Shape::Sparse) => with_clique(order, size, dice)?,
        (Task::MaxIndependentSet, Shape::Dense) => {
            let apart = dice.within(1..=order / 2)?;
            Sketch::new(order).fill(size, dice, |_, higher| higher >= apart)?
        }
        (Task::BridgeCount | Task::BiconnectedComponents, Shape::Dense) => of_blocks(order, maker)?,
        (_, Shape::Tree) => {
            // Attaching to one of the last few vertices makes a tree deep, and to any makes it bushy.
            let reach = dice.within(2..=order)?;
            Sketch::connected(order, size, dice, |earlier, later| later - earlier <= reach)?
        }
        _ => paper::sketch(setting, order, size, dice)?,
    };
    let graphed = sketch.relabelled(&mut maker.dice);
    maker.finish(graphed)
}

/// A cycle of a chosen length, trees on it, and up to `size` edges in all that close no shorter cycle.
fn with_girth(order: usize, size: usize, dice: &mut Dice) -> Option<Sketch> {
    let girth = dice.within(3..=(order / 2).clamp(5, 10))?;
    let mut sketch = Sketch::new(order);
    (0..girth).for_each(|vertex| sketch.join(vertex, (vertex + 1) % girth));
    sketch.grow_tree(&Vec::from_iter(0..order), dice, |_, later| later >= girth);
    for _ in sketch.edges.len()..size {
        let from = dice.below(order);
        let depth = crate::adjacency::Adjacency::of(&sketch.as_built().graph).search(from as u32).depth;
        let far: Vec<_> = (0..order).filter(|&to| depth[to] as usize + 1 >= girth).collect();
        dice.pick(&far).into_iter().for_each(|to| sketch.join(from, to));
    }
    Some(sketch)
}

/// A planted clique, or for a largest clique of two, a graph whose edges all join odd vertices to even ones.
fn with_clique(order: usize, size: usize, dice: &mut Dice) -> Option<Sketch> {
    let members = dice.within(2..=7)?.min(order);
    let mut sketch = Sketch::new(order).fill(pairs(members), dice, |_, higher| higher < members)?;
    let allows = |a: usize, b: usize| members > 2 || (a + b) % 2 == 1;
    sketch.grow_tree(&Vec::from_iter(0..order), dice, allows);
    sketch.fill(size, dice, allows)
}

/// One or two dense cores and some single edges, each attached to what came before at one vertex.
fn of_blocks(order: usize, maker: &mut Maker) -> Option<Sketch> {
    let dice = &mut maker.dice;
    let mut new_vertices = vec![1; dice.within(0..=(order / 3).min(8))?];
    let in_cores = order - 1 - new_vertices.len();
    let second_core = if dice.one_in(2) { dice.within(2..=in_cores / 2).unwrap_or(0) } else { 0 };
    new_vertices.extend([in_cores - second_core, second_core]);
    dice.shuffle(&mut new_vertices);

    // Each vertex's block, and the vertex at which that block is attached.
    let (mut sketch, mut home) = (Sketch::new(order), vec![(usize::MAX, 0)]);
    for (block, &count) in new_vertices.iter().enumerate() {
        let anchor = dice.below(home.len());
        let ring: Vec<_> = [anchor].into_iter().chain(home.len()..home.len() + count).collect();
        ring.iter().zip(ring.iter().cycle().skip(1)).for_each(|(&a, &b)| sketch.join(a, b));
        home.resize(home.len() + count, (block, anchor));
    }
    let room = new_vertices.iter().map(|count| pairs(count + 1)).sum();
    // The range is that of the tightest case, or a high count of edges would rule the higher answers out.
    let counts = maker.setting.edge_counts_within(order, room);
    let size = dice.within(*counts.start()..=(*counts.end()).min(counts.start() + order))?;
    sketch.fill(size, dice, |lower, higher| home[lower].0 == home[higher].0 || home[higher].1 == lower)
}
