//! Trying again after transient faults.

use std::sync::Mutex;
use std::time::Duration;

use async_trait::async_trait;
use backon::{ExponentialBuilder, Retryable};
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request, lock};
use tokio::time::Instant;

/// The bounds on retrying.
#[derive(Debug, Clone, Copy)]
pub struct RetryPolicy {
    /// Tries after the first.
    pub retries: usize,
    /// The first pause. Each later one doubles, and jitter adds up to as much again.
    pub first_pause: Duration,
    /// The longest `Retry-After` that is waited out.
    pub longest_wait: Duration,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self { retries: 4, first_pause: Duration::from_millis(500), longest_wait: Duration::from_secs(120) }
    }
}

/// Retries a model's transient faults. When one caller is told to wait, all of them do.
#[derive(Debug)]
pub struct Retry<M> {
    model: M,
    policy: RetryPolicy,
    paused_until: Mutex<Instant>,
}

impl<M: Model> Retry<M> {
    /// Wraps a model.
    pub fn new(model: M, policy: RetryPolicy) -> Self {
        Self { model, policy, paused_until: Instant::now().into() }
    }

    async fn attempt(&self, request: &Request) -> Result<Reply, ModelError> {
        // The pause can grow while it is being waited out.
        while let Some(until) = self.pause() {
            tokio::time::sleep_until(until).await;
        }
        let result = self.model.complete(request).await;
        if let Err(ModelError::Transient { message, retry_after: Some(wait) }) = &result {
            if *wait > self.policy.longest_wait {
                return Err(ModelError::Rejected(
                    message.remarking(format_args!("it asks for a wait of {} s; try again then", wait.as_secs())),
                ));
            }
            let mut until = lock(&self.paused_until);
            *until = (*until).max(Instant::now() + *wait);
        }
        result
    }

    fn pause(&self) -> Option<Instant> {
        Some(*lock(&self.paused_until)).filter(|&until| until > Instant::now())
    }
}

#[async_trait]
impl<M: Model> Model for Retry<M> {
    fn info(&self) -> &ModelInfo {
        self.model.info()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let RetryPolicy { retries, first_pause, .. } = self.policy;
        let pauses = ExponentialBuilder::new().with_min_delay(first_pause).with_max_times(retries).with_jitter();
        let is_transient = |error: &ModelError| matches!(error, ModelError::Transient { .. });
        let mut was_retried = false;
        let result =
            (|| self.attempt(request)).retry(pauses).when(is_transient).notify(|_, _| was_retried = true).await;
        match result {
            Ok(mut reply) => {
                reply.notes.extend(was_retried.then(|| {
                    format!("{} was busy or unreachable, so some calls waited and were retried", self.info().name)
                }));
                Ok(reply)
            }
            Err(ModelError::Transient { message, .. }) => {
                Err(ModelError::Failed(message.remarking(format_args!("tried {} times", retries + 1))))
            }
            Err(lasting) => Err(lasting),
        }
    }
}
