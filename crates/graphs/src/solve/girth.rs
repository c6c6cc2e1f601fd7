//! The shortest cycle, by a breadth-first search from each vertex, in O(nm).
//!
//! A vertex is deleted once it has been searched from, along with all that this leaves on no cycle. So forests and long
//! rings take linear time.

use super::SearchLimit;
use super::error::Solved;
use crate::adjacency::{Adjacency, BfsTree};
use crate::{Graph, Solution, Value, Vertex, Witness};

/// A loop is a cycle of one edge, and two parallel edges are one of two.
pub(super) fn shortest_cycle(graph: &Graph, search_limit: &SearchLimit) -> Solved {
    let adjacency = Adjacency::of(graph);
    let mut best = graph.edges.iter().find(|[from, to]| from == to).map(|ends| ends.to_vec());
    let mut remaining = CycleCandidates::new(graph, &adjacency);
    let mut search = BfsTree::new(graph.order);
    let mut arrived_by = vec![0; graph.order];
    for root in graph.vertices() {
        if remaining.is_deleted[root as usize] {
            continue;
        }
        search.visit(root, root, 0);
        let mut next = 0;
        while let Some(&vertex) = search.order.get(next) {
            next += 1;
            let depth = search.depth[vertex as usize];
            let best_length = best.as_ref().map_or(u32::MAX, |cycle| cycle.len() as u32 - 1);
            if best_length <= 1 + if graph.is_directed { depth } else { 2 * depth } {
                break;
            }
            search_limit.spend(adjacency.degree(vertex))?;
            for arc in adjacency.arcs(vertex).iter().filter(|arc| !remaining.is_deleted[arc.to as usize]) {
                let is_way_back = vertex != root && arc.edge == arrived_by[vertex as usize];
                let may_close_cycle = if graph.is_directed { arc.to == root } else { !is_way_back };
                if !search.reached(arc.to) {
                    search.visit(arc.to, vertex, depth + 1);
                    arrived_by[arc.to as usize] = arc.edge;
                } else if may_close_cycle {
                    let (mut cycle, _) = search.path_between(arc.to, vertex);
                    cycle.push(arc.to);
                    best = best.filter(|best| best.len() <= cycle.len()).or(Some(cycle));
                }
            }
        }
        search.reset();
        remaining.delete(vec![root]);
    }
    Ok(match best {
        Some(vertices) => Solution::new(Value::count(vertices.len() - 1), Witness::Path { vertices }),
        None => Solution::new(Value::Nothing, None),
    })
}

/// The vertices that may still lie on a cycle.
struct CycleCandidates<'a> {
    adjacency: &'a Adjacency,
    is_deleted: Vec<bool>,
    incoming: Vec<u32>,
    /// The arcs into a vertex that a cycle through it needs.
    needed: u32,
}

impl<'a> CycleCandidates<'a> {
    fn new(graph: &Graph, adjacency: &'a Adjacency) -> Self {
        let mut incoming = vec![0; graph.order];
        let needed = if graph.is_directed { 1 } else { 2 };
        for to in graph.vertices().flat_map(|vertex| adjacency.neighbours(vertex)) {
            incoming[to as usize] += 1;
        }
        let hopeless = graph.vertices().filter(|&vertex| incoming[vertex as usize] < needed).collect();
        let mut remaining = Self { adjacency, is_deleted: vec![false; graph.order], incoming, needed };
        remaining.delete(hopeless);
        remaining
    }

    fn delete(&mut self, mut pending: Vec<Vertex>) {
        while let Some(vertex) = pending.pop() {
            if std::mem::replace(&mut self.is_deleted[vertex as usize], true) {
                continue;
            }
            for to in self.adjacency.neighbours(vertex) {
                self.incoming[to as usize] -= 1;
                pending.extend((self.incoming[to as usize] < self.needed).then_some(to));
            }
        }
    }
}
