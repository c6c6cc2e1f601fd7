//! What stands in for the embedded model in a build without the `local` feature.

use std::sync::Arc;

use thoughtloom_core::{Model, ModelInfo};

use super::resources::SharedResources;
use crate::config::NamedModel;
use crate::error::Error;

pub(crate) fn default_model() -> &'static str {
    "local/"
}

#[derive(Debug, Clone)]
pub(crate) enum LocalPlan {}

impl LocalPlan {
    pub fn new(_: NamedModel) -> Result<Self, Error> {
        Err(Error::input("this build has no embedded model; name a hosted one, or build with the `local` feature"))
    }

    pub fn info(&self) -> ModelInfo {
        match *self {}
    }

    #[cfg(feature = "cli")]
    pub fn state(&self) -> Result<&'static str, Error> {
        match *self {}
    }

    pub async fn start(self, _: &SharedResources) -> Result<Arc<dyn Model>, Error> {
        match self {}
    }
}

/// There is no embedded model to suit the processor.
#[cfg(feature = "cli")]
pub fn processor() -> Option<Result<String, Error>> {
    None
}

pub(crate) fn memory_note() -> Option<String> {
    None
}

#[cfg(feature = "eval")]
pub(crate) fn hub_token() -> Option<String> {
    std::env::var("HF_TOKEN").ok().filter(|token| !token.is_empty())
}
