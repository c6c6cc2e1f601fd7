//! Simple graphs under construction, and their last steps to becoming instances.

use super::generator::{Instance, InstanceGenerator};
use super::rng::SeededRng;
use crate::{Attribute, Graph, Query, SearchLimit, SolveError, Value, Vertex, solve};

/// A search is given up after this many steps, or about a second.
const MOST_STEPS: u64 = 60_000_000;

#[derive(Debug, Clone)]
pub(super) struct GraphDraft {
    pub order: usize,
    pub edges: Vec<[usize; 2]>,
    /// The vertices to ask about, if the construction cares.
    pub pair: Option<[usize; 2]>,
    is_joined: Vec<bool>,
}

impl GraphDraft {
    pub fn new(order: usize) -> Self {
        Self { order, edges: Vec::new(), pair: None, is_joined: vec![false; order * order] }
    }

    pub fn may_join(&self, a: usize, b: usize) -> bool {
        a != b && !self.is_joined[a * self.order + b]
    }

    /// Adds the edge unless it is a loop or already there.
    pub fn join(&mut self, a: usize, b: usize) {
        if self.may_join(a, b) {
            self.mark([a, b], true);
            self.edges.push([a, b]);
        }
    }

    pub fn replace(&mut self, edge: usize, ends: [usize; 2]) {
        self.mark(self.edges[edge], false);
        self.mark(ends, true);
        self.edges[edge] = ends;
    }

    fn mark(&mut self, [a, b]: [usize; 2], is_joined: bool) {
        self.is_joined[a * self.order + b] = is_joined;
        self.is_joined[b * self.order + a] = is_joined;
    }

    pub fn degrees(&self) -> Vec<usize> {
        let mut degrees = vec![0; self.order];
        for &end in self.edges.iter().flatten() {
            degrees[end] += 1;
        }
        degrees
    }

    /// Joins each of these vertices to a random earlier one that `allows` takes, if there is one.
    pub fn grow_tree(&mut self, vertices: &[usize], rng: &mut SeededRng, allows: impl Fn(usize, usize) -> bool) {
        for (count, &vertex) in vertices.iter().enumerate() {
            let earlier: Vec<_> = vertices[..count].iter().copied().filter(|&other| allows(other, vertex)).collect();
            if let Some(parent) = rng.pick(&earlier) {
                self.join(parent, vertex);
            }
        }
    }

    /// Adds random edges that `allows` takes until there are just `size`; `None` if that cannot be.
    pub fn fill(mut self, size: usize, rng: &mut SeededRng, allows: impl Fn(usize, usize) -> bool) -> Option<Self> {
        let all = (0..self.order).flat_map(|b| (0..b).map(move |a| [a, b]));
        let mut open: Vec<_> = all.filter(|&[a, b]| self.may_join(a, b) && allows(a, b)).collect();
        let missing = size.checked_sub(self.edges.len()).filter(|&missing| missing <= open.len())?;
        for _ in 0..missing {
            let [a, b] = open.swap_remove(rng.below(open.len()));
            self.join(a, b);
        }
        Some(self)
    }

    /// A random graph of `size` edges that `allows` takes, connected as far as those let it be.
    pub fn connected(
        order: usize,
        size: usize,
        rng: &mut SeededRng,
        allows: impl Fn(usize, usize) -> bool,
    ) -> Option<Self> {
        let mut draft = Self::new(order);
        draft.grow_tree(&Vec::from_iter(0..order), rng, &allows);
        draft.fill(size, rng, allows)
    }

    /// Turns two random edges a-b and c-d into a-c and b-d, if that is possible. No degree changes.
    pub fn swap_ends(&mut self, rng: &mut SeededRng) {
        for _ in 0..20 {
            let [first, second] = [(); 2].map(|()| rng.below(self.edges.len()));
            let [a, b] = self.edges[first];
            let mut other = self.edges[second];
            rng.shuffle(&mut other);
            let [c, d] = other;
            if first != second && self.may_join(a, c) && self.may_join(b, d) {
                self.replace(first, [a, c]);
                return self.replace(second, [b, d]);
            }
        }
    }

    /// Gives the vertices random numbers, so that a construction leaves no mark on them.
    pub fn relabelled(&self, rng: &mut SeededRng) -> LabelledGraph {
        let mut labels: Vec<_> = (0..self.order).collect();
        rng.shuffle(&mut labels);
        self.labelled(|vertex| labels[vertex])
    }

    pub fn as_built(&self) -> LabelledGraph {
        self.labelled(|vertex| vertex)
    }

    fn labelled(&self, label: impl Fn(usize) -> usize) -> LabelledGraph {
        let ends = |ends: [usize; 2]| ends.map(|end| label(end) as Vertex);
        LabelledGraph {
            graph: Graph::numbered(self.order, self.edges.iter().copied().map(ends).collect()),
            pair: self.pair.map(ends),
        }
    }
}

/// A draft with its labels fixed.
pub(super) struct LabelledGraph {
    pub graph: Graph,
    pair: Option<[Vertex; 2]>,
}

impl InstanceGenerator {
    /// The answer, or `None` if there is none or the search gave up.
    pub fn answer(&mut self, LabelledGraph { graph, pair }: &LabelledGraph, most_steps: u64) -> Option<Value> {
        let solved = solve(graph, &Query::new(self.setting.task, *pair), &SearchLimit::steps(most_steps));
        if matches!(solved, Err(SolveError::OutOfTime | SolveError::TooLarge(_))) {
            self.wasted_steps += most_steps;
        }
        solved.ok().map(|solution| solution.value).filter(|value| *value != Value::Nothing)
    }

    /// Shuffles the edges, adds the values and the vertices that the task needs, and then solves.
    pub fn finish(&mut self, mut labelled: LabelledGraph) -> Option<Instance> {
        let task = self.setting.task;
        let rng = &mut self.rng;
        let graph = &mut labelled.graph;
        rng.shuffle(&mut graph.edges);
        for ends in &mut graph.edges {
            rng.shuffle(ends);
        }
        let size = graph.edges.len();
        let mut values = |is_used: bool, most| {
            if is_used { Attribute::of((0..size).map(|_| 1 + rng.below(most) as i64)) } else { Attribute::Absent }
        };
        graph.weights = values(task.uses_weights(), 100);
        graph.capacities = values(task.uses_capacities(), 10);
        if task.takes_pair() && labelled.pair.is_none() {
            let source = rng.below(graph.order);
            let step = 1 + rng.below(graph.order - 1);
            labelled.pair = Some([source, (source + step) % graph.order].map(|vertex| vertex as Vertex));
        }
        let answer = self.answer(&labelled, MOST_STEPS)?;
        Some(Instance { query: Query::new(task, labelled.pair), graph: labelled.graph, answer })
    }
}
