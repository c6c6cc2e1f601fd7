//! The sandbox as a tool.

use serde_json::{Value, json};
use thoughtloom_core::{ProgramData, Question, Tool, ToolDefinition, ToolError};

use crate::parent::{Sandbox, SandboxError};
use crate::protocol::Program;

/// It names only the modules that models reach for. The error for a missing one lists all.
const DESCRIPTION: &str = "Runs Python, and gives what it prints. It has math, itertools, collections, heapq, fractions, \
    functools, datetime and re, but no other packages, files, input, eval or class inheritance.";

impl Tool for Sandbox {
    fn definition(&self) -> ToolDefinition {
        let parameters = json!({
            "type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"], "additionalProperties": false,
        });
        ToolDefinition::new("python", DESCRIPTION, parameters)
    }

    async fn call(&self, arguments: Value, question: &Question) -> Result<String, ToolError> {
        let ProgramData { setup, data, names } = question.attachment().cloned().unwrap_or_default();
        let source = arguments["code"].as_str().unwrap_or_default().into();
        match self.run(Program { source, setup, data, names }).await {
            Ok(output) if output.trim().is_empty() => {
                Err(ToolError::new("the program printed nothing; print the result"))
            }
            Ok(output) => Ok(output),
            Err(SandboxError::Program(message)) => Err(ToolError::new(message)),
            Err(unavailable) => Err(ToolError::fatal(unavailable.to_string())),
        }
    }
}
