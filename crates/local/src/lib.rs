//! The embedded model: download it, convert it, and run it on llama.cpp in this process.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod adapter;
mod choices;
mod convert;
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
pub use choices::Expectation;
pub use convert::{Config, Projection, floats};
pub use embedded::{Embedded, Options};
pub use error::LocalError;
pub use hub::Hub;
pub use original::{Original, Tokenized};
pub use processor::instructions;
pub use source::Source;
pub use store::{Progress, Store};

/// The model that runs when none is named.
pub const DEFAULT_MODEL: &str = "local/HuggingFaceTB/SmolLM2-360M-Instruct";
