//! A client's own functions. A strategy settles on which to call as it would on any answer with a schema, and the client runs them.

use serde_json::{Value, json};
use thoughtloom_core::{Message, Role, Schema};

use super::exchange::{ClientRequest, FunctionCall};
use super::parameters::{Parameters, refuse};
use crate::error::{ApiError, Result};

const MOST_CALLS: usize = 8;

const INSTRUCTION: &str = "You can have the functions below called, and you will then be given their results. If you need any, \
    your answer is the calls to make, with their arguments. Otherwise it is your message to the user, with no calls.";

/// The functions that a request offers, and what it says of calling them.
pub(super) struct Functions {
    definitions: Vec<Value>,
    is_required: bool,
    is_parallel: bool,
}

impl Functions {
    /// `None` if there are none that may be called.
    pub fn take(parameters: &mut Parameters) -> Result<Option<Self>> {
        let mut definitions = Vec::new();
        for (at, tool) in parameters.take::<Vec<Value>>("tools")?.unwrap_or_default().iter().enumerate() {
            if tool["type"] != "function" {
                return Err(refuse("tools"));
            }
            let function = unwrapped(tool);
            if !function["name"].is_string() {
                return Err(ApiError::invalid(format_args!("tools[{at}]"), "needs a name"));
            }
            let no_arguments = json!({"type": "object", "properties": {}, "additionalProperties": false});
            let schema = function.get("parameters").filter(|schema| schema.is_object()).unwrap_or(&no_arguments);
            definitions
                .push(json!({"name": function["name"], "description": function["description"], "parameters": schema}));
        }
        let choice = parameters.take("tool_choice")?.unwrap_or(json!("auto"));
        match choice.as_str() {
            Some("auto" | "required") => {}
            Some("none") => definitions.clear(),
            _ => definitions.retain(|definition| definition["name"] == unwrapped(&choice)["name"]),
        }
        let is_required = choice != "auto" && choice != "none";
        if is_required && definitions.is_empty() {
            return Err(ApiError::invalid(
                "tool_choice",
                "must be auto, none, required or one of the functions in `tools`",
            ));
        }
        let is_parallel = parameters.take("parallel_tool_calls")?.unwrap_or(true);
        Ok((!definitions.is_empty()).then_some(Self { definitions, is_required, is_parallel }))
    }

    /// Tells the model of them, and makes the request's answer a choice of calls or a message.
    pub fn offer(self, request: &mut ClientRequest) -> Result<()> {
        let call = |function: &Value| {
            object(
                json!({"name": {"const": function["name"]}, "arguments": Schema::embeddable(&function["parameters"])}),
            )
        };
        let calls = json!({
            "type": "array", "items": {"anyOf": self.definitions.iter().map(call).collect::<Value>()},
            "minItems": usize::from(self.is_required), "maxItems": if self.is_parallel { MOST_CALLS } else { 1 },
        });
        let message = match &request.schema {
            Some(schema) => json!({"anyOf": [Schema::embeddable(schema.as_json()), {"type": "null"}]}),
            None => json!({"type": "string"}),
        };
        let schema = Schema::new(object(json!({"calls": calls, "message": message})));
        let unusable = |error| ApiError::invalid("tools", format_args!("have schemas that cannot be used: {error}"));
        request.schema = Some(schema.map_err(unusable)?);
        request.has_functions = true;

        let listed: Vec<_> = self.definitions.iter().map(Value::to_string).collect();
        let must = if self.is_required { " You must call at least one." } else { "" };
        request.messages.insert(0, Message::new(Role::System, format!("{INSTRUCTION}{must}\n{}", listed.join("\n"))));
        Ok(())
    }
}

/// Chat Completions puts a function's fields under `function`, and Responses beside `type`.
fn unwrapped(tool: &Value) -> &Value {
    tool.get("function").unwrap_or(tool)
}

fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// The message and the calls in an answer to such a request. With calls there is no message, since it could only guess their results.
pub(super) fn split(answer: &str, request_id: &str) -> Option<(String, Vec<FunctionCall>)> {
    let answer: Value = serde_json::from_str(answer).ok()?;
    let call = |(at, call): (usize, &Value)| FunctionCall {
        id: format!("call_{}_{at}", &request_id[..request_id.len().min(24)]),
        name: call["name"].as_str().unwrap_or_default().into(),
        arguments: call["arguments"].to_string(),
    };
    let calls: Vec<_> = answer["calls"].as_array()?.iter().enumerate().map(call).collect();
    let message = match &answer["message"] {
        _ if !calls.is_empty() => String::new(),
        Value::String(text) => text.clone(),
        structured => structured.to_string(),
    };
    Some((message, calls))
}
