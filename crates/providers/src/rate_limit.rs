//! Bounding the rate of calls.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request, lock};
use tokio::time::{Instant, sleep_until};

/// An even pace for calls, which can change while they wait. Clones share it. By default there is no limit.
#[derive(Debug, Clone, Default)]
pub struct RateLimit {
    gap: Arc<Mutex<Duration>>,
    latest: Arc<tokio::sync::Mutex<Option<Instant>>>,
}

impl RateLimit {
    /// Allows `calls_a_minute`, divided evenly among this many paces.
    pub fn set(&self, calls_a_minute: u32, sharers: u32) {
        *lock(&self.gap) = Duration::from_secs(60) * sharers / calls_a_minute.max(1);
    }

    async fn turn(&self) {
        let mut latest = self.latest.lock().await;
        // The gap can grow while it is being waited out.
        let due = |latest: Instant| Some(latest + *lock(&self.gap)).filter(|&due| due > Instant::now());
        let mut turn = Instant::now();
        while let Some(due) = latest.and_then(due) {
            sleep_until(due).await;
            turn = due;
        }
        *latest = Some(turn);
    }
}

/// Makes a model's calls wait for their turn, first come first served.
#[derive(Debug)]
pub struct RateLimited<M> {
    model: M,
    rate_limit: RateLimit,
}

impl<M> RateLimited<M> {
    /// Wraps a model.
    pub fn new(model: M, rate_limit: RateLimit) -> Self {
        Self { model, rate_limit }
    }
}

#[async_trait]
impl<M: Model> Model for RateLimited<M> {
    fn info(&self) -> &ModelInfo {
        self.model.info()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        self.rate_limit.turn().await;
        self.model.complete(request).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn turns_are_evenly_spaced_and_idle_time_is_not_saved_up() {
        let rate_limit = RateLimit::default();
        let start = Instant::now();
        let mut turns = Vec::new();
        for (sharers, idle) in [(1, 0), (1, 0), (3, 0), (1, 100), (1, 0)] {
            rate_limit.set(30, sharers);
            tokio::time::sleep(Duration::from_secs(idle)).await;
            rate_limit.turn().await;
            turns.push(start.elapsed().as_secs());
        }
        assert_eq!(turns, [0, 2, 8, 108, 110]);
    }
}
