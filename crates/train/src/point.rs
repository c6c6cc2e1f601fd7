//! What is measured at a step.

use serde::{Deserialize, Serialize};

use crate::Metrics;

/// What was measured at one step. Step 0 is the start.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct StepMetrics {
    /// How many steps had been taken.
    pub step: usize,
    /// On that step's batch, before its update.
    pub training: Option<Metrics>,
    /// On the held-out examples, now and then.
    pub validation: Option<Metrics>,
}
