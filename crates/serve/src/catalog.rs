//! From the model name in a request to a strategy and a model.
//!
//! A client's name is only ever looked up, or sent to the main upstream as text. It is never read as a provider, an
//! address or a path.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use thoughtloom_core::{RunSettings, Strategy, lock};
use thoughtloom_providers::Proxy;
use thoughtloom_strategies::{BuiltIn, STRATEGIES, Setting, SpecError, parse};

use crate::error::{ApiError, Result};

/// After this many, the upstream's other models are forgotten and made again as needed.
const MOST_SIBLINGS: usize = 64;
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
    pub strategy: Option<Arc<BuiltIn>>,
}

/// Makes the settings for another model of the main upstream, or says why it cannot be used.
pub type OtherModels = Box<dyn Fn(&str) -> Result<RunSettings, String> + Send + Sync>;

/// Everything that a model name can stand for.
pub struct Catalog {
    /// The main one first.
    backends: Vec<Arc<Backend>>,
    /// Configured names that cannot be served. They are not passed on, since they stand for another model.
    withheld: Vec<String>,
    make_sibling: OtherModels,
    siblings: Mutex<HashMap<String, RunSettings>>,
    max_depth: usize,
}

/// What a name stands for.
pub(crate) struct Target {
    pub backend: Arc<Backend>,
    /// The name that its upstream knows, if that is not the backend's own model.
    pub other_model: Option<String>,
    pub strategy: Option<Spec>,
}

/// A strategy, and the settings that its name spells out.
pub(crate) struct Spec {
    strategy: Arc<BuiltIn>,
    settings: String,
}

impl Spec {
    fn new(strategy: Arc<BuiltIn>, name: &str) -> Self {
        Self { strategy, settings: name.split_once(':').map_or("", |(_, settings)| settings).into() }
    }

    /// The same with one more setting, unless its name has that already.
    fn or_with(&self, key: &str, value: impl std::fmt::Display) -> Result<Self> {
        let mut keys = self.settings.split(',').filter_map(|setting| Some(setting.split_once('=')?.0.trim()));
        let more =
            if keys.any(|given| given.replace('-', "_") == key) { String::new() } else { format!("{key}={value}") };
        let name = format!("{}:{},{more}", self.strategy.entry().name, self.settings);
        Ok(Self::new(self.strategy.respecified(&name).map_err(misnamed)?.into(), &name))
    }

    /// A temperature in the name beats that of the request.
    pub fn build(&self, temperature: Option<f64>) -> Result<Arc<BuiltIn>> {
        let Some(temperature) = temperature else { return Ok(self.strategy.clone()) };
        Ok(self.or_with("temperature", temperature)?.strategy)
    }

    fn is_deeper_than(&self, limit: usize) -> bool {
        let is_deeper = |setting: &Setting| {
            setting.name == "max_depth" && setting.value.parse().is_ok_and(|depth: usize| depth > limit)
        };
        self.strategy.settings().iter().any(is_deeper)
    }
}

fn misnamed(error: SpecError) -> ApiError {
    ApiError::invalid("model", format_args!("names a strategy wrongly: {error}"))
}

impl Catalog {
    /// Clients may nest graphs `max_depth` deep.
    pub fn new(
        main: Backend,
        others: Vec<Backend>,
        withheld: Vec<String>,
        make_sibling: OtherModels,
        max_depth: usize,
    ) -> Self {
        Self {
            backends: [main].into_iter().chain(others).map(Arc::new).collect(),
            withheld,
            make_sibling,
            siblings: Mutex::default(),
            max_depth,
        }
    }

    /// The names to offer.
    pub(crate) fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = STRATEGIES.iter().map(|entry| entry.name.to_owned()).collect();
        for backend in &self.backends {
            let on_it = ["agot", "auto"].map(|strategy| format!("{strategy}/{}", backend.name));
            let own = [backend.name.clone()].into_iter().chain(
                backend
                    .upstream
                    .as_ref()
                    .map(|upstream| upstream.model().into())
                    .filter(|_| Arc::ptr_eq(backend, &self.backends[0])),
            );
            for name in own.chain(on_it) {
                names.extend((!names.contains(&name)).then_some(name));
            }
        }
        names
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Target> {
        if name.is_empty() || name.ends_with('/') || name.len() > LONGEST_NAME {
            return Err(ApiError::invalid("model", "must be a name; GET /v1/models lists some"));
        }
        if let Some(backend) = self.named(name) {
            return Ok(Target {
                backend: backend.clone(),
                other_model: None,
                strategy: backend.strategy.as_ref().map(|strategy| Spec::new(strategy.clone(), &strategy.name())),
            });
        }
        let main = self.backends[0].clone();
        let (spec, model) = name.split_once('/').map_or((name, None), |(spec, model)| (spec, Some(model)));
        let method = spec.split(':').next().unwrap_or_default();
        let is_strategy = STRATEGIES.iter().any(|entry| entry.name.eq_ignore_ascii_case(method));
        let plain = model.filter(|_| is_strategy).unwrap_or(name);
        if self.withheld.iter().any(|withheld| withheld == plain) {
            return Err(ApiError::unknown_model(format_args!(
                "{plain:?} is configured but not served; see the server's log"
            )));
        }
        if !is_strategy {
            return Ok(Target { backend: main, other_model: Some(name.into()), strategy: None });
        }
        let mut spec = Spec::new(parse(spec).map_err(misnamed)?.into(), spec);
        if spec.is_deeper_than(self.max_depth) {
            spec = spec.or_with("max_depth", self.max_depth)?;
        }
        if spec.is_deeper_than(self.max_depth) {
            return Err(ApiError::invalid(
                "model",
                format_args!("asks for a max_depth above this server's limit of {}", self.max_depth),
            ));
        }
        Ok(match model.map(|model| (model, self.named(model))) {
            Some((_, Some(backend))) => Target { backend: backend.clone(), other_model: None, strategy: Some(spec) },
            other => Target { backend: main, other_model: other.map(|(model, _)| model.into()), strategy: Some(spec) },
        })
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
        if let Some(known) = lock(&self.siblings).get(model) {
            return Ok(known.clone());
        }
        let run = (self.make_sibling)(model).map_err(ApiError::unknown_model)?;
        let mut siblings = lock(&self.siblings);
        if siblings.len() == MOST_SIBLINGS {
            siblings.clear();
        }
        siblings.insert(model.clone(), run.clone());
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
