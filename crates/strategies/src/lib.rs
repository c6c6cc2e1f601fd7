//! The reasoning methods: a module for each, with its prompts beside it.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod aggregate;
mod agot;
mod auto;
mod cot;
mod debate;
mod embedding;
mod entry;
mod got;
mod graph_problem;
mod graphteam;
mod graphwiz;
mod gta;
mod io;
mod iot;
mod keyword_search;
mod program;
mod rating;
mod react;
mod reader;
mod registry;
mod rounds;
mod schemas;
mod self_consistency;
mod self_refine;
mod stopping;
mod tools;
mod tot;
mod vote;
pub mod workflow;

pub use agot::Agot;
pub use auto::ESCALATE;
pub use cot::Cot;
pub use embedding::Embedding;
pub use entry::PROMPT_VERSION;
pub use graphteam::{Attempt, Experiences};
pub use graphwiz::ANSWER_MARK;
pub use gta::{
    DECOMPOSITION_SAMPLER, Decomposition, FittedSelector, Table, decompositions, heuristic, register_sampler,
    selector_prompt, selector_reply,
};
pub use io::Io;
pub use reader::{Interpretation, READER, read_question, reading_prompt};
pub use registry::built_in;
pub use self_consistency::MOST_SAMPLES;
pub use tools::VERTEX_ATTRIBUTES;
