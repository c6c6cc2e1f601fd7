//! Orders and longest paths of a directed graph that has no cycle.

use rustworkx_core::petgraph::Directed;
use rustworkx_core::petgraph::algo::toposort;

use super::error::{SolveError, Solved, undefined};
use super::network::for_petgraph;
use crate::adjacency::Adjacency;
use crate::{Graph, Solution, Task, Value, Vertex, Witness};

/// An order in which every edge runs forwards or, for dependencies, backwards.
pub(super) fn order(graph: &Graph, task: Task) -> Solved {
    if !graph.is_directed {
        let cure = thoughtloom_hints::Hint::Directed.set_to(true);
        return undefined(format!("an order needs directed edges; pass {cure} if each runs from its first vertex"));
    }
    let mut vertices = sorted(graph, "there is no such order")?;
    if task == Task::DependencyOrder {
        vertices.reverse();
    }
    Ok(Solution::new(Value::Vertices(vertices), None))
}

/// The path with the most edges. Of several, it is the same one on every run.
pub(super) fn longest_path(graph: &Graph) -> Solved {
    let arcs = Adjacency::of(graph);
    let mut edges_from = vec![0_usize; graph.order];
    let mut next = vec![None; graph.order];
    for vertex in sorted(graph, "no fast method finds the longest path")?.into_iter().rev() {
        let best = arcs.neighbours(vertex).max_by_key(|&to| edges_from[to as usize]);
        edges_from[vertex as usize] = best.map_or(0, |to| edges_from[to as usize] + 1);
        next[vertex as usize] = best;
    }
    let start = graph.vertices().max_by_key(|&vertex| edges_from[vertex as usize]);
    let vertices: Vec<_> = std::iter::successors(start, |&vertex| next[vertex as usize]).collect();
    Ok(Solution::new(Value::count(vertices.len() - 1), Witness::Path { vertices }))
}

/// The vertices in topological order. The error for a cycle says what follows from it.
fn sorted(graph: &Graph, consequence: &str) -> Result<Vec<Vertex>, SolveError> {
    let has_loop = graph.edges.iter().any(|[from, to]| from == to);
    match toposort(&for_petgraph::<Directed>(graph), None) {
        Ok(sorted) if !has_loop => Ok(sorted.into_iter().map(|vertex| vertex.index() as Vertex).collect()),
        _ => undefined(format!("the edges form a cycle, so {consequence}; the task min-cycle shows one")),
    }
}
