//! The reasoning methods: a module for each, with its prompts beside it.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod agot;
mod cot;
mod io;
mod registry;
mod settings;

pub use agot::Agot;
pub use cot::Cot;
pub use io::Io;
pub use registry::{Entry, STRATEGIES, find, parse};
pub use settings::SpecError;
