//! Where each provider takes a user's own parameters.

use serde_json::{Value, json};

use super::format::OutgoingCall;
use crate::endpoint::Provider;

/// Ollama takes these beside `options`, and every other inside it.
const OLLAMA_FIELDS: [&str; 5] = ["options", "think", "keep_alive", "logprobs", "top_logprobs"];

/// Lays them over a body that is otherwise whole.
pub(crate) fn add_parameters(outgoing: OutgoingCall<'_>, body: &mut Value) {
    for (name, value) in &outgoing.request.parameters {
        let placed = match (outgoing.endpoint.provider, name.as_str()) {
            (Provider::Anthropic, "reasoning_effort") if value == "none" => json!({"thinking": {"type": "disabled"}}),
            (Provider::Anthropic, "reasoning_effort") => json!({"output_config": {"effort": value}}),
            (Provider::Ollama, "reasoning_effort") if value == "none" => json!({"think": false}),
            (Provider::Ollama, "reasoning_effort") => json!({"think": value}),
            (Provider::Ollama, name) if !OLLAMA_FIELDS.contains(&name) => json!({"options": {name: value}}),
            _ => json!({name: value}),
        };
        merge(body, placed);
    }
}

/// Objects are merged, unless they name a `type` and so are whole in themselves.
fn merge(ours: &mut Value, theirs: Value) {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) if !theirs.contains_key("type") => {
            for (name, value) in theirs {
                merge(ours.entry(name).or_insert(Value::Null), value);
            }
        }
        (ours, theirs) => *ours = theirs,
    }
}
