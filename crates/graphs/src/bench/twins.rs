//! Instances of the settings that have two answers, built so that only the graph's structure tells them apart.
//!
//! A graph with one answer is built, and changed slightly until it has the other: by swapping the ends of two edges,
//! which keeps every degree, or for the Eulerian tasks by moving the end of one. One of the two twins is used. So both
//! answers have the same distribution of sizes and degrees, and each negative is a near miss.

use super::Setting;
use super::draft::GraphDraft;
use super::generator::{Instance, InstanceGenerator};
use super::rng::SeededRng;
use super::setting::pairs;
use crate::adjacency::Adjacency;
use crate::{AnswerKind, Shape, Task, Value};

/// A graph that keeps its answer through this many changes is given up.
const CHANGES: usize = 24;
const STEPS_PER_PAIR_OF_VERTICES: usize = 40;

/// Which instance is wanted.
#[derive(Debug, Clone, Copy)]
pub(super) struct InstanceRequest {
    /// Its counts of vertices and edges, if they are fixed.
    pub counts: Option<(usize, usize)>,
    /// Whether it is the changed graph.
    pub is_twin: bool,
}

/// Dense graphs have a shortest cycle of three edges or four.
pub(super) fn applies(setting: Setting) -> bool {
    setting.task.answer_kind() == AnswerKind::YesNo || (setting.task, setting.shape) == (Task::MinCycle, Shape::Dense)
}

pub(super) fn draw(generator: &mut InstanceGenerator, wanted: InstanceRequest) -> Option<Instance> {
    let Setting { task, shape } = generator.setting;
    let order = wanted.counts.map(|(order, _)| order).or_else(|| generator.rng.within(generator.sizes.clone()))?;
    let mut plan = TwinGenerator {
        setting: generator.setting,
        order,
        size: wanted.counts.map(|(_, size)| size),
        rng: &mut generator.rng,
    };
    let is_circuit = matches!(task, Task::EulerianCircuit | Task::HamiltonianCircuit);
    let is_eulerian = matches!(task, Task::EulerianPath | Task::EulerianCircuit);
    let (base, answer) = match (task, shape) {
        (Task::Connectivity, _) => (plan.two_pieces()?, Value::YesNo(false)),
        (Task::Bipartite, _) => (plan.two_sides()?, Value::YesNo(true)),
        (Task::MinCycle, _) => (plan.two_sides()?, Value::count(4)),
        _ if is_eulerian => (plan.traceable(is_circuit)?, Value::YesNo(true)),
        (_, Shape::Dense) => (plan.obstructed(is_circuit)?, Value::YesNo(false)),
        _ => (plan.around_a_tour(is_circuit)?, Value::YesNo(true)),
    };
    // Falling apart would be too easy a reason for a no.
    let is_whole = |draft: &GraphDraft| {
        task == Task::Connectivity || Adjacency::of(&draft.as_built().graph).search(0).order.len() == order
    };
    // A pair that is slow to solve is dropped as a pair, which favours neither answer.
    let quickly = (STEPS_PER_PAIR_OF_VERTICES * order * order) as u64;
    if !is_whole(&base) || generator.answer(&base.as_built(), quickly)? != answer {
        return None;
    }
    let mut twin = base.clone();
    for _ in 0..CHANGES {
        let mut changed = twin.clone();
        if is_eulerian {
            move_end(&mut changed, None, &mut generator.rng);
        } else {
            changed.swap_ends(&mut generator.rng);
        }
        if !is_whole(&changed) {
            continue;
        }
        twin = changed;
        if generator.answer(&twin.as_built(), quickly)? != answer {
            let labelled = if wanted.is_twin { twin } else { base }.relabelled(&mut generator.rng);
            return generator.finish(labelled);
        }
    }
    None
}

