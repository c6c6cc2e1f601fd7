//! Two-colouring by the parity of breadth-first depth, in O(n + m).

use crate::adjacency::{Adjacency, BfsTree};
use crate::{Graph, Solution, Value, Vertex, Witness};

/// The witness is the two colours, or a cycle of odd length.
pub(super) fn two_colour(graph: &Graph) -> Solution {
    let adjacency = Adjacency::of(graph);
    let mut search = BfsTree::new(graph.order);
    for root in graph.vertices() {
        search.extend(&adjacency, root, |_| true);
    }
    let colour = |vertex: Vertex| search.depth[vertex as usize] % 2;
    if let Some(&[a, b]) = graph.edges.iter().find(|&&[a, b]| colour(a) == colour(b)) {
        let (mut vertices, _) = search.path_between(a, b);
        vertices.push(a);
        return Solution::new(Value::YesNo(false), Witness::Path { vertices });
    }
    let (even, odd) = graph.vertices().partition(|&vertex| colour(vertex) == 0);
    Solution::new(Value::YesNo(true), Witness::Groups { groups: vec![even, odd] })
}
