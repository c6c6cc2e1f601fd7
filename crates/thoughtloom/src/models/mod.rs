//! From a model's name to a running model.

#[cfg(feature = "local")]
mod embedded;
#[cfg(not(feature = "local"))]
#[path = "no_embedded.rs"]
mod embedded;

use std::num::NonZeroU32;
use std::sync::Arc;

use thoughtloom_core::{Model, ModelInfo};
use thoughtloom_hints::Hint;
use thoughtloom_providers::{
    ApiKey, Cache, Cached, Endpoint, EndpointOptions, Hosted, Limit, RateLimit, RateLimited, Retry, RetryPolicy, Slots,
    check_parameter,
};

use self::embedded::LocalPlan;
#[cfg(feature = "eval")]
pub(crate) use self::embedded::hub_token;
pub(crate) use self::embedded::{OnProgress, default_model};
#[cfg(feature = "train")]
pub(crate) use self::embedded::{in_words, store};
#[cfg(feature = "cli")]
pub(crate) use self::embedded::{memory_note, processor};
use crate::Error;
use crate::config::{Config, NamedModel};
use crate::error::Internal;

/// A model that has been named and checked, but not loaded or called.
#[derive(Debug, Clone)]
pub(crate) enum ModelPlan {
    Hosted(Box<Endpoint>),
    Local(LocalPlan),
}

/// What the models of one [`Loom`](crate::Loom) have in common.
#[derive(Clone)]
pub(crate) struct SharedResources {
    pub slots: Slots,
    /// For hosted models. It counts retries, and not replays.
    pub rate_limiter: RateLimit,
    pub retry: RetryPolicy,
    pub cache: Option<Cache>,
    #[cfg_attr(not(feature = "local"), allow(dead_code))]
    pub home: Option<std::path::PathBuf>,
}

/// The settings for a name: those that the configuration has under it, and the price of its model.
pub(crate) fn settings(name: &str, config: &Config) -> NamedModel {
    let named =
        config.models.get(name).cloned().unwrap_or_else(|| NamedModel { model: name.into(), ..NamedModel::default() });
    NamedModel { price: named.price.or_else(|| config.prices.get(&named.model).copied()), ..named }
}

impl ModelPlan {
    pub fn new(settings: NamedModel, api_key: Option<ApiKey>) -> Result<Self, Error> {
        if settings.model.starts_with("local/") {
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
        Ok(Self::Hosted(endpoint.map_err(Internal::into_error)?.into()))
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
            Self::Hosted(endpoint) => endpoint.describe().map_err(Internal::into_error),
            Self::Local(plan) => plan.state().map(String::from),
        }
    }

    pub async fn start(
        self,
        resources: &SharedResources,
        on_progress: &OnProgress<'_>,
    ) -> Result<Arc<dyn Model>, Error> {
        match self {
            Self::Hosted(endpoint) => resources.hosted(*endpoint),
            Self::Local(plan) => plan.start(resources, on_progress).await,
        }
    }
}

impl SharedResources {
    /// The same, with as many slots again.
    #[cfg(feature = "serve")]
    pub fn apart(&self) -> Self {
        Self { slots: self.slots.apart(), ..self.clone() }
    }

    pub fn hosted(&self, endpoint: Endpoint) -> Result<Arc<dyn Model>, Error> {
        let paced = RateLimited::new(Hosted::new(endpoint).map_err(Internal::into_error)?, self.rate_limiter.clone());
        Ok(self.wrap(Retry::new(paced, self.retry)))
    }

    /// The cache is outermost, so that a replay waits for no slot; a call keeps its slot while it backs off.
    fn wrap(&self, model: impl Model + 'static) -> Arc<dyn Model> {
        let limited = Limit::new(model, self.slots.clone());
        match self.cache.clone() {
            Some(cache) => Arc::new(Cached::new(limited, cache)),
            None => Arc::new(limited),
        }
    }
}
