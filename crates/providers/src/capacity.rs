//! Finding how many calls a server takes at once. The limit falls when the server refuses one, and climbs back slowly.

use std::sync::Mutex;

use thoughtloom_core::lock;
use tokio::sync::Notify;

/// After each rise that is refused, the next waits twice as long, up to this many replies for each call allowed.
const LONGEST_TRIAL: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct AdaptiveLimiter {
    state: Mutex<State>,
    /// Held by the call that is next, so that calls start in the order in which they came.
    queue: tokio::sync::Mutex<()>,
    changed: Notify,
}

#[derive(Debug, Default)]
struct State {
    in_flight: usize,
    /// `None` until the server has refused a call.
    limit: Option<usize>,
    /// Since the limit last changed.
    replies: usize,
    failed_rises: u32,
    has_just_risen: bool,
}

/// One call's place among those in flight.
pub(crate) struct Permit<'c>(&'c AdaptiveLimiter);

impl AdaptiveLimiter {
    pub async fn permit(&self) -> Permit<'_> {
        let _turn = self.queue.lock().await;
        loop {
            let changed = self.changed.notified();
            {
                let mut state = lock(&self.state);
                if state.limit.is_none_or(|limit| state.in_flight < limit) {
                    state.in_flight += 1;
                    return Permit(self);
                }
            }
            changed.await;
        }
    }
}

impl Permit<'_> {
    pub fn answered(self) {
        let mut state = lock(&self.0.state);
        let Some(limit) = state.limit else { return };
        state.replies += 1;
        if state.replies >= limit * LONGEST_TRIAL.min(2 << state.failed_rises) {
            // A rise that has lasted this long was taken.
            if state.has_just_risen {
                state.failed_rises = 0;
            }
            state.limit = Some(limit + 1);
            state.replies = 0;
            state.has_just_risen = true;
        }
    }

    /// Lowers the limit to the calls that the server still has. Says whether there are any, and so whether fewer may help.
    pub fn refused(self) -> bool {
        let mut state = lock(&self.0.state);
        let others = state.in_flight - 1;
        state.limit = Some(others.clamp(1, state.limit.unwrap_or(usize::MAX)));
        state.replies = 0;
        if std::mem::take(&mut state.has_just_risen) {
            state.failed_rises = (state.failed_rises + 1).min(8);
        }
        others > 0
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).in_flight -= 1;
        self.0.changed.notify_waiters();
    }
}
