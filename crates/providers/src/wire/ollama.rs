//! Ollama's native chat API. Its OpenAI-style route cannot set the window, and cuts long prompts without a word.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use serde_json::{Value, json};
use thoughtloom_core::{Finish, Message, ModelError, Part, Reply, Thinking, Tokens};

use super::format::{OutgoingCall, WireFormat, confidence, count, function_calls, non_empty, result_text, set};

const SMALLEST_WINDOW: u64 = 8192;

/// The room kept for the reply of a model that does not think. A window takes memory whether or not it is used.
const PLAIN_REPLY: u32 = 4096;

#[derive(Debug, Default)]
pub(super) struct Chat {
    /// Ollama reloads the model whenever the window changes, so it only ever grows, and by doubling.
    window: AtomicU64,
    has_thought: AtomicBool,
}

impl Chat {
    fn window(&self, outgoing: OutgoingCall<'_>) -> u64 {
        let thinking = outgoing.request.thinking.map(|thinking| thinking != Thinking::Off);
        let is_long = outgoing.endpoint.options.max_output_tokens.is_some()
            || thinking.unwrap_or_else(|| self.has_thought.load(Ordering::Relaxed));
        let reply = if is_long { outgoing.output_cap } else { outgoing.output_cap.min(PLAIN_REPLY) };
        let needed = outgoing.request.estimated_input_tokens() + u64::from(reply);
        let wanted = needed.next_power_of_two().max(SMALLEST_WINDOW);
        let grown = || self.window.fetch_max(wanted, Ordering::Relaxed).max(wanted);
        outgoing.endpoint.options.context_window.map_or_else(grown, u64::from)
    }
}

impl WireFormat for Chat {
    fn encode(&self, outgoing: OutgoingCall<'_>) -> Result<Value, ModelError> {
        let messages = outgoing.request.messages.iter().map(turns).collect::<Result<Vec<_>, _>>()?.concat();
        let mut options = json!({"num_ctx": self.window(outgoing), "num_predict": outgoing.output_cap});
        set(&mut options, "temperature", outgoing.temperature());
        set(&mut options, "seed", outgoing.seed());
        let mut body = json!({
            "model": outgoing.endpoint.model, "messages": messages, "options": options,
            "stream": false, "truncate": false, "shift": false,
        });
        set(&mut body, "logprobs", outgoing.logprobs());
        set(&mut body, "tools", outgoing.functions());
        set(&mut body, "format", outgoing.schema().cloned().or_else(|| outgoing.wants_json().then(|| "json".into())));
        Ok(body)
    }

    /// The estimate of a prompt can be too low, though never by half.
    fn widen(&self, outgoing: OutgoingCall<'_>, sent: &Value) -> bool {
        let window = count(&sent["options"]["num_ctx"]);
        let most = 2 * outgoing.request.estimated_input_tokens() + u64::from(outgoing.output_cap.min(PLAIN_REPLY));
        let is_ours = outgoing.endpoint.options.context_window.is_none()
            && !outgoing.request.parameters.contains_key("num_ctx")
            && !outgoing.request.parameters.contains_key("options");
        let may_widen = is_ours && window < most;
        if may_widen {
            self.window.fetch_max(2 * window, Ordering::Relaxed);
        }
        may_widen
    }

    fn decode(&self, body: &Value) -> Option<Reply> {
        let message = body.get("message")?;
        let tokens = |input| Tokens { input, output: count(&body["eval_count"]), ..Tokens::default() };
        let was_cut = body["done_reason"] == "length" || body["done"] == false;
        let thinking = non_empty(&message["thinking"]);
        self.has_thought.fetch_or(thinking.is_some(), Ordering::Relaxed);
        Some(Reply {
            thinking,
            tool_requests: function_calls(message),
            confidence: confidence(&body["logprobs"]),
            finish: if was_cut { Finish::Length } else { Finish::Complete },
            tokens: body["prompt_eval_count"].as_u64().map(tokens),
            ..Reply::new(message["content"].as_str().unwrap_or_default())
        })
    }
}

/// A message as one turn, or as a turn for each of its tools' results.
fn turns(message: &Message) -> Result<Vec<Value>, ModelError> {
    let images: Option<Vec<_>> = message.images().map(|image| Some(image.inline()?.1)).collect();
    let images = images
        .ok_or_else(|| ModelError::Rejected("Ollama cannot fetch a picture; send its bytes, not its URL".into()))?;
    let mut encoded = json!({"role": message.role.as_str(), "content": message.text()});
    set(&mut encoded, "images", (!images.is_empty()).then_some(images));
    let mut calls = Vec::new();
    let mut results = Vec::new();
    for part in &message.parts {
        match part {
            Part::ToolRequest(request) => {
                calls.push(json!({"function": {"name": request.name, "arguments": request.arguments}}));
            }
            Part::ToolResult(request, output) => {
                results.push(json!({"role": "tool", "tool_name": request.name, "content": result_text(output)}));
            }
            Part::Text(_) | Part::Image(_) => {}
        }
    }
    set(&mut encoded, "tool_calls", (!calls.is_empty()).then_some(calls));
    Ok(if results.is_empty() { vec![encoded] } else { results })
}
