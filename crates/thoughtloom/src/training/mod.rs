//! Learning from a run file: training data for GTA's selector and decomposer, and a selector fitted directly.

mod examples;
mod fit;
mod instances;
mod trials;

pub use self::examples::TrainingExamples;
pub use self::fit::{Fit, fit};
pub use self::instances::trained_instances;
pub use self::trials::{TrainingSource, training_sources};
