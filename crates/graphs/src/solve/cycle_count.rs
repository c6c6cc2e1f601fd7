//! Counting simple cycles, block by block.
//!
//! Each cycle is counted from its lowest vertex. Paths that end at the same vertex and can still reach the same
//! vertices have the same future, so they are counted together: O(2^n n^2) at worst, rather than O(n!).

use foldhash::HashMap;
use num_bigint::BigUint;

use super::bits::{Bits, with_width};
use super::error::{SolveError, Solved};
use super::{SearchLimit, blocks};
use crate::{Decimal, Graph, Solution, Value, Vertex};

/// The paths of one length are held in about this many words at most.
const MEMORY_WORDS: usize = 1 << 25;

/// A cycle has three vertices or more, or two if the graph is directed. Parallel edges count as one.
pub(super) fn count(graph: &Graph, search_limit: &SearchLimit) -> Solved {
    let mut total = BigUint::ZERO;
    for (order, edges) in blocks::with_edges(graph) {
        total += match edges.len() {
            1 => BigUint::ZERO,
            size if size == order && order > 2 && !graph.is_directed => 1_u8.into(),
            _ => with_width!(order, count_in_block(order, &edges, graph.is_directed, search_limit))?,
        };
    }
    Ok(Solution::new(Value::Number(Decimal::new(total, 0)), None))
}

fn count_in_block<const W: usize>(
    order: usize,
    edges: &[[Vertex; 2]],
    is_directed: bool,
    search_limit: &SearchLimit,
) -> Result<BigUint, SolveError> {
    let mut onward = vec![Bits::<W>::EMPTY; order];
    let mut backward = vec![Bits::<W>::EMPTY; order];
    let both_ways =
        edges.iter().flat_map(|&[from, to]| [Some([from, to]), (!is_directed).then_some([to, from])]).flatten();
    for [from, to] in both_ways.map(|ends| ends.map(|end| end as usize)) {
        onward[from] = onward[from].with(to);
        backward[to] = backward[to].with(from);
    }
    let shortest = if is_directed { 2 } else { 3 };
    let mut total = BigUint::ZERO;
    for (start, &closers) in backward.iter().enumerate() {
        let mut paths =
            HashMap::from_iter([((start, Bits::below(order) - Bits::below(start + 1)), BigUint::from(1_u8))]);
        for length in 1..=order {
            let mut longer = HashMap::<_, BigUint>::default();
            for ((end, open), count) in paths {
                if length >= shortest && closers.has(end) {
                    total += &count;
                }
                for next in (onward[end] & open).members() {
                    search_limit.spend(order)?;
                    let open = open.without(next).reached_from(next, &onward);
                    if open.with(next) & closers != Bits::EMPTY {
                        *longer.entry((next, open)).or_default() += &count;
                    }
                }
                if longer.len() * (W + 8) > MEMORY_WORDS {
                    return Err(SolveError::TooLarge("it has too many different paths to hold in memory".into()));
                }
            }
            paths = longer;
        }
    }
    // An undirected cycle was walked both ways.
    Ok(if is_directed { total } else { total / 2_u8 })
}
