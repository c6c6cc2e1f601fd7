//! The fewest colours, by backtracking that always colours the most constrained vertex next (Brélaz, 1979).

use super::SearchLimit;
use super::error::{SolveError, undefined};
use crate::adjacency::Adjacency;
use crate::{Graph, Vertex};

/// The chromatic number, whatever the edges' directions. It is none of GT Bench's tasks, but GraCoRe asks for it.
pub fn chromatic_number(graph: &Graph, search_limit: &SearchLimit) -> Result<u32, SolveError> {
    if graph.edges.iter().any(|[from, to]| from == to) {
        return undefined("a vertex with an edge to itself cannot be coloured");
    }
    let adjacency = Adjacency::undirected(graph);
    for count in 1..=u64::BITS {
        if can_colour(&adjacency, count, search_limit)? {
            return Ok(count);
        }
    }
    Err(SolveError::TooLarge("it needs more than 64 colours".into()))
}

fn can_colour(adjacency: &Adjacency, count: u32, search_limit: &SearchLimit) -> Result<bool, SolveError> {
    // A colour is a bit, and 0 is none yet. The stack holds each coloured vertex with the colours it has not tried.
    let mut colours = vec![0_u64; adjacency.order()];
    let mut stack = Vec::<(Vertex, u64)>::new();
    loop {
        search_limit.spend(adjacency.order())?;
        let taken = |vertex| adjacency.neighbours(vertex).fold(0, |taken, other| taken | colours[other as usize]);
        let uncoloured = (0..adjacency.order() as Vertex).filter(|&vertex| colours[vertex as usize] == 0);
        let Some(vertex) = uncoloured.max_by_key(|&vertex| (taken(vertex).count_ones(), adjacency.degree(vertex)))
        else {
            return Ok(true);
        };
        // Unused colours are all alike, so only the first is tried.
        let open = (colours.iter().fold(0, |used, colour| used | colour) << 1 | 1) & u64::MAX >> (u64::BITS - count);
        stack.push((vertex, open & !taken(vertex)));
        while let Some((vertex, _)) = stack.pop_if(|(_, untried)| *untried == 0) {
            colours[vertex as usize] = 0;
        }
        let Some((vertex, untried)) = stack.last_mut() else { return Ok(false) };
        colours[*vertex as usize] = 1 << untried.trailing_zeros();
        *untried &= *untried - 1;
    }
}
