//! The flags of every command that calls a model.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use clap::builder::FalseyValueParser;
use thoughtloom_strategies::{READER, STRATEGIES};

use super::{input, output};
use crate::config::{Config, parse_dollars, parse_duration};
use crate::home::Home;
use crate::models;
use crate::plan::Plan;
use crate::{Budget, Builder, Error, Thinking};

pub(super) const MODEL_HELP: &str = "PROVIDER/NAME, where PROVIDER is local, openai, anthropic, gemini, ollama, openrouter, \
    deepseek or azure; or a configured name [default: the embedded model]";

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Model")]
pub(super) struct ModelArgs {
    /// The server's address; with openai/NAME, any compatible server will do
    #[arg(long, env = "THOUGHTLOOM_BASE_URL", hide_env_values = true, value_name = "URL")]
    pub base_url: Option<String>,

    /// Calls in flight [default: 16; 4 on Ollama; 8 in an evaluation of the embedded model]
    #[arg(long, env = "THOUGHTLOOM_CONCURRENCY", value_name = "N")]
    concurrency: Option<NonZeroUsize>,

    /// Neither replay calls from the cache nor store them
    #[arg(long, env = "THOUGHTLOOM_NO_CACHE", value_parser = FalseyValueParser::new())]
    no_cache: bool,

    /// Another seed gives other samples
    #[arg(long, env = "THOUGHTLOOM_SEED", value_name = "N")]
    pub seed: Option<u64>,

    /// The cap on each reply, thinking included
    #[arg(long, env = "THOUGHTLOOM_MAX_OUTPUT_TOKENS", value_name = "N")]
    max_output_tokens: Option<NonZeroU32>,

    /// Whether models think before they reply: off, on, or a cap in tokens [default: a hosted model's own way; off for the embedded one]
    #[arg(long, env = "THOUGHTLOOM_THINKING", value_name = "off|on|N")]
    thinking: Option<Thinking>,

    /// Send a hosted model one of its own parameters, such as top_k=20; VALUE is JSON or else text; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = parameter)]
    param: Vec<(String, serde_json::Value)>,

    /// The context window of the embedded model or of Ollama
    #[arg(long, env = "THOUGHTLOOM_CONTEXT_WINDOW", value_name = "N")]
    context_window: Option<NonZeroU32>,

    /// The embedded model's threads [default: one for each physical core]
    #[arg(long, env = "THOUGHTLOOM_THREADS", value_name = "N")]
    threads: Option<NonZeroU32>,

    /// Give one agent a model of its own; may be repeated
    #[arg(long, value_name = "AGENT=MODEL", value_parser = assignment)]
    agent_model: Vec<(String, String)>,

    /// Replace one agent's instruction with a file's text; may be repeated
    #[arg(long, value_name = "AGENT=FILE", value_parser = assignment)]
    agent_instruction: Vec<(String, String)>,

    /// Set how much one agent thinks; may be repeated
    #[arg(long, value_name = "AGENT=off|on|N", value_parser = thinking_assignment)]
    agent_thinking: Vec<(String, Thinking)>,

    /// The TOML configuration [default: config.toml in THOUGHTLOOM_HOME or ~/.config/thoughtloom]
    #[arg(long, env = "THOUGHTLOOM_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,

    /// The most calls for a question [default: 30 when asking or serving the embedded model, 200 when serving a hosted one]
    #[arg(long, env = "THOUGHTLOOM_MAX_CALLS", value_name = "N", help_heading = "Budget")]
    max_calls: Option<NonZeroU64>,

    /// The most tokens for a question, prompts and replies together
    #[arg(long, env = "THOUGHTLOOM_MAX_TOTAL_TOKENS", value_name = "N", help_heading = "Budget")]
    max_total_tokens: Option<NonZeroU64>,

    /// The most dollars for a question; needs a configured price
    #[arg(long, env = "THOUGHTLOOM_MAX_COST", value_name = "DOLLARS", value_parser = parse_dollars, help_heading = "Budget")]
    max_cost: Option<f64>,

    /// A deadline for a question, such as 90, 90s or 5m
    #[arg(long, env = "THOUGHTLOOM_TIMEOUT", value_name = "TIME", value_parser = parse_duration, help_heading = "Budget")]
    pub timeout: Option<Duration>,

    #[arg(skip)]
    pub is_for_workers: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(agent, value)| (agent.trim().into(), value.into()))
        .ok_or("write the agent's name, = and its value")
}

fn parameter(text: &str) -> Result<(String, serde_json::Value), &'static str> {
    let (name, value) =
        assignment(text).ok().filter(|(name, _)| !name.is_empty()).ok_or("write its name, = and its value")?;
    match serde_json::from_str(&value) {
        Ok(serde_json::Value::Null) => Err("null sets nothing; leave the parameter out"),
        Err(_) if value.starts_with(['{', '[']) => Err("its value is not valid JSON; put it in single quotes"),
        json => Ok((name, json.unwrap_or(value.into()))),
    }
}

fn thinking_assignment(text: &str) -> Result<(String, Thinking), &'static str> {
    let (agent, thinking) = assignment(text)?;
    Ok((agent, thinking.parse()?))
}

impl ModelArgs {
    pub fn read_config(&self, home: &Home) -> Result<Config, Error> {
        read_config(self.config.as_ref(), home)
    }

    pub fn config_file<'a>(&'a self, home: &'a Home) -> Option<&'a PathBuf> {
        config_file(self.config.as_ref(), home)
    }

