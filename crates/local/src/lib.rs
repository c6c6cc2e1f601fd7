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
mod original;
mod processor;
mod source;
mod store;

pub use adapter::{Adapter, Update};
pub use catalog::{CAPABLE_MODEL, CAPABLE_MODEL_MEMORY, SMALL_MODEL, default_model};
pub use choices::TokenPrediction;
pub use convert::{Config, Projection, floats};
pub use embedded::{Embedded, Options};
pub use error::LocalError;
pub use hub::Hub;
pub use original::{OriginalModel, Tokenized};
pub use processor::instructions;
pub use source::Source;
pub use store::{Progress, Store};
