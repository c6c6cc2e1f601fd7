//! The embedded model: download it, convert it, and run it on llama.cpp in this process.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod adapter;
mod catalog;
mod choices;
mod convert;
mod disk;
mod embedded;
mod engine;
mod error;
mod hub;
mod llama;
mod options;
mod original;
mod processor;
mod progress;
mod source;
mod store;

pub use adapter::{Adapter, LoraUpdate};
pub use catalog::{CAPABLE_MODEL, CAPABLE_MODEL_MEMORY, SMALL_MODEL, default_model};
pub use choices::TokenPrediction;
pub use convert::{Config, Projection, floats};
pub use embedded::Embedded;
pub use error::LocalError;
pub use hub::Hub;
pub use llama::instructions;
pub use options::Options;
pub use original::{OriginalModel, Tokenized};
pub use progress::Progress;
pub use source::Source;
pub use store::Store;
