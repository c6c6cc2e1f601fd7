//! From the model name in a request to a strategy and a model.
//!
//! A client's name is only ever looked up, or sent to the main upstream as text. It is never read as a provider, an
//! address or a path.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use thoughtloom_core::{AnyStrategy, Registry, RunSettings, SpecError, Strategy, StrategySpec, lock};
use thoughtloom_providers::Proxy;

use crate::error::{ApiError, Result};

/// After this many, the upstream's other models are forgotten and made again as needed.
const MOST_OTHER_MODELS: usize = 64;
const LONGEST_NAME: usize = 256;

/// A model that the operator has set up.
#[derive(Debug)]
pub struct Backend {
    /// What clients call it.
    pub name: String,
    /// Its agents, and the budget for each question.
    pub run: RunSettings,
    /// Its server's own OpenAI-style routes. The embedded model has none.
    pub upstream: Option<Proxy>,
    /// The strategy that its name stands for, if any.
    pub strategy: Option<AnyStrategy>,
}

/// Makes the settings for another model of the main upstream, or says why it cannot be used.
pub type OtherModels = Box<dyn Fn(&str) -> Result<RunSettings, String> + Send + Sync>;

/// The strategies that clients may name.
#[derive(Debug)]
pub struct ServedStrategies {
    /// All of them.
    pub registry: Registry,
    /// Those that the list of models also shows on each model, as `NAME/MODEL`.
    pub featured: Vec<String>,
    /// The most that a client may give as a strategy's `max_depth`.
    pub max_depth: usize,
}

/// Everything that a model name can stand for.
pub struct Catalog {
    /// The main one first.
    backends: Vec<Arc<Backend>>,
    /// Configured names that cannot be served. They are not passed on, since they stand for another model.
    withheld: Vec<String>,
    make_other_model: OtherModels,
    other_models: Mutex<HashMap<String, RunSettings>>,
    strategies: ServedStrategies,
}

/// What a name stands for.
pub(crate) struct Target {
    pub backend: Arc<Backend>,
    /// The name that its upstream knows, if that is not the backend's own model.
    pub other_model: Option<String>,
    pub strategy: Option<NamedStrategy>,
}

/// A strategy, and the settings that its name spells out.
pub(crate) struct NamedStrategy {
    pub strategy: AnyStrategy,
    spec: StrategySpec,
}

fn misnamed(error: SpecError) -> ApiError {
    ApiError::invalid("model", format_args!("names a strategy wrongly: {error}"))
}

impl Catalog {
    /// A name that is none of these is taken for a model of `main`'s upstream.
    pub fn new(
        main: Backend,
        others: Vec<Backend>,
        withheld: Vec<String>,
        make_other_model: OtherModels,
        strategies: ServedStrategies,
    ) -> Self {
        let backends = [main].into_iter().chain(others).map(Arc::new).collect();
        Self { backends, withheld, make_other_model, other_models: Mutex::default(), strategies }
    }

    /// The names to offer.
    pub(crate) fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.strategies.registry.names().map(String::from).collect();
        for (position, backend) in self.backends.iter().enumerate() {
            names.push(backend.name.clone());
            if let (0, Some(upstream)) = (position, &backend.upstream) {
                names.push(upstream.model().into());
            }
            names.extend(self.strategies.featured.iter().map(|strategy| format!("{strategy}/{}", backend.name)));
        }
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        names
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Target> {
        if name.is_empty() || name.ends_with('/') || name.len() > LONGEST_NAME {
            return Err(ApiError::invalid("model", "must be a name; GET /v1/models lists some"));
        }
        if let Some(backend) = self.named(name) {
            let mut target = Target { backend: backend.clone(), other_model: None, strategy: None };
            if let Some(strategy) = backend.strategy.clone() {
                target.strategy = Some(NamedStrategy { spec: strategy.name().parse().map_err(misnamed)?, strategy });
            }
            return Ok(target);
        }
        let (spec, model) = name.split_once('/').map_or((name, None), |(spec, model)| (spec, Some(model)));
        let is_strategy = self.strategies.registry.contains(spec.split(':').next().unwrap_or_default());
        let plain = model.filter(|_| is_strategy).unwrap_or(name);
        if self.withheld.iter().any(|withheld| withheld == plain) {
            let problem = format_args!("{plain:?} is configured but not served; see the server's log");
            return Err(ApiError::unknown_model(problem));
        }
        let main = self.backends[0].clone();
        if !is_strategy {
            return Ok(Target { backend: main, other_model: Some(name.into()), strategy: None });
        }
        let strategy = Some(self.build_within_limit(spec.parse().map_err(misnamed)?)?);
        Ok(match model.and_then(|model| self.named(model)) {
            Some(backend) => Target { backend: backend.clone(), other_model: None, strategy },
            None => Target { backend: main, other_model: model.map(String::from), strategy },
        })
    }

    /// A default that is too deep is lowered, and a depth that the client asked for is refused.
    fn build_within_limit(&self, mut spec: StrategySpec) -> Result<NamedStrategy> {
        let ServedStrategies { registry, max_depth, .. } = &self.strategies;
        let mut strategy = registry.build(&spec).map_err(misnamed)?;
        let depth = strategy.info().setting("max_depth").and_then(|setting| setting.value.parse::<usize>().ok());
        if depth.is_some_and(|depth| depth > *max_depth) {
            if spec.get("max_depth").is_some() {
                let problem = format_args!("asks for a max_depth above this server's limit of {max_depth}");
                return Err(ApiError::invalid("model", problem));
            }
            spec.set("max_depth", max_depth);
            strategy = registry.build(&spec).map_err(misnamed)?;
        }
        Ok(NamedStrategy { strategy, spec })
    }

    /// The strategy at a request's temperature, unless its name gives one. `None` if it has no such setting.
    pub(crate) fn at_temperature(&self, named: &NamedStrategy, temperature: f64) -> Result<Option<AnyStrategy>> {
        let info = named.strategy.info();
        if info.setting("temperature").is_none() {
            return Ok(None);
        }
        let mut spec = named.spec.clone();
        spec.set_if_absent("temperature", temperature);
        self.strategies.registry.build_from_files(&spec, &info.files).map(Some).map_err(misnamed)
    }

    /// The settings with which to call a target's model.
    pub(crate) fn run_for(&self, target: &Target) -> Result<RunSettings> {
        let Some(model) = target.other_model.as_ref() else { return Ok(target.backend.run.clone()) };
        match &target.backend.upstream {
            Some(upstream) if upstream.model() != model => {}
            None if target.strategy.is_some() => {
                return Err(ApiError::unknown_model(format_args!(
                    "this server has no model {model:?}; GET /v1/models lists those that it has"
                )));
            }
            _ => return Ok(target.backend.run.clone()),
        }
        if let Some(known) = lock(&self.other_models).get(model) {
            return Ok(known.clone());
        }
        let run = (self.make_other_model)(model).map_err(ApiError::unknown_model)?;
        let mut other_models = lock(&self.other_models);
        if other_models.len() == MOST_OTHER_MODELS {
            other_models.clear();
        }
        other_models.insert(model.clone(), run.clone());
        Ok(run)
    }

    fn named(&self, name: &str) -> Option<&Arc<Backend>> {
        self.backends.iter().find(|backend| backend.name == name)
    }
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Catalog").field("backends", &self.backends).finish_non_exhaustive()
    }
}
