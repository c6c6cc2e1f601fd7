//! From a model's name to a running model.

#[cfg(feature = "local")]
mod embedded;
#[cfg(not(feature = "local"))]
#[path = "no_embedded.rs"]
mod embedded;
mod plan;
mod resources;

#[cfg(feature = "eval")]
pub(crate) use self::embedded::hub_token;
#[cfg(feature = "train")]
pub(crate) use self::embedded::in_words;
#[cfg(feature = "cli")]
pub use self::embedded::processor;
pub(crate) use self::embedded::{default_model, memory_note};
pub(crate) use self::plan::ModelPlan;
pub(crate) use self::resources::{ModelsByName, SharedResources};
