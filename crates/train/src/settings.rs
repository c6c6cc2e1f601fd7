//! The settings of a training run.

use serde::Serialize;

/// How to train. Each field is the flag of its name.
#[derive(Debug, Clone, Copy, Serialize)]
#[allow(missing_docs)]
pub struct Settings {
    pub epochs: usize,
    pub learning_rate: f64,
    pub warmup: f64,
    pub accumulation: usize,
    pub max_grad_norm: f64,
    pub weight_decay: f64,
    pub validation: f64,
    pub seed: u64,
}

/// The paper's, but for the learning rate, which LoRA needs higher.
impl Default for Settings {
    fn default() -> Self {
        Self {
            epochs: 2,
            learning_rate: 5e-4,
            warmup: 0.1,
            accumulation: 8,
            max_grad_norm: 1.0,
            weight_decay: 0.0,
            validation: 0.1,
            seed: 0,
        }
    }
}
