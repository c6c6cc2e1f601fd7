//! Finding the graph problem in a question.

use thoughtloom_core::{Failure, Question, Stop};
use thoughtloom_graphs::{GraphProblem, Task, find_in_text};

/// The problem that is attached to a question, or else written in its text.
pub(crate) fn of(question: &Question) -> Result<GraphProblem, Failure> {
    if let Some(attached) = question.attachment::<GraphProblem>() {
        return Ok(attached.clone());
    }
    let refuse = |problem: &dyn std::fmt::Display| {
        let cure = "use `thoughtloom graph ask FILE`, or paste what `thoughtloom graph render` prints";
        Failure::new(Stop::Refused, format!("the strategy needs a graph, and {problem}; {cure}"))
    };
    let text = question.text();
    let found = find_in_text(&text).ok_or_else(|| refuse(&"the question holds none"))?;
    let (graph, representation, place) =
        found.map_err(|error| refuse(&format_args!("this one is damaged: {error}")))?;
    let wording = format!("{}\n\n{}", text[..place.start].trim(), text[place.end..].trim()).trim().to_owned();
    Ok(GraphProblem {
        task: Task::asked_in(&wording),
        shape: graph.shape(),
        graph: graph.into(),
        wording,
        representation,
    })
}
