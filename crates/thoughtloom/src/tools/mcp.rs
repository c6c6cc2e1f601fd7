//! The tools of an MCP server that speaks over its standard input and output.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{Peer, RoleClient, ServiceExt};
use serde_json::Value;
use thoughtloom_core::text::excerpt;
use thoughtloom_core::{AnyTool, Question, Tool, ToolDefinition, ToolError};
use thoughtloom_hints::Hint;
use tokio::sync::Mutex;

use crate::error::Error;

const LONGEST_MESSAGE: usize = 16 << 20;

struct Server {
    /// Errors name only the program, since its arguments may hold keys.
    program: String,
    arguments: Vec<String>,
    connection: Mutex<Option<RunningService<RoleClient, ()>>>,
}

struct McpTool {
    server: Arc<Server>,
    /// The server's name for it, which may hold characters that providers refuse.
    name: String,
    definition: ToolDefinition,
}

/// Starts a server, and gives its tools. It ends when they have all been dropped.
pub(super) async fn start(command: &str, timeout: Duration) -> Result<Vec<AnyTool>, Error> {
    let mut words = shlex::split(command).unwrap_or_default().into_iter();
    let program =
        words.next().ok_or_else(|| Error::input("an MCP server's command is empty, or has an unclosed quote"))?;
    if program.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')) {
        return Err(Error::input("an MCP server's command is not run by a shell; put `env` before its variables"));
    }
    let server = Arc::new(Server { program, arguments: words.collect(), connection: Mutex::default() });

    let listing = async { server.peer().await?.list_all_tools().await.map_err(|error| error.to_string()) };
    let too_slow =
        format!("it did not answer within {}, which {} raises", humantime::format_duration(timeout), Hint::ToolTimeout);
    let listed = tokio::time::timeout(timeout, listing).await.unwrap_or(Err(too_slow)).map_err(|problem| {
        let problem = excerpt(&problem, 300);
        Error::input(format_args!(
            "the MCP server {} did not start: {problem}; run its command to see why",
            server.program
        ))
    })?;

    let tool = |listed: rmcp::model::Tool| {
        let plain_name = listed.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let parameters = Value::Object((*listed.input_schema).clone());
        let definition = ToolDefinition::new(plain_name, listed.description.unwrap_or_default(), parameters);
        AnyTool::new(McpTool { server: server.clone(), name: listed.name.into(), definition })
    };
    Ok(listed.into_iter().map(tool).collect())
}

impl Server {
    /// Starts the process if it is not running, so that one call which kills it does not fail all later ones.
    async fn peer(&self) -> Result<Peer<RoleClient>, String> {
        let mut connection = self.connection.lock().await;
        if let Some(running) = connection.as_ref().filter(|running| !running.is_transport_closed()) {
            return Ok(running.peer().clone());
        }
        let mut command = tokio::process::Command::new(&self.program);
        command.args(&self.arguments).kill_on_drop(true);
        let builder = TokioChildProcess::builder(command).stderr(Stdio::null()).max_line_length(LONGEST_MESSAGE);
        let (process, _) = builder.spawn().map_err(|error| error.to_string())?;
        let running = ().serve(process).await.map_err(|error| error.to_string())?;
        Ok(connection.insert(running).peer().clone())
    }
}

impl Tool for McpTool {
    fn definition(&self) -> ToolDefinition {
        self.definition.clone()
    }

    async fn call(&self, arguments: Value, _: &Question) -> Result<String, ToolError> {
        let failed = |problem: String| ToolError::new(format!("the tool's server failed: {problem}"));
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let request = CallToolRequestParams::new(self.name.clone()).with_arguments(arguments);
        let peer = self.server.peer().await.map_err(failed)?;
        let result = peer.call_tool(request).await.map_err(|error| failed(error.to_string()))?;
        if result.is_error == Some(true) { Err(ToolError::new(text_of(&result))) } else { Ok(text_of(&result)) }
    }
}

fn text_of(result: &CallToolResult) -> String {
    let blocks = serde_json::to_value(&result.content).unwrap_or_default();
    let blocks = blocks.as_array().into_iter().flatten();
    let texts: Vec<_> = blocks.filter_map(|block| block.get("resource").unwrap_or(block)["text"].as_str()).collect();
    match &result.structured_content {
        _ if !texts.is_empty() => texts.join("\n"),
        Some(structured) => structured.to_string(),
        None => "The tool gave no text.".into(),
    }
}
