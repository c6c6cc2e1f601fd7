//! Answering a question in words about a graph: a model reads it, and then the solver or a strategy answers.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, Question, Schema, Stop, Strategy, StrategyInfo, Thought,
};
use thoughtloom_graphs::{AnswerKind, GraphProblem, Representation, SolveError, Task};
use thoughtloom_strategies::{Interpretation, READER, VERTEX_ATTRIBUTES, read_question, reading_prompt};

use super::file::Graph;
use super::solving::{Query, Solution};

/// No model's window holds a graph with more vertices and edges than this.
const LARGEST_FOR_A_MODEL: usize = 100_000;

/// What is found out beside the answer.
#[derive(Debug, Default)]
pub(super) struct Findings {
    pub reading: OnceLock<Interpretation>,
    /// The solver's result for the question as it was read.
    pub exact: OnceLock<Result<Solution, SolveError>>,
}

pub(super) struct ReadThenSolve {
    pub graph: Graph,
    pub representation: Representation,
    pub root: Option<String>,
    pub timeout: Duration,
    /// Answers every question if `always_reasons`, and otherwise those that are none of the tasks.
    pub reasoner: AnyStrategy,
    pub always_reasons: bool,
    pub findings: Arc<Findings>,
}

impl Strategy for ReadThenSolve {
    fn name(&self) -> String {
        if self.always_reasons { self.reasoner.name() } else { format!("a solver or {}", self.reasoner.name()) }
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let task = self.read(question, cx).await?;
        let after_reading = |title| Thought::new(title).parents([(0, 0)]).concluding();
        if let Some(exact) = self.findings.exact.get().filter(|_| !self.always_reasons) {
            let answer = exact.as_ref().map(as_answer).map_err(unsolved);
            cx.think(1, 0, after_reading("Solve exactly")).resolve(&answer);
            return answer;
        }
        let posed = pose(&self.graph, question.text(), task, self.representation)
            .map_err(|problem| Failure::new(Stop::ContextFull, problem))?;
        let place = cx.think(1, 0, after_reading("Work it out"));
        let answer = self.reasoner.solve(&posed, &place).await;
        place.resolve(&answer);
        answer
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let (fewest, most) = self.reasoner.calls()?.into_inner();
        Some(1 + if self.always_reasons { fewest } else { 0 }..=most.saturating_add(2))
    }

    fn info(&self) -> StrategyInfo {
        let mut info = self.reasoner.info();
        if !info.agents.is_empty() {
            info.agents.push(READER.into());
        }
        info
    }
}

impl ReadThenSolve {
    /// Has the question read and, if it is one of the tasks, solved. Gives the task if the solver could answer it.
    async fn read(&self, question: &Question, cx: &Context) -> Result<Option<Task>, Failure> {
        let (wording, graph) = (question.text(), &self.graph.inner);
        let share = if self.always_reasons { cx.all_but(1, &reading_prompt(&wording, graph)) } else { cx.clone() };
        let place = share.think(0, 0, Thought::new("Read the question"));
        let reading = read_question(&wording, graph, &place).await;
        place.resolve(&reading);
        let reading = match reading {
            Ok(reading) => self.findings.reading.get_or_init(|| reading),
            // A strategy can still answer; there is only nothing to check it against.
            Err(failure) if self.always_reasons && !failure.is_fatal() && failure.stop() != Stop::Outage => {
                return Ok(None);
            }
            Err(failure) => return Err(failure),
        };
        let Some(mut named) = reading.solvable().filter(|query| query.check().is_ok()).cloned() else {
            return Ok(None);
        };
        named.root.clone_from(&self.root);
        let task = named.task;
        let query = Query { named, timeout: self.timeout };
        // A search may be long, and an interruption must still be heard.
        let graph = self.graph.clone();
        let solving = tokio::task::spawn_blocking(move || graph.try_solve(&query));
        let exact = solving.await.unwrap_or_else(|stopped| std::panic::resume_unwind(stopped.into_panic()));
        Ok(self.findings.exact.get_or_init(|| exact).is_ok().then_some(task))
    }
}

/// The answer for the trace: as text if a JSON value would round it.
fn as_answer(solution: &Solution) -> Answer {
    let exact = solution.answer_json();
    match serde_json::from_str::<Value>(exact.get()) {
        Ok(value) if serde_json::to_string(&value).is_ok_and(|again| again == exact.get()) => value.into(),
        _ => exact.get().into(),
    }
}

fn unsolved(error: &SolveError) -> Failure {
    Failure::new(if matches!(error, SolveError::OutOfTime) { Stop::Budget } else { Stop::Refused }, error.to_string())
}

/// The question with the graph written into it. With a known task, its answer must be of the task's kind.
pub(super) fn pose(
    Graph { inner: graph, .. }: &Graph,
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
    let kind = task.and_then(|task| match task.answer_kind() {
        AnswerKind::YesNo => Some("boolean"),
        AnswerKind::Number => Some("number"),
        AnswerKind::Vertex if (0..graph.order() as u32).all(|vertex| graph.name(vertex).parse::<i64>().is_ok()) => {
            Some("integer")
        }
        AnswerKind::Vertex => Some("string"),
        AnswerKind::List => None,
    });
    let schema = kind.and_then(|kind| Schema::new(json!({"type": kind})).ok());
    let mut question = Question::new(problem.text(representation).map_err(|error| error.to_string())?).attach(problem);
    if let Some(schema) = schema {
        question = question.answer_schema(schema);
    } else if let Some(attributes) = vertex_attributes(graph) {
        question = question.context(VERTEX_ATTRIBUTES, attributes);
    }
    Ok(question)
}

/// A line for each vertex that has attributes, if any has.
fn vertex_attributes(graph: &thoughtloom_graphs::Graph) -> Option<String> {
    let line = |vertex| {
        let attributes: Vec<_> = graph.attributes(vertex).map(|(name, value)| format!("{name} = {value}")).collect();
        (!attributes.is_empty()).then(|| format!("{}: {}\n", graph.name(vertex), attributes.join(", ")))
    };
    let lines: String = (0..graph.order() as u32).filter_map(line).collect();
    (!lines.is_empty()).then_some(lines)
}
