//! Settings, from a program or the command line, laid over the configuration.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use thoughtloom_core::Price;
use thoughtloom_providers::ApiKey;

use crate::config::{AgentSettings, CheckedPrice, Config, NamedModel};
use crate::models::{self, ModelPlan, default_model};
use crate::plan::Plan;
use crate::{Budget, Error, Loom, Thinking};

/// Sets a [`Loom`] up. With nothing set it runs the embedded model, with no limits and no cache.
///
/// What is set here beats the [configuration file](Self::config_file), which is read only if named.
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    model: Option<String>,
    base_url: Option<String>,
    api_key: Option<ApiKey>,
    price: Option<Price>,
    max_output_tokens: Option<u32>,
    context_window: Option<u32>,
    threads: Option<u32>,
    thinking: Option<Thinking>,
    params: serde_json::Map<String, serde_json::Value>,
    concurrency: Option<usize>,
    budget: Budget,
    seed: Option<u64>,
    cache: Option<bool>,
    home: Option<PathBuf>,
    config_file: Option<PathBuf>,
    agents: BTreeMap<String, AgentSettings>,
    /// Whether other machines make the calls, so that this one needs no keys.
    pub(crate) is_for_workers: bool,
}

impl Builder {
    /// Sets the model: `PROVIDER/NAME`, such as `ollama/qwen3` or `local/./model.gguf`, or a configured name.
    pub fn model(self, model: impl Into<String>) -> Self {
        Self { model: Some(model.into()), ..self }
    }

    /// Sets the address of the model's server. With `openai/NAME`, any compatible server will do.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }

    /// Sets the model's key, which otherwise comes from its provider's usual variable.
    pub fn api_key(self, key: impl AsRef<str>) -> Self {
        Self { api_key: Some(ApiKey::new(key.as_ref())), ..self }
    }

    /// Sets what the model charges, in dollars for a million tokens.
    pub fn price(self, input: f64, output: f64) -> Self {
        Self { price: Some(Price::new(input, output)), ..self }
    }

    /// Caps each reply, thinking included.
    pub fn max_output_tokens(self, tokens: u32) -> Self {
        Self { max_output_tokens: Some(tokens), ..self }
    }

    /// Sets the context window of the embedded model or of Ollama.
    pub fn context_window(self, tokens: u32) -> Self {
        Self { context_window: Some(tokens), ..self }
    }

    /// Sets the embedded model's threads. The default is one for each physical core.
    pub fn threads(self, threads: u32) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Sets how much models think before they reply. By default a hosted model decides, and the embedded one does not.
    pub fn thinking(self, thinking: Thinking) -> Self {
        Self { thinking: Some(thinking), ..self }
    }

    /// Sets one of a hosted model's own parameters, such as `top_k`. Every call carries it.
    pub fn param(mut self, name: impl Into<String>, value: impl Into<serde_json::Value>) -> Self {
        self.params.insert(name.into(), value.into());
        self
    }

    /// Limits the calls in flight, over all questions and models. The default is 16, or 4 on Ollama.
    pub fn concurrency(self, calls: usize) -> Self {
        Self { concurrency: Some(calls), ..self }
    }

    /// Limits each question.
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Sets a seed. Another seed gives other samples, and misses the cache.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Turns the call cache on or off. With it, a question that is asked again is replayed from disk.
    pub fn cache(self, is_on: bool) -> Self {
        Self { cache: Some(is_on), ..self }
    }

    /// Keeps models and the cache in this folder, rather than in `THOUGHTLOOM_HOME` or the platform's usual folders.
    pub fn home(self, folder: impl Into<PathBuf>) -> Self {
        Self { home: Some(folder.into()), ..self }
    }

    /// Reads named models, prices, agents and defaults from a TOML file.
    pub fn config_file(self, path: impl Into<PathBuf>) -> Self {
        Self { config_file: Some(path.into()), ..self }
    }

    /// Gives one agent a model of its own. One of the main model's provider is called at the same address.
    pub fn agent_model(mut self, agent: impl Into<String>, model: impl Into<String>) -> Self {
        self.agents.entry(agent.into()).or_default().model = Some(model.into());
        self
    }

    /// Replaces one agent's instruction. The question, the work so far and the reply's shape are still sent.
    pub fn agent_instruction(mut self, agent: impl Into<String>, instruction: impl Into<String>) -> Self {
        self.agents.entry(agent.into()).or_default().instruction = Some(instruction.into());
        self
    }

    /// Sets how much one agent thinks, whatever the others do.
    pub fn agent_thinking(mut self, agent: impl Into<String>, thinking: Thinking) -> Self {
        self.agents.entry(agent.into()).or_default().thinking = Some(thinking);
        self
    }

    /// Checks the settings and makes the models ready. The embedded model is downloaded on its first use.
    pub async fn build(self) -> Result<Loom, Error> {
        let config = self.config_file.as_deref().map(Config::read).transpose()?.unwrap_or_default();
        self.plan(&config)?.start(&|_, _| {}).await
    }

    pub(crate) fn plan(self, config: &Config) -> Result<Plan, Error> {
        let defaults = &config.defaults;
        let main = self.model.as_deref().or(defaults.model.as_deref()).unwrap_or_else(|| default_model());
        let mut agents = config.agents.clone();
        for (name, set_here) in models::settings(main, config).agents.into_iter().chain(self.agents.clone()) {
            let agent = agents.entry(name).or_default();
            agent.model = set_here.model.or(agent.model.take());
            agent.instruction = set_here.instruction.or(agent.instruction.take());
            agent.thinking = set_here.thinking.or(agent.thinking);
        }
        let names = agents.values().filter_map(|agent| agent.model.as_deref()).chain([main]);
        let (mut models, mut settings) = (BTreeMap::new(), BTreeMap::new());
        for name in names {
            let (merged, key) = self.merge_model(name, main, config)?;
            models.insert(name.to_owned(), ModelPlan::new(merged.clone(), key)?);
            settings.insert(name.to_owned(), merged);
        }

        let mut budget = self.budget;
        budget.max_calls = budget.max_calls.or(defaults.max_calls.map(NonZeroU64::get));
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
            budget,
            seed: self.seed.or(defaults.seed),
            concurrency: concurrency.or(defaults.concurrency),
            is_cached: self.cache.or(defaults.cache).unwrap_or(false),
            home: self.home,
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
        let (mut settings, main_settings) = (models::settings(name, config), models::settings(main, config));
        settings.max_output_tokens =
            positive("max_output_tokens", self.max_output_tokens)?.or(settings.max_output_tokens);
        settings.context_window = positive("context_window", self.context_window)?.or(settings.context_window);
        settings.threads = positive("threads", self.threads)?.or(settings.threads);
        settings.thinking = self.thinking.or(settings.thinking).or(config.defaults.thinking);
        if let (true, Some(price)) = (name == main, self.price) {
            settings.price = Some(CheckedPrice::try_from(price).map_err(Error::input)?);
        }
        // Otherwise an agent's `openai/NAME` would leave the user's own server for a paid one.
        let same_provider = settings.model.split('/').next() == main_settings.model.split('/').next();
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

/// Without the address, which may hold a password.
impl std::fmt::Debug for Builder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Builder").field("model", &self.model).field("budget", &self.budget).finish_non_exhaustive()
    }
}
