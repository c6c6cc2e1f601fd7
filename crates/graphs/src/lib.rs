//! Graphs, their file formats, solvers, four representations in text, and GT Bench.
//!
//! Everything here is synchronous and knows no model. This crate is internal: depend on `thoughtloom`, which promises
//! a stable interface.

mod adjacency;
pub mod bench;
mod decimal;
mod draw;
mod graph;
mod named_query;
mod names;
mod problem;
mod read;
mod render;
mod solution;
mod solve;
mod structure;
mod task;

pub use decimal::Decimal;
pub use draw::draw;
pub use graph::{Attribute, Column, Graph, Shape, Vertex};
pub use named_query::NamedQuery;
pub use problem::GraphProblem;
pub use read::{FileFormat, LoadedGraph, ReadError, ReadOptions, Repeats, find_in_text, read};
pub use render::{RenderError, Representation, render};
pub use solution::{Solution, Value, Witness};
pub use solve::{SearchLimit, SolveError, chromatic_number, solve};
pub use task::{AnswerKind, Query, Task};
