//! Settings that are ready to start.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use thoughtloom_core::{Agent, AgentModels, RunSettings};
use thoughtloom_providers::{Cache, RateLimit, RetryPolicy, Slots, WithParameters};

use crate::config::{AgentSettings, NamedModel};
use crate::error::Internal;
use crate::home::Home;
use crate::models::{ModelPlan, OnProgress, SharedResources};
use crate::{Budget, Error, Loom};

const DEFAULT_CONCURRENCY: NonZeroUsize = NonZeroUsize::new(16).unwrap();
/// Calls that wait in a server's own queue use up their time limit there.
const SERIAL_CONCURRENCY: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// Settings that have been merged and checked. Nothing has been loaded, downloaded or called.
#[derive(Debug)]
pub(crate) struct Plan {
    /// The key in `models` of the model for agents that have none of their own.
    pub main: String,
    pub models: BTreeMap<String, ModelPlan>,
    /// What each of `models` was made from.
    pub settings: BTreeMap<String, NamedModel>,
    pub budget: Budget,
    pub agents: BTreeMap<String, AgentSettings>,
    pub seed: Option<u64>,
    /// `None` unless the user chose one.
    pub concurrency: Option<NonZeroUsize>,
    pub is_cached: bool,
    pub home: Option<PathBuf>,
}

impl Plan {
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn is_embedded(&self) -> bool {
        self.models.values().all(|model| matches!(model, ModelPlan::Local(_)))
    }

    pub fn usual_concurrency(&self) -> NonZeroUsize {
        let is_serial = |model: &ModelPlan| matches!(model, ModelPlan::Hosted(endpoint) if endpoint.is_serial());
        if self.models.values().all(is_serial) { SERIAL_CONCURRENCY } else { DEFAULT_CONCURRENCY }
    }

    pub fn check_cost_limit(&self, limit: Option<f64>) -> Result<(), Error> {
        let Some(limit) = limit else { return Ok(()) };
        if !(limit.is_finite() && limit > 0.0) {
            return Err(Error::input("a cost limit must be dollars above zero"));
        }
        match self.models.values().map(ModelPlan::info).find(|model| model.price.is_none()) {
            Some(model) => Err(Error::input(format_args!(
                "a cost limit needs the price of {0}; add [prices.{0:?}] to the configuration, with input and output in \
                 dollars for a million tokens",
                model.name
            ))),
            None => Ok(()),
        }
    }

    pub async fn start(self, on_progress: &OnProgress<'_>) -> Result<Loom, Error> {
        let resources = self.resources()?;
        self.start_in(&resources, on_progress).await
    }

    pub fn resources(&self) -> Result<SharedResources, Error> {
        let cache = self.is_cached.then(|| open_cache(self.home.as_deref())).transpose()?;
        let slots = Slots::new(self.concurrency.unwrap_or(self.usual_concurrency()));
        Ok(SharedResources {
            slots,
            rate_limiter: RateLimit::default(),
            retry: RetryPolicy::default(),
            cache,
            home: self.home.clone(),
        })
    }

    /// Starts the models with slots and a cache that others may share.
    pub async fn start_in(self, resources: &SharedResources, on_progress: &OnProgress<'_>) -> Result<Loom, Error> {
        let mut models = BTreeMap::new();
        for (name, plan) in self.models {
            let model =
                WithParameters::around(plan.start(resources, on_progress).await?, self.settings[&name].params.clone());
            models.insert(name, model);
        }
        let thinking_of = |model: &String| self.settings[model].thinking;
        let agent = |settings: AgentSettings| Agent {
            thinking: settings.thinking.or_else(|| thinking_of(settings.model.as_ref()?)),
            model: settings.model.map(|name| Arc::clone(&models[&name])),
            instruction: settings.instruction.map(|text| text.trim().into()),
        };
        let agents = self.agents.into_iter().map(|(name, settings)| (name, agent(settings))).collect();
        let agent_models =
            AgentModels { main: Arc::clone(&models[&self.main]), thinking: thinking_of(&self.main), agents };
        Ok(Loom {
            run: RunSettings { models: agent_models, budget: self.budget, seed: self.seed, repeat: 0, observer: None },
        })
    }
}

pub(crate) fn open_cache(home: Option<&Path>) -> Result<Cache, Error> {
    Cache::open(&Home::find(home)?.cache_file).map_err(Internal::into_error)
}
