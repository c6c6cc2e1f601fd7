//! Settings for scorers that have said that they call no model.

use std::sync::Arc;

use async_trait::async_trait;
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request, RunSettings};

#[derive(Debug)]
struct NoModel(ModelInfo);

#[async_trait]
impl Model for NoModel {
    fn info(&self) -> &ModelInfo {
        &self.0
    }

    async fn complete(&self, _: &Request) -> Result<Reply, ModelError> {
        Err(ModelError::Rejected("a scorer called a model; have its `calls_model` say so".to_owned().into()))
    }
}

pub(crate) fn without_a_model() -> RunSettings {
    RunSettings::new(Arc::new(NoModel(ModelInfo {
        name: "no model".into(),
        identity: String::new(),
        price: None,
        max_output_tokens: 1,
        thinking_room: 0,
        reasons_privately: false,
        has_tool_calls: false,
    })))
}
