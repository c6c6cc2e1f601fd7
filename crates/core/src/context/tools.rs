//! One call of a tool: budgeted, checked, limited, journalled and recorded.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::Context;
use crate::trace::{ToolCall, milliseconds};
use crate::{AnyTool, Failure, ProgramData, Question, Schema, Stop, ToolOutput};

/// An output is cut to this many bytes. Its start and its end are kept.
const LONGEST_OUTPUT: usize = 8 << 10;

impl Context {
    /// The tools that the user named.
    pub fn own_tools(&self) -> &[AnyTool] {
        &self.shared.tools.own
    }

    /// The tool that runs Python. Its one argument is `code`, and its output is what the program prints.
    pub fn sandbox(&self) -> Option<&AnyTool> {
        self.shared.tools.sandbox.as_ref()
    }

    /// Runs a tool. Its own error is a result like any other, for a model to read; a `Failure` is the budget's, or fatal.
    pub async fn use_tool(&self, tool: &AnyTool, arguments: Value, question: &Question) -> Result<ToolOutput, Failure> {
        self.use_tool_within(LONGEST_OUTPUT, tool, arguments, question).await
    }

    /// Runs a program whose output is an answer, and so must not be cut. The sandbox has its own limit on output.
    #[doc(hidden)]
    pub async fn run_program(&self, sandbox: &AnyTool, code: &str, question: &Question) -> Result<ToolOutput, Failure> {
        self.use_tool_within(usize::MAX, sandbox, serde_json::json!({"code": code}), question).await
    }

    /// Runs a workflow's script. That only decides which call comes next, so it is not counted or traced as a tool's work.
    #[doc(hidden)]
    pub async fn run_script(&self, code: &str, data: ProgramData) -> Result<ToolOutput, Failure> {
        let sandbox = self.sandbox().ok_or_else(|| Failure::new(Stop::Rejected, "there is no sandbox"))?;
        match sandbox.call(serde_json::json!({"code": code}), &Question::new("").attach(data)).await {
            Err(error) if error.is_fatal => Err(Failure::new(Stop::Rejected, error.message)),
            output => Ok(output.map_err(|error| error.message)),
        }
    }

    async fn use_tool_within(
        &self,
        longest_output: usize,
        tool: &AnyTool,
        arguments: Value,
        question: &Question,
    ) -> Result<ToolOutput, Failure> {
        self.account.reserve_tool_call()?;
        let name = &tool.definition().name;
        let start = self.account.now();
        let (index, key) = self.open_tool_call(name, &arguments, start);
        let time_left = self.account.time_left().unwrap_or(Duration::MAX);
        let journal = self.shared.tools.journal.as_deref();

        let span = tracing::debug_span!("tool", gen_ai.operation.name = "execute_tool", gen_ai.tool.name = name);
        let recalled = journal.and_then(|journal| journal.recall(&key));
        let replayed = recalled.is_some();
        let (output, latency) = match recalled {
            Some(recalled) => recalled,
            None => {
                let started = Instant::now();
                let running = tokio::time::timeout(time_left, self.run_tool(tool, arguments, question));
                let output = running.await.map_err(|_| Failure::timeout())??;
                let output =
                    output.map(|text| shorten(text, longest_output)).map_err(|error| shorten(error, LONGEST_OUTPUT));
                let latency = started.elapsed();
                if let Some(journal) = journal {
                    journal.keep(key, &output, latency).await?;
                }
                (output, latency)
            }
        };
        tracing::debug!(parent: &span, ?latency, replayed, failed = output.is_err(), "ran");
        self.account.advance_to(start + latency);
        let call = &mut self.state().recorder.trace.tool_calls[index];
        call.output = output.clone().ok();
        call.error = output.clone().err();
        call.latency_ms = milliseconds(latency);
        call.replayed = replayed;
        Ok(output)
    }

    /// Records a call as cancelled until it ends. Gives its index, and a key that is the same on every run.
    fn open_tool_call(&self, tool: &str, arguments: &Value, start: Duration) -> (usize, [u8; 32]) {
        let calls = &mut self.state().recorder.trace.tool_calls;
        let earlier = calls.iter().filter(|call| call.node == self.node).count();
        let identity = serde_json::json!(["tool", tool, arguments, self.node, earlier]);
        calls.push(ToolCall {
            node: self.node.clone(),
            tool: tool.into(),
            arguments: arguments.clone(),
            output: None,
            error: Some("cancelled".into()),
            start_ms: milliseconds(start),
            latency_ms: 0,
            replayed: false,
        });
        (calls.len() - 1, *blake3::hash(identity.to_string().as_bytes()).as_bytes())
    }

    async fn run_tool(&self, tool: &AnyTool, arguments: Value, question: &Question) -> Result<ToolOutput, Failure> {
        // A tool whose schema we cannot use is left to check its own arguments.
        let arguments = match Schema::new(tool.definition().parameters.clone()).map(|schema| schema.conform(&arguments))
        {
            Ok(Ok(fitting)) => fitting,
            Ok(Err(problem)) => return Ok(Err(format!("the arguments do not fit the tool's schema: {problem}"))),
            Err(_) => arguments,
        };
        let limit = self.shared.tools.timeout;
        match tokio::time::timeout(limit, tool.call(arguments, question)).await {
            Ok(Ok(output)) => Ok(Ok(output)),
            Ok(Err(error)) if error.is_fatal => Err(Failure::new(Stop::Rejected, error.message)),
            Ok(Err(error)) => Ok(Err(error.message)),
            Err(_) => Ok(Err(format!("the tool gave no output within {}", humantime::format_duration(limit)))),
        }
    }
}

fn shorten(output: String, longest: usize) -> String {
    if output.len() <= longest {
        return output;
    }
    let head = output.floor_char_boundary(longest / 2);
    let tail = output.ceil_char_boundary(output.len() - longest / 2);
    format!("{}\n[{} bytes are left out]\n{}", &output[..head], tail - head, &output[tail..])
}
