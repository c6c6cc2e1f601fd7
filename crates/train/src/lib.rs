//! Training LoRA adapters for a Llama, by supervised fine-tuning (SFT) and direct preference optimisation (DPO).
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod data;
mod error;
mod example;
mod folder;
mod llama;
mod objective;
mod optimizer;
mod pack;
mod peft;
mod plot;
mod point;
mod settings;
mod trainer;

pub use data::TrainingData;
pub use error::TrainError;
pub use example::Example;
pub use llama::{Llama, Updates};
pub use objective::{Metrics, Objective};
pub use peft::{fresh_adapter, save_adapter};
pub use point::StepMetrics;
pub use settings::Settings;
pub use trainer::{Progress, Summary, Training};

/// The model that is trained when none is named.
pub const DEFAULT_BASE: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
