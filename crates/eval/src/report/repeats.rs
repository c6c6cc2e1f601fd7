//! How often an item is right at least once, and every time, in several tries.

use serde::Serialize;

/// A report gives these for at most this many tries, and for all that there are.
const MOST_LISTED: u32 = 10;

/// The chances over `k` tries at an item, as a mean over the items.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct PassRates {
    pub k: u32,
    /// pass@k (Chen et al., 2021).
    pub any: f64,
    /// pass^k (Yao et al., 2024).
    pub all: f64,
}

/// One item's tries, and how many were right.
pub(super) type Tries = (u32, u32);

impl PassRates {
    /// For each `k` from 2 to the fewest tries that an item has had.
    pub fn of(items: &[Tries]) -> Vec<Self> {
        let most = items.iter().map(|&(tries, _)| tries).min().unwrap_or(0);
        let mean = |chance: &dyn Fn(&Tries) -> f64| items.iter().map(chance).sum::<f64>() / items.len() as f64;
        let rates = |k| Self {
            k,
            any: mean(&|&(tries, right)| 1.0 - all_drawn_from(tries - right, tries, k)),
            all: mean(&|&(tries, right)| all_drawn_from(right, tries, k)),
        };
        (2..=most).filter(|&k| k <= MOST_LISTED || k == most).map(rates).collect()
    }
}

/// The chance that `k` draws without replacement all come from some of the tries. It is an unbiased estimate.
fn all_drawn_from(some: u32, tries: u32, k: u32) -> f64 {
    (0..k).map(|drawn| f64::from(some.saturating_sub(drawn)) / f64::from(tries - drawn)).product()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rates_are_those_of_every_choice_of_tries() {
        // Of the six pairs among four tries with two right, five have a right one, and one has two.
        let rates = PassRates::of(&[(4, 2), (4, 4)]);
        assert!((rates[0].any - 11.0 / 12.0).abs() < 1e-12 && (rates[0].all - 7.0 / 12.0).abs() < 1e-12);
        assert_eq!(rates[2], PassRates { k: 4, any: 1.0, all: 0.5 });
        assert_eq!(PassRates::of(&[(1, 1), (3, 0)]), []);
    }
}
