//! What stands in for the embedded model in a build without the `local` feature.

use std::sync::Arc;

use thoughtloom_core::{Model, ModelInfo};

use super::SharedResources;
use crate::Error;
use crate::config::NamedModel;

pub(crate) fn default_model() -> &'static str {
    "local/"
}

pub(crate) type OnProgress<'a> = dyn Fn(&str, Option<(u64, u64)>) + Sync + 'a;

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

    pub async fn start(self, _: &SharedResources, _: &OnProgress<'_>) -> Result<Arc<dyn Model>, Error> {
        match self {}
    }
}

#[cfg(feature = "cli")]
pub(crate) fn processor() -> Option<Result<String, Error>> {
    None
}

#[cfg(feature = "cli")]
pub(crate) fn memory_note() -> Option<String> {
    None
}

#[cfg(feature = "eval")]
pub(crate) fn hub_token() -> Option<String> {
    std::env::var("HF_TOKEN").ok().filter(|token| !token.is_empty())
}
