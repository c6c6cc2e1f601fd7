//! What an evaluation runs: datasets by strategies by models by representations by repeats, on identical items.

mod arms;
mod equal_cost;
mod evaluation;
mod manifest;
mod method;
mod rounds;
mod trials;

pub use self::evaluation::{EqualCost, EvalModels, Evaluation, ModelSetup, prompt_version};
pub use self::manifest::assigner;
pub use self::rounds::EvalPlan;
pub use self::trials::{Trial, TrialPlan, TrialSet};
