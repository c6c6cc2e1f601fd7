//! Trying again after transient faults, with fewer calls at once if the server is overloaded.

use std::pin::pin;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use backon::{BackoffBuilder, ExponentialBuilder};
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request, lock};
use tokio::time::Instant;

use crate::capacity::AdaptiveLimiter;

const TOO_MANY_REQUESTS: u16 = 429;
const OVERLOADED: [u16; 3] = [TOO_MANY_REQUESTS, 503, 529];
/// One call gives up after this many tries of any kind, since a server may refuse it alone for ever.
const MOST_TRIES: usize = 200;

/// The bounds on retrying.
#[derive(Debug, Clone, Copy)]
pub struct RetryPolicy {
    /// Tries after the first.
    pub retries: usize,
    /// The first pause. Each later one doubles, and jitter adds up to as much again.
    pub first_pause: Duration,
    /// The longest `Retry-After` that is waited out.
    pub longest_wait: Duration,
    /// A rate limit uses up no retries until the model has answered nothing for this long. Then it stops the run.
    pub patience: Option<Duration>,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self {
            retries: 4,
            first_pause: Duration::from_millis(500),
            longest_wait: Duration::from_secs(120),
            patience: None,
        }
    }
}

/// Retries a model's transient faults. When one caller is told to wait, all of them do.
#[derive(Debug)]
pub struct Retry<M> {
    model: M,
    policy: RetryPolicy,
    paused_until: Mutex<Instant>,
    last_reply: Mutex<Instant>,
    capacity: AdaptiveLimiter,
}

impl<M: Model> Retry<M> {
    /// Wraps a model.
    pub fn new(model: M, policy: RetryPolicy) -> Self {
        Self {
            model,
            policy,
            paused_until: Instant::now().into(),
            last_reply: Instant::now().into(),
            capacity: AdaptiveLimiter::default(),
        }
    }

    /// The result, and whether the call was refused while the server had others of ours.
    async fn attempt(&self, request: &Request) -> (Result<Reply, ModelError>, bool) {
        let hold_up = || request.held_up.store(true, Ordering::Relaxed);
        let mut permit = pin!(self.capacity.permit());
        let permit = match tokio::time::timeout(Duration::ZERO, &mut permit).await {
            Ok(permit) => permit,
            Err(_) => {
                hold_up();
                permit.await
            }
        };
        // The pause can grow while it is being waited out.
        while let Some(until) = self.pause() {
            hold_up();
            tokio::time::sleep_until(until).await;
        }
        let result = self.model.complete(request).await;
        if matches!(result, Err(ModelError::Transient { .. })) {
            hold_up();
        }
        let mut was_one_too_many = false;
        match &result {
            Ok(_) => {
                *lock(&self.last_reply) = Instant::now();
                permit.answered();
            }
            Err(ModelError::Transient { message, .. })
                if message.status.is_some_and(|status| OVERLOADED.contains(&status)) =>
            {
                was_one_too_many = permit.refused();
            }
            Err(_) => {}
        }
        (result, was_one_too_many)
    }

    fn pause_all(&self, wait: Duration) {
        let mut until = lock(&self.paused_until);
        *until = (*until).max(Instant::now() + wait);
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
        let RetryPolicy { retries, first_pause, longest_wait, patience } = self.policy;
        let pauses = ExponentialBuilder::new().with_min_delay(first_pause).with_max_delay(16 * first_pause);
        let mut pauses = pauses.without_max_times().with_jitter().build();
        let mut first_refusal = None;
        let mut retries_left = retries;
        let mut tries = 0;
        loop {
            tries += 1;
            let (message, retry_after, was_one_too_many) = match self.attempt(request).await {
                (Err(ModelError::Transient { message, retry_after }), was_one_too_many) => {
                    (message, retry_after, was_one_too_many)
                }
                (Ok(mut reply), _) if tries > 1 => {
                    let name = &self.info().name;
                    reply.notes.push(format!("{name} was busy or unreachable, so some calls waited and were retried"));
                    return Ok(reply);
                }
                (result, _) => return result,
            };
            if let Some(wait) = retry_after {
                if wait > longest_wait {
                    let remark = format!("it asks for a wait of {} s; try again then", wait.as_secs());
                    return Err(ModelError::Rejected(message.remarking(remark)));
                }
                self.pause_all(wait);
            }
            let silence = (*first_refusal.get_or_insert_with(Instant::now)).max(*lock(&self.last_reply)).elapsed();
            match patience.filter(|_| message.status == Some(TOO_MANY_REQUESTS)) {
                Some(patience) if silence > patience => {
                    let remark = format!("it has refused every call for {} s; try again later", silence.as_secs());
                    return Err(ModelError::Rejected(message.remarking(remark)));
                }
                Some(_) if tries < MOST_TRIES => {}
                None if was_one_too_many && tries < MOST_TRIES => {}
                None if retries_left > 0 => retries_left -= 1,
                _ => return Err(ModelError::Failed(message.remarking(format_args!("tried {tries} times")))),
            }
            tokio::time::sleep(pauses.next().unwrap_or(first_pause)).await;
        }
    }
}
