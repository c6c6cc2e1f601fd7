//! A server's settings, and what every request shares.

use std::num::NonZeroU32;
use std::time::Duration;

use thoughtloom_hints::Hint;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, watch};

use crate::admission::Admission;
use crate::catalog::Catalog;
use crate::error::ApiError;
use crate::guard::Guard;
use crate::metrics::Metrics;
use crate::runs::Runs;

/// A server's settings.
#[derive(Debug)]
pub struct ServerSettings {
    /// The models that it serves.
    pub catalog: Catalog,
    /// Who may use it.
    pub guard: Guard,
    /// The most requests at once. One more counts for each MiB of a body.
    pub max_requests: NonZeroU32,
    /// The most bytes in a body.
    pub max_body: usize,
    /// The most finished traces that are kept. With 0, running ones are not shown either.
    pub kept_runs: usize,
    /// Whether calls are cached, so that the same question should get the same samples.
    pub is_cached: bool,
    /// How long a silent stream waits before it sends a comment.
    pub keep_alive: Duration,
    /// How long a shutdown waits for the requests in flight.
    pub drain: Duration,
    /// Words the hints in errors as the operator's front end does.
    pub word_hint: Option<fn(Hint, Option<&str>) -> String>,
}

/// What every request shares.
#[derive(Debug)]
pub(crate) struct App {
    pub settings: ServerSettings,
    pub admission: Admission,
    /// One for each question that the embedded model works on.
    pub embedded_turns: Semaphore,
    pub runs: Runs,
    pub metrics: Metrics,
    /// Where questions are worked on, so that they hold up no connection.
    pub workers: Handle,
    /// Turns true when the requests in flight can be waited for no longer.
    pub halt: watch::Sender<bool>,
}

impl App {
    pub fn reword(&self, mut error: ApiError) -> ApiError {
        if let Some(word) = self.settings.word_hint {
            error.message = Hint::reword(&error.message, word).into();
        }
        error
    }

    /// Completes when a shutdown can wait no longer.
    pub fn halted(&self) -> impl Future<Output = ()> + use<> {
        let mut halt = self.halt.subscribe();
        async move { _ = halt.wait_for(|&is_halted| is_halted).await }
    }
}

pub(crate) fn unix_time() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}
