//! Walks that use every edge once, by Hierholzer's algorithm, in O(n + m).

use crate::adjacency::Adjacency;
use crate::{Graph, Solution, Value, Witness};

pub(super) fn trail(graph: &Graph, must_close: bool) -> Solution {
    // How many more times a walk over all edges leaves a vertex than enters it; undirected, whether the two differ.
    let mut surplus = vec![0_i64; graph.order];
    for &[from, to] in &graph.edges {
        surplus[from as usize] += 1;
        surplus[to as usize] -= 1;
    }
    if !graph.is_directed {
        for surplus in &mut surplus {
            *surplus &= 1;
        }
    }
    let no = Solution::new(Value::YesNo(false), None);
    if surplus.iter().map(|surplus| surplus.abs()).sum::<i64>() > if must_close { 0 } else { 2 } {
        return no;
    }
    let open_end = graph.vertices().find(|&vertex| surplus[vertex as usize] > 0);
    let start = open_end.or(graph.edges.first().map(|[from, _]| *from)).unwrap_or(0);

    let adjacency = Adjacency::of(graph);
    let mut unseen: Vec<_> = graph.vertices().map(|vertex| adjacency.arcs(vertex).iter()).collect();
    let mut is_used = vec![false; graph.edges.len()];
    let mut stack = vec![start];
    let mut walk = Vec::new();
    while let Some(&vertex) = stack.last() {
        match unseen[vertex as usize].find(|arc| !std::mem::replace(&mut is_used[arc.edge as usize], true)) {
            Some(arc) => stack.push(arc.to),
            None => walk.extend(stack.pop()),
        }
    }
    walk.reverse();
    if walk.len() > graph.edges.len() {
        Solution::new(Value::YesNo(true), Witness::Path { vertices: walk })
    } else {
        no
    }
}
