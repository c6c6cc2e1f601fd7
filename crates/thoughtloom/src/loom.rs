//! What questions, evaluations and servers start from.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use thoughtloom_core::{AnyStrategy, RunSettings, Strategy, StrategyInfo};
use tokio::sync::OnceCell;

use crate::config::Config;
use crate::error::Error;
use crate::models::{ModelsByName, SharedResources, memory_note};
use crate::overrides::Overrides;
use crate::plan::Plan;
use crate::progress::{Listener, Progress};
use crate::registry::Registry;

const DEFAULT_STRATEGY: &str = "agot";

/// A model, a budget and the strategies that can be named: ready for questions, evaluations and serving.
///
/// Clones share the model, its cache and its limit on calls in flight, and can ask at the same time.
#[derive(Clone)]
pub struct Loom(pub(crate) Arc<Setup>);

#[derive(Default)]
pub(crate) struct Setup {
    pub overrides: Overrides,
    pub config: Config,
    pub config_file: Option<PathBuf>,
    pub registry: Registry,
    pub listener: Listener,
    /// Each embedded model is loaded once, whatever it is used for.
    pub embedded: ModelsByName,
    /// Those of single questions. Evaluations and servers have their own.
    pub resources: OnceCell<SharedResources>,
    pub has_noted_memory: AtomicBool,
}

impl Loom {
    /// The name of its main model.
    pub fn model(&self) -> &str {
        self.0.overrides.main_model(&self.0.config)
    }

    /// The seed that was set or configured, if any was.
    pub fn seed(&self) -> Option<u64> {
        self.0.overrides.seed.or(self.0.config.defaults.seed)
    }

    /// Whether its questions use the call cache.
    pub fn is_cached(&self) -> bool {
        self.0.overrides.is_cached(&self.0.config)
    }

    /// The strategies that it can name.
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    /// Builds one of them from a spec, such as `agot:max_depth=2`.
    pub fn strategy(&self, spec: &str) -> Result<AnyStrategy, Error> {
        self.0.registry.build(&spec.parse()?)
    }

    /// The configured strategy, or else `agot`.
    pub fn default_strategy(&self) -> Result<AnyStrategy, Error> {
        self.strategy(self.configured_strategy().as_deref().unwrap_or(DEFAULT_STRATEGY))
    }

    /// The spec of the strategy that the configuration gives the main model or every model, if it gives one.
    pub fn configured_strategy(&self) -> Option<String> {
        let config = &self.0.config;
        config.model(self.model()).strategy.or(config.defaults.strategy.clone())
    }

    /// Starts the models of a question, unless an earlier one has.
    pub(crate) async fn start(&self, plan: Plan) -> Result<RunSettings, Error> {
        let resources = self.0.resources.get_or_try_init(async || self.resources_for(&plan)).await?;
        plan.start(resources).await
    }

    /// A cache and a limit on calls in flight, which share nothing with any others.
    pub(crate) fn resources_for(&self, plan: &Plan) -> Result<SharedResources, Error> {
        plan.resources(self.0.embedded.clone(), self.0.listener.clone())
    }

    /// For when the default model is about to be used.
    pub(crate) fn note_if_default_is_small(&self) {
        if self.0.overrides.named_model(&self.0.config).is_none()
            && !self.0.has_noted_memory.swap(true, Ordering::Relaxed)
            && let Some(note) = memory_note()
        {
            self.0.listener.tell(Progress::Note(&note));
        }
    }

    /// Refuses an agent under `[agents]` that neither the registry's strategies nor `others` have.
    pub(crate) fn check_configured_agents(&self, others: &[StrategyInfo]) -> Result<(), Error> {
        let Setup { config, config_file: Some(path), registry, .. } = &*self.0 else { return Ok(()) };
        if config.agents.is_empty() {
            return Ok(());
        }
        let registered: Vec<_> =
            registry.defaults()?.iter().map(|strategy| (strategy.name(), strategy.info())).collect();
        let is_known = |agent: &str| {
            let mut all = registered.iter().map(|(_, info)| info).chain(others);
            agent == thoughtloom_strategies::READER || all.any(|info| info.may_have_agent(agent))
        };
        let Some(unknown) = config.agents.keys().find(|agent| !is_known(agent)) else { return Ok(()) };
        let known: Vec<_> =
            registered.iter().map(|(name, info)| format!("{name} has {}", info.agents.join(", "))).collect();
        Err(Error::in_file(path, format_args!("no strategy has an agent {unknown:?}: {}", known.join("; "))))
    }
}

/// Says so if an agent is changed that none of the strategies of `owner` has.
pub(crate) fn unknown_agent(changed: &[String], owner: &str, strategies: &[StrategyInfo]) -> Option<String> {
    let unknown = changed.iter().find(|agent| !strategies.iter().any(|info| info.may_have_agent(agent)))?;
    let mut known = Vec::<&str>::new();
    for agent in strategies.iter().flat_map(|info| &info.agents) {
        if !known.contains(&agent.as_str()) {
            known.push(agent);
        }
    }
    Some(format!("{owner} has no agent {unknown:?}; it has {}", known.join(", ")))
}

impl std::fmt::Debug for Loom {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loom").field("model", &self.model()).finish_non_exhaustive()
    }
}
