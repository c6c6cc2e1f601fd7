//! What every wire format implements, and the helpers that they share.

use std::fmt::Debug;

use serde_json::{Value, json};
use thoughtloom_core::{ModelError, Reply, Request, Thinking, ToolOutput, ToolRequest};

use crate::endpoint::{Endpoint, Provider};
use crate::quirks::{Quirk, Quirks};

/// A request as one endpoint will be sent it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OutgoingCall<'a> {
    pub endpoint: &'a Endpoint,
    pub quirks: &'a Quirks,
    pub request: &'a Request,
    pub output_cap: u32,
}

impl OutgoingCall<'_> {
    pub fn temperature(&self) -> Option<f64> {
        self.request
            .temperature
            .filter(|_| !self.quirks.has(Quirk::NoTemperature) && !self.thinks_without_temperature())
    }

    /// DeepSeek takes a temperature while it thinks, and ignores it.
    pub fn thinks_without_temperature(&self) -> bool {
        self.endpoint.provider == Provider::DeepSeek && self.request.thinking != Some(Thinking::Off)
    }

    /// Sent only when the user chose one: some servers refuse it, and a fixed seed would hide all variety.
    pub fn seed(&self) -> Option<u32> {
        self.request.seed.filter(|_| !self.quirks.has(Quirk::NoSeed)).map(|_| self.request.sampling_seed())
    }

    /// The value of the field `logprobs`.
    pub fn logprobs(&self) -> Option<bool> {
        (self.request.wants_confidence && !self.quirks.has(Quirk::NoLogprobs)).then_some(true)
    }

    /// The field `tools` in OpenAI's form, which Ollama takes too.
    pub fn functions(&self) -> Option<Value> {
        let functions = self.request.tools.iter().map(|tool| json!({"type": "function", "function": tool}));
        (!self.request.tools.is_empty()).then(|| functions.collect())
    }

    pub fn wants_json(&self) -> bool {
        self.request.schema.is_some() && !self.quirks.has(Quirk::NoJsonMode)
    }

    /// The schema to have enforced, if the server takes one and can express this one.
    pub fn schema(&self) -> Option<&Value> {
        let whole = self.request.schema.as_ref().filter(|_| self.wants_json() && !self.quirks.has(Quirk::NoSchema))?;
        let takes_any = self.endpoint.provider == Provider::Ollama || self.quirks.has(Quirk::EnforcesBounds);
        if takes_any { Some(whole.as_json()) } else { self.request.portable_schema() }
    }
}

pub(crate) trait WireFormat: Debug + Send + Sync {
    fn encode(&self, outgoing: OutgoingCall<'_>) -> Result<Value, ModelError>;

    /// `None` if the body is not a reply in this format.
    fn decode(&self, body: &Value) -> Option<Reply>;

    /// Makes the window larger after this body overflowed it. False if that cannot be done.
    fn widen(&self, _outgoing: OutgoingCall<'_>, _sent: &Value) -> bool {
        false
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }
}

pub(super) fn set(body: &mut Value, field: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        body[field] = value.into();
    }
}

pub(super) fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

pub(super) fn non_empty(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(String::from)
}

/// The text of the content blocks of one type, which each hold it in a field of that name.
pub(super) fn blocks(content: &Value, kind: &str) -> Option<String> {
    let texts =
        content.as_array()?.iter().filter(|block| block["type"] == kind).filter_map(|block| block[kind].as_str());
    Some(texts.collect::<String>()).filter(|text| !text.is_empty())
}

/// The requests in OpenAI's or Ollama's `tool_calls`. Arguments that are no JSON stay text, which no tool's schema takes.
pub(super) fn function_calls(message: &Value) -> Vec<ToolRequest> {
    let request = |(at, call): (usize, &Value)| {
        let given = &call["function"]["arguments"];
        let arguments = match given.as_str().map(str::trim) {
            Some("") => json!({}),
            Some(text) => serde_json::from_str(text).unwrap_or_else(|_| given.clone()),
            None => given.clone(),
        };
        let id = non_empty(&call["id"]).unwrap_or_else(|| format!("call_{at}"));
        Some(ToolRequest { id, name: non_empty(&call["function"]["name"])?, arguments, echo: Value::Null })
    };
    message["tool_calls"].as_array().into_iter().flatten().enumerate().filter_map(request).collect()
}

/// A tool's result for a provider that has no field to mark an error.
pub(super) fn result_text(output: &ToolOutput) -> String {
    output.clone().unwrap_or_else(|error| format!("Error: {error}"))
}

/// From a list of tokens that each have a `logprob`.
pub(super) fn confidence(tokens: &Value) -> Option<f64> {
    let log_probabilities: Vec<_> = tokens.as_array()?.iter().filter_map(|token| token["logprob"].as_f64()).collect();
    Reply::confidence_of(&log_probabilities)
}
