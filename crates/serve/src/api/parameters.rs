//! A request's parameters, taken out one by one. Each is honoured or refused by name, and those left over are unknown.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use thoughtloom_core::Schema;
use thoughtloom_core::text::excerpt;

use crate::error::{ApiError, Result};

const CURE: &str = "leave it out, or name a plain model of a hosted upstream";

pub(super) struct Parameters(Map<String, Value>);

impl Parameters {
    pub fn new(mut given: Map<String, Value>) -> Self {
        given.retain(|_, value| !value.is_null());
        Self(given)
    }

    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let read = |value| {
            serde_json::from_value(value).map_err(|error| {
                ApiError::invalid(name, format_args!("is wrong: {}", excerpt(&error.to_string(), 200)))
            })
        };
        self.0.shift_remove(name).map(read).transpose()
    }

    /// An object, or null if it was not given.
    pub fn group(&mut self, name: &str) -> Result<Value> {
        Ok(self.take(name)?.map_or(Value::Null, Value::Object))
    }

    pub fn temperature(&mut self) -> Result<Option<f64>> {
        match self.take("temperature")? {
            Some(temperature) if !(0.0..=2.0).contains(&temperature) => {
                Err(ApiError::invalid("temperature", "must be from 0 to 2"))
            }
            temperature => Ok(temperature),
        }
    }

    /// The lowest of the limits that go by these names.
    pub fn token_limit(&mut self, names: &[&str]) -> Result<Option<u32>> {
        let limits = names.iter().map(|name| self.take::<std::num::NonZeroU64>(name)).collect::<Result<Vec<_>>>()?;
        Ok(limits.into_iter().flatten().min().map(|limit| limit.get().try_into().unwrap_or(u32::MAX)))
    }

    /// The client's own labels, which change no answer and are kept in the trace.
    pub fn labels(&mut self) -> Vec<String> {
        let label = |name: &str| {
            Some(format!("the request's {name}: {}", excerpt(&self.0.shift_remove(name)?.to_string(), 500)))
        };
        ["user", "metadata", "safety_identifier", "prompt_cache_key"].into_iter().filter_map(label).collect()
    }

    /// Refuses each of these known parameters, unless its value asks for what happens anyway. Gives the names of the rest.
    pub fn finish(mut self, known: &[(&str, Value)]) -> Result<Vec<String>> {
        let common = [
            ("top_p", json!([1])),
            ("top_logprobs", json!([0])),
            ("tools", json!([[]])),
            ("tool_choice", json!(["none", "auto"])),
            ("parallel_tool_calls", json!([true, false])),
            ("service_tier", json!(["auto", "default"])),
            ("prompt_cache_retention", json!([])),
            ("prompt_cache_options", json!([{}])),
            ("moderation", json!([])),
        ];
        for (name, harmless) in common.iter().chain(known) {
            let is_harmless =
                |value: &Value| {
                    harmless.as_array().into_iter().flatten().any(|other| {
                        other == value || value.as_f64().is_some_and(|number| other.as_f64() == Some(number))
                    })
                };
            if self.0.shift_remove(*name).is_some_and(|value| !is_harmless(&value)) {
                return Err(refuse(name));
            }
        }
        Ok(self.0.into_iter().map(|(name, _)| name).collect())
    }
}

pub(super) fn refuse(name: &str) -> ApiError {
    ApiError::unsupported(name, CURE)
}

/// The shape that a format asks for. `schema` is where its dialect keeps a JSON Schema.
pub(super) fn shape(name: &str, format: &Value, schema: &Value) -> Result<Option<Schema>> {
    let schema = match format["type"].as_str() {
        _ if format.is_null() => return Ok(None),
        Some("text") => return Ok(None),
        Some("json_object") => json!({"type": "object"}),
        Some("json_schema") if schema.is_object() => schema.clone(),
        _ => return Err(ApiError::invalid(name, "must be of type text, json_object, or json_schema with a schema")),
    };
    Schema::new(schema)
        .map(Some)
        .map_err(|error| ApiError::invalid(name, format_args!("has a schema that cannot be used: {error}")))
}
