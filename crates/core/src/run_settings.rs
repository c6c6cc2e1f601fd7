//! The settings under which questions are answered.

use std::sync::Arc;

use crate::agents::AgentModels;
use crate::trace::Observer;
use crate::{Budget, Model, ToolSettings};

/// The settings under which questions are answered.
#[derive(Clone)]
pub struct RunSettings {
    /// The models.
    pub models: AgentModels,
    /// The tools.
    pub tools: ToolSettings,
    /// The limits on each question.
    pub budget: Budget,
    /// Changes every sample and every cache key.
    pub seed: Option<u64>,
    /// Does the same without sending a seed, so that each repeat of a question is sampled anew. The first is 0.
    pub repeat: u32,
    /// Hears the trace grow.
    pub observer: Option<Observer>,
}

impl RunSettings {
    /// One model, with no limits.
    pub fn new(model: Arc<dyn Model>) -> Self {
        Self {
            models: AgentModels::new(model),
            tools: ToolSettings::default(),
            budget: Budget::default(),
            seed: None,
            repeat: 0,
            observer: None,
        }
    }
}

impl std::fmt::Debug for RunSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RunSettings")
            .field("models", &self.models)
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
