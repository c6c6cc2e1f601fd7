//! Counting triangles, each from its vertex of lowest degree, in O(m^1.5).

use super::SearchLimit;
use super::error::Solved;
use crate::adjacency::Adjacency;
use crate::{Graph, Solution, Value, Vertex};

pub(super) fn count(graph: &Graph, search_limit: &SearchLimit) -> Solved {
    let simple = Adjacency::simple(graph);
    let rank = |vertex| (simple.degree(vertex), vertex);
    let upward = graph.vertices().flat_map(|from| simple.neighbours(from).map(move |to| [from, to]));
    let upward =
        Adjacency::new(graph.order, &upward.filter(|&[from, to]| rank(from) < rank(to)).collect::<Vec<_>>(), true);
    let mut marked_by = vec![Vertex::MAX; graph.order];
    let mut triangles = 0;
    for lowest in graph.vertices() {
        for vertex in upward.neighbours(lowest) {
            marked_by[vertex as usize] = lowest;
        }
        for middle in upward.neighbours(lowest) {
            search_limit.spend(upward.degree(middle))?;
            triangles += upward.neighbours(middle).filter(|&highest| marked_by[highest as usize] == lowest).count();
        }
    }
    Ok(Solution::new(Value::count(triangles), None))
}