/// Moves one end of an edge to another vertex: between the two given ones, or any two.
fn move_end(draft: &mut GraphDraft, between: Option<[usize; 2]>, rng: &mut SeededRng) {
    let [from, to] = between.unwrap_or_else(|| [(); 2].map(|()| rng.below(draft.order)));
    let other_end = |[a, b]: [usize; 2]| (a == from).then_some(b).or((b == from).then_some(a));
    let movable: Vec<_> = (0..)
        .zip(&draft.edges)
        .filter_map(|(edge, &ends)| Some((edge, other_end(ends)?)))
        .filter(|&(_, kept)| draft.may_join(kept, to))
        .collect();
    if let Some((edge, kept)) = rng.pick(&movable) {
        draft.replace(edge, [kept, to]);
    }
}

struct TwinGenerator<'d> {
    setting: Setting,
    order: usize,
    size: Option<usize>,
    rng: &'d mut SeededRng,
}

impl TwinGenerator<'_> {
    /// A connected graph of the edges that `allows` takes, or one in as few pieces as those permit.
    fn build(&mut self, allows: impl Fn(usize, usize) -> bool) -> Option<GraphDraft> {
        let room = (0..self.order).map(|higher| (0..higher).filter(|&lower| allows(lower, higher)).count()).sum();
        let size = self.size.or_else(|| self.rng.within(self.setting.edge_counts_within(self.order, room)))?;
        GraphDraft::connected(self.order, size, self.rng, allows)
    }

    fn usual_size(&mut self) -> Option<usize> {
        self.size.or_else(|| self.rng.within(self.setting.edge_counts(self.order)))
    }

    /// Two pieces, with the source in one and the target in the other.
    fn two_pieces(&mut self) -> Option<GraphDraft> {
        let smaller = self.rng.within((self.order / 4).max(2)..=self.order / 2)?;
        let mut draft = self.build(|lower, higher| (lower < smaller) == (higher < smaller))?;
        let mut pair = [self.rng.below(smaller), self.rng.within(smaller..=self.order - 1)?];
        self.rng.shuffle(&mut pair);
        draft.pair = Some(pair);
        Some(draft)
    }

    /// Two sides, with every edge between them.
    fn two_sides(&mut self) -> Option<GraphDraft> {
        let smaller = self.rng.within(self.order / 3..=self.order / 2)?;
        let is_on_smaller = |vertex: usize| vertex % 2 == 1 && vertex / 2 < smaller;
        self.build(|a, b| is_on_smaller(a) != is_on_smaller(b))
    }

    /// A graph with no vertex of odd degree, or for a path usually two.
    fn traceable(&mut self, must_close: bool) -> Option<GraphDraft> {
        let size = self.usual_size().filter(|&size| size < pairs(self.order))?;
        let mut draft = GraphDraft::connected(self.order, size, self.rng, |_, _| true)?;
        let allowed = if must_close || self.rng.one_in(5) { 0 } else { 2 };
        for _ in 0..2 * self.order {
            let degrees = draft.degrees();
            let mut odd: Vec<_> = (0..self.order).filter(|&vertex| degrees[vertex] % 2 == 1).collect();
            if odd.len() <= allowed {
                return Some(draft);
            }
            self.rng.shuffle(&mut odd);
            odd[..2].sort_by_key(|&vertex| degrees[vertex]);
            move_end(&mut draft, Some([odd[1], odd[0]]), self.rng);
        }
        None
    }

    /// A path or a cycle through every vertex, and random edges.
    fn around_a_tour(&mut self, must_close: bool) -> Option<GraphDraft> {
        let mut draft = GraphDraft::new(self.order);
        for vertex in usize::from(!must_close)..self.order {
            draft.join((vertex + self.order - 1) % self.order, vertex);
        }
        draft.fill(self.usual_size()?, self.rng, |_, _| true)
    }

    /// A few hubs whose removal leaves one piece more than a tour through them could join.
    fn obstructed(&mut self, must_close: bool) -> Option<GraphDraft> {
        let spare = if must_close { 1 } else { 2 };
        let most_hubs = (self.order - spare) / 2;
        let hubs = self.rng.pick(&[1, 2, most_hubs])?.min(most_hubs);
        // With the other hubs last, the tree that connects the graph need not join hubs to each other.
        let last_in_pieces = self.order - hubs;
        let piece = |vertex: usize| vertex % (hubs + spare);
        self.build(|lower, higher| lower == 0 || higher > last_in_pieces || piece(lower) == piece(higher))
    }
}
