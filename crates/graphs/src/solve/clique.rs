//! The largest clique: branch and bound on bitsets, with greedy colouring as the bound (Tomita and Seki, 2003).
//!
//! A large graph is searched one neighbourhood at a time, which is fast when it is sparse.

use std::cmp::Reverse;

use super::SearchLimit;
use super::bits::{self, Bits, with_width};
use super::error::{SolveError, Solved};
use crate::adjacency::Adjacency;
use crate::{Graph, Solution, Value, Vertex, Witness};

/// Up to this many vertices are searched as one.
const SMALL: usize = 256;

pub(super) fn largest(graph: &Graph, search_limit: &SearchLimit) -> Solved {
    let adjacency = Adjacency::simple(graph);
    let by_falling_degree = |&vertex: &Vertex| (Reverse(adjacency.degree(vertex)), vertex);
    let mut order: Vec<_> = graph.vertices().collect();
    order.sort_by_key(by_falling_degree);
    let (core, rest) = order.split_at(graph.order.min(SMALL));
    let mut best = with_width!(core.len(), search_among(&adjacency, core, 0, search_limit))?;
    for vertex in rest {
        let mut earlier: Vec<_> = adjacency
            .neighbours(*vertex)
            .filter(|other| by_falling_degree(other) < by_falling_degree(vertex))
            .collect();
        if earlier.len() >= best.len() {
            earlier.sort_by_key(by_falling_degree);
            search_limit.spend(earlier.iter().map(|&other| adjacency.degree(other)).sum())?;
            let found = with_width!(earlier.len(), search_among(&adjacency, &earlier, best.len() - 1, search_limit))?;
            if found.len() >= best.len() {
                best = [found, vec![*vertex]].concat();
            }
        }
    }
    best.sort_unstable();
    Ok(Solution::new(Value::count(best.len()), Witness::Set { vertices: best }))
}

fn search_among<const W: usize>(
    adjacency: &Adjacency,
    vertices: &[Vertex],
    to_beat: usize,
    search_limit: &SearchLimit,
) -> Result<Vec<Vertex>, SolveError> {
    Ok(search(&bits::rows::<W>(adjacency, vertices), to_beat, search_limit)?
        .into_iter()
        .map(|at| vertices[at])
        .collect())
}

/// The largest clique if it has more than `to_beat` vertices, and otherwise none.
pub(super) fn search<const W: usize>(
    rows: &[Bits<W>],
    mut to_beat: usize,
    search_limit: &SearchLimit,
) -> Result<Vec<usize>, SolveError> {
    let mut best = Vec::new();
    let mut clique = Vec::new();
    let everyone = Bits::below(rows.len());
    // A frame for each vertex of the clique so far: who may still join, and the same vertices with their colours.
    let mut frames = vec![(everyone, colour(rows, everyone))];
    while let Some((candidates, coloured)) = frames.last_mut() {
        let Some((vertex, _)) = coloured.pop().filter(|&(_, colours)| clique.len() + colours > to_beat) else {
            frames.pop();
            clique.pop();
            continue;
        };
        *candidates = candidates.without(vertex);
        let joined = *candidates & rows[vertex];
        clique.push(vertex);
        if joined == Bits::EMPTY && clique.len() > to_beat {
            best = clique.clone();
            to_beat = clique.len();
        }
        search_limit.spend(1 + joined.size())?;
        frames.push((joined, colour(rows, joined)));
    }
    Ok(best)
}

/// The vertices by rising colour. A clique among those up to some vertex is no larger than that vertex's colour.
fn colour<const W: usize>(rows: &[Bits<W>], mut uncoloured: Bits<W>) -> Vec<(usize, usize)> {
    let mut coloured = Vec::with_capacity(uncoloured.size());
    let mut colour = 0;
    while uncoloured != Bits::EMPTY {
        colour += 1;
        let mut free = uncoloured;
        while let Some(vertex) = free.lowest() {
            coloured.push((vertex, colour));
            uncoloured = uncoloured.without(vertex);
            free = free.without(vertex) - rows[vertex];
        }
    }
    coloured
}
