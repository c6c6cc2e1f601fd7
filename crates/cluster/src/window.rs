//! Which ranges are out, and what each may spend.
//!
//! A limited number of ranges are in flight, each with an even share of the money. What a range leaves goes to the
//! next. When one spends its share unfinished, the limit falls by one, so the others' shares grow. The cap is reached
//! only when a range that holds all the money has spent it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// All that a workflow knows. It is handed on whole when the history is begun anew.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RangeDispatcher {
    ranges: u32,
    next: u32,
    #[serde(rename = "lanes")]
    max_in_flight: u32,
    out: u32,
    /// The ranges that spent their share unfinished, and what each has cost.
    unfinished: VecDeque<(u32, f64)>,
    /// The dollars that no range holds, if there is a cap.
    funds: Option<f64>,
}

/// Leave to work on a range.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RangeGrant {
    pub range: u32,
    /// The most that the range may cost, with what it has cost before.
    pub cap: Option<f64>,
    has_all_funds: bool,
}

/// What came of a grant.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RangeOutcome {
    #[serde(rename = "verdict")]
    pub completion: Completion,
    /// What the range has cost in all.
    pub cost: f64,
}

/// How a range or a whole submission ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Completion {
    Finished,
    #[serde(rename = "dry")]
    CapReached,
    /// The reason is in the store, since a provider's words may quote a prompt.
    Stopped,
}

impl RangeDispatcher {
    pub fn new(ranges: u32, max_in_flight: u32, funds: Option<f64>) -> Self {
        Self { ranges, next: 0, max_in_flight: max_in_flight.max(1), out: 0, unfinished: VecDeque::new(), funds }
    }

    /// The next range, if there is one and the window is not full.
    pub fn issue(&mut self) -> Option<RangeGrant> {
        let takers = self.waiting().min(self.max_in_flight.saturating_sub(self.out));
        if takers == 0 {
            return None;
        }
        let (range, cost) = self.unfinished.pop_front().unwrap_or_else(|| {
            self.next += 1;
            (self.next - 1, 0.0)
        });
        let cap = self.funds.as_mut().map(|funds| {
            let share = funds.max(0.0) / f64::from(takers);
            *funds -= share;
            cost + share
        });
        self.out += 1;
        Some(RangeGrant { range, cap, has_all_funds: self.out == 1 && takers == 1 })
    }

    /// Takes a grant back, and says how the submission ends if this ends it early.
    pub fn settle(&mut self, grant: RangeGrant, RangeOutcome { completion, cost }: RangeOutcome) -> Option<Completion> {
        self.out -= 1;
        self.funds = self.funds.zip(grant.cap).map(|(funds, cap)| funds + cap - cost);
        match completion {
            Completion::Finished => None,
            Completion::CapReached if !grant.has_all_funds => {
                self.unfinished.push_back((grant.range, cost));
                self.max_in_flight = (self.max_in_flight.min(self.out + self.waiting()) - 1).max(1);
                None
            }
            Completion::CapReached | Completion::Stopped => Some(completion),
        }
    }

    pub fn waiting(&self) -> u32 {
        self.ranges - self.next + self.unfinished.len() as u32
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(thoughtloom_testkit::seeded(300))]

        /// Each call costs a dollar, and ranges come back in any order.
        #[test]
        fn the_cap_holds_and_is_reached_only_when_it_must_be(
            needs in prop::collection::vec(0..20_u32, 1..60),
            max_in_flight in 1..20_u32,
            dollars in 0..700_u32,
            order in prop::collection::vec(0..1000_usize, 1..20),
        ) {
            let cap = f64::from(dollars) + 0.5;
            let mut window = RangeDispatcher::new(needs.len() as u32, max_in_flight, Some(cap));
            let mut costs = vec![0.0; needs.len()];
            let mut out = Vec::new();
            let mut ending = None;
            for turn in order.iter().cycle().take(needs.len() + 2 * max_in_flight as usize + 1) {
                out.extend(std::iter::from_fn(|| window.issue()));
                prop_assert!(out.len() <= max_in_flight as usize);
                if out.is_empty() {
                    ending = Some(Completion::Finished);
                    break;
                }
                let grant = out.swap_remove(turn % out.len());
                let need = f64::from(needs[grant.range as usize]);
                let cost = &mut costs[grant.range as usize];
                *cost = need.min(grant.cap.unwrap().floor());
                let completion = if *cost == need { Completion::Finished } else { Completion::CapReached };
                ending = window.settle(grant, RangeOutcome { completion, cost: *cost });
                if ending.is_some() {
                    break;
                }
            }
            let needed: u32 = needs.iter().sum();
            let expected = if needed <= dollars { Completion::Finished } else { Completion::CapReached };
            prop_assert_eq!((ending, costs.iter().sum::<f64>()), (Some(expected), needed.min(dollars).into()));
        }
    }
}
