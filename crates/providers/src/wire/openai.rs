//! OpenAI's Chat Completions, which most other servers imitate.

use serde_json::{Value, json};
use thoughtloom_core::text::excerpt;
use thoughtloom_core::{Finish, Message, ModelError, Part, Reply, Tokens, ToolRequest};

use super::format::{OutgoingCall, WireFormat, blocks, confidence, count, function_calls, non_empty, result_text, set};
use crate::endpoint::Provider;
use crate::quirks::Quirk;

const BREAKPOINT: &str = "prompt_cache_breakpoint";

/// Other servers' words for a reply that is whole.
const WHOLE: [&str; 7] = ["", "stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls"];

/// How the words for a reply that a filter stopped begin.
const FILTERED: [&str; 6] = ["content_filter", "safety", "prohibited_content", "blocklist", "recitation", "sensitive"];

/// What must go back with a call of a tool: Gemini's signature on the call, and DeepSeek's and OpenRouter's thinking on its turn.
const OF_CALL: &str = "extra_content";
const OF_MESSAGE: [&str; 2] = ["reasoning_content", "reasoning_details"];

#[derive(Debug)]
pub(super) struct ChatCompletions;

impl WireFormat for ChatCompletions {
    fn encode(&self, outgoing: OutgoingCall<'_>) -> Result<Value, ModelError> {
        let mut messages: Vec<_> = outgoing.request.messages.iter().flat_map(turns).collect();
        let mark = cache_mark(outgoing);
        if let (Some(mark), Some(last), Some(encoded)) = (&mark, outgoing.request.messages.last(), messages.last_mut())
        {
            encoded["content"] = marked_parts(last, &outgoing.request.cache_points, mark);
        }
        let mut body = json!({"model": outgoing.endpoint.model, "messages": messages});
        if mark.is_some_and(|(field, _)| field == BREAKPOINT) {
            // The implicit breakpoint is at the prompt's end, where no other call would read what it pays to write.
            body["prompt_cache_options"] = json!({"mode": "explicit"});
        }
        if outgoing.quirks.has(Quirk::Streams) {
            body["stream"] = true.into();
            body["stream_options"] = json!({"include_usage": true});
        }
        if let Some(field) = cap_field(outgoing) {
            body[field] = outgoing.output_cap.into();
        }
        set(&mut body, "temperature", outgoing.temperature());
        set(&mut body, "seed", outgoing.seed());
        set(&mut body, "logprobs", outgoing.logprobs());
        set(&mut body, "tools", outgoing.functions());
        if outgoing.wants_json() {
            body["response_format"] = match outgoing.schema() {
                Some(schema) => {
                    json!({"type": "json_schema", "json_schema": {"name": "reply", "strict": true, "schema": schema}})
                }
                None => json!({"type": "json_object"}),
            };
            if outgoing.endpoint.provider == Provider::OpenRouter {
                body["provider"] = json!({"require_parameters": true});
            }
        }
        Ok(body)
    }

    fn decode(&self, body: &Value) -> Option<Reply> {
        // With a count of tokens, the model was called and had nothing to say.
        let choice = body["choices"].as_array()?.first().or(tokens(&body["usage"]).map(|_| &Value::Null))?;
        let message = &choice["message"];
        let refusal = non_empty(&message["refusal"]);
        let reason = choice["finish_reason"].as_str().unwrap_or_default().to_lowercase();
        let mut notes = Vec::new();
        let finish = match reason.as_str() {
            _ if refusal.is_some() || FILTERED.iter().any(|filter| reason.starts_with(filter)) => Finish::Refused,
            "length" | "max_tokens" | "model_length" | "repetition" => Finish::Length,
            whole if WHOLE.contains(&whole) => Finish::Complete,
            unknown => {
                notes.push(format!(
                    "ended a reply for the unknown reason {:?}, so it may not be whole",
                    excerpt(unknown, 60)
                ));
                Finish::Complete
            }
        };
        let text = refusal.or_else(|| non_empty(&message["content"])).or_else(|| blocks(&message["content"], "text"));
        Some(Reply {
            thinking: non_empty(&message["reasoning_content"]).or_else(|| non_empty(&message["reasoning"])),
            tool_requests: tool_requests(message),
            confidence: confidence(&choice["logprobs"]["content"]),
            finish,
            notes,
            tokens: tokens(&body["usage"]),
            ..Reply::new(text.unwrap_or_default())
        })
    }
}

