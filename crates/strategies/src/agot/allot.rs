//! Dividing a budget among the thoughts of a layer.

use std::ops::RangeInclusive;

/// What one thought may spend.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct ThoughtBudget {
    pub calls: u64,
    pub nests: bool,
}

/// Gives each thought one call, and hands `spare` calls to the complex ones in index order.
///
/// A nested graph takes between the ends of `nested_calls`; a thought that cannot get the least is answered directly.
/// What is still spare is spread evenly, so that thoughts can ask again.
pub(super) fn shares(complex: &[bool], mut spare: u64, nested_calls: &RangeInclusive<u64>) -> Vec<ThoughtBudget> {
    let claim = |&is_complex: &bool| {
        let nests = is_complex && spare >= nested_calls.start() - 1;
        let extra = if nests { spare.min(nested_calls.end() - 1) } else { 0 };
        spare -= extra;
        ThoughtBudget { calls: 1 + extra, nests }
    };
    let mut shares: Vec<_> = complex.iter().map(claim).collect();
    let slack = spare.checked_div(complex.len() as u64).unwrap_or(0);
    for share in &mut shares {
        share.calls = share.calls.saturating_add(slack);
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(complex: [bool; 3], spare: u64, expected: [(u64, bool); 3]) {
        assert_eq!(shares(&complex, spare, &(6..=14)), expected.map(|(calls, nests)| ThoughtBudget { calls, nests }));
    }

    #[test]
    fn earlier_thoughts_are_served_first() {
        check([true, true, true], 18, [(14, true), (6, true), (1, false)]);
        check([false, true, true], 13, [(1, false), (14, true), (1, false)]);
    }

    #[test]
    fn too_little_for_a_graph_is_spread_as_slack() {
        check([true, false, false], 4, [(2, false), (2, false), (2, false)]);
    }
}
