//! One question, and its trace.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use thoughtloom::{Format, Question, Schema, files};

use crate::functions::from_python;
use crate::loom::Loom;
use crate::runtime::{InputError, Raised, as_arguments, block_on, exception};
use crate::set;
use crate::strategy::StrategyArgument;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct AskOptions {
    question: String,
    system: Option<String>,
    schema: Option<Value>,
    files: Vec<PathBuf>,
    documents: Vec<(String, String)>,
}

#[pyfunction]
pub fn ask(
    loom: &Loom,
    strategy: Option<StrategyArgument>,
    options: &Bound<'_, PyAny>,
    check: &Bound<'_, PyAny>,
) -> PyResult<Trace> {
    let options: AskOptions = from_python(options)?;
    let raised = Raised::default();
    let strategy = match strategy {
        Some(strategy) => strategy.build(&loom.0, &raised)?,
        None => loom.0.default_strategy().map_err(exception)?,
    };
    let mut question = set(Question::new(options.question), options.system, Question::system);
    question = set(question, options.schema.map(schema).transpose()?, Question::answer_schema);
    block_on(check, &raised, async |interrupt| {
        question = options.files.iter().try_fold(question, files::add_context)?;
        question = options.documents.iter().fold(question, |question, (name, text)| question.context(name, text));
        loom.0.prepare(strategy, question)?.with_embedded_call_limit().run_until(interrupt).await.map(Trace)
    })
}

pub fn schema(json: Value) -> PyResult<Schema> {
    Schema::new(json).map_err(|error| InputError::new_err(format!("the schema: {error}")))
}

#[pyclass(frozen, module = "thoughtloom._native")]
#[derive(Debug)]
pub struct Trace(pub thoughtloom::Trace);

#[pymethods]
impl Trace {
    #[staticmethod]
    fn load(path: PathBuf, result: Option<i64>) -> PyResult<Self> {
        let loaded = match result {
            Some(result) => thoughtloom::Trace::from_run_file(path, result),
            None => thoughtloom::Trace::load(path),
        };
        loaded.map(Self).map_err(exception)
    }

    fn summary(&self) -> String {
        let trace = &self.0;
        let notes: Vec<_> = trace.notes().iter().map(|note| as_arguments(note)).collect();
        let summary = json!({
            "answer": trace.answer(), "is_answered": trace.answer().is_some(), "stop": trace.stop(),
            "reason": trace.reason().map(as_arguments), "confidence": trace.confidence(), "usage": trace.usage(),
            "notes": notes,
        });
        summary.to_string()
    }

    fn json(&self) -> String {
        self.0.render(Format::Json)
    }

    fn html(&self) -> String {
        self.0.render(Format::Html)
    }

    fn svg(&self) -> String {
        self.0.render(Format::Svg)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(exception)
    }
}
