//! Learning from a run file: training data for GTA and GraphWiz, a selector fitted directly, and GraphTeam's experiences.

mod examples;
mod experiences;
mod fit;
mod graphwiz;
mod instances;
mod trials;

pub use self::examples::TrainingExamples;
pub use self::experiences::experiences;
pub use self::fit::{Fit, fit};
pub use self::instances::trained_instances;
pub use self::trials::{TrainingSource, training_sources};
