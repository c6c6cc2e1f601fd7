//! The Responses API, for text and functions. Thoughts go out as the summary of a reasoning item. Nothing is stored to be continued.

use axum::response::sse::Event;
use serde_json::{Value, json};
use thoughtloom_core::{Message, Role};

use super::conversation;
use super::exchange::{ClientRequest, Completion, FinishReason, FunctionCall, ResponseEncoder};
use super::parameters::{Parameters, refuse, shape};
use crate::error::{ApiError, Result};

pub(super) fn read(id: String, mut parameters: Parameters) -> Result<(ClientRequest, Box<dyn ResponseEncoder>)> {
    let turns = match parameters.take("input")?.unwrap_or_default() {
        Value::Array(turns) => turns,
        Value::String(text) => vec![json!({"role": "user", "content": text})],
        _ => return Err(ApiError::invalid("input", "must be text or an array of turns")),
    };
    let instructions = parameters.take::<String>("instructions")?.filter(|text| !text.trim().is_empty());
    let text = parameters.group("text")?;
    let reasoning = parameters.group("reasoning")?;
    let include: Vec<String> = parameters.take("include")?.unwrap_or_default();
    let refused = [
        ("text.verbosity", !text["verbosity"].is_null() && text["verbosity"] != "medium"),
        ("reasoning.effort", !reasoning["effort"].is_null() && !reasoning["effort"].is_string()),
        ("include", include.iter().any(|part| part.contains("logprobs"))),
    ];
    refused.into_iter().try_for_each(|(name, is_asked)| if is_asked { Err(refuse(name)) } else { Ok(()) })?;
    let format = Responses {
        id: id.clone(),
        created: crate::app::unix_time(),
        model: parameters.take("model")?.unwrap_or_default(),
        reasoning: String::new(),
        events: 0,
    };
    let mut ask = ClientRequest {
        id,
        messages: instructions
            .map(|text| Message::new(Role::System, text))
            .into_iter()
            .chain(conversation::read("input", &turns)?)
            .collect(),
        schema: shape("text.format", &text["format"], &text["format"]["schema"])?,
        has_functions: false,
        temperature: parameters.temperature()?,
        seed: None,
        max_tokens: parameters.token_limit(&["max_output_tokens"])?,
        stop: Vec::new(),
        is_streamed: parameters.take("stream")?.unwrap_or(false),
        parameters: parameters.of_model()?,
        notes: parameters.labels(),
        ignored: parameters.finish(&[
            ("background", json!([false])),
            ("truncation", json!(["disabled"])),
            ("stream_options", json!([{}, {"include_obfuscation": false}])),
            ("previous_response_id", json!([])),
            ("conversation", json!([])),
            ("prompt", json!([])),
            ("max_tool_calls", json!([])),
            ("context_management", json!([[]])),
            ("access_programs", json!([])),
            ("background_options", json!([])),
            ("image", json!([])),
            ("storage_routing", json!([])),
        ])?,
    };
    ask.parameters.extend(reasoning["effort"].as_str().map(|effort| ("reasoning_effort".into(), effort.into())));
    ask.ignored.extend(conversation::ignored(&turns));
    Ok((ask, Box::new(format)))
}

struct Responses {
    id: String,
    created: u64,
    model: String,
    reasoning: String,
    events: u64,
}

impl Responses {
    fn response(&self, status: &str, output: Vec<Value>) -> Value {
        json!({
            "id": format!("resp_{}", self.id), "object": "response", "created_at": self.created, "model": self.model,
            "status": status, "output": output, "error": null, "incomplete_details": null, "store": false,
            "tools": [], "tool_choice": "none", "parallel_tool_calls": false,
        })
    }

    fn reasoning_item(&self, summary: &[Value]) -> Value {
        json!({"id": format!("rs_{}", self.id), "type": "reasoning", "summary": summary})
    }

    fn message_item(&self, status: &str, content: &[Value]) -> Value {
        json!({"id": format!("msg_{}", self.id), "type": "message", "role": "assistant", "status": status, "content": content})
    }

    /// Numbers some events, and adds the fields that they share.
    fn events(&mut self, shared: &Value, events: impl IntoIterator<Item = (&'static str, Value)>) -> Vec<Event> {
        let event = |(kind, own): (&str, Value)| {
            let mut data = json!({"type": kind, "sequence_number": self.events});
            self.events += 1;
            for (name, value) in [shared, &own].into_iter().filter_map(Value::as_object).flatten() {
                data[name] = value.clone();
            }
            Event::default().event(kind).data(data.to_string())
        };
        events.into_iter().map(event).collect()
    }

    fn in_reasoning(&self) -> Value {
        json!({"item_id": format!("rs_{}", self.id), "output_index": 0, "summary_index": 0})
    }
}

fn call_item(call: &FunctionCall, status: &str, arguments: &str) -> Value {
    json!({
        "id": format!("fc_{}", call.id), "type": "function_call", "call_id": call.id, "name": call.name,
        "arguments": arguments, "status": status,
    })
}

fn summary(text: &str) -> Value {
    json!({"type": "summary_text", "text": text})
}

/// The part of a message that holds `text`, which is all of the completion's or none yet.
fn content_part(completion: &Completion, text: &str) -> Value {
    match completion.ending {
        FinishReason::Refused => json!({"type": "refusal", "refusal": text}),
        _ => json!({"type": "output_text", "text": text, "annotations": [], "logprobs": []}),
    }
}

fn is_complete(completion: &Completion) -> bool {
    matches!(completion.ending, FinishReason::Whole | FinishReason::Refused)
}

fn status(completion: &Completion) -> &'static str {
    if is_complete(completion) { "completed" } else { "incomplete" }
}

