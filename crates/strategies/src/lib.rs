//! The reasoning methods: a module for each, with its prompts beside it.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod agot;
mod cot;
mod graph_problem;
mod gta;
mod io;
mod reader;
mod registry;
mod settings;

pub use agot::Agot;
pub use cot::Cot;
pub use graph_problem::GraphProblem;
pub use io::Io;
pub use reader::{READER, Reading, read_question, reading_prompt};
pub use registry::{Entry, STRATEGIES, find, parse};
pub use settings::SpecError;
