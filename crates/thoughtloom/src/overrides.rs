//! What a program has set, and laying that over the configuration.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use thoughtloom_core::{Budget, Price, StrategyInfo, Thinking};
use thoughtloom_providers::ApiKey;

use crate::config::{AgentSettings, CheckedPrice, Config, NamedModel};
use crate::error::Error;
use crate::models::{ModelPlan, default_model};
use crate::plan::Plan;
use crate::registry::adapter_model;
use crate::tools::ToolPlan;

/// Settings that beat the configuration. It has no `Debug`, since an address may hold a password.
#[derive(Clone, Default)]
pub(crate) struct Overrides {
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<ApiKey>,
    pub price: Option<Price>,
    pub max_output_tokens: Option<u32>,
    pub context_window: Option<u32>,
    pub threads: Option<u32>,
    pub thinking: Option<Thinking>,
    pub params: serde_json::Map<String, serde_json::Value>,
    pub concurrency: Option<usize>,
    pub budget: Budget,
    pub seed: Option<u64>,
    pub cache: Option<bool>,
    pub home: Option<PathBuf>,
    pub agents: BTreeMap<String, AgentSettings>,
    pub tools: ToolPlan,
    /// Whether the cache is on where nothing says.
    pub caches_by_default: bool,
    /// Whether other machines make the calls, so that this one needs no keys.
    pub is_for_workers: bool,
}

impl Overrides {
    /// The model that was named here or in the configuration, if any was.
    pub fn named_model<'a>(&'a self, config: &'a Config) -> Option<&'a str> {
        self.model.as_deref().or(config.defaults.model.as_deref())
    }

    pub fn main_model<'a>(&'a self, config: &'a Config) -> &'a str {
        self.named_model(config).unwrap_or(default_model())
    }

    pub fn is_cached(&self, config: &Config) -> bool {
        self.cache.or(config.defaults.cache).unwrap_or(self.caches_by_default)
    }

    /// The same, with a strategy's adapters as the models of their agents.
    pub fn with_adapters_of(mut self, strategy: &StrategyInfo) -> Self {
        for adapter in strategy.adapters() {
            self.agents.entry(adapter.agent.into()).or_default().model = Some(adapter_model(adapter));
        }
        self
    }

    /// The settings for one of several models.
    ///
    /// The address and the key are those of the first hosted model, and are shared only with others of its provider.
    #[cfg(any(feature = "eval", feature = "serve"))]
    pub fn for_one_of(&self, all: &[&str], model: &str, config: &Config) -> Self {
        let main = self.main_model(config);
        let owner = (self.model.is_some() || self.api_key.is_some()).then_some(main);
        let first_hosted = owner.into_iter().chain(all.iter().copied()).find(|name| !config.model(name).is_embedded());
        let own = config.model(model);
        let is_beside = |first: &str| own.provider() == config.model(first).provider() && own.base_url.is_none();
        let shares_server = first_hosted.is_none_or(|first| model == first || is_beside(first));
        Self {
            model: Some(model.into()),
            base_url: self.base_url.clone().filter(|_| shares_server),
            api_key: self.api_key.clone().filter(|_| shares_server),
            price: self.price.filter(|_| model == main),
            ..self.clone()
        }
    }

    /// The agents that are changed here or under the main model's name. Those of `[agents]` are for any strategy.
    pub fn changed_agents(&self, config: &Config) -> Vec<String> {
        self.agents.keys().cloned().chain(config.model(self.main_model(config)).agents.into_keys()).collect()
    }

    /// Merges and checks the settings. Agents that are not wanted are left out, so their models need no keys.
    pub fn plan(&self, config: &Config, wants_agent: impl Fn(&str) -> bool) -> Result<Plan, Error> {
        let defaults = &config.defaults;
        let main = self.main_model(config);
        let mut agents = config.agents.clone();
        for (name, set_here) in config.model(main).agents.into_iter().chain(self.agents.clone()) {
            let agent = agents.entry(name).or_default();
            agent.model = set_here.model.or(agent.model.take());
            agent.instruction = set_here.instruction.or(agent.instruction.take());
            agent.thinking = set_here.thinking.or(agent.thinking);
        }
        agents.retain(|agent, _| wants_agent(agent));

        let mut models = BTreeMap::new();
        let mut settings = BTreeMap::new();
        for name in agents.values().filter_map(|agent| agent.model.as_deref()).chain([main]) {
            let (merged, key) = self.merge_model(name, main, config)?;
            models.insert(name.to_owned(), ModelPlan::new(merged.clone(), key)?);
            settings.insert(name.to_owned(), merged);
        }

        let mut budget = self.budget;
        budget.max_calls = budget.max_calls.or(defaults.max_calls.map(NonZeroU64::get));
        budget.max_tool_calls = budget.max_tool_calls.or(defaults.max_tool_calls);
        budget.max_total_tokens = budget.max_total_tokens.or(defaults.max_total_tokens.map(NonZeroU64::get));
        budget.max_cost = budget.max_cost.or(defaults.max_cost);
        budget.timeout = budget.timeout.or(defaults.timeout);
        let concurrency = (self.concurrency)
            .map(|calls| NonZeroUsize::new(calls).ok_or_else(|| Error::input("the concurrency must be 1 or more")))
            .transpose()?;
        let plan = Plan {
            main: main.into(),
            models,
            settings,
            agents,
            tools: self.tools.clone(),
            budget,
            seed: self.seed.or(defaults.seed),
            concurrency: concurrency.or(defaults.concurrency),
            is_cached: self.is_cached(config),
            home: self.home.clone(),
        };
        plan.check_cost_limit(budget.max_cost)?;
        Ok(plan)
    }

    fn merge_model(&self, name: &str, main: &str, config: &Config) -> Result<(NamedModel, Option<ApiKey>), Error> {
        let positive = |what: &str, value: Option<u32>| {
            value
                .map(|value| {
                    NonZeroU32::new(value).ok_or_else(|| Error::input(format_args!("{what} must be 1 or more")))
                })
                .transpose()
        };
        let mut settings = config.model(name);
        let main_settings = config.model(main);
        settings.max_output_tokens =
            positive("max_output_tokens", self.max_output_tokens)?.or(settings.max_output_tokens);
        settings.context_window = positive("context_window", self.context_window)?.or(settings.context_window);
        settings.threads = positive("threads", self.threads)?.or(settings.threads);
        settings.thinking = self.thinking.or(settings.thinking).or(config.defaults.thinking);
        if let Some(price) = self.price.filter(|_| name == main) {
            settings.price = Some(CheckedPrice::try_from(price).map_err(Error::input)?);
        }
        // Otherwise an agent's `openai/NAME` would leave the user's own server for a paid one.
        let same_provider = settings.provider() == main_settings.provider();
        let shares_server = name == main || (same_provider && !config.models.contains_key(name));
        if shares_server {
            settings.params.extend(self.params.clone());
            settings.base_url = self.base_url.clone().or(main_settings.base_url);
            settings.api_key_env = main_settings.api_key_env;
        }
        let unused = self.is_for_workers.then(|| ApiKey::new("never sent"));
        Ok((settings, unused.or(self.api_key.clone().filter(|_| shares_server))))
    }
}
