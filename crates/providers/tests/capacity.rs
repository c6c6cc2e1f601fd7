//! Finding how many calls a server takes, on a paused clock.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use thoughtloom_core::{ErrorDetails, Model, ModelError, ModelInfo, Reply, Request};
use thoughtloom_providers::{ConcurrencyLimit, ConcurrencyLimited, Endpoint, EndpointOptions, Retry, RetryPolicy};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

/// Takes 1.5 s for a call, and refuses any beyond what it has room for at that time.
#[derive(Debug)]
struct Crowded {
    info: ModelInfo,
    room: fn(Duration) -> usize,
    retry_after: Option<Duration>,
    in_flight: AtomicUsize,
    opened: Instant,
}

#[async_trait]
impl Model for Crowded {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn complete(&self, _: &Request) -> Result<Reply, ModelError> {
        let is_taken = self.in_flight.load(Ordering::Relaxed) < (self.room)(self.opened.elapsed());
        if !is_taken {
            sleep(Duration::from_millis(20)).await;
            let message = ErrorDetails { status: Some(429), ..ErrorDetails::from("busy") };
            return Err(ModelError::Transient { message, retry_after: self.retry_after });
        }
        self.in_flight.fetch_add(1, Ordering::Relaxed);
        sleep(Duration::from_millis(1500)).await;
        self.in_flight.fetch_sub(1, Ordering::Relaxed);
        Ok(Reply::new("4"))
    }
}

/// The results of some calls, 16 at a time, and the seconds that they took on the paused clock.
async fn make(
    calls: usize,
    room: fn(Duration) -> usize,
    retry_after: Option<u64>,
) -> (Vec<Result<Reply, ModelError>>, f64) {
    let info = Endpoint::resolve("ollama/m", EndpointOptions::default(), |_| None).unwrap().info();
    let opened = Instant::now();
    let server = Crowded { info, room, retry_after: retry_after.map(Duration::from_secs), in_flight: 0.into(), opened };
    let policy = RetryPolicy { patience: Some(Duration::from_secs(120)), ..RetryPolicy::default() };
    let model = Arc::new(ConcurrencyLimited::new(
        Retry::new(server, policy),
        ConcurrencyLimit::new(NonZeroUsize::new(16).unwrap()),
    ));
    let call = |model: Arc<ConcurrencyLimited<_>>| async move { model.complete(&Request::default()).await };
    let results = (0..calls).map(|_| call(model.clone())).collect::<JoinSet<_>>().join_all().await;
    (results, opened.elapsed().as_secs_f64())
}

#[tokio::test(start_paused = true)]
async fn calls_slow_to_what_the_server_takes() {
    for retry_after in [Some(1), None] {
        let (results, seconds) = make(48, |_| 4, retry_after).await;
        assert!(results.iter().all(Result::is_ok) && seconds <= 1.3 * 18.0, "{seconds}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_rate_limit_costs_no_call_and_the_pace_climbs_back() {
    let (results, seconds) = make(600, |time| if time.as_secs() < 60 { 0 } else { 16 }, None).await;
    assert!(results.iter().all(Result::is_ok) && seconds < 60.0 + 150.0, "{seconds}");
}

#[tokio::test(start_paused = true)]
async fn a_limit_that_never_lifts_stops_the_run() {
    let (results, _) = make(4, |_| 0, None).await;
    assert!(results.iter().all(|result| matches!(result, Err(ModelError::Rejected(_)))), "{results:?}");
}