    /// The flags that also apply to a judge or an adapter. Its budget, instruction and thinking are not the strategies'.
    #[cfg(feature = "eval")]
    pub fn aside(&self) -> Self {
        let (agent_model, agent_instruction, agent_thinking, thinking) = Default::default();
        let (max_calls, max_total_tokens, max_cost, timeout) = Default::default();
        Self {
            agent_model,
            agent_instruction,
            agent_thinking,
            thinking,
            param: Vec::new(),
            max_calls,
            max_total_tokens,
            max_cost,
            timeout,
            ..self.clone()
        }
    }

    /// The flags that an adapter shares with the models beside it.
    #[cfg(feature = "eval")]
    pub fn for_adapter(&self) -> Self {
        Self { base_url: None, param: Vec::new(), ..self.clone() }
    }

    /// The flags for one of several models. `--base-url` is that of the first hosted one, and of others of its provider.
    #[cfg(any(feature = "eval", feature = "serve"))]
    pub fn for_one_of(&self, all: &[&String], model: &String, config: &Config) -> Self {
        let provider = |name: &String| models::settings(name, config).model.split('/').take(1).collect::<String>();
        let has_own = config.models.get(model).is_some_and(|named| named.base_url.is_some());
        let first_hosted = all.iter().find(|name| provider(name) != "local");
        let shares =
            first_hosted.is_none_or(|first| model == *first || (provider(model) == provider(first) && !has_own));
        Self { base_url: self.base_url.clone().filter(|_| shares), ..self.clone() }
    }

    /// The same with these agents' models, which beat any that the flags give them.
    pub fn casting(&self, parts: impl Iterator<Item = (&'static str, String)>) -> Self {
        let mut flags = self.clone();
        flags.agent_model.extend(parts.map(|(agent, model)| (agent.into(), model)));
        flags
    }

    /// Lays the flags over the configuration, for one strategy and its agents.
    pub fn plan(
        self,
        model: Option<String>,
        mut config: Config,
        strategy: &str,
        agents: &[&str],
    ) -> Result<Plan, Error> {
        let plays = |agent: &String| agents.contains(&agent.as_str());
        let main = model.as_ref().or(config.defaults.model.as_ref()).and_then(|name| config.models.get(name));
        let of_main = main.into_iter().flat_map(|main| main.agents.keys()).filter(|_| !agents.is_empty());
        let named = self.agent_model.iter().chain(&self.agent_instruction).map(|(agent, _)| agent);
        let mut named = named.chain(self.agent_thinking.iter().map(|(agent, _)| agent)).chain(of_main);
        if let Some(agent) = named.find(|agent| !plays(agent)) {
            return Err(Error::input(format_args!("{strategy} has no agent {agent:?}; it has {}", agents.join(", "))));
        }
        // Another strategy's agents must not have their models loaded, or their keys demanded.
        config.agents.retain(|agent, _| plays(agent));

        if model.is_none() && config.defaults.model.is_none() {
            warn_if_default_is_small();
        }

        let mut budget = Budget::default();
        budget.max_calls = self.max_calls.map(NonZeroU64::get);
        budget.max_total_tokens = self.max_total_tokens.map(NonZeroU64::get);
        (budget.max_cost, budget.timeout) = (self.max_cost, self.timeout);
        let mut builder =
            Builder::default().budget(budget).cache(!self.no_cache && config.defaults.cache != Some(false));
        builder.is_for_workers = self.is_for_workers;
        builder = set(builder, model, Builder::model);
        builder = set(builder, self.base_url, Builder::base_url);
        builder = set(builder, self.concurrency.map(NonZeroUsize::get), Builder::concurrency);
        builder = set(builder, self.seed, Builder::seed);
        builder = set(builder, self.max_output_tokens.map(NonZeroU32::get), Builder::max_output_tokens);
        builder = set(builder, self.context_window.map(NonZeroU32::get), Builder::context_window);
        builder = set(builder, self.threads.map(NonZeroU32::get), Builder::threads);
        builder = set(builder, self.thinking, Builder::thinking);
        for (name, value) in self.param {
            builder = builder.param(name, value);
        }
        for (agent, thinking) in self.agent_thinking {
            builder = builder.agent_thinking(agent, thinking);
        }
        for (agent, model) in self.agent_model {
            builder = builder.agent_model(agent, model);
        }
        for (agent, file) in self.agent_instruction {
            builder = builder.agent_instruction(agent, input::document(Path::new(&file))?);
        }
        builder.plan(&config)
    }
}

/// For when no model is named.
pub(super) fn warn_if_default_is_small() {
    if let Some(note) = models::memory_note() {
        output::warning("note:", note);
    }
}

fn set<T>(builder: Builder, value: Option<T>, setter: fn(Builder, T) -> Builder) -> Builder {
    value.into_iter().fold(builder, setter)
}

/// The file that was named, or else the usual one if it exists.
fn config_file<'a>(named: Option<&'a PathBuf>, home: &'a Home) -> Option<&'a PathBuf> {
    named.or(home.config_file.exists().then_some(&home.config_file))
}

pub(super) fn read_config(named: Option<&PathBuf>, home: &Home) -> Result<Config, Error> {
    let Some(path) = config_file(named, home) else { return Ok(Config::default()) };
    let config = Config::read(path)?;
    let is_known =
        |agent: &&String| *agent == READER || STRATEGIES.iter().any(|entry| entry.agents.contains(&agent.as_str()));
    match config.agents.keys().find(|agent| !is_known(agent)) {
        Some(unknown) => {
            let known: Vec<_> =
                STRATEGIES.iter().map(|entry| format!("{} has {}", entry.name, entry.agents.join(", "))).collect();
            Err(Error::in_file(path, format_args!("no strategy has an agent {unknown:?}: {}", known.join("; "))))
        }
        None => Ok(config),
    }
}
