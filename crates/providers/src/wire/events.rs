//! A chat completion that came as server-sent events, from a server that only streams.

use serde_json::{Value, json};

const TEXTS: [&str; 4] = ["content", "reasoning_content", "reasoning", "refusal"];

/// The body that the events add up to, or the first error among them. `None` if they are no events, or broke off.
pub(crate) fn join_events(text: &str) -> Option<Value> {
    let mut texts = TEXTS.map(|_| String::new());
    let mut calls = Vec::new();
    let mut finish_reason = Value::Null;
    let mut usage = Value::Null;
    let mut is_done = false;
    let mut has_choice = false;
    let mut is_error = false;
    for line in text.lines() {
        is_error |= line.strip_prefix("event:").is_some_and(|name| name.trim() == "error");
        let Some(data) = line.strip_prefix("data:").map(str::trim) else { continue };
        is_done |= data == "[DONE]";
        let event = serde_json::from_str(data).unwrap_or_else(|_| json!({"message": data}));
        if !event["error"].is_null() {
            return Some(event);
        }
        if is_error {
            return Some(json!({"error": event}));
        }
        let choice = &event["choices"][0];
        has_choice |= !choice.is_null();
        for (field, text) in TEXTS.into_iter().zip(&mut texts) {
            *text += choice["delta"][field].as_str().unwrap_or_default();
        }
        for piece in choice["delta"]["tool_calls"].as_array().into_iter().flatten() {
            add_to_calls(&mut calls, piece);
        }
        for (kept, given) in [(&mut finish_reason, &choice["finish_reason"]), (&mut usage, &event["usage"])] {
            if !given.is_null() {
                kept.clone_from(given);
            }
        }
    }
    let mut message: Value = TEXTS.into_iter().zip(texts).collect();
    message["tool_calls"] = calls.into();
    (has_choice && (is_done || !finish_reason.is_null()))
        .then(|| json!({"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}))
}

/// A piece with a name starts a call, and any other goes on with the arguments of its call. Gemini leaves `index` out.
fn add_to_calls(calls: &mut Vec<Value>, piece: &Value) {
    if piece["function"]["name"].as_str().is_some_and(|name| !name.is_empty()) {
        return calls.push(piece.clone());
    }
    let Some(call) = calls.iter_mut().rfind(|call| call["index"] == piece["index"]) else { return };
    let arguments = |call: &Value| call["function"]["arguments"].as_str().unwrap_or_default().to_owned();
    call["function"]["arguments"] = (arguments(call) + &arguments(piece)).into();
}
