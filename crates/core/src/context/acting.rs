//! Letting a model choose between tools and an answer.
//!
//! A provider's own tool calls are used where it has them. Otherwise the choice is JSON under a schema, which on the
//! embedded model is a grammar, so that no tool can be invented.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use thoughtloom_answers::without_thinking;

use super::Context;
use super::answering::ProseReply;
use crate::{Failure, Prompt, Reply, Schema, ToolDefinition, ToolRequest, Worked, reading};

/// The name under which a model without tool calls of its own chooses to answer.
const NO_TOOL: &str = "none";

const CHOOSE: &str = "Reply with one JSON object: {\"thought\": what is needed next, in a sentence, \"tool\": its name, \
    \"arguments\": its arguments}. When no tool is needed, or the results give the answer, the tool is \"none\".";

/// What a model does next.
#[derive(Debug, Clone)]
pub enum Action {
    /// It wants tools run.
    UseTools {
        /// What it said beside that, which may be nothing.
        thought: String,
        /// One or more.
        requests: Vec<ToolRequest>,
    },
    /// It has answered. The answer fits the question's schema, if there is one.
    Answer(Worked),
}

enum NativeReply {
    Requests(Reply),
    Prose(ProseReply),
}

impl Context {
    /// Has a model either ask for tools or answer. [`Prompt::after_tools`] gives the prompt for its next turn.
    #[doc(hidden)]
    pub async fn act(&self, prompt: &Prompt, tools: &[ToolDefinition]) -> Result<Action, Failure> {
        let model = self.shared.models.model_of(&prompt.agent).info();
        if model.has_tool_calls && !self.shared.refused_tools.load(Ordering::Relaxed) {
            match self.act_natively(prompt, tools).await {
                Err(failure) if failure.is_about_tools() => {
                    self.shared.refused_tools.store(true, Ordering::Relaxed);
                    self.state().recorder.note(&format!("{} takes no tools, so it chose them in JSON", model.name));
                }
                result => return result,
            }
        }
        self.act_in_json(prompt, tools).await
    }

    async fn act_natively(&self, prompt: &Prompt, tools: &[ToolDefinition]) -> Result<Action, Failure> {
        let schema = prompt.question.schema();
        let prompt = self.asking_for_reasoning(prompt.clone().offering(tools), schema.and_then(Schema::in_words));
        let read = |reply: &Reply| {
            if reply.tool_requests.is_empty() {
                ProseReply::read(reply).map(NativeReply::Prose)
            } else {
                Ok(NativeReply::Requests(reply.clone()))
            }
        };
        Ok(match self.ask(&prompt, None, read).await? {
            NativeReply::Requests(reply) => {
                Action::UseTools { thought: without_thinking(&reply.text).into(), requests: reply.tool_requests }
            }
            NativeReply::Prose(reply) => Action::Answer(self.answer_in(reply, &prompt, schema).await?),
        })
    }

    async fn act_in_json(&self, prompt: &Prompt, tools: &[ToolDefinition]) -> Result<Action, Failure> {
        let choosing = prompt.clone().leading(list(tools)).closing(CHOOSE).showing_shape();
        let read = |reply: &Reply| {
            reading::json(reply, |object| {
                let name = object["tool"].as_str().ok_or("it had no `tool` field")?;
                let arguments = object.get("arguments").cloned().unwrap_or_else(|| json!({}));
                let request = ToolRequest { id: String::new(), name: name.into(), arguments, echo: Value::Null };
                Ok((object["thought"].as_str().unwrap_or_default().to_owned(), request))
            })
        };
        let (thought, request) = self.ask(&choosing, Some(&choice_schema(tools)), read).await?;
        if request.name == NO_TOOL {
            // The answer gets a call of its own, since small models reason worse inside JSON.
            return self.worked_answer(prompt.clone()).await.map(Action::Answer);
        }
        Ok(Action::UseTools { thought, requests: vec![request] })
    }
}

fn list(tools: &[ToolDefinition]) -> String {
    let entry = |tool: &ToolDefinition| {
        let arguments = crate::schema::outline(&tool.parameters).unwrap_or_else(|| tool.parameters.to_string());
        format!("Tool {}, with the arguments {arguments}. {}", tool.name, tool.description)
    };
    tools.iter().map(entry).collect::<Vec<_>>().join("\n\n")
}

/// An alternative for each tool, and one for none.
fn choice_schema(tools: &[ToolDefinition]) -> Schema {
    let alternative = |name: &str, arguments: Option<Value>| {
        let mut properties = json!({"thought": {"type": "string"}, "tool": {"const": name}});
        let mut required = vec!["thought", "tool"];
        if let Some(arguments) = arguments {
            properties["arguments"] = arguments;
            required.push("arguments");
        }
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    };
    let with_arguments = |arguments: fn(&ToolDefinition) -> Value| {
        let alternatives = tools.iter().map(|tool| alternative(&tool.name, Some(arguments(tool))));
        json!({"anyOf": alternatives.chain([alternative(NO_TOOL, None)]).collect::<Value>()})
    };
    let inlined = |tool: &ToolDefinition| Schema::embeddable(&tool.parameters);
    // Together the tools' schemas may be too large. Their names are still held to the list, and arguments are checked later.
    Schema::new(with_arguments(inlined))
        .unwrap_or_else(|_| Schema::trusted(with_arguments(|_| json!({"type": "object"}))))
}
