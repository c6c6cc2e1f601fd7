//! Running a script in the sandbox.
//!
//! A script is a pure function of what its operators return. So it is run from its start for each operator, with the
//! results so far, and exits with its next request. No process then waits for a model, and none outlives a cancelled run.

use serde::Deserialize;
use serde_json::{Value, json};
use thoughtloom_core::text::excerpt;
use thoughtloom_core::{Answer, Context, Failure, ProgramData, Stop, short_hash};

use super::Workflow;
use super::operators::Host;

/// Starts the reason of a run whose script is at fault.
pub const SCRIPT_FAILED: &str = "the workflow's script failed";

/// Votes make no calls, so the limit on calls alone would not end a loop of them.
const MOST_OPERATORS: usize = 500;

/// What a script asks of the host. Candidates and critiques go by their ids.
#[derive(Debug, Deserialize)]
#[serde(tag = "operator", rename_all = "snake_case")]
pub(super) enum Request {
    Generate { prompt: String, context: Vec<Shown>, n: usize },
    Vote { candidates: Vec<usize> },
    Choose { candidates: Vec<usize> },
    Review { prompt: String, candidate: usize },
    Revise { prompt: String, candidate: usize, critique: Vec<Shown> },
    Program { context: Vec<Shown> },
    Strategy { spec: String },
    Route,
    Finish { candidate: Option<usize>, answer: Value },
}

/// Something that a call is to be shown.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum Shown {
    Step(usize),
    Text(String),
}

pub(super) fn fault(problem: impl std::fmt::Display) -> Failure {
    Failure::new(Stop::Refused, format!("{SCRIPT_FAILED}: {}", excerpt(&problem.to_string(), 400)))
}

pub(super) async fn run(workflow: &Workflow, mut host: Host<'_>, cx: &Context) -> Result<Answer, Failure> {
    let code = format!("{}\n_finish(result)\n", workflow.file.script.as_deref().unwrap_or_default());
    let mut results = Vec::new();
    while results.len() < MOST_OPERATORS {
        let request = next_request(&code, &results, cx).await?;
        if let Request::Finish { candidate, answer } = request {
            return host.finish(candidate, answer);
        }
        match host.perform(request).await? {
            Some(result) => results.push(result),
            None => return host.finish(None, Value::Null),
        }
    }
    Err(fault(format_args!("it called {MOST_OPERATORS} operators, and had not ended")))
}

async fn next_request(code: &str, results: &[Value], cx: &Context) -> Result<Request, Failure> {
    // A script may print a model's text, which cannot hold its own hash.
    let mark = short_hash(results.iter().map(Value::to_string));
    let setup = include_str!("operators.py").into();
    let data = ProgramData { setup, data: json!({"results": results, "mark": mark}), names: Vec::new() };
    let output = cx.run_script(code, data).await?.map_err(fault)?;
    let line = output.lines().find_map(|line| line.strip_prefix(&mark)).ok_or_else(|| fault("it exited early"))?;
    serde_json::from_str(line).map_err(|error| fault(format_args!("an operator was given a wrong argument: {error}")))
}
