//! The cap on a whole run's cost.

use std::sync::Mutex;

use thoughtloom_core::lock;
use tokio::sync::Notify;

/// Dollars that calls set aside before they are made.
#[derive(Debug)]
pub(crate) struct CostCap {
    balance: Mutex<Balance>,
    settled: Notify,
}

#[derive(Debug)]
struct Balance {
    left: f64,
    reservations: usize,
    is_closed: bool,
    /// The most by which a call has cost more than was estimated. Later calls set that aside too.
    margin: f64,
}

/// The most that one call can cost. Unless it is settled for less, all of it counts as spent.
pub(crate) struct Reservation<'a> {
    cost_cap: &'a CostCap,
    estimate: f64,
    amount: f64,
}

impl CostCap {
    pub fn new(left: f64) -> Self {
        Self {
            balance: Balance { left, reservations: 0, is_closed: false, margin: 0.0 }.into(),
            settled: Notify::new(),
        }
    }

    /// `None` once the cap is reached. That is decided only with no call in flight, so none is paid for and lost.
    pub async fn reserve(&self, estimate: f64, on_wait: impl Fn()) -> Option<Reservation<'_>> {
        loop {
            let settled = self.settled.notified();
            {
                let mut balance = lock(&self.balance);
                let amount = estimate + balance.margin;
                if amount <= balance.left && !balance.is_closed {
                    balance.left -= amount;
                    balance.reservations += 1;
                    return Some(Reservation { cost_cap: self, estimate, amount });
                }
                if balance.reservations == 0 {
                    balance.is_closed = true;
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
        let mut balance = lock(&self.cost_cap.balance);
        balance.left += self.amount - cost;
        balance.margin = balance.margin.max(cost - self.estimate);
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        lock(&self.cost_cap.balance).reservations -= 1;
        self.cost_cap.settled.notify_waiters();
    }
}
