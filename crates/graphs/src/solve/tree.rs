//! Tasks on trees, each by breadth-first search in O(n).

use thoughtloom_hints::Hint;

use super::error::{SolveError, Solved, undefined};
use crate::adjacency::{Adjacency, BfsTree};
use crate::{Graph, Solution, Value, Vertex, Witness};

pub(super) fn check(graph: &Graph) -> Result<(), SolveError> {
    rooted(graph, &Adjacency::of(graph), 0).map(drop)
}

fn rooted(graph: &Graph, adjacency: &Adjacency, root: Vertex) -> Result<BfsTree, SolveError> {
    let search = adjacency.search(root);
    let cure = if graph.is_directed {
        format!("; pass {} to ignore the directions", Hint::Directed.set_to(false))
    } else {
        String::new()
    };
    match graph.vertices().find(|&vertex| !search.reached(vertex)) {
        Some(apart) => undefined(format!(
            "the graph is not a tree: no path leads from {} to {}{cure}",
            graph.name(root),
            graph.name(apart)
        )),
        None if graph.edges.len() >= graph.order => undefined(format!(
            "the graph is not a tree: it has {} edges, and a tree on its vertices has {}",
            graph.edges.len(),
            graph.order - 1
        )),
        None => Ok(search),
    }
}

/// The vertex farthest from any vertex is an end of a longest path.
pub(super) fn diameter(graph: &Graph) -> Solved {
    let adjacency = Adjacency::of(graph);
    let from_end = adjacency.search(rooted(graph, &adjacency, 0)?.order[graph.order - 1]);
    let vertices = from_end.path_to(from_end.order[graph.order - 1]);
    Ok(Solution::new(Value::count(vertices.len() - 1), Witness::Path { vertices }))
}

/// The witness is the centroid, or both if there are two.
pub(super) fn centroid(graph: &Graph) -> Solved {
    let search = rooted(graph, &Adjacency::of(graph), 0)?;
    let mut size = vec![1; graph.order];
    let mut largest_below = vec![0; graph.order];
    for &vertex in search.order[1..].iter().rev() {
        let child = vertex as usize;
        let parent = search.parent[vertex as usize] as usize;
        size[parent] += size[child];
        largest_below[parent] = size[child].max(largest_below[parent]);
    }
    let halves =
        |&vertex: &Vertex| 2 * (graph.order - size[vertex as usize]).max(largest_below[vertex as usize]) <= graph.order;
    let mut vertices: Vec<_> = graph.vertices().filter(halves).collect();
    vertices.sort_by_key(|&vertex| graph.rank(vertex));
    Ok(Solution::new(Value::Vertex(vertices[0]), Witness::Set { vertices }))
}

/// A directed tree's edges must point away from the root, unless its header names the parents. The witness is the path between the two.
pub(super) fn lowest_common_ancestor(graph: &Graph, root: Vertex, [a, b]: [Vertex; 2]) -> Solved {
    let adjacency = if graph.parent_end.is_some() { Adjacency::undirected(graph) } else { Adjacency::of(graph) };
    let (vertices, ancestor) = rooted(graph, &adjacency, root)?.path_between(a, b);
    Ok(Solution::new(Value::Vertex(ancestor), Witness::Path { vertices }))
}
