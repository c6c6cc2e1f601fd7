//! The cap on a whole run's cost.

use std::sync::Mutex;

use thoughtloom_core::lock;
use tokio::sync::Notify;

/// Dollars that calls set aside before they are made.
#[derive(Debug)]
pub(super) struct CostCap {
    funds: Mutex<Balance>,
    settled: Notify,
}

#[derive(Debug)]
struct Balance {
    left: f64,
    holds: usize,
    is_closed: bool,
    /// The most by which a call has cost more than was estimated. Later calls set that aside too.
    margin: f64,
}

/// The most that one call can cost. Unless it is settled for less, all of it counts as spent.
pub(super) struct Reservation<'a> {
    cost_cap: &'a CostCap,
    estimate: f64,
    amount: f64,
}

impl CostCap {
    pub fn new(left: f64) -> Self {
        Self { funds: Balance { left, holds: 0, is_closed: false, margin: 0.0 }.into(), settled: Notify::new() }
    }

    /// `None` once the cap is reached. That is decided only with no call in flight, so none is paid for and lost.
    pub async fn hold(&self, estimate: f64, on_wait: impl Fn()) -> Option<Reservation<'_>> {
        loop {
            let settled = self.settled.notified();
            {
                let mut funds = lock(&self.funds);
                let amount = estimate + funds.margin;
                if amount <= funds.left && !funds.is_closed {
                    (funds.left, funds.holds) = (funds.left - amount, funds.holds + 1);
                    return Some(Reservation { cost_cap: self, estimate, amount });
                }
                if funds.holds == 0 {
                    funds.is_closed = true;
                    return None;
                }
            }
            on_wait();
            settled.await;
        }
    }
}

impl Reservation<'_> {
    pub fn amount(&self) -> f64 {
        self.amount
    }

    pub fn settle(self, cost: f64) {
        let mut funds = lock(&self.cost_cap.funds);
        (funds.left, funds.margin) = (funds.left + self.amount - cost, funds.margin.max(cost - self.estimate));
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        lock(&self.cost_cap.funds).holds -= 1;
        self.cost_cap.settled.notify_waiters();
    }
}
