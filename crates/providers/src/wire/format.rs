//! What every wire format implements, and the helpers that they share.

use std::fmt::Debug;

use serde_json::Value;
use thoughtloom_core::{ModelError, Reply, Request, Thinking};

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
