//! Settings that are ready to start.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use thoughtloom_core::{Agent, AgentModels, Budget, Forecast, Question, RunSettings, Strategy};
use thoughtloom_providers::{Cache, ConcurrencyLimit, RateLimit, RetryPolicy};

use crate::config::{AgentSettings, NamedModel};
use crate::error::{Error, IntoError};
use crate::home::Home;
use crate::models::{ModelPlan, ModelsByName, SharedResources};
use crate::progress::Listener;
use crate::tools::ToolPlan;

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
    pub tools: ToolPlan,
    pub budget: Budget,
    pub agents: BTreeMap<String, AgentSettings>,
    pub seed: Option<u64>,
    /// `None` unless the user chose one.
    pub concurrency: Option<NonZeroUsize>,
    pub is_cached: bool,
    pub home: Option<PathBuf>,
}

impl Plan {
    pub fn main_model(&self) -> &ModelPlan {
        &self.models[&self.main]
    }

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

    pub fn forecast(&self, strategy: &impl Strategy, question: &Question) -> Result<Forecast, Error> {
        let unknown = || Error::input(format_args!("{} cannot foresee its calls", strategy.name()));
        let calls = strategy.calls().ok_or_else(unknown)?;
        let models: Vec<_> = self.models.values().map(ModelPlan::info).collect();
        Ok(Forecast::new(&calls, question, &models, &self.budget))
    }

    pub fn resources(&self, embedded: ModelsByName, listener: Listener) -> Result<SharedResources, Error> {
        let mut cache = None;
        if self.is_cached {
            let file = Home::find(self.home.as_deref())?.cache_file;
            cache = Some(Cache::open(&file).map_err(IntoError::into_error)?);
        }
        Ok(SharedResources {
            slots: ConcurrencyLimit::new(self.concurrency.unwrap_or(self.usual_concurrency())),
            rate_limit: RateLimit::default(),
            retry: RetryPolicy::default(),
            cache,
            home: self.home.clone(),
            started: ModelsByName::default(),
            embedded,
            listener,
        })
    }

    /// Starts those of its models that the resources do not have yet.
    pub async fn start(self, resources: &SharedResources) -> Result<RunSettings, Error> {
        // Tools first, since a wrong command should be found before a model is downloaded.
        let tools = self.tools.start().await?;
        let mut started = BTreeMap::new();
        for (name, model) in self.models {
            let starting = model.start(resources, self.settings[&name].params.clone());
            started.insert(name.clone(), resources.started.get_or_start(name, starting).await?);
        }
        let mut models = AgentModels::new(started[&self.main].clone());
        models.thinking = self.settings[&self.main].thinking;
        for (name, AgentSettings { model, instruction, thinking }) in self.agents {
            let agent = Agent {
                thinking: thinking.or_else(|| self.settings[model.as_ref()?].thinking),
                model: model.map(|name| started[&name].clone()),
                instruction: instruction.map(|text| text.trim().into()),
            };
            models.agents.insert(name, agent);
        }
        Ok(RunSettings { models, tools, budget: self.budget, seed: self.seed, repeat: 0, observer: None })
    }
}
