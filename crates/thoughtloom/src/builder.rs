//! Setting a [`Loom`] up.

use std::path::PathBuf;
use std::time::Duration;

use thoughtloom_core::{AnyTool, Budget, Price, Thinking, Tool};
use thoughtloom_providers::ApiKey;

use crate::config::Config;
use crate::error::Error;
use crate::home::Home;
use crate::loom::{Loom, Setup};
use crate::overrides::Overrides;
use crate::progress::{Listener, Progress};
use crate::registry::Registry;

/// Sets a [`Loom`] up. With nothing set it runs the embedded model, with no limits and no cache.
///
/// What is set here beats the [configuration file](Self::config_file), which is read only if named.
///
/// ```
/// use thoughtloom::{Budget, Loom};
///
/// let loom = Loom::builder().model("ollama/qwen3").budget(Budget::default().calls(40)).build_lazily()?;
/// assert_eq!(loom.model(), "ollama/qwen3");
/// # Ok::<(), thoughtloom::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    overrides: Overrides,
    config_file: Option<PathBuf>,
    reads_usual_config: bool,
    registry: Registry,
    listener: Listener,
}

impl Loom {
    /// Starts setting one up.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

impl Builder {
    /// Sets the model: `PROVIDER/NAME`, such as `ollama/qwen3` or `local/./model.gguf`, or a configured name.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.overrides.model = Some(model.into());
        self
    }

