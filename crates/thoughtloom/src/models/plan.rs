//! A model that has been named and checked, but not loaded or called.

use std::num::NonZeroU32;
use std::sync::Arc;

use serde_json::{Map, Value};
use thoughtloom_core::{Model, ModelInfo};
use thoughtloom_hints::Hint;
use thoughtloom_providers::{ApiKey, Endpoint, EndpointOptions, WithParameters, check_parameter};

use super::embedded::LocalPlan;
use super::resources::SharedResources;
use crate::config::NamedModel;
use crate::error::{Error, IntoError};

#[derive(Debug, Clone)]
pub(crate) enum ModelPlan {
    Hosted(Box<Endpoint>),
    Local(LocalPlan),
}

impl ModelPlan {
    pub fn new(settings: NamedModel, api_key: Option<ApiKey>) -> Result<Self, Error> {
        if settings.is_embedded() {
            if settings.base_url.is_some() {
                return Err(Error::input(format!(
                    "a base URL needs a hosted model; name the server's model, as in {}",
                    Hint::Model.set_to("openai/NAME")
                )));
            }
            if let Some(name) = settings.params.keys().next() {
                return Err(Error::input(format_args!(
                    "the embedded model takes no parameter {name:?}; leave it out, or name a hosted model"
                )));
            }
            return LocalPlan::new(settings).map(Self::Local);
        }
        settings.params.iter().try_for_each(|(name, value)| check_parameter(name, value)).map_err(Error::input)?;
        let options = EndpointOptions {
            base_url: settings.base_url,
            api_key,
            api_key_env: settings.api_key_env,
            max_output_tokens: settings.max_output_tokens.map(NonZeroU32::get),
            context_window: settings.context_window.map(NonZeroU32::get),
            price: settings.price.map(|price| price.0),
        };
        let endpoint = Endpoint::resolve(&settings.model, options, |name| std::env::var(name).ok());
        Ok(Self::Hosted(endpoint.map_err(IntoError::into_error)?.into()))
    }

    pub fn info(&self) -> ModelInfo {
        match self {
            Self::Hosted(endpoint) => endpoint.info(),
            Self::Local(plan) => plan.info(),
        }
    }

    /// What can be told of the model without sending or loading anything.
    #[cfg(feature = "cli")]
    pub fn state(&self) -> Result<String, Error> {
        match self {
            Self::Hosted(endpoint) => endpoint.describe().map_err(IntoError::into_error),
            Self::Local(plan) => plan.state().map(String::from),
        }
    }

    pub async fn start(
        self,
        resources: &SharedResources,
        parameters: Map<String, Value>,
    ) -> Result<Arc<dyn Model>, Error> {
        let model = match self {
            Self::Hosted(endpoint) => resources.hosted(*endpoint)?,
            Self::Local(plan) => plan.start(resources).await?,
        };
        Ok(WithParameters::around(model, parameters))
    }
}
