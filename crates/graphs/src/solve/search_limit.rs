//! Limits on a search.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::error::SolveError;

const STEPS_BETWEEN_CLOCK_READS: u64 = 4096;

/// How much work a solver may do. A step is about one vertex or edge looked at.
#[derive(Debug, Default)]
pub struct SearchLimit {
    deadline: Option<Instant>,
    most_steps: Option<u64>,
    steps: Cell<u64>,
}

impl SearchLimit {
    /// Until this much time has passed.
    pub fn time(limit: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(limit), ..Self::default() }
    }

    /// This many steps. Unlike time, it gives the same result on every machine.
    pub fn steps(limit: u64) -> Self {
        Self { most_steps: Some(limit), ..Self::default() }
    }

    pub(super) fn spend(&self, steps: usize) -> Result<(), SolveError> {
        let before = self.steps.replace(self.steps.get() + steps as u64);
        let reads_clock = before / STEPS_BETWEEN_CLOCK_READS != self.steps.get() / STEPS_BETWEEN_CLOCK_READS;
        let is_late = reads_clock && self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late || self.most_steps.is_some_and(|most| self.steps.get() > most) {
            Err(SolveError::OutOfTime)
        } else {
            Ok(())
        }
    }
}
