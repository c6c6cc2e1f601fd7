//! OpenAI's Chat Completions, which most other servers imitate.

use serde_json::{Value, json};
use thoughtloom_core::{Finish, Message, ModelError, Part, Reply, Tokens};

use super::{Outgoing, Wire, blocks, count, non_empty, set};
use crate::endpoint::Provider;
use crate::quirks::Quirk;

#[derive(Debug)]
pub(super) struct ChatCompletions;

impl Wire for ChatCompletions {
    fn encode(&self, outgoing: Outgoing<'_>) -> Result<Value, ModelError> {
        let messages: Vec<_> = outgoing.request.messages.iter().map(message).collect();
        let mut body = json!({"model": outgoing.endpoint.model, "messages": messages});
        if let Some(field) = cap_field(outgoing) {
            body[field] = outgoing.output_cap.into();
        }
        set(&mut body, "temperature", outgoing.temperature());
        set(&mut body, "seed", outgoing.seed());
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
        let choice = body["choices"].as_array()?.first().unwrap_or(&Value::Null);
        let message = &choice["message"];
        let refusal = non_empty(&message["refusal"]);
        let finish = match choice["finish_reason"].as_str() {
            _ if refusal.is_some() => Finish::Refused,
            Some("content_filter") => Finish::Refused,
            Some("length") => Finish::Length,

            _ => Finish::Complete,
        };
        let text = refusal.or_else(|| non_empty(&message["content"])).or_else(|| blocks(&message["content"], "text"));
        Some(Reply {
            thinking: non_empty(&message["reasoning_content"]).or_else(|| non_empty(&message["reasoning"])),
            finish,
            tokens: tokens(&body["usage"]),
            ..Reply::new(text.unwrap_or_default())
        })
    }
}

/// OpenAI has retired `max_tokens`, while other servers ignore its successor without a word.
fn cap_field(outgoing: Outgoing<'_>) -> Option<&'static str> {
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

fn message(message: &Message) -> Value {
    let part = |part: &Part| match part {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image(image) => json!({"type": "image_url", "image_url": {"url": image.url()}}),
    };
    // Text-only servers often refuse an array of parts.
    let content: Value = if message.images().next().is_some() {
        message.parts.iter().map(part).collect()
    } else {
        message.text().into()
    };
    json!({"role": message.role.as_str(), "content": content})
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
