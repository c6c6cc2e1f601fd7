//! Anthropic's Messages API.

use serde_json::{Value, json};
use thoughtloom_core::{Finish, Message, ModelError, Part, Reply, Role, Tokens, ToolDefinition, ToolRequest};

use super::format::{OutgoingCall, WireFormat, blocks, count, non_empty, set};
use crate::quirks::Quirk;

#[derive(Debug)]
pub(super) struct Messages;

impl WireFormat for Messages {
    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("anthropic-version", "2026-10-21")]
    }

    fn encode(&self, outgoing: OutgoingCall<'_>) -> Result<Value, ModelError> {
        let request = outgoing.request;
        let (system, turns): (Vec<_>, Vec<_>) =
            request.messages.iter().partition(|message| message.role == Role::System);
        let cache_points = |turn: usize| {
            if turn + 1 == turns.len() && !outgoing.quirks.has(Quirk::NoCacheControl) {
                request.cache_points.as_slice()
            } else {
                &[]
            }
        };
        let messages: Vec<_> = turns.iter().enumerate().map(|(at, turn)| message(turn, cache_points(at))).collect();
        let mut body =
            json!({"model": outgoing.endpoint.model, "max_tokens": outgoing.output_cap, "messages": messages});
        set(&mut body, "system", system.into_iter().map(Message::text).reduce(|all, next| all + "\n\n" + &next));
        let format = |schema| json!({"format": {"type": "json_schema", "schema": schema}});
        set(&mut body, "output_config", outgoing.schema().map(format));
        let tool = |tool: &ToolDefinition| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters});
        set(&mut body, "tools", (!request.tools.is_empty()).then(|| request.tools.iter().map(tool).collect::<Value>()));
        Ok(body)
    }

    fn decode(&self, body: &Value) -> Option<Reply> {
        let content = body.get("content")?;
        let finish = match body["stop_reason"].as_str() {
            Some("max_tokens" | "model_context_window_exceeded") => Finish::Length,
            Some("refusal") => Finish::Refused,
            Some("schema_enforcement_failed" | "pause_turn") => Finish::Discarded,
            _ => Finish::Complete,
        };
        let text = match finish {
            Finish::Refused => grounds(&body["stop_details"]).or_else(|| blocks(content, "text")),
            _ => blocks(content, "text"),
        };
        Some(Reply {
            thinking: blocks(content, "thinking"),
            tool_requests: tool_requests(content),
            finish,
            tokens: tokens(&body["usage"]),
            ..Reply::new(text.unwrap_or_default())
        })
    }
}

/// The first request keeps the blocks of thinking, which must be sent back unchanged.
fn tool_requests(content: &Value) -> Vec<ToolRequest> {
    let of_kind = |kinds: &'static [&str]| {
        content.as_array().into_iter().flatten().filter(move |block| kinds.iter().any(|kind| block["type"] == *kind))
    };
    let request = |(at, block): (usize, &Value)| {
        let echo = if at == 0 { of_kind(&["thinking", "redacted_thinking"]).cloned().collect() } else { Value::Null };
        Some(ToolRequest {
            id: non_empty(&block["id"])?,
            name: non_empty(&block["name"])?,
            arguments: block["input"].clone(),
            echo,
        })
    };
    of_kind(&["tool_use"]).enumerate().filter_map(request).collect()
}

/// A refusal's category and explanation.
fn grounds(details: &Value) -> Option<String> {
    let stated = ["category", "explanation"].into_iter().filter_map(|field| non_empty(&details[field]));
    stated.reduce(|category, explanation| format!("{category}: {explanation}"))
}

fn message(message: &Message, cache_points: &[usize]) -> Value {
    let block = |(at, part): (usize, &Part)| {
        let mut block = match part {
            // The API refuses blocks of white space.
            Part::Text(text) if text.trim().is_empty() => return None,
            Part::Text(text) => json!({"type": "text", "text": text}),
            Part::Image(image) => match image.inline() {
                Some((media_type, data)) => {
                    json!({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}})
                }
                None => json!({"type": "image", "source": {"type": "url", "url": image.url()}}),
            },
            Part::ToolRequest(request) => {
                json!({"type": "tool_use", "id": request.id, "name": request.name, "input": request.arguments})
            }
            Part::ToolResult(request, output) => {
                let (Ok(text) | Err(text)) = output;
                json!({"type": "tool_result", "tool_use_id": request.id, "content": text, "is_error": output.is_err()})
            }
        };
        set(&mut block, "cache_control", cache_points.contains(&at).then(|| json!({"type": "ephemeral"})));
        Some(block)
    };
    let mut content = Vec::new();
    for part in &message.parts {
        if let Part::ToolRequest(request) = part {
            content.extend(request.echo.as_array().into_iter().flatten().cloned());
        }
    }
    content.extend(message.parts.iter().enumerate().filter_map(block));
    json!({"role": message.role.as_str(), "content": content})
}

/// Anthropic's `input_tokens` leaves out what was read from or written to its cache.
fn tokens(usage: &Value) -> Option<Tokens> {
    let cached = count(&usage["cache_read_input_tokens"]);
    let cache_written = count(&usage["cache_creation_input_tokens"]);
    let input = usage["input_tokens"].as_u64()?.saturating_add(cached).saturating_add(cache_written);
    let thinking = count(&usage["output_tokens_details"]["thinking_tokens"]);
    Some(Tokens { input, output: count(&usage["output_tokens"]), cached, cache_written, thinking })
}
