//! A graph and a question about it.

use std::sync::Arc;

use crate::{Graph, RenderError, Representation, Shape, Task, render};

/// A graph and what is asked about it, but never the answer. It travels attached to a question.
#[derive(Debug, Clone)]
pub struct GraphProblem {
    /// The graph.
    pub graph: Arc<Graph>,
    /// The question, without the graph.
    pub wording: String,
    /// The task, if the question is known to be one of the 24.
    pub task: Option<Task>,
    /// The structure that the graph is taken to have.
    pub shape: Shape,
    /// How the question's text shows the graph.
    pub representation: Representation,
}

impl GraphProblem {
    /// The whole question, with the graph written in a representation.
    pub fn text(&self, representation: Representation) -> Result<String, RenderError> {
        Ok(format!("{}\n\n{}", render(&self.graph, representation)?, self.wording))
    }
}