impl ResponseEncoder for Responses {
    fn opening(&mut self) -> Vec<Event> {
        let shared = json!({"response": self.response("in_progress", Vec::new())});
        self.events(&shared, ["response.created", "response.in_progress"].map(|kind| (kind, Value::Null)))
    }

    fn thought(&mut self, line: &str) -> Vec<Event> {
        let starts = self.reasoning.is_empty().then(|| {
            [
                ("response.output_item.added", json!({"item": self.reasoning_item(&[])})),
                ("response.reasoning_summary_part.added", json!({"part": summary("")})),
            ]
        });
        self.reasoning += line;
        self.events(
            &self.in_reasoning(),
            starts.into_iter().flatten().chain([("response.reasoning_summary_text.delta", json!({"delta": line}))]),
        )
    }

    fn closing(&mut self, completion: &Completion) -> Vec<Event> {
        let text = completion.text.as_str();
        let has_reasoned = !self.reasoning.is_empty();
        let part = summary(&self.reasoning);
        let reasoned = [
            ("response.reasoning_summary_text.done", json!({"text": self.reasoning})),
            ("response.reasoning_summary_part.done", json!({"part": part})),
            ("response.output_item.done", json!({"item": self.reasoning_item(&[part])})),
        ];
        let [delta, done] = match completion.ending {
            FinishReason::Refused => [
                ("response.refusal.delta", json!({"delta": text})),
                ("response.refusal.done", json!({"refusal": text})),
            ],
            _ => [
                ("response.output_text.delta", json!({"delta": text, "logprobs": []})),
                ("response.output_text.done", json!({"text": text, "logprobs": []})),
            ],
        };
        let message = self.message_item(status(completion), &[content_part(completion, text)]);
        let answered = [
            ("response.output_item.added", json!({"item": self.message_item("in_progress", &[])})),
            ("response.content_part.added", json!({"part": content_part(completion, "")})),
            delta,
            done,
            ("response.content_part.done", json!({"part": content_part(completion, text)})),
            ("response.output_item.done", json!({"item": message})),
        ];
        let in_message = json!({"item_id": format!("msg_{}", self.id), "output_index": usize::from(has_reasoned), "content_index": 0});
        let ended = (
            if is_complete(completion) { "response.completed" } else { "response.incomplete" },
            json!({"response": self.whole(completion)}),
        );
        let mut events = self.events(&self.in_reasoning(), reasoned.into_iter().filter(|_| has_reasoned));
        if completion.calls.is_empty() {
            events.extend(self.events(&in_message, answered));
        }
        for (index, call) in (usize::from(has_reasoned)..).zip(&completion.calls) {
            let called = [
                ("response.output_item.added", json!({"item": call_item(call, "in_progress", "")})),
                ("response.function_call_arguments.delta", json!({"delta": call.arguments})),
                ("response.function_call_arguments.done", json!({"name": call.name, "arguments": call.arguments})),
                ("response.output_item.done", json!({"item": call_item(call, "completed", &call.arguments)})),
            ];
            events.extend(self.events(&json!({"item_id": format!("fc_{}", call.id), "output_index": index}), called));
        }
        events.extend(self.events(&Value::Null, [ended]));
        events
    }

    /// The SDK raises only on an event that has `error` at its top.
    fn failure(&mut self, error: &ApiError) -> Vec<Event> {
        let mut failed = self.response("failed", Vec::new());
        let details = error.details();
        failed["error"] = details.clone();
        let raised = json!({"code": details["code"], "message": details["message"], "param": details["param"], "error": details, "status": error.status.as_u16()});
        self.events(&Value::Null, [("error", raised), ("response.failed", json!({"response": failed}))])
    }

    fn whole(&self, completion: &Completion) -> Value {
        let reasoning = (!self.reasoning.is_empty()).then(|| self.reasoning_item(&[summary(&self.reasoning)]));
        let message = self.message_item(status(completion), &[content_part(completion, &completion.text)]);
        let calls = completion.calls.iter().map(|call| call_item(call, "completed", &call.arguments));
        let output = reasoning.into_iter().chain(completion.calls.is_empty().then_some(message)).chain(calls);
        let mut whole = self.response(status(completion), output.collect());
        let usage = completion.usage;
        whole["incomplete_details"] = match completion.ending {
            FinishReason::Whole | FinishReason::Refused => Value::Null,
            FinishReason::Cut => json!({"reason": "max_output_tokens"}),
            FinishReason::Filtered => json!({"reason": "content_filter"}),
        };
        whole["usage"] = json!({
            "input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens, "total_tokens": usage.total_tokens(),
            "input_tokens_details": {"cached_tokens": usage.cached_tokens, "cache_write_tokens": 0}, "output_tokens_details": {"reasoning_tokens": usage.thinking_tokens},
        });
        whole["thoughtloom"] = json!(completion.about);
        whole
    }
}
