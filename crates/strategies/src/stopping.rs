//! When a vote needs no more samples.
//!
//! Samples go out in waves, each the smallest that could settle the vote, so no call is cancelled and the result does not
//! depend on which returns first.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum StoppingRule {
    Never,
    /// When the samples that are left cannot change the leader.
    Unbeatable,
    /// Also when the leader is this likely to stay ahead of the runner-up for good (Aggarwal et al., 2023).
    Beta(f64),
}

impl StoppingRule {
    /// How many of the samples that are `left` to draw next, given the votes for each answer so far, the most first.
    pub fn wave(self, counts: &[usize], left: usize) -> usize {
        let [lead, runner_up] = [0, 1].map(|rank| counts.get(rank).copied().unwrap_or(0));
        let settles = |more: usize| {
            let is_unbeatable = lead + more > runner_up + (left - more);
            match self {
                Self::Never => false,
                Self::Unbeatable => is_unbeatable,
                Self::Beta(threshold) => {
                    is_unbeatable || (lead + more > 0 && stability(lead + more, runner_up) >= threshold)
                }
            }
        };
        (0..left).find(|&more| settles(more)).unwrap_or(left)
    }
}

/// The mass of Beta(lead + 1, runner_up + 1) above one half. That is the chance of at most `lead` heads in
/// `lead + runner_up + 1` tosses.
fn stability(lead: usize, runner_up: usize) -> f64 {
    let tosses = lead + runner_up + 1;
    // In logarithms, since 2 to the power of minus a thousand is too small for a float.
    let mut log_term = -(tosses as f64) * 2_f64.ln();
    let mut total = 0.0;
    for heads in 0..=lead {
        total += log_term.exp();
        log_term += ((tosses - heads) as f64 / (heads + 1) as f64).ln();
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_beta_rule_stops_at_the_exact_leads() {
        for (threshold, leads) in
            [(0.9, [3, 5, 6, 8, 9, 11]), (0.95, [4, 6, 8, 9, 11, 12]), (0.99, [6, 9, 11, 13, 14, 16])]
        {
            for (runner_up, lead) in leads.into_iter().enumerate() {
                let wave = |lead| StoppingRule::Beta(threshold).wave(&[lead, runner_up], 1000);
                assert_eq!((wave(lead - 1), wave(lead)), (1, 0), "{threshold}, {lead} to {runner_up}");
            }
        }
    }

    #[test]
    fn a_wave_is_the_smallest_that_could_settle_the_vote() {
        assert_eq!(StoppingRule::Unbeatable.wave(&[], 5), 3);
        assert_eq!(StoppingRule::Unbeatable.wave(&[2, 1], 2), 1);
        assert_eq!(StoppingRule::Beta(0.95).wave(&[], 40), 4);
        assert_eq!(StoppingRule::Beta(0.95).wave(&[3], 2), 0);
        assert_eq!(StoppingRule::Never.wave(&[9], 2), 2);
    }
}
