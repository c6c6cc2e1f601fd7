//! Counting spanning trees by Kirchhoff's theorem: for each block, a determinant by Bareiss's exact elimination, in
//! O(n^3) big-integer steps.

use num_bigint::BigInt;

use super::error::{SolveError, Solved};
use super::{SearchLimit, blocks};
use crate::adjacency::Adjacency;
use crate::{Decimal, Graph, Solution, Value, Vertex};

const LARGEST_BLOCK: usize = 2048;

/// Trees that differ in which of two parallel edges they use count apart.
pub(super) fn count(graph: &Graph, search_limit: &SearchLimit) -> Solved {
    let is_connected = Adjacency::of(graph).search(0).order.len() == graph.order;
    let mut product = BigInt::from(u8::from(is_connected));
    for (order, edges) in blocks::with_edges(graph).into_iter().filter(|_| is_connected) {
        product *= match order {
            _ if order == 2 || edges.len() == order => edges.len().into(),
            ..=LARGEST_BLOCK => count_in_block(order, &edges, search_limit)?,
            _ => {
                return Err(SolveError::TooLarge(format!(
                    "it has a block of {order} vertices, and the limit is {LARGEST_BLOCK}"
                )));
            }
        };
    }
    Ok(Solution::new(Value::Number(Decimal::new(product, 0)), None))
}

fn count_in_block(order: usize, edges: &[[Vertex; 2]], search_limit: &SearchLimit) -> Result<BigInt, SolveError> {
    // The Laplacian is symmetric, so its lower triangle is enough.
    let mut rows: Vec<_> = (1..=order).map(|length| vec![BigInt::ZERO; length]).collect();
    for &[a, b] in edges {
        let low = a.min(b) as usize;
        let high = a.max(b) as usize;
        rows[low][low] += 1;
        rows[high][high] += 1;
        rows[high][low] -= 1;
    }
    rows.pop();
    // Without that row it is positive definite, so no pivot is zero. The last pivot is the determinant.
    let mut previous = BigInt::from(1);
    while let Some(mut last) = rows.pop() {
        let pivot = last.pop().unwrap_or_default();
        for (row, factor) in rows.iter_mut().zip(&last) {
            search_limit.spend(row.len() * (1 + pivot.bits() as usize / 64))?;
            for (entry, other) in row.iter_mut().zip(&last) {
                *entry = (&*entry * &pivot - factor * other) / &previous;
            }
        }
        previous = pivot;
    }
    Ok(previous)
}
