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

    /// The parameters that tune how a model samples and thinks, unless they ask for the default.
    ///
    /// Only these are passed on, since others could change the model, or what a call may cost.
    pub fn of_model(&mut self) -> Result<Map<String, Value>> {
        let mut own = Map::new();
        for (name, range, default) in
            [("top_p", 0.0..=1.0, 1.0), ("frequency_penalty", -2.0..=2.0, 0.0), ("presence_penalty", -2.0..=2.0, 0.0)]
        {
            match self.take::<f64>(name)? {
                Some(value) if !range.contains(&value) => {
                    return Err(ApiError::invalid(
                        name,
                        format_args!("must be from {} to {}", range.start(), range.end()),
                    ));
                }
                value => own.extend(value.filter(|&value| value != default).map(|value| (name.into(), value.into()))),
            }
        }
        own.extend(self.take::<String>("reasoning_effort")?.map(|effort| ("reasoning_effort".into(), effort.into())));
        // A client's own template could hold any program.
        let switches = self.take::<Map<_, _>>("chat_template_kwargs")?;
        if switches.as_ref().is_some_and(|switches| switches.contains_key("chat_template")) {
            return Err(refuse("chat_template_kwargs.chat_template"));
        }
        own.extend(switches.map(|switches| ("chat_template_kwargs".into(), switches.into())));
        for name in ["top_k", "min_p", "typical_p", "repetition_penalty", "repeat_penalty"] {
            own.extend(self.take::<serde_json::Number>(name)?.map(|number| (name.into(), number.into())));
        }
        Ok(own)
    }

    /// The client's own labels, which change no answer and are kept in the trace.
    pub fn labels(&mut self) -> Vec<String> {
        let label = |name: &str| {
            Some(format!("the request's {name}: {}", excerpt(&self.0.shift_remove(name)?.to_string(), 500)))
        };
        ["user", "metadata", "safety_identifier", "prompt_cache_key"].into_iter().filter_map(label).collect()
    }

    /// Refuses each of these known parameters, unless its value asks for what happens anyway. Gives the names of the rest,
    /// and of any hints about storage, which change no answer.
    pub fn finish(mut self, known: &[(&str, Value)]) -> Result<Vec<String>> {
        let hints = [
            ("store", self.take("store")? == Some(true)),
            ("prompt_cache_retention", self.take::<String>("prompt_cache_retention")?.is_some()),
            (
                "prompt_cache_options",
                self.take::<Map<_, _>>("prompt_cache_options")?.is_some_and(|given| !given.is_empty()),
            ),
        ];
        let common =
            [("top_logprobs", json!([0])), ("service_tier", json!(["auto", "default"])), ("moderation", json!([]))];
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
        let hints = hints.into_iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name.into());
        Ok(hints.chain(self.0.into_iter().map(|(name, _)| name)).collect())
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
