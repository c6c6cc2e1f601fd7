//! Tools: what a strategy can run beside a model.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Failure, Question};

/// Something that a model can have run, through [`Context::use_tool`](crate::Context::use_tool).
///
/// ```
/// # use thoughtloom_core as thoughtloom;
/// use serde_json::{Value, json};
/// use thoughtloom::{Question, Tool, ToolDefinition, ToolError};
///
/// struct Stock;
///
/// impl Tool for Stock {
///     fn definition(&self) -> ToolDefinition {
///         let parameters = json!({"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]});
///         ToolDefinition::new("stock", "Says how many of an item are in the warehouse.", parameters)
///     }
///
///     async fn call(&self, arguments: Value, _question: &Question) -> Result<String, ToolError> {
///         match arguments["item"].as_str() {
///             Some("lamp") => Ok("12".into()),
///             _ => Err(ToolError::new("there is no such item; the only one is lamp")),
///         }
///     }
/// }
/// ```
pub trait Tool: Send + Sync {
    /// What a model is told about it.
    fn definition(&self) -> ToolDefinition;

    /// Runs it. The arguments fit its schema, but a model wrote them, so trust them no further than the question.
    fn call(&self, arguments: Value, question: &Question) -> impl Future<Output = Result<String, ToolError>> + Send;
}

/// What a model is told about a tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ToolDefinition {
    /// Up to 64 letters, digits, `_` and `-`.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// A JSON Schema for the object of its arguments.
    pub parameters: Value,
}

impl ToolDefinition {
    /// One with these fields.
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        Self { name: name.into(), description: description.into(), parameters }
    }
}

/// Why a tool gave no output.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    pub(crate) message: String,
    pub(crate) is_fatal: bool,
}

impl ToolError {
    /// An error that the model is shown, so that it can try again. Say what would work.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_fatal: false }
    }

    /// An error that ends the run, since no call of the tool would work.
    pub fn fatal(message: impl Into<String>) -> Self {
        Self { is_fatal: true, ..Self::new(message) }
    }
}

/// A tool's output, or its error as the model is shown it.
pub type ToolOutput = Result<String, String>;

/// A model's request to have a tool run.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ToolRequest {
    /// What pairs it with its result.
    pub id: String,
    /// It may be no tool's.
    pub name: String,
    /// They may not fit the tool's schema.
    pub arguments: Value,
    /// What the provider wants sent back with it, such as a signature of its thinking.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub echo: Value,
}

impl ToolRequest {
    /// As it is shown in a trace, and to a model that has no tool calls of its own.
    pub fn in_words(&self) -> String {
        serde_json::json!({"tool": self.name, "arguments": self.arguments}).to_string()
    }
}

/// [`Tool`] in the shape that a trait object needs.
trait DynTool: Send + Sync {
    fn call<'a>(&'a self, arguments: Value, question: &'a Question) -> BoxFuture<'a, Result<String, ToolError>>;
}

impl<T: Tool> DynTool for T {
    fn call<'a>(&'a self, arguments: Value, question: &'a Question) -> BoxFuture<'a, Result<String, ToolError>> {
        Box::pin(Tool::call(self, arguments, question))
    }
}

/// A tool of any type. Cloning is cheap.
#[derive(Clone)]
pub struct AnyTool {
    definition: Arc<ToolDefinition>,
    tool: Arc<dyn DynTool>,
}

impl AnyTool {
    /// Hides a tool's type.
    pub fn new(tool: impl Tool + 'static) -> Self {
        Self { definition: tool.definition().into(), tool: Arc::new(tool) }
    }

    /// What a model is told about it.
    pub fn definition(&self) -> &ToolDefinition {
        &self.definition
    }

    pub(crate) async fn call(&self, arguments: Value, question: &Question) -> Result<String, ToolError> {
        self.tool.call(arguments, question).await
    }
}

impl std::fmt::Debug for AnyTool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("AnyTool").field(&self.definition.name).finish()
    }
}

/// The tools that a run is given from outside. Strategies add those that need only the question.
#[derive(Debug, Clone)]
pub struct ToolSettings {
    /// Runs the Python in its argument `code`, over the question's [`ProgramData`].
    pub sandbox: Option<AnyTool>,
    /// Those that the user named.
    pub own: Vec<AnyTool>,
    /// How long one call may take.
    pub timeout: Duration,
    /// Keeps outputs, so that a resumed run repeats no call.
    pub journal: Option<Arc<dyn ToolJournal>>,
}

impl Default for ToolSettings {
    fn default() -> Self {
        Self { sandbox: None, own: Vec::new(), timeout: Duration::from_secs(30), journal: None }
    }
}

/// The variables that a program starts with. It travels attached to a question, and no model sees it.
#[derive(Debug, Clone, Default)]
pub struct ProgramData {
    /// Python that makes the variables from `_data`.
    pub setup: String,
    /// The value of `_data`.
    pub data: Value,
    /// The variables that the model is told of. A program may import them from `data`, and may not make them up.
    pub names: Vec<String>,
}

/// Keeps tools' outputs for as long as a question is unfinished.
#[async_trait]
pub trait ToolJournal: std::fmt::Debug + Send + Sync {
    /// The output of an earlier call with this key, and how long that took.
    fn recall(&self, key: &[u8; 32]) -> Option<(ToolOutput, Duration)>;

    /// Stores an output before it is used.
    async fn keep(&self, key: [u8; 32], output: &ToolOutput, latency: Duration) -> Result<(), Failure>;
}