/// OpenAI has retired `max_tokens`, while other servers ignore its successor without a word.
fn cap_field(outgoing: OutgoingCall<'_>) -> Option<&'static str> {
    let mut fields = [("max_tokens", Quirk::NoMaxTokens), ("max_completion_tokens", Quirk::NoMaxCompletionTokens)];
    let endpoint = outgoing.endpoint;
    if endpoint.provider == Provider::Azure
        || endpoint.is_reasoning_model()
        || endpoint.url.host_str() == Some("api.openai.com")
    {
        fields.reverse();
    }
    fields.into_iter().find(|&(_, refusal)| !outgoing.quirks.has(refusal)).map(|(field, _)| field)
}

/// The field that ends a prefix to cache, and its value, for a model that caches only where it is told to.
fn cache_mark(OutgoingCall { endpoint, quirks, request, .. }: OutgoingCall<'_>) -> Option<(&'static str, Value)> {
    match endpoint.provider {
        _ if request.cache_points.is_empty() || quirks.has(Quirk::NoCacheControl) => None,
        Provider::OpenAi if endpoint.is_reasoning_model() && endpoint.version_of("gpt-") >= Some((5, 6)) => {
            Some((BREAKPOINT, json!({"mode": "explicit"})))
        }
        Provider::OpenRouter if endpoint.model.contains("claude") => {
            Some(("cache_control", json!({"type": "ephemeral"})))
        }
        _ => None,
    }
}

/// Paragraphs open with the break between them, so that a part is the same whether or not another follows.
fn marked_parts(message: &Message, cache_points: &[usize], (field, mark): &(&str, Value)) -> Value {
    let marked = |(at, given): (usize, &Part)| {
        let mut encoded = part(given);
        set(&mut encoded, "text", given.as_text().filter(|_| at > 0).map(|text| format!("\n\n{text}")));
        set(&mut encoded, field, cache_points.contains(&at).then(|| mark.clone()));
        encoded
    };
    message.parts.iter().enumerate().map(marked).collect()
}

fn part(part: &Part) -> Value {
    match part {
        Part::Image(image) => json!({"type": "image_url", "image_url": {"url": image.url()}}),
        other => json!({"type": "text", "text": other.in_words().as_text()}),
    }
}

/// A message as one turn, or as a turn for each of its tools' results.
fn turns(message: &Message) -> Vec<Value> {
    // Text-only servers often refuse an array of parts.
    let content: Value = if message.images().next().is_some() {
        message.parts.iter().map(part).collect()
    } else {
        message.text().into()
    };
    let mut turn = json!({"role": message.role.as_str(), "content": content});
    let mut calls = Vec::new();
    let mut results = Vec::new();
    for part in &message.parts {
        match part {
            Part::ToolRequest(request) => {
                let function = json!({"name": request.name, "arguments": request.arguments.to_string()});
                let mut call = json!({"id": request.id, "type": "function", "function": function});
                set(&mut call, OF_CALL, request.echo.get(OF_CALL).cloned());
                for field in OF_MESSAGE {
                    set(&mut turn, field, request.echo.get(field).cloned());
                }
                calls.push(call);
            }
            Part::ToolResult(request, output) => {
                results.push(json!({"role": "tool", "tool_call_id": request.id, "content": result_text(output)}));
            }
            Part::Text(_) | Part::Image(_) => {}
        }
    }
    set(&mut turn, "tool_calls", (!calls.is_empty()).then_some(calls));
    if results.is_empty() { vec![turn] } else { results }
}

fn tool_requests(message: &Value) -> Vec<ToolRequest> {
    let mut requests = function_calls(message);
    for (at, request) in requests.iter_mut().enumerate() {
        set(&mut request.echo, OF_CALL, message["tool_calls"][at].get(OF_CALL).cloned());
        for field in OF_MESSAGE {
            set(&mut request.echo, field, message.get(field).filter(|value| at == 0 && !value.is_null()).cloned());
        }
    }
    requests
}

fn tokens(usage: &Value) -> Option<Tokens> {
    let input = usage["prompt_tokens"].as_u64().filter(|&input| input > 0)?;
    let details = &usage["prompt_tokens_details"];
    let counted = count(&usage["completion_tokens"]);
    // Gemini may count thinking in the total alone.
    let uncounted = count(&usage["total_tokens"]).saturating_sub(input).saturating_sub(counted);
    Some(Tokens {
        input,
        output: counted.saturating_add(uncounted),
        cached: count(&details["cached_tokens"]).max(count(&usage["prompt_cache_hit_tokens"])),
        cache_written: count(&details["cache_write_tokens"]),
        thinking: count(&usage["completion_tokens_details"]["reasoning_tokens"]).max(uncounted),
    })
}
