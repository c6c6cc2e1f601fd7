//! One worker's part of a rate limit: an even share among the workers that Temporal says are at work.
//!
//! A newcomer waits until the others must have seen it, and a worker that leaves is counted for as long again. So the
//! shares never add up to more than the whole.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::Duration;

use thoughtloom_core::lock;
use thoughtloom_providers::RateLimit;
use tokio::time::Instant;

use crate::protocol::{NOTICE, TICK};

#[derive(Debug)]
pub(crate) struct RateShare {
    rate_limiter: RateLimit,
    calls_a_minute: NonZeroU32,
    counts: Mutex<WorkerCounts>,
}

#[derive(Debug)]
struct WorkerCounts {
    /// When this worker was first among those counted, with no break since.
    since: Instant,
    /// The latest counts, and when each was taken.
    counts: VecDeque<(Instant, u32)>,
}

impl RateShare {
    pub fn new(rate_limiter: RateLimit, calls_a_minute: NonZeroU32) -> Self {
        Self {
            rate_limiter,
            calls_a_minute,
            counts: WorkerCounts { since: Instant::now(), counts: VecDeque::new() }.into(),
        }
    }

    /// Takes in how many workers there are, with this one, and says when it may begin a range.
    pub fn observe(&self, workers: u32) -> Instant {
        let WorkerCounts { since, counts } = &mut *lock(&self.counts);
        let now = Instant::now();
        if counts.back().is_none_or(|&(at, _)| now - at > NOTICE - TICK) {
            *since = now;
        }
        counts.retain(|&(at, _)| now - at <= NOTICE);
        counts.push_back((now, workers));
        self.rate_limiter.set(self.calls_a_minute.get(), counts.iter().map(|&(_, workers)| workers).fold(1, u32::max));
        // Whoever had its range before may have just made a call.
        *since + NOTICE.max(Duration::from_secs(60) / self.calls_a_minute.get())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_worker_waits_to_be_seen_when_it_comes_and_when_it_comes_back() {
        let share = RateShare::new(RateLimit::default(), NonZeroU32::MAX);
        let start = Instant::now();
        let mut beginnings = Vec::new();
        for pause in [0, 2, 2, 2, 10] {
            tokio::time::sleep(Duration::from_secs(pause)).await;
            beginnings.push((share.observe(2) - start).as_secs());
        }
        assert_eq!(beginnings, [5, 5, 5, 5, 21]);
    }
}
