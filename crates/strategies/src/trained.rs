//! The parts of a strategy that have been trained, which its settings name by their paths.

use std::sync::Arc;

use crate::Table;

/// What is at a path.
#[derive(Debug, Clone)]
pub enum Trained {
    /// A fitted selector.
    Table(Arc<Table>),
    /// A LoRA adapter, which plays an agent.
    Adapter,
}

/// Says what is at a path, or why it is of no use.
pub type Resolve<'a> = dyn Fn(&str) -> Result<Trained, String> + 'a;

/// A setting that names something trained.
#[derive(Debug, Clone)]
pub struct TrainedPart {
    /// The agent that it stands in for.
    pub agent: &'static str,
    /// As it was written.
    pub path: String,
    /// What is there.
    pub trained: Trained,
}
