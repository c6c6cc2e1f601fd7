//! The cap on a whole run's cost.

use std::sync::Mutex;

use thoughtloom_core::lock;
use tokio::sync::Notify;

/// Dollars that calls set aside before they are made.
#[derive(Debug)]
pub(super) struct Purse {
    funds: Mutex<Funds>,
    settled: Notify,
}

#[derive(Debug)]
struct Funds {
    left: f64,
    holds: usize,
    is_closed: bool,
    /// The most by which a call has cost more than was estimated. Later calls set that aside too.
    margin: f64,
}

/// The most that one call can cost. Unless it is settled for less, all of it counts as spent.
pub(super) struct Hold<'a> {
    purse: &'a Purse,
    estimate: f64,
    amount: f64,
}

impl Purse {
    pub fn new(left: f64) -> Self {
        Self { funds: Funds { left, holds: 0, is_closed: false, margin: 0.0 }.into(), settled: Notify::new() }
    }

    /// `None` once the cap is reached. That is decided only with no call in flight, so none is paid for and lost.
    pub async fn hold(&self, estimate: f64, on_wait: impl Fn()) -> Option<Hold<'_>> {
        loop {
            let settled = self.settled.notified();
            {
                let mut funds = lock(&self.funds);
                let amount = estimate + funds.margin;
                if amount <= funds.left && !funds.is_closed {
                    (funds.left, funds.holds) = (funds.left - amount, funds.holds + 1);
                    return Some(Hold { purse: self, estimate, amount });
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

impl Hold<'_> {
    pub fn amount(&self) -> f64 {
        self.amount
    }

    pub fn settle(self, cost: f64) {
        let mut funds = lock(&self.purse.funds);
        (funds.left, funds.margin) = (funds.left + self.amount - cost, funds.margin.max(cost - self.estimate));
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        lock(&self.purse.funds).holds -= 1;
        self.purse.settled.notify_waiters();
    }
}
