//! Graphs, their solvers, and questions about them.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use thoughtloom::graph::{FileFormat, GraphQuestion, GraphReader, Query, Solution, Task};

use crate::asking::Trace;
use crate::functions::from_python;
use crate::loom::{Loom, seconds};
use crate::runtime::{Error, Raised, as_arguments, block_on, exception};
use crate::set;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ReadOptions {
    path: Option<PathBuf>,
    #[serde(default)]
    node_link: String,
    directed: Option<bool>,
    header: Option<bool>,
    ends: Option<(String, String)>,
    weight: Option<String>,
    capacity: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct QueryOptions {
    task: String,
    source: Option<String>,
    target: Option<String>,
    via: Vec<String>,
    avoid: Vec<String>,
    count: Option<usize>,
    root: Option<String>,
    timeout: f64,
}

/// Raw, since a count may have more digits than a JSON value keeps.
#[derive(Serialize)]
struct SolutionJson {
    answer: Box<RawValue>,
    names_vertices: bool,
    witness: Option<Box<RawValue>>,
    is_exact: bool,
    notes: Vec<String>,
}

#[pyclass(frozen, module = "thoughtloom._native")]
#[derive(Debug)]
pub struct Graph(thoughtloom::Graph);

#[pymethods]
impl Graph {
    #[new]
    fn new(py: Python<'_>, options: &Bound<'_, PyAny>) -> PyResult<Self> {
        let options: ReadOptions = from_python(options)?;
        let mut reader = set(thoughtloom::Graph::reader(), options.directed, GraphReader::directed);
        reader = set(reader, options.header, GraphReader::header);
        reader = set(reader, options.ends, |reader, (from, to)| reader.ends(from, to));
        reader = set(reader, options.weight, GraphReader::weight);
        reader = set(reader, options.capacity, GraphReader::capacity);
        let read = py.detach(|| match options.path {
            Some(path) => reader.read(path),
            None => reader.format(FileFormat::Json).parse(&options.node_link),
        });
        read.map(Self).map_err(exception)
    }

    fn node_link(&self) -> String {
        self.0.node_link().to_string()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().iter().map(|note| as_arguments(note)).collect()
    }

    /// After an interruption, a search goes on unseen until its timeout.
    fn solve(&self, query: &Bound<'_, PyAny>, check: &Bound<'_, PyAny>) -> PyResult<String> {
        let (graph, query) = (self.0.clone(), from_python::<QueryOptions>(query)?.build()?);
        let solution = block_on(check, &Raised::default(), async |interrupt| {
            tokio::select! {
                solved = tokio::task::spawn_blocking(move || graph.solve(&query)) => solved.map_err(thoughtloom::Error::system)?,
                () = interrupt => Err(thoughtloom::Error::system("interrupted")),
            }
        })?;
        solution_json(&solution)
    }
}

impl QueryOptions {
    fn build(self) -> PyResult<Query> {
        let task: Task = self.task.parse().map_err(|problem| exception(thoughtloom::Error::input(problem)))?;
        let mut query = Query::new(task).timeout(seconds(self.timeout)?);
        query = set(set(query, self.source, Query::source), self.target, Query::target);
        query = self.via.into_iter().fold(query, Query::via);
        query = self.avoid.into_iter().fold(query, Query::avoid);
        Ok(set(set(query, self.count, Query::count), self.root, Query::root))
    }
}

fn solution_json(solution: &Solution) -> PyResult<String> {
    let fields = SolutionJson {
        answer: solution.answer_json(),
        names_vertices: solution.names_vertices(),
        witness: solution.witness_json(),
        is_exact: solution.is_exact(),
        notes: solution.notes().iter().map(|note| as_arguments(note)).collect(),
    };
    serde_json::to_string(&fields).map_err(|error| Error::new_err(error.to_string()))
}

#[pyfunction]
pub fn graph_tasks() -> Vec<(&'static str, &'static str)> {
    Task::ALL.iter().map(|task| (task.name(), task.summary())).collect()
}

/// Gives the trace, the reading and any program as JSON, and the solution if it was a solver that answered.
#[pyfunction]
pub fn ask_graph(
    loom: &Loom,
    graph: &Graph,
    question: &str,
    check: &Bound<'_, PyAny>,
) -> PyResult<(Trace, String, Option<String>)> {
    let answered = block_on(check, &Raised::default(), async |interrupt| {
        let prepared = loom.0.prepare_graph(GraphQuestion::in_words(&graph.0, question))?;
        prepared.with_embedded_call_limit().run_until(interrupt).await
    })?;
    let about = json!({"reading": answered.reading.map(|reading| reading.to_string()), "program": answered.program});
    let solution = answered.exact.as_ref().filter(|_| answered.is_from_solver).map(solution_json).transpose()?;
    Ok((Trace(answered.trace), about.to_string(), solution))
}
