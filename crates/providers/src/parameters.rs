//! A model's own parameters, such as `top_k`, which are sent as the user gave them.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Map, Value};
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request, pattern};

/// What budgets and the reading of replies rest on.
const RESERVED: &str = "model messages system stream n tools response_format format max_tokens max_completion_tokens \
    num_predict n_predict";

/// Refuses a parameter that we must set ourselves, also among Ollama's `options`, and a key, which would be stored.
pub fn check_parameter(name: &str, value: &Value) -> Result<(), String> {
    if RESERVED.split(' ').any(|reserved| reserved == name) {
        return Err(format!("the parameter {name:?} is set by Thoughtloom itself; leave it out"));
    }
    if pattern!(r"(?i)api.?key|authorization|secret|password|access.?token").is_match(name) {
        return Err(format!("the parameter {name:?} would be stored with the results; give a key in its variable"));
    }
    value.as_object().into_iter().flatten().try_for_each(|(inner, value)| match name {
        "options" | "extra_body" | "headers" | "extra_headers" => check_parameter(inner, value),
        _ => Ok(()),
    })
}

/// Adds parameters to each call of a model. Put it outside the cache, so that they enter the key.
///
/// Those that a request has already are kept, so an outer layer beats an inner one.
#[derive(Debug)]
pub struct WithParameters {
    model: Arc<dyn Model>,
    parameters: Map<String, Value>,
    info: ModelInfo,
}

impl WithParameters {
    /// Wraps a model, unless there are no parameters.
    pub fn around(model: Arc<dyn Model>, mut parameters: Map<String, Value>) -> Arc<dyn Model> {
        if parameters.is_empty() {
            return model;
        }
        parameters.sort_keys();
        let identity = format!("{} with {}", model.info().identity, Value::from(parameters.clone()));
        Arc::new(Self { info: ModelInfo { identity, ..model.info().clone() }, model, parameters })
    }
}

#[async_trait]
impl Model for WithParameters {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let parameters = self.parameters.clone().into_iter().chain(request.parameters.clone()).collect();
        self.model.complete(&Request { parameters, ..request.clone() }).await
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cap_or_a_key_is_refused_wherever_it_is() {
        assert!(check_parameter("options", &json!({"num_predict": 99_999})).unwrap_err().contains("num_predict"));
        assert!(!check_parameter("api_key", &json!("sk-1")).unwrap_err().contains("sk-1"));
        assert_eq!(check_parameter("options", &json!({"top_k": 20})), Ok(()));
    }
}
