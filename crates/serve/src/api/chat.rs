//! Chat Completions. Thoughts go out as `reasoning_content`, which chat front ends show as thinking.

use axum::response::sse::Event;
use serde::Deserialize;
use serde_json::{Value, json};

use super::conversation;
use super::exchange::{ClientRequest, Completion, FinishReason, FunctionCall, ResponseEncoder};
use super::parameters::{Parameters, shape};
use crate::error::{ApiError, Result};

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or an array of strings")]
enum StopSequences {
    One(String),
    Several(Vec<String>),
}

pub(super) fn read(id: String, mut parameters: Parameters) -> Result<(ClientRequest, Box<dyn ResponseEncoder>)> {
    let chat = Chat {
        id: format!("chatcmpl-{id}"),
        created: crate::app::unix_time(),
        model: parameters.take("model")?.unwrap_or_default(),
        includes_usage: parameters.group("stream_options")?["include_usage"] == true,
        reasoning: String::new(),
    };
    let format = parameters.group("response_format")?;
    let turns: Vec<_> = parameters.take("messages")?.unwrap_or_default();
    let mut ask = ClientRequest {
        id,
        messages: conversation::read("messages", &turns)?,
        schema: shape("response_format", &format, &format["json_schema"]["schema"])?,
        has_functions: false,
        temperature: parameters.temperature()?,
        seed: parameters.take("seed")?.map(i64::cast_unsigned),
        max_tokens: parameters.token_limit(&["max_tokens", "max_completion_tokens"])?,
        stop: match parameters.take("stop")? {
            Some(StopSequences::One(stop)) => vec![stop],
            Some(StopSequences::Several(stops)) => stops,
            None => Vec::new(),
        },
        is_streamed: parameters.take("stream")?.unwrap_or(false),
        parameters: parameters.of_model()?,
        notes: parameters.labels(),
        ignored: parameters.finish(&[
            ("n", json!([1])),
            ("logit_bias", json!([{}])),
            ("logprobs", json!([false])),
            ("functions", json!([[]])),
            ("function_call", json!(["none", "auto"])),
            ("modalities", json!([["text"]])),
            ("verbosity", json!(["medium"])),
            ("audio", json!([])),
            ("prediction", json!([])),
            ("web_search_options", json!([])),
        ])?,
    };
    ask.ignored.extend(conversation::ignored(&turns));
    Ok((ask, Box::new(chat)))
}

struct Chat {
    id: String,
    created: u64,
    model: String,
    includes_usage: bool,
    reasoning: String,
}

impl Chat {
    fn object(&self, kind: &str, choices: Value) -> Value {
        json!({"id": self.id, "object": kind, "created": self.created, "model": self.model, "choices": choices})
    }

    fn chunk(&self, delta: Value, finish_reason: Option<&str>) -> Value {
        self.object("chat.completion.chunk", json!([{"index": 0, "delta": delta, "finish_reason": finish_reason}]))
    }
}

fn event(data: impl ToString) -> Event {
    Event::default().data(data.to_string())
}

fn finish_reason(completion: &Completion) -> &'static str {
    match completion.ending {
        _ if !completion.calls.is_empty() => "tool_calls",
        FinishReason::Whole | FinishReason::Refused => "stop",
        FinishReason::Cut => "length",
        FinishReason::Filtered => "content_filter",
    }
}

/// The field of a message that holds what it says, and its value.
fn content(completion: &Completion) -> (&'static str, Value) {
    let call = |(index, call): (usize, &FunctionCall)| json!({"index": index, "id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}});
    if !completion.calls.is_empty() {
        return ("tool_calls", completion.calls.iter().enumerate().map(call).collect());
    }
    (if completion.ending == FinishReason::Refused { "refusal" } else { "content" }, json!(completion.text))
}

fn usage(Completion { usage, .. }: &Completion) -> Value {
    json!({
        "prompt_tokens": usage.input_tokens, "completion_tokens": usage.output_tokens, "total_tokens": usage.total_tokens(),
        "prompt_tokens_details": {"cached_tokens": usage.cached_tokens},
        "completion_tokens_details": {"reasoning_tokens": usage.thinking_tokens},
    })
}

impl ResponseEncoder for Chat {
    fn opening(&mut self) -> Vec<Event> {
        vec![event(self.chunk(json!({"role": "assistant", "content": ""}), None))]
    }

    fn thought(&mut self, line: &str) -> Vec<Event> {
        self.reasoning += line;
        vec![event(self.chunk(json!({"reasoning_content": line}), None))]
    }

    fn closing(&mut self, completion: &Completion) -> Vec<Event> {
        let mut last = self.chunk(json!({}), Some(finish_reason(completion)));
        let mut counted = self.object("chat.completion.chunk", json!([]));
        last["thoughtloom"] = json!(completion.about);
        counted["usage"] = usage(completion);
        let chunks = [self.chunk(Value::from_iter([content(completion)]), None), last]
            .into_iter()
            .chain(self.includes_usage.then_some(counted));
        chunks.map(event).chain([event("[DONE]")]).collect()
    }

    fn failure(&mut self, error: &ApiError) -> Vec<Event> {
        vec![event(json!({"error": error.details(), "status": error.status.as_u16()}))]
    }

    fn whole(&self, completion: &Completion) -> Value {
        let reasoning = Some(self.reasoning.trim_end()).filter(|reasoning| !reasoning.is_empty());
        let mut message =
            json!({"role": "assistant", "content": null, "refusal": null, "reasoning_content": reasoning});
        let (field, value) = content(completion);
        message[field] = value;
        let mut whole = self.object(
            "chat.completion",
            json!([{"index": 0, "message": message, "logprobs": null, "finish_reason": finish_reason(completion)}]),
        );
        whole["usage"] = usage(completion);
        whole["thoughtloom"] = json!(completion.about);
        whole
    }
}
