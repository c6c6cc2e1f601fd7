//! Questions about a graph.

use std::sync::Arc;

use thoughtloom_core::{Failure, Question, Stop};
use thoughtloom_graphs::{Graph, RenderError, Representation, Shape, Task, find_in_text, render};

/// A graph and what is asked about it, but never the answer. It travels attached to a [`Question`].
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
    /// The question that any strategy can answer from its text, with this problem attached.
    pub fn into_question(self) -> Result<Question, RenderError> {
        Ok(Question::new(self.text(self.representation)?).attach(self))
    }

    pub(crate) fn text(&self, representation: Representation) -> Result<String, RenderError> {
        Ok(format!("{}\n\n{}", render(&self.graph, representation)?, self.wording))
    }

    /// The problem that is attached to a question, or else written in its text.
    pub(crate) fn of(question: &Question) -> Result<Self, Failure> {
        if let Some(attached) = question.attachment::<Self>() {
            return Ok(attached.clone());
        }
        let refuse = |problem: &dyn std::fmt::Display| {
            let cure = "use `thoughtloom graph ask FILE`, or paste what `thoughtloom graph render` prints";
            Failure::new(Stop::Refused, format!("gta needs a graph, and {problem}; {cure}"))
        };
        let text = question.text();
        let found = find_in_text(&text).ok_or_else(|| refuse(&"the question holds none"))?;
        let (graph, representation, place) =
            found.map_err(|error| refuse(&format_args!("this one is damaged: {error}")))?;
        let wording = format!("{}\n\n{}", text[..place.start].trim(), text[place.end..].trim()).trim().to_owned();
        Ok(Self { task: Task::asked_in(&wording), shape: graph.shape(), graph: graph.into(), wording, representation })
    }
}