    /// Sets the address of the model's server. With `openai/NAME`, any compatible server will do.
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.overrides.base_url = Some(url.into());
        self
    }

    /// Sets the model's key, which otherwise comes from its provider's usual variable.
    pub fn api_key(mut self, key: impl AsRef<str>) -> Self {
        self.overrides.api_key = Some(ApiKey::new(key.as_ref()));
        self
    }

    /// Sets what the model charges, in dollars for a million tokens. Most hosted models' prices are built in.
    pub fn price(mut self, input: f64, output: f64) -> Self {
        self.overrides.price = Some(Price::new(input, output));
        self
    }

    /// Caps each reply, thinking included.
    pub fn max_output_tokens(mut self, tokens: u32) -> Self {
        self.overrides.max_output_tokens = Some(tokens);
        self
    }

    /// Sets the context window of the embedded model or of Ollama.
    pub fn context_window(mut self, tokens: u32) -> Self {
        self.overrides.context_window = Some(tokens);
        self
    }

    /// Sets the embedded model's threads. The default is one for each physical core.
    pub fn threads(mut self, threads: u32) -> Self {
        self.overrides.threads = Some(threads);
        self
    }

    /// Sets how much models think before they reply. By default a hosted model decides, and the embedded one does not.
    pub fn thinking(mut self, thinking: Thinking) -> Self {
        self.overrides.thinking = Some(thinking);
        self
    }

    /// Sets one of a hosted model's own parameters, such as `top_k`. Every call carries it.
    pub fn param(mut self, name: impl Into<String>, value: impl Into<serde_json::Value>) -> Self {
        self.overrides.params.insert(name.into(), value.into());
        self
    }

    /// Limits the calls in flight, over all questions and models. The default is 16, or 4 on Ollama.
    pub fn concurrency(mut self, calls: usize) -> Self {
        self.overrides.concurrency = Some(calls);
        self
    }

    /// Limits each question.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.overrides.budget = budget;
        self
    }

    /// Sets a seed. Another seed gives other samples, and misses the cache.
    pub fn seed(mut self, seed: u64) -> Self {
        self.overrides.seed = Some(seed);
        self
    }

    /// Turns the call cache on or off. With it, a question that is asked again is replayed from disk.
    pub fn cache(mut self, is_on: bool) -> Self {
        self.overrides.cache = Some(is_on);
        self
    }

    /// Keeps models and the cache in this folder, rather than in `THOUGHTLOOM_HOME` or the platform's usual folders.
    pub fn home(mut self, folder: impl Into<PathBuf>) -> Self {
        self.overrides.home = Some(folder.into());
        self
    }

    /// Reads named models, prices, agents and defaults from a TOML file.
    pub fn config_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.config_file = Some(path.into());
        self
    }

    /// Gives one agent a model of its own. One of the main model's provider is called at the same address.
    pub fn agent_model(mut self, agent: impl Into<String>, model: impl Into<String>) -> Self {
        self.overrides.agents.entry(agent.into()).or_default().model = Some(model.into());
        self
    }

    /// Replaces one agent's instruction. The question, the work so far and the reply's shape are still sent.
    pub fn agent_instruction(mut self, agent: impl Into<String>, instruction: impl Into<String>) -> Self {
        self.overrides.agents.entry(agent.into()).or_default().instruction = Some(instruction.into());
        self
    }

    /// Sets how much one agent thinks, whatever the others do.
    pub fn agent_thinking(mut self, agent: impl Into<String>, thinking: Thinking) -> Self {
        self.overrides.agents.entry(agent.into()).or_default().thinking = Some(thinking);
        self
    }

    /// Has `auto` hand a question whose vote stays open to this model. It is the model of the agent `escalate`.
    pub fn escalate_to(self, model: impl Into<String>) -> Self {
        self.agent_model(thoughtloom_strategies::ESCALATE, model)
    }

    /// Adds a tool, for `react`, `agot:tools=on` and strategies of your own.
    pub fn tool(mut self, tool: impl Tool + 'static) -> Self {
        self.overrides.tools.own.push(AnyTool::new(tool));
        self
    }

    /// Adds the tools of an MCP server. The command is split as a shell would split it, and is run with this process's environment.
    pub fn mcp(mut self, command: impl Into<String>) -> Self {
        self.overrides.tools.mcp_commands.push(command.into());
        self
    }

    /// Sets how long a tool may take for a call, and an MCP server to start. The default is 30 seconds.
    pub fn tool_timeout(mut self, limit: Duration) -> Self {
        self.overrides.tools.timeout = Some(limit);
        self
    }

    /// Runs programs in another executable that holds this library, such as the `thoughtloom` command.
    ///
    /// By default the running one is started again. That cannot work where the library is loaded into another program.
    pub fn sandbox_executable(mut self, path: impl Into<PathBuf>) -> Self {
        self.overrides.tools.sandbox.executable = Some(path.into());
        self
    }

    /// Takes the command's defaults: the user's usual configuration file is read if it exists, and the cache is on.
    pub fn user_defaults(mut self) -> Self {
        self.reads_usual_config = true;
        self.overrides.caches_by_default = true;
        self
    }

    /// Sets the strategies that can be named. The default is [`Registry::built_in`].
    pub fn registry(mut self, registry: Registry) -> Self {
        self.registry = registry;
        self
    }

    /// Hears of downloads, of evaluations' progress, and of what the user should know. It must be quick.
    pub fn on_progress(mut self, listen: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        self.listener = Listener::new(listen);
        self
    }

    /// Checks the settings and makes the models ready. The embedded model is downloaded on its first use.
    pub async fn build(self) -> Result<Loom, Error> {
        let loom = self.build_lazily()?;
        loom.start(loom.0.overrides.plan(&loom.0.config, |_| true)?).await?;
        Ok(loom)
    }

    /// Only reads the configuration. Each model is checked and made ready when it is first needed.
    pub fn build_lazily(mut self) -> Result<Loom, Error> {
        // A clone of this builder may have been given other tools.
        self.overrides.tools.started = Default::default();
        let mut config_file = self.config_file;
        if config_file.is_none() && self.reads_usual_config {
            config_file = Some(Home::find(self.overrides.home.as_deref())?.config_file).filter(|file| file.exists());
        }
        let config = config_file.as_deref().map(Config::read).transpose()?.unwrap_or_default();
        let setup = Setup {
            overrides: self.overrides,
            config,
            config_file,
            registry: self.registry,
            listener: self.listener,
            ..Setup::default()
        };
        Ok(Loom(setup.into()))
    }
}

/// Without the address, which may hold a password.
impl std::fmt::Debug for Builder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Overrides { model, budget, .. } = &self.overrides;
        f.debug_struct("Builder").field("model", model).field("budget", budget).finish_non_exhaustive()
    }
}
