//! Exact answers.

use std::time::Duration;

use serde_json::value::{RawValue, to_raw_value};
use thoughtloom_graphs::{NamedQuery, SearchLimit, SolveError, Task, Value, draw};
use thoughtloom_strategies::Interpretation;

use super::file::Graph;
use crate::error::Error;

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// One of the tasks, with the vertices that it is about.
#[derive(Debug, Clone)]
#[must_use]
pub struct Query {
    pub(super) named: NamedQuery,
    pub(super) timeout: Duration,
}

impl Query {
    /// A task about the whole graph, until [`between`](Self::between) says otherwise.
    pub fn new(task: Task) -> Self {
        Self { named: NamedQuery::new(task), timeout: DEFAULT_TIMEOUT }
    }

    /// Names the two vertices that the task is about.
    pub fn between(self, source: impl Into<String>, target: impl Into<String>) -> Self {
        self.source(source).target(target)
    }

    /// Names a tree's root. The default is the one that the file implies, or else the lowest-numbered or first vertex.
    pub fn root(mut self, name: impl Into<String>) -> Self {
        self.named.root = Some(name.into());
        self
    }

    /// Names the one vertex of a task such as `neighbours`.
    pub fn source(mut self, name: impl Into<String>) -> Self {
        self.named.source = Some(name.into());
        self
    }

    /// Names the second of two vertices.
    pub fn target(mut self, name: impl Into<String>) -> Self {
        self.named.target = Some(name.into());
        self
    }

    /// Adds a vertex that a shortest path must pass, after any that were added before.
    pub fn via(mut self, name: impl Into<String>) -> Self {
        self.named.via.push(name.into());
        self
    }

    /// Takes a vertex out of the graph first.
    pub fn avoid(mut self, name: impl Into<String>) -> Self {
        self.named.avoid.push(name.into());
        self
    }

    /// Sets how many are wanted of a ranking. The default is 1, or 3 for `shortest-paths`.
    pub fn count(mut self, count: usize) -> Self {
        self.named.count = Some(count);
        self
    }

    /// Gives a search up after this long. The default is 60 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }
}

impl Graph {
    /// Answers a task exactly, with no model. A hard search blocks its thread until the query's timeout.
    pub fn solve(&self, query: &Query) -> Result<Solution, Error> {
        self.try_solve(query).map_err(|error| match error {
            SolveError::Undefined(problem) => self.error(problem),
            gave_up => Error::system(self.error(gave_up)),
        })
    }

    pub(super) fn try_solve(&self, query: &Query) -> Result<Solution, SolveError> {
        let found = query.named.find(&self.inner).map_err(SolveError::Undefined)?;
        let inner = query.named.solve(&self.inner, &SearchLimit::time(query.timeout))?;
        Ok(Solution { graph: self.clone(), named: query.named.clone(), query: found, inner })
    }
}

/// An exact answer.
#[derive(Debug, Clone)]
pub struct Solution {
    graph: Graph,
    named: NamedQuery,
    query: thoughtloom_graphs::Query,
    pub(super) inner: thoughtloom_graphs::Solution,
}

impl Solution {
    /// The task that it answers, with its vertices as the file names them.
    pub fn reading(&self) -> Interpretation {
        let name = |vertex| Some(self.graph.inner.name(vertex).into_owned());
        let mut query = self.named.clone();
        if let Some([source, target]) = self.query.pair {
            query.source = name(source);
            query.target = name(target);
        }
        Interpretation { query: Some(query), condition: None }
    }

    /// Whether it is the only right answer. Communities are found by a heuristic.
    pub fn is_exact(&self) -> bool {
        self.query.task.is_exact()
    }

    /// The answer in words: a number, a vertex's name, or yes or no.
    pub fn answer(&self) -> String {
        self.inner.value.text(&self.graph.inner)
    }

    /// Whether the answer is a vertex or a list of them. In JSON, a numbered vertex looks like any number.
    pub fn names_vertices(&self) -> bool {
        matches!(self.inner.value, Value::Vertex(_) | Value::Vertices(_))
    }

    /// The answer as JSON. It is raw, since a count may have more digits than a JSON value keeps.
    pub fn answer_json(&self) -> Box<RawValue> {
        to_raw_value(&self.inner.value.named(&self.graph.inner)).expect("an answer is plain data")
    }

    /// What shows the answer to be right, such as the path or the clique, cut to `limit` items.
    pub fn witness(&self, limit: usize) -> Option<String> {
        Some(self.inner.witness.as_ref()?.text(&self.graph.inner, limit)).filter(|text| !text.is_empty())
    }

    /// All of the witness, as JSON.
    pub fn witness_json(&self) -> Option<Box<RawValue>> {
        Some(to_raw_value(&self.inner.witness.as_ref()?.named(&self.graph.inner)).expect("a witness is plain data"))
    }

    /// What the solver assumed, such as a tree's root.
    pub fn notes(&self) -> &[String] {
        &self.inner.notes
    }

    /// A picture of the graph with the witness marked.
    pub fn svg(&self) -> Result<String, Error> {
        draw(&self.graph.inner, &self.query, &self.inner).map_err(|problem| self.graph.error(problem))
    }
}
