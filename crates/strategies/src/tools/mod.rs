//! The tools that need only the question, and handing a question's data to tools rather than to the model.

mod data;
mod records;
mod search;
mod solver;

pub(crate) use self::data::PreparedData;
pub use self::data::VERTEX_ATTRIBUTES;
pub(crate) use self::solver::GraphSolver;
