//! The reasoning methods: a module for each, with its prompts beside it.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod agot;
mod auto;
mod cot;
mod debate;
mod got;
mod graph_problem;
mod gta;
mod io;
mod iot;
mod rating;
mod reader;
mod registry;
mod rounds;
mod schemas;
mod self_consistency;
mod self_refine;
mod settings;
mod tot;
mod trained;
mod vote;

pub use agot::Agot;
pub use cot::Cot;
pub use graph_problem::GraphProblem;
pub use gta::{
    Decomposed, Fitted, Table, decompositions, heuristic, parse_name, parse_rehearsal, selector_prompt, selector_reply,
};
pub use io::Io;
pub use reader::{READER, Reading, read_question, reading_prompt};
pub use registry::{BuiltIn, Entry, STRATEGIES, parse, parse_with};
pub use self_consistency::MOST_SAMPLES;
pub use settings::{Setting, SpecError};
pub use trained::{Resolve, Trained, TrainedPart};

/// Raise it with any change to what a built-in strategy sends. Results under different versions are never mixed.
pub const PROMPT_VERSION: u32 = 2;
