//! Asking a model about a graph.

use std::sync::Arc;

use thoughtloom_core::{AnyStrategy, Question, Strategy};
use thoughtloom_graphs::{Representation, SolveError};
use thoughtloom_strategies::Interpretation;

use super::answer::GraphAnswer;
use super::file::Graph;
use super::method::{Findings, ReadThenSolve, pose};
use super::solving::{DEFAULT_TIMEOUT, Query};
use crate::asking::PreparedQuestion;
use crate::error::Error;
use crate::loom::Loom;

/// It answers what no solver does.
const DEFAULT_STRATEGY: &str = "program";

/// A question about a graph, for [`Loom::prepare_graph`].
///
/// ```
/// use thoughtloom::graph::{Graph, GraphQuestion};
/// use thoughtloom::{Cot, Loom};
///
/// let graph = Graph::reader().parse("a,b\nb,c")?;
/// let question = GraphQuestion::in_words(&graph, "Is there a cycle?").strategy(Cot::default());
/// let loom = Loom::builder().model("ollama/qwen3").build_lazily()?;
/// assert_eq!(loom.prepare_graph(question)?.forecast()?.max_calls, 3);
/// # Ok::<(), thoughtloom::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct GraphQuestion {
    graph: Graph,
    request: Request,
    strategy: Option<AnyStrategy>,
    representation: Representation,
    root: Option<String>,
}

#[derive(Debug, Clone)]
enum Request {
    Words(String),
    Task(Query),
}

impl GraphQuestion {
    /// A model reads the question. If it is one of the tasks the solver answers, and otherwise `program` does.
    pub fn in_words(graph: &Graph, words: impl Into<String>) -> Self {
        Self::new(graph, Request::Words(words.into()))
    }

    /// A model reasons about a task in language alone, and the solver says whether it was right.
    pub fn of_task(graph: &Graph, query: Query) -> Self {
        Self::new(graph, Request::Task(query))
    }

    /// Has this strategy answer, even where the solver could. The solver then says whether it was right.
    pub fn strategy(self, strategy: impl Strategy + 'static) -> Self {
        Self { strategy: Some(AnyStrategy::new(strategy)), ..self }
    }

    /// Sets how the model is shown the graph, unless the strategy chooses. The default is sentences.
    pub fn representation(self, representation: Representation) -> Self {
        Self { representation, ..self }
    }

    /// Names the root, for a question in words about a tree.
    pub fn root(self, name: impl Into<String>) -> Self {
        Self { root: Some(name.into()), ..self }
    }

    fn new(graph: &Graph, request: Request) -> Self {
        Self { graph: graph.clone(), request, strategy: None, representation: Representation::Nl, root: None }
    }
}

impl Loom {
    /// Answers a question in words about a graph: a model reads it, and the exact solver answers where one fits.
    pub async fn ask_graph(&self, graph: &Graph, words: impl Into<String>) -> Result<GraphAnswer, Error> {
        let answered = self.prepare_graph(GraphQuestion::in_words(graph, words))?.run().await?;
        match answered.answer {
            Some(_) => Ok(answered),
            None => Err(Error::unanswered(answered.trace.reason().unwrap_or_default(), answered.trace.clone())),
        }
    }

    /// Like [`prepare`](Self::prepare), for a question about a graph. A task is solved here, before any call.
    pub fn prepare_graph(&self, question: GraphQuestion) -> Result<PreparedQuestion<AnyStrategy, GraphAnswer>, Error> {
        let GraphQuestion { graph, request, strategy, representation, root } = question;
        let always_reasons = strategy.is_some() || matches!(request, Request::Task(_));
        let reasoner = strategy.map_or_else(|| self.strategy(DEFAULT_STRATEGY), Ok)?;
        let reasoner_name = reasoner.name();
        let findings = Arc::<Findings>::default();
        let (strategy, question) = match request {
            Request::Task(query) => (reasoner, pose_task(&graph, &query, representation, &findings)?),
            Request::Words(words) => {
                let timeout = self.0.overrides.budget.timeout.unwrap_or(DEFAULT_TIMEOUT);
                let method = ReadThenSolve {
                    graph: graph.clone(),
                    representation,
                    root,
                    timeout,
                    reasoner,
                    always_reasons,
                    findings: findings.clone(),
                };
                (AnyStrategy::new(method), Question::new(words))
            }
        };
        let finish = move |trace| GraphAnswer::new(&graph, &findings, reasoner_name, always_reasons, trace);
        PreparedQuestion::new(self, strategy, question, finish)
    }
}

/// A search that gives up leaves the model's answer unchecked, but a task with no answer is refused.
fn pose_task(
    graph: &Graph,
    query: &Query,
    representation: Representation,
    findings: &Findings,
) -> Result<Question, Error> {
    let wording = query.named.wording(&graph.inner).map_err(|problem| graph.error(problem))?;
    if let Err(SolveError::Undefined(problem)) = findings.exact.get_or_init(|| graph.try_solve(query)) {
        return Err(graph.error(problem));
    }
    findings.reading.get_or_init(|| Interpretation { query: Some(query.named.clone()), condition: None });
    pose(graph, wording, Some(query.named.task), representation).map_err(|problem| graph.error(problem))
}
