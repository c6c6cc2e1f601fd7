//! Starting the models that a server offers.

use std::path::Path;

use thoughtloom_core::{AgentModels, RunSettings, Strategy, StrategyInfo, StrategySpec};
use thoughtloom_hints::Hint;
use thoughtloom_providers::{Endpoint, Proxy};
use thoughtloom_serve::{Backend, Catalog, OtherModels, ServedStrategies};

use super::builder::Server;
use crate::config::Config;
use crate::error::{Error, IntoError};
use crate::loom::unknown_agent;
use crate::models::{ModelPlan, SharedResources};
use crate::progress::Progress;
use crate::registry::Registry;

/// A small model calls nearly everything complex, and 140 calls would keep a client waiting for long.
const EMBEDDED_CALL_LIMIT: u64 = 30;
/// Enough for the paper's 140 calls and for asking again, but not for a client's `samples=1024`.
const HOSTED_CALL_LIMIT: u64 = 200;
/// The list of models shows these on each model.
const FEATURED: [&str; 2] = ["agot", "auto"];

struct StartedModel {
    backend: Backend,
    /// `None` for the embedded model.
    endpoint: Option<Endpoint>,
    resources: SharedResources,
}

impl Server {
    /// The models that were named, and the configured hosted ones. No other embedded model is downloaded or loaded.
    pub(super) async fn catalog(&self) -> Result<Catalog, Error> {
        let setup = &self.loom.0;
        let registry = self.registry()?;
        let strategies: Vec<_> = registry.defaults()?.iter().map(Strategy::info).collect();
        self.loom.check_configured_agents(&strategies)?;
        let mut named: Vec<_> = self.models.iter().map(String::as_str).collect();
        if named.is_empty() {
            self.loom.note_if_default_is_small();
            named.push(self.loom.model());
        }

        let main = self.start(named[0], &named, &strategies).await?;
        let mut others = Vec::new();
        for name in &named[1..] {
            others.push(self.start(name, &named, &strategies).await?.backend);
        }
        let mut withheld = Vec::new();
        for (name, settings) in &setup.config.models {
            if named.contains(&name.as_str()) {
                continue;
            }
            let started = if settings.is_embedded() {
                Err(Error::input(format_args!("name it with {} to load it", Hint::Model)))
            } else {
                self.start(name, &named, &strategies).await
            };
            match started {
                Ok(started) => others.push(started.backend),
                Err(error) => {
                    setup.listener.tell(Progress::Note(&format!("{name} is not served: {error}")));
                    withheld.push(name.clone());
                }
            }
        }

        let registry = registry.0;
        let featured = FEATURED.into_iter().filter(|name| registry.contains(name)).map(String::from).collect();
        let served = ServedStrategies { registry, featured, max_depth: self.max_depth };
        let other_models = other_models(&main, setup.config.clone());
        Ok(Catalog::new(main.backend, others, withheld, other_models, served))
    }

    /// The loom's strategies, and any workflow under the name of its file.
    fn registry(&self) -> Result<Registry, Error> {
        let registry = self.loom.registry().clone();
        let spec = self.strategy.as_deref().map(str::parse::<StrategySpec>).transpose()?;
        let Some(spec) = spec.filter(StrategySpec::is_workflow) else { return Ok(registry) };
        let workflow = registry.build(&spec)?;
        let name = Path::new(spec.name()).file_stem().unwrap_or_default().to_string_lossy();
        let registered = registry.register(&name, move |_| Ok(workflow.clone()));
        registered.map_err(|error| Error::in_file(Path::new(spec.name()), error))
    }

    /// Each model has slots of its own, so that one which is slow or rate-limited holds up no other.
    async fn start(&self, name: &str, named: &[&str], strategies: &[StrategyInfo]) -> Result<StartedModel, Error> {
        let setup = &self.loom.0;
        let spec = self.strategy.clone().filter(|_| name == named[0]).or(setup.config.model(name).strategy);
        let strategy = spec.map(|spec| self.loom.strategy(&spec)).transpose()?;
        let mut overrides = setup.overrides.for_one_of(named, name, &setup.config);
        overrides.cache = Some(self.is_cached);
        if let Some(strategy) = &strategy {
            overrides = overrides.with_adapters_of(&strategy.info());
        }
        let strategies: Vec<_> = strategies.iter().cloned().chain(strategy.as_ref().map(Strategy::info)).collect();
        if let Some(problem) = unknown_agent(&overrides.changed_agents(&setup.config), "the server", &strategies) {
            return Err(Error::input(problem));
        }
        let mut plan =
            overrides.plan(&setup.config, |agent| strategies.iter().any(|info| info.may_have_agent(agent)))?;
        let endpoint = match plan.main_model() {
            ModelPlan::Hosted(endpoint) => Some(Endpoint::clone(endpoint)),
            ModelPlan::Local(_) => None,
        };
        plan.budget.max_calls.get_or_insert(if endpoint.is_some() { HOSTED_CALL_LIMIT } else { EMBEDDED_CALL_LIMIT });

        let upstream = endpoint.clone().map(Proxy::new).transpose().map_err(IntoError::into_error)?;
        let resources = self.loom.resources_for(&plan)?;
        let run = plan.start(&resources).await?;
        setup.listener.tell(Progress::Status(&format!("{name}, with a budget of {} for each question", run.budget)));
        Ok(StartedModel { backend: Backend { name: name.into(), run, upstream, strategy }, endpoint, resources })
    }
}

/// Other models at the main one's address, under its agents and its budget.
fn other_models(main: &StartedModel, config: Config) -> OtherModels {
    // What is changed under the main model's own name is no part of any other model.
    let mut shared = main.backend.run.clone();
    let own_agents = config.model(&main.backend.name).agents;
    shared.models.agents.retain(|agent, _| !own_agents.contains_key(agent));
    let endpoint = main.endpoint.clone();
    let resources = main.resources.clone();
    Box::new(move |model| {
        let price_of = |name: &str| config.prices.get(name).map(|price| price.0);
        let other = endpoint.as_ref().and_then(|endpoint| endpoint.sibling(model, price_of));
        let other = other.ok_or_else(|| format!("this server's upstream has no model {model:?}"))?;
        if shared.budget.max_cost.is_some() && other.info().price.is_none() {
            return Err(format!("this server limits what a question costs, and has no price for {model:?}"));
        }
        let resources = SharedResources { slots: resources.slots.apart(), ..resources.clone() };
        let main = resources.hosted(other).map_err(|error| error.to_string())?;
        Ok(RunSettings { models: AgentModels { main, ..shared.models.clone() }, ..shared.clone() })
    })
}
