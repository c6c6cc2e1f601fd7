//! What lies around a vertex, and the pieces that a graph falls into. All take O(n + m).

use crate::adjacency::{Adjacency, BfsTree};
use crate::{Graph, Solution, Value, Vertex, Witness};

/// The graph's arcs, each the other way.
pub(super) fn reversed(graph: &Graph) -> Adjacency {
    let edges: Vec<_> = graph.edges.iter().map(|&[from, to]| [to, from]).collect();
    Adjacency::new(graph.order, &edges, graph.is_directed)
}

/// Each of some vertices once, in the graph's order.
pub(super) fn listed(graph: &Graph, vertices: impl IntoIterator<Item = Vertex>) -> Solution {
    let mut vertices: Vec<_> = vertices.into_iter().collect();
    vertices.sort_by_cached_key(|&vertex| graph.rank(vertex));
    vertices.dedup();
    Solution::new(Value::Vertices(vertices), None)
}

pub(super) fn degree(graph: &Graph, vertex: Vertex) -> Solution {
    let edges: Vec<_> = graph.edges.iter().copied().filter(|ends| ends.contains(&vertex)).collect();
    let ends = edges.iter().flatten().filter(|&&end| end == vertex).count();
    Solution::new(Value::count(ends), Witness::Edges { edges })
}

pub(super) fn reached(graph: &Graph, arcs: &Adjacency, vertex: Vertex) -> Solution {
    listed(graph, arcs.search(vertex).order.into_iter().skip(1))
}

pub(super) fn common_neighbours(graph: &Graph, [one, other]: [Vertex; 2]) -> Solution {
    let arcs = Adjacency::of(graph);
    let of_one: std::collections::HashSet<_> = arcs.neighbours(one).collect();
    listed(graph, arcs.neighbours(other).filter(|vertex| of_one.contains(vertex) && ![one, other].contains(vertex)))
}

pub(super) fn components(graph: &Graph) -> Solution {
    let arcs = Adjacency::undirected(graph);
    let mut search = BfsTree::new(graph.order);
    let mut groups = Vec::new();
    for vertex in graph.vertices() {
        if !search.reached(vertex) {
            groups.push(search.extend(&arcs, vertex, |_| true).to_vec());
        }
    }
    in_groups(groups)
}

/// How many groups there are, and the groups, the largest first.
pub(super) fn in_groups(mut groups: Vec<Vec<Vertex>>) -> Solution {
    for group in &mut groups {
        group.sort_unstable();
    }
    groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), group.first().copied()));
    Solution::new(Value::count(groups.len()), Witness::Groups { groups })
}
