//! A model's own parameters, such as `top_k`, which are sent as the user gave them.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Map, Value};
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request};

/// What budgets and the reading of replies rest on.
const RESERVED: &str = "model messages system stream n tools response_format format max_tokens max_completion_tokens \
    num_predict n_predict";

/// Refuses a parameter that we must set ourselves.
pub fn check_parameter(name: &str) -> Result<(), String> {
    match RESERVED.split(' ').any(|reserved| reserved == name) {
        true => Err(format!("the parameter {name:?} is set by Thoughtloom itself; leave it out")),
        false => Ok(()),
    }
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
