//! Exact answers.

use std::time::Duration;

use serde_json::value::{RawValue, to_raw_value};
use thoughtloom_graphs::{SearchLimit, SolveError, Task, draw, solve};
use thoughtloom_hints::Hint;
use thoughtloom_strategies::Interpretation;

use super::file::Graph;
use crate::error::Error;

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// One of the tasks, with the vertices that it is about.
#[derive(Debug, Clone)]
#[must_use]
pub struct Query {
    pub(super) task: Task,
    pub(super) pair: Option<[String; 2]>,
    pub(super) root: Option<String>,
    pub(super) timeout: Duration,
}

impl Query {
    /// A task about the whole graph, until [`between`](Self::between) says otherwise.
    pub fn new(task: Task) -> Self {
        Self { task, pair: None, root: None, timeout: DEFAULT_TIMEOUT }
    }

    /// Names the two vertices that the task is about.
    pub fn between(self, source: impl Into<String>, target: impl Into<String>) -> Self {
        Self { pair: Some([source.into(), target.into()]), ..self }
    }

    /// Names a tree's root. The default is the one that the file implies, or else the lowest-numbered or first vertex.
    pub fn root(self, name: impl Into<String>) -> Self {
        Self { root: Some(name.into()), ..self }
    }

    /// Gives a search up after this long. The default is 60 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The same with its vertices found in a graph.
    pub(super) fn in_graph(&self, graph: &Graph) -> Result<thoughtloom_graphs::Query, String> {
        let task = self.task;
        let find = |name: &String| graph.inner.find(name);
        let pair = match (&self.pair, task.takes_pair()) {
            (Some([source, target]), true) => Some([find(source)?, find(target)?]),
            (None, true) => return Err(format!("{task} is about two vertices; pass {}", Hint::Between)),
            (Some(_), false) => return Err(format!("{task} is about the whole graph; leave {} out", Hint::Between)),
            (None, false) => None,
        };
        Ok(thoughtloom_graphs::Query { task, pair, root: self.root.as_ref().map(find).transpose()? })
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
        let found = query.in_graph(self).map_err(SolveError::Undefined)?;
        let inner = solve(&self.inner, &found, &SearchLimit::time(query.timeout))?;
        Ok(Solution { graph: self.clone(), query: found, inner })
    }
}

pub(super) fn reading_of(query: &thoughtloom_graphs::Query, graph: &Graph) -> Interpretation {
    let pair = query.pair.map(|pair| pair.map(|vertex| graph.inner.name(vertex).into()));
    Interpretation { task: Some(query.task), pair, condition: None }
}

/// An exact answer.
#[derive(Debug, Clone)]
pub struct Solution {
    graph: Graph,
    query: thoughtloom_graphs::Query,
    pub(super) inner: thoughtloom_graphs::Solution,
}

impl Solution {
    /// The task that it answers, with its vertices as the file names them.
    pub fn reading(&self) -> Interpretation {
        reading_of(&self.query, &self.graph)
    }

    /// The answer in words: a number, a vertex's name, or yes or no.
    pub fn answer(&self) -> String {
        self.inner.value.text(&self.graph.inner)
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
