//! A model with its settings.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use thoughtloom::{Budget, Builder, Progress};

use crate::functions::FunctionTool;
use crate::runtime::{InputError, as_arguments, exception};
use crate::set;
use crate::threads::Work;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    model: Option<String>,
    base_url: Option<String>,
    api_key: Option<String>,
    config: Option<PathBuf>,
    cache: Option<bool>,
    seed: Option<u64>,
    concurrency: Option<usize>,
    thinking: Option<String>,
    max_output_tokens: Option<u32>,
    context_window: Option<u32>,
    threads: Option<u32>,
    price: Option<(f64, f64)>,
    params: BTreeMap<String, Value>,
    agent_models: BTreeMap<String, String>,
    agent_instructions: BTreeMap<String, String>,
    escalate_to: Option<String>,
    mcp: Vec<String>,
    max_calls: Option<u64>,
    max_tool_calls: Option<u64>,
    max_total_tokens: Option<u64>,
    max_cost: Option<f64>,
    timeout: Option<f64>,
    tool_timeout: Option<f64>,
    sandbox_executable: PathBuf,
}

#[pyclass(frozen, module = "thoughtloom._native")]
#[derive(Debug)]
pub struct Loom(pub thoughtloom::Loom);

#[pymethods]
impl Loom {
    #[new]
    fn new(settings: &Bound<'_, PyAny>, tools: Vec<FunctionTool>, listener: Py<PyAny>) -> PyResult<Self> {
        let builder = crate::functions::from_python::<Settings>(settings)?.builder()?;
        let builder = tools.into_iter().fold(builder, Builder::tool).on_progress(move |news| tell(&listener, news));
        builder.build_lazily().map(Self).map_err(exception)
    }

    fn model(&self) -> &str {
        self.0.model()
    }
}

impl Settings {
    fn builder(self) -> PyResult<Builder> {
        let mut budget = Budget::default();
        budget.max_calls = self.max_calls;
        budget.max_tool_calls = self.max_tool_calls;
        budget.max_total_tokens = self.max_total_tokens;
        budget.max_cost = self.max_cost;
        budget.timeout = self.timeout.map(seconds).transpose()?;

        let mut builder = thoughtloom::Loom::builder().user_defaults().budget(budget);
        builder = set(builder, self.model, Builder::model);
        builder = set(builder, self.base_url, Builder::base_url);
        builder = set(builder, self.api_key, Builder::api_key);
        builder = set(builder, self.config, Builder::config_file);
        builder = set(builder, self.cache, Builder::cache);
        builder = set(builder, self.seed, Builder::seed);
        builder = set(builder, self.concurrency, Builder::concurrency);
        let thinking = self.thinking.map(|text| text.parse()).transpose().map_err(InputError::new_err)?;
        builder = set(builder, thinking, Builder::thinking);
        builder = set(builder, self.max_output_tokens, Builder::max_output_tokens);
        builder = set(builder, self.context_window, Builder::context_window);
        builder = set(builder, self.threads, Builder::threads);
        builder = set(builder, self.price, |builder, (input, output)| builder.price(input, output));
        builder = set(builder, self.escalate_to, Builder::escalate_to);
        builder = set(builder, self.tool_timeout.map(seconds).transpose()?, Builder::tool_timeout);
        for (name, value) in self.params {
            builder = builder.param(name, value);
        }
        for (agent, model) in self.agent_models {
            builder = builder.agent_model(agent, model);
        }
        for (agent, instruction) in self.agent_instructions {
            builder = builder.agent_instruction(agent, instruction);
        }
        Ok(self.mcp.into_iter().fold(builder, Builder::mcp).sandbox_executable(self.sandbox_executable))
    }
}

pub fn seconds(count: f64) -> PyResult<Duration> {
    thoughtloom::text::parse_duration(&count.to_string()).map_err(InputError::new_err)
}

fn tell(listener: &Py<PyAny>, news: Progress<'_>) {
    let call = |py: Python<'_>| match news {
        Progress::Note(text) | Progress::Status(text) => listener.call_method1(py, "note", (as_arguments(text),)),
        Progress::Preparing { step, .. } => listener.call_method1(py, "preparing", (step,)),
        Progress::Evaluating { done, total, .. } => listener.call_method1(py, "evaluating", (done, total)),
        _ => Ok(py.None()),
    };
    let Ok(_work) = Work::start() else { return };
    Python::attach(|py| {
        if let Err(exception) = call(py) {
            // The next check raises it again, where it can end the work.
            let _ = listener.call_method1(py, "failed", (exception,));
        }
    });
}
