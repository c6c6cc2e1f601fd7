//! The flags of every command that calls a model.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::FalseyValueParser;
use thoughtloom::text::{parse_dollars, parse_duration};
use thoughtloom::{Budget, Builder, Error, Loom, Thinking, files};

use crate::flags::set;
use crate::progress;

pub const MODEL_HELP: &str = "PROVIDER/NAME, where PROVIDER is local, openai, anthropic, gemini, ollama, openrouter, \
    deepseek or azure; or a configured name [default: the embedded model]";

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// The server's address; with openai/NAME, any compatible server will do
    #[arg(long, env = "THOUGHTLOOM_BASE_URL", hide_env_values = true, value_name = "URL")]
    base_url: Option<String>,

    /// Calls in flight [default: 16; 4 on Ollama; 8 in an evaluation of the embedded model]
    #[arg(long, env = "THOUGHTLOOM_CONCURRENCY", value_name = "N")]
    concurrency: Option<NonZeroUsize>,

    /// Neither replay calls from the cache nor store them
    #[arg(long, env = "THOUGHTLOOM_NO_CACHE", value_parser = FalseyValueParser::new())]
    no_cache: bool,

    /// Another seed gives other samples
    #[arg(long, env = "THOUGHTLOOM_SEED", value_name = "N")]
    seed: Option<u64>,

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

    /// The model to which auto hands a question whose vote stays open
    #[arg(long, env = "THOUGHTLOOM_ESCALATE_TO", value_name = "MODEL")]
    escalate_to: Option<String>,

    /// The TOML configuration [default: config.toml in THOUGHTLOOM_HOME or ~/.config/thoughtloom]
    #[arg(long, env = "THOUGHTLOOM_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,

    /// Start an MCP server, and let react and agot:tools=on call its tools; may be repeated
    #[arg(long, value_name = "COMMAND", help_heading = "Tools")]
    mcp: Vec<String>,

    /// How long a tool may take for a call, and an MCP server to start [default: 30s]
    #[arg(long, env = "THOUGHTLOOM_TOOL_TIMEOUT", value_name = "TIME", value_parser = parse_duration, help_heading = "Tools")]
    tool_timeout: Option<Duration>,

    /// The most calls for a question [default: 30 when asking or serving the embedded model, 200 when serving a hosted one]
    #[arg(long, env = "THOUGHTLOOM_MAX_CALLS", value_name = "N", help_heading = "Budget")]
    max_calls: Option<NonZeroU64>,

    /// The most calls of tools for a question, programs included
    #[arg(long, env = "THOUGHTLOOM_MAX_TOOL_CALLS", value_name = "N", help_heading = "Budget")]
    max_tool_calls: Option<u64>,

    /// The most tokens for a question, prompts and replies together
    #[arg(long, env = "THOUGHTLOOM_MAX_TOTAL_TOKENS", value_name = "N", help_heading = "Budget")]
    max_total_tokens: Option<NonZeroU64>,

    /// The most dollars for a question; needs the model's price
    #[arg(long, env = "THOUGHTLOOM_MAX_COST", value_name = "DOLLARS", value_parser = parse_dollars, help_heading = "Budget")]
    max_cost: Option<f64>,

    /// A deadline for a question, such as 90, 90s or 5m
    #[arg(long, env = "THOUGHTLOOM_TIMEOUT", value_name = "TIME", value_parser = parse_duration, help_heading = "Budget")]
    pub timeout: Option<Duration>,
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
    /// A builder with these flags laid over the user's configuration, which shows its progress.
    pub fn builder(&self, model: Option<&str>, is_quiet: bool) -> Result<Builder, Error> {
        let mut builder =
            Loom::builder().user_defaults().budget(self.budget()).on_progress(progress::listener(is_quiet));
        builder = set(builder, self.config.as_ref(), Builder::config_file);
        builder = set(builder, model, Builder::model);
        builder = set(builder, self.base_url.as_ref(), Builder::base_url);
        builder = set(builder, self.concurrency.map(NonZeroUsize::get), Builder::concurrency);
        builder = set(builder, self.seed, Builder::seed);
        builder = set(builder, self.max_output_tokens.map(NonZeroU32::get), Builder::max_output_tokens);
        builder = set(builder, self.context_window.map(NonZeroU32::get), Builder::context_window);
        builder = set(builder, self.threads.map(NonZeroU32::get), Builder::threads);
        builder = set(builder, self.thinking, Builder::thinking);
        builder = set(builder, self.escalate_to.as_ref(), Builder::escalate_to);
        builder = set(builder, self.tool_timeout, Builder::tool_timeout);
        builder = self.mcp.iter().fold(builder, Builder::mcp);
        if self.no_cache {
            builder = builder.cache(false);
        }
        for (name, value) in &self.param {
            builder = builder.param(name, value.clone());
        }
        for (agent, thinking) in &self.agent_thinking {
            builder = builder.agent_thinking(agent, *thinking);
        }
        for (agent, model) in &self.agent_model {
            builder = builder.agent_model(agent, model);
        }
        for (agent, file) in &self.agent_instruction {
            builder = builder.agent_instruction(agent, files::read_text(file)?);
        }
        Ok(builder)
    }

    fn budget(&self) -> Budget {
        let mut budget = Budget::default();
        budget.max_calls = self.max_calls.map(NonZeroU64::get);
        budget.max_total_tokens = self.max_total_tokens.map(NonZeroU64::get);
        budget.max_tool_calls = self.max_tool_calls;
        budget.max_cost = self.max_cost;
        budget.timeout = self.timeout;
        budget
    }
}

/// For a command that calls no model, but needs what the configuration says.
pub fn configured(file: Option<&PathBuf>) -> Builder {
    set(Loom::builder().user_defaults().on_progress(progress::listener(false)), file, Builder::config_file)
}
