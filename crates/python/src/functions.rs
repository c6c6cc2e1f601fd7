//! Python functions as tools and scorers.

use std::sync::Arc;

use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};
use serde::de::DeserializeOwned;
use serde_json::Value;
use thoughtloom::{Answer, Context, Failure, Item, Question, Score, Scorer, Tool, ToolDefinition, ToolError};

use crate::runtime::{InputError, Raised};
use crate::threads::call_python;

pub fn from_python<T: DeserializeOwned>(value: &Bound<'_, PyAny>) -> PyResult<T> {
    depythonize(value).map_err(|error| InputError::new_err(error.to_string()))
}

fn shared(function: &Bound<'_, PyAny>) -> PyResult<Arc<Py<PyAny>>> {
    Ok(function.clone().unbind().into())
}

/// A function as the package wraps it: it takes and gives plain values.
#[derive(Debug, FromPyObject)]
pub struct Function {
    pub name: String,
    /// A hash of its code, so that a run file never mixes two versions of it.
    pub version: u32,
    #[pyo3(from_py_with = shared)]
    pub call: Arc<Py<PyAny>>,
}

impl Function {
    async fn call_with<T: DeserializeOwned + Send + 'static>(&self, argument: Value) -> PyResult<T> {
        let call = self.call.clone();
        call_python(move |py| from_python(&call.bind(py).call1((pythonize(py, &argument)?,))?)).await
    }
}

#[derive(Debug, FromPyObject)]
pub struct FunctionTool {
    function: Function,
    description: String,
    #[pyo3(from_py_with = from_python)]
    parameters: Value,
}

impl Tool for FunctionTool {
    fn definition(&self) -> ToolDefinition {
        ToolDefinition::new(&self.function.name, &self.description, self.parameters.clone())
    }

    async fn call(&self, arguments: Value, _: &Question) -> Result<String, ToolError> {
        self.function.call_with(arguments).await.map_err(|exception| ToolError::new(exception.to_string()))
    }
}

#[derive(Debug)]
pub struct FunctionScorer {
    pub function: Function,
    pub raised: Raised,
}

impl Scorer for FunctionScorer {
    fn name(&self) -> String {
        self.function.name.clone()
    }

    fn version(&self) -> u32 {
        self.function.version
    }

    fn calls_model(&self) -> bool {
        false
    }

    async fn score(&self, item: &Item, answer: &Answer, _: &Context) -> Result<Score, Failure> {
        let scored = self.function.call_with::<(f64, Option<String>)>(item.case_for_scorer(answer)).await;
        let (credit, feedback) = scored.map_err(|exception| self.raised.keep(exception))?;
        Ok(crate::set(Score::credit(credit), feedback, Score::feedback))
    }
}
