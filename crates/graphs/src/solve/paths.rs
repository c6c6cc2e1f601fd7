//! Paths between two vertices.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use thoughtloom_hints::Hint;

use super::SearchLimit;
use super::error::{SolveError, Solved, undefined};
use crate::adjacency::{Adjacency, Arc, BfsTree, path_by_parents};
use crate::{Column, Decimal, Graph, Solution, Value, Vertex, Witness};

pub(super) const FAR: i128 = i128::MAX;

/// The least weight from a source to each vertex, and the last step of a path that has it.
pub(super) struct Distances {
    pub distance: Vec<i128>,
    pub parent: Vec<Vertex>,
    pub via: Vec<u32>,
}

/// Breadth-first search, in O(n + m). The witness is a path, or all that the source reaches.
pub(super) fn connectivity(graph: &Graph, [source, target]: [Vertex; 2]) -> Solution {
    let search = Adjacency::of(graph).search(source);
    if search.reached(target) {
        Solution::new(Value::YesNo(true), Witness::Path { vertices: search.path_to(target) })
    } else {
        Solution::new(Value::YesNo(false), Witness::Set { vertices: search.order })
    }
}

/// Dijkstra, in O(m log n); with negative weights Bellman-Ford, in O(nm).
pub(super) fn shortest(
    graph: &Graph,
    weights: &Column,
    [source, target]: [Vertex; 2],
    search_limit: &SearchLimit,
) -> Solved {
    let adjacency = Adjacency::of(graph);
    let weight = |arc: Arc| weights.units[arc.edge as usize];
    let found = if weights.units.iter().all(|&weight| weight >= 0) {
        dijkstra(&adjacency, [source, target], |_, arc| Some(weight(arc)))
    } else {
        // A negative cycle does no harm unless the target lies beyond it.
        let leads_to_target = super::neighbourhood::reversed(graph).search(target);
        bellman_ford(
            &adjacency,
            &[source],
            |arc| leads_to_target.reached(arc.to).then(|| weight(arc)),
            graph,
            search_limit,
        )?
    };
    Ok(match found.distance[target as usize] {
        FAR => Solution::new(Value::Nothing, None),
        total => Solution::new(
            Value::Number(Decimal::new(total, weights.scale)),
            Witness::Path { vertices: path_by_parents(&found.parent, target) },
        ),
    })
}

impl Distances {
    fn new(order: usize, sources: &[Vertex]) -> Self {
        let mut start =
            Self { distance: vec![FAR; order], parent: vec![BfsTree::UNREACHED; order], via: vec![0; order] };
        for &source in sources {
            (start.distance[source as usize], start.parent[source as usize]) = (0, source);
        }
        start
    }

    fn relax(&mut self, from: Vertex, arc: Arc, weight: i128) -> bool {
        let through = self.distance[from as usize] + weight;
        let to = arc.to as usize;
        let is_better = through < self.distance[to];
        if is_better {
            self.distance[to] = through;
            self.parent[to] = from;
            self.via[to] = arc.edge;
        }
        is_better
    }
}

/// Stops at the target, so distances beyond its own are only upper bounds. `weight` is `None` for a closed arc.
pub(super) fn dijkstra(
    adjacency: &Adjacency,
    [source, target]: [Vertex; 2],
    weight: impl Fn(Vertex, Arc) -> Option<i128>,
) -> Distances {
    let mut found = Distances::new(adjacency.order(), &[source]);
    let mut queue = BinaryHeap::from([Reverse((0, source))]);
    while let Some(Reverse((distance, vertex))) = queue.pop().filter(|&Reverse((_, vertex))| vertex != target) {
        if distance > found.distance[vertex as usize] {
            continue;
        }
        for &arc in adjacency.arcs(vertex) {
            if weight(vertex, arc).is_some_and(|weight| found.relax(vertex, arc, weight)) {
                queue.push(Reverse((found.distance[arc.to as usize], arc.to)));
            }
        }
    }
    found
}

/// Distances from the nearest of several sources, or an error if they reach a negative cycle.
pub(super) fn bellman_ford(
    adjacency: &Adjacency,
    sources: &[Vertex],
    weight: impl Fn(Arc) -> Option<i128>,
    graph: &Graph,
    search_limit: &SearchLimit,
) -> Result<Distances, SolveError> {
    let mut found = Distances::new(adjacency.order(), sources);
    let mut queue = VecDeque::from_iter(sources.iter().copied());
    let mut is_queued = vec![false; adjacency.order()];
    let mut hops = vec![0; adjacency.order()];
    while let Some(vertex) = queue.pop_front() {
        is_queued[vertex as usize] = false;
        search_limit.spend(adjacency.degree(vertex))?;
        for &arc in adjacency.arcs(vertex) {
            let Some(weight) = weight(arc) else { continue };
            if weight < 0 && !graph.is_directed {
                let edge = graph.describe([vertex, arc.to]);
                return undefined(format!(
                    "the edge {edge} has a negative weight and runs both ways, so no total is least; pass {} if edges run one way",
                    Hint::Directed.set_to(true)
                ));
            }
            if found.relax(vertex, arc, weight) {
                hops[arc.to as usize] = hops[vertex as usize] + 1;
                if hops[arc.to as usize] >= adjacency.order() {
                    return undefined(format!(
                        "a cycle of negative total weight leads to {}, so no total is least",
                        graph.name(arc.to)
                    ));
                }
                if !std::mem::replace(&mut is_queued[arc.to as usize], true) {
                    queue.push_back(arc.to);
                }
            }
        }
    }
    Ok(found)
}
