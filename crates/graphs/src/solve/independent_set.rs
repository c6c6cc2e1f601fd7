//! The largest independent set.
//!
//! A vertex with at most one neighbour is always safe to take, which alone solves forests in linear time. Each
//! component that is left is searched for the largest clique of its complement.

use super::bits::{self, with_width};
use super::error::{SolveError, Solved};
use super::{SearchLimit, clique};
use crate::adjacency::{Adjacency, BfsTree};
use crate::{Graph, Solution, Value, Vertex, Witness};

pub(super) fn largest(graph: &Graph, search_limit: &SearchLimit) -> Solved {
    let adjacency = Adjacency::simple(graph);
    let mut degree: Vec<_> = graph.vertices().map(|vertex| adjacency.degree(vertex)).collect();
    let mut is_settled = vec![false; graph.order];
    let mut leaves: Vec<_> = graph.vertices().filter(|&vertex| degree[vertex as usize] <= 1).collect();
    let mut excluded: Vec<_> = graph.edges.iter().filter(|[from, to]| from == to).map(|[looped, _]| *looped).collect();
    let mut chosen = Vec::new();
    while let Some((vertex, is_taken)) =
        excluded.pop().map(|vertex| (vertex, false)).or_else(|| Some((leaves.pop()?, true)))
    {
        if std::mem::replace(&mut is_settled[vertex as usize], true) {
            continue;
        }
        if is_taken {
            chosen.push(vertex);
            excluded.extend(adjacency.neighbours(vertex));
        }
        for neighbour in adjacency.neighbours(vertex) {
            degree[neighbour as usize] -= 1;
            leaves.extend((degree[neighbour as usize] == 1).then_some(neighbour));
        }
    }

    let mut search = BfsTree::new(graph.order);
    for root in graph.vertices().filter(|&vertex| !is_settled[vertex as usize]) {
        let mut component = search.extend(&adjacency, root, |arc| !is_settled[arc.to as usize]).to_vec();
        component.sort_by_key(|&vertex| degree[vertex as usize]);
        chosen.extend(with_width!(component.len(), search_among(&adjacency, &component, search_limit))?);
    }
    chosen.sort_unstable();
    Ok(Solution::new(Value::count(chosen.len()), Witness::Set { vertices: chosen }))
}

fn search_among<const W: usize>(
    adjacency: &Adjacency,
    vertices: &[Vertex],
    search_limit: &SearchLimit,
) -> Result<Vec<Vertex>, SolveError> {
    let complement = bits::complement(&bits::rows::<W>(adjacency, vertices));
    Ok(clique::search(&complement, 0, search_limit)?.into_iter().map(|at| vertices[at]).collect())
}
