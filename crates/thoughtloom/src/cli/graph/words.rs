//! Answering a question in words about a graph: a model reads it, and then the solver or a strategy answers.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::json;
use thoughtloom_graphs::{AnswerKind, Graph, Query, Representation, SearchLimit, Solution, SolveError, Task, solve};
use thoughtloom_strategies::{BuiltIn, GraphProblem, Reading, read_question, reading_prompt};

use super::file;
use crate::{Answer, Context, Failure, Question, Schema, Stop, Strategy, Thought};

/// The strategy's name where the solver gives the answer.
pub(super) const EXACT: &str = "exact";
/// No model's window holds a graph with more vertices and edges than this.
const LARGEST_FOR_A_MODEL: usize = 100_000;

pub(super) struct InWords {
    pub graph: Arc<Graph>,
    pub representation: Representation,
    pub root: Option<String>,
    pub time_limit: Duration,
    /// Answers every question if `always_reasons`, and otherwise those that are none of the tasks.
    pub reasoner: BuiltIn,
    pub always_reasons: bool,
    pub reading: OnceLock<Reading>,
    /// The solver's result for the question as it was read.
    pub exact: OnceLock<Result<Solution, SolveError>>,
}

impl Strategy for InWords {
    fn name(&self) -> String {
        if self.always_reasons { self.reasoner.name() } else { format!("a solver or {}", self.reasoner.name()) }
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let task = self.read(question, cx).await?;
        let after_reading = |title| Thought::new(title).parents([(0, 0)]).concluding();
        let (place, answer) = match self.exact.get() {
            Some(exact) if !self.always_reasons => {
                let answer = exact.as_ref().map(|solution| self.as_answer(solution));
                (cx.think(1, 0, after_reading("Solve exactly")), answer.map_err(unsolved))
            }
            _ => {
                let posed = pose(&self.graph, question.text(), task, self.representation)
                    .map_err(|problem| Failure::new(Stop::ContextFull, problem))?;
                let place = cx.think(1, 0, after_reading("Reason in language"));
                let answer = self.reasoner.solve(&posed, &place).await;
                (place, answer)
            }
        };
        place.resolve(&answer);
        answer
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let (fewest, most) = self.reasoner.calls()?.into_inner();
        Some(1 + if self.always_reasons { fewest } else { 0 }..=most.saturating_add(1))
    }
}

impl InWords {
    /// What gave the answer, or failed to. Only a solver's answer to the whole question is exact.
    pub fn method(&self) -> String {
        if self.exact.get().is_some() && !self.always_reasons { EXACT.into() } else { self.reasoner.name() }
    }

    /// Has the question read and, if it is one of the tasks, solved. Gives the task if the solver could answer it.
    async fn read(&self, question: &Question, cx: &Context) -> Result<Option<Task>, Failure> {
        let share = if self.always_reasons { cx.all_but(1, &reading_prompt(question)) } else { cx.clone() };
        let place = share.think(0, 0, Thought::new("Read the question"));
        let reading = read_question(question, &place).await;
        place.resolve(&reading.as_ref().map(describe).map_err(Clone::clone));
        let reading = match reading {
            Ok(reading) => self.reading.get_or_init(|| reading),
            // A strategy can still answer; there is only nothing to check it against.
            Err(failure) if self.always_reasons && !failure.is_fatal() && failure.stop() != Stop::Outage => {
                return Ok(None);
            }
            Err(failure) => return Err(failure),
        };
        let Some(task) = reading.task.filter(|_| reading.condition.is_none()) else { return Ok(None) };
        let exact = match file::query(&self.graph, task, reading.pair.clone(), self.root.as_deref()) {
            Ok(query) => self.solve_off_thread(query).await,
            Err(problem) => Err(SolveError::Undefined(problem)),
        };
        Ok(self.exact.get_or_init(|| exact).is_ok().then_some(task))
    }

    /// A search may be long, and Ctrl-C must still be heard.
    async fn solve_off_thread(&self, query: Query) -> Result<Solution, SolveError> {
        let (graph, time_limit) = (self.graph.clone(), self.time_limit);
        let solving = tokio::task::spawn_blocking(move || solve(&graph, &query, &SearchLimit::time(time_limit)));
        solving.await.unwrap_or_else(|stopped| std::panic::resume_unwind(stopped.into_panic()))
    }

    /// The answer for the trace: as text if a JSON value would round it.
    fn as_answer(&self, solution: &Solution) -> Answer {
        let exact = serde_json::to_string(&solution.value.named(&self.graph)).unwrap_or_default();
        let value = serde_json::from_str::<serde_json::Value>(&exact)
            .ok()
            .filter(|value| serde_json::to_string(value).is_ok_and(|again| again == exact));
        value.map_or_else(|| exact.into(), Answer::from)
    }
}

fn unsolved(error: &SolveError) -> Failure {
    Failure::new(if matches!(error, SolveError::OutOfTime) { Stop::Budget } else { Stop::Refused }, error.to_string())
}

pub(super) fn describe(reading: &Reading) -> String {
    let Some(task) = reading.task else { return "none of the 24 tasks".into() };
    let pair = reading.pair.as_ref().map(|[source, target]| format!(", for {source:?} and {target:?}"));
    let condition =
        reading.condition.as_ref().map(|words| format!(", with a condition that its solver ignores: {words:?}"));
    format!("{task} ({}){}{}", task.summary(), pair.unwrap_or_default(), condition.unwrap_or_default())
}

/// The question with the graph written into it. With a known task, its answer must be of the task's kind.
pub(super) fn pose(
    graph: &Arc<Graph>,
    wording: String,
    task: Option<Task>,
    representation: Representation,
) -> Result<Question, String> {
    if graph.order() + graph.edges().len() > LARGEST_FOR_A_MODEL {
        return Err(format!(
            "a model is shown at most {LARGEST_FOR_A_MODEL} vertices and edges; ask for one of `graph tasks`, which are solved exactly"
        ));
    }
    let problem = GraphProblem { graph: graph.clone(), wording, task, shape: graph.shape(), representation };
    let kind = task.map(|task| match task.answer_kind() {
        AnswerKind::YesNo => "boolean",
        AnswerKind::Number => "number",
        AnswerKind::Vertex if (0..graph.order() as u32).all(|vertex| graph.name(vertex).parse::<i64>().is_ok()) => {
            "integer"
        }
        AnswerKind::Vertex => "string",
    });
    let schema = kind.and_then(|kind| Schema::new(json!({"type": kind})).ok());
    let mut question = problem.into_question().map_err(|error| error.to_string())?;
    if let Some(schema) = schema {
        question = question.answer_schema(schema);
    } else if let Some(attributes) = vertex_attributes(graph) {
        question = question.context("attributes of the vertices", attributes);
    }
    Ok(question)
}

/// A line for each vertex that has attributes, if any has.
fn vertex_attributes(graph: &Graph) -> Option<String> {
    let line = |vertex| {
        let attributes: Vec<_> = graph.attributes(vertex).map(|(name, value)| format!("{name} = {value}")).collect();
        (!attributes.is_empty()).then(|| format!("{}: {}\n", graph.name(vertex), attributes.join(", ")))
    };
    let lines: String = (0..graph.order() as u32).filter_map(line).collect();
    (!lines.is_empty()).then_some(lines)
}
