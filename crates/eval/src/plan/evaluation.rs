//! An evaluation, as data.

use std::collections::BTreeMap;
use std::sync::Arc;

use thoughtloom_core::{AnyStrategy, Model, Registry, RunSettings, Strategy, StrategySpec};
use thoughtloom_graphs::Representation;

use crate::data::Dataset;

/// What to run.
#[derive(Debug)]
pub struct Evaluation {
    /// The datasets, whose names differ.
    pub datasets: Vec<Dataset>,
    /// The strategies, whose names differ.
    pub strategies: Vec<AnyStrategy>,
    /// The models.
    pub models: EvalModels,
    /// How graphs are shown. If there are none, each dataset's own forms are used.
    pub representations: Vec<Representation>,
    /// How often each arm answers each item.
    pub repeats: u32,
    /// Whether items that failed are run again, as those that met an outage always are.
    pub retries_failed: bool,
    /// How each strategy gets a rival of equal cost, if it does.
    pub equal_cost: Option<EqualCost>,
    /// Builds those rivals, and knows the strategies that only the run file names.
    pub registry: Registry,
}

impl Evaluation {
    pub(super) fn prompt_version(&self, name: &str) -> Option<u32> {
        prompt_version(name, &self.strategies, &self.registry)
    }
}

/// The version of the prompts of the strategy that a run file calls `name`, if it is among these or in the registry.
pub fn prompt_version(name: &str, strategies: &[AnyStrategy], registry: &Registry) -> Option<u32> {
    let registered = || {
        let spec: StrategySpec = name.parse().ok()?;
        registry.build(&StrategySpec::new(spec.name())).ok()
    };
    let strategy = strategies.iter().find(|strategy| strategy.name() == name).cloned().or_else(registered)?;
    Some(strategy.info().prompt_version)
}

/// A rival is a vote, with as many samples as a strategy's measured spend would buy.
#[derive(Debug)]
pub struct EqualCost {
    /// The strategy whose spend is what one sample costs.
    pub sample: AnyStrategy,
    /// The vote, but for its setting `samples`.
    pub vote: StrategySpec,
    /// The most that this setting may be.
    pub most_samples: usize,
    /// The names of the strategies that get no rival.
    pub exempt: Vec<String>,
}

/// The running models of an evaluation.
#[derive(Debug)]
pub struct EvalModels {
    /// Those that answer, whose names differ. There is at least one.
    pub answering: Vec<Arc<ModelSetup>>,
    /// The one that a scorer calls.
    pub judge: Option<RunSettings>,
}

impl EvalModels {
    /// With no judge, a scorer calls the first model, so that every arm is scored alike.
    pub(super) fn for_scorers(&self) -> RunSettings {
        self.judge.clone().unwrap_or_else(|| {
            let first = &self.answering[0].settings;
            RunSettings { seed: first.seed, ..RunSettings::new(first.models.main.clone()) }
        })
    }
}

/// A model, with its agents and the budget for each question.
#[derive(Debug)]
pub struct ModelSetup {
    /// What the user called it.
    pub name: String,
    /// Its settings.
    pub settings: RunSettings,
    /// The adapters that the strategies name, by their paths.
    pub adapters: BTreeMap<String, Arc<dyn Model>>,
    /// The same settings as a configuration, without secrets, for a report to hand back.
    pub configuration: String,
}

impl ModelSetup {
    /// Its settings, with a strategy's adapters as the models of their agents.
    pub(super) fn settings_for(&self, strategy: &AnyStrategy) -> RunSettings {
        let mut models = self.settings.models.clone();
        for adapter in strategy.info().adapters() {
            models.agents.entry(adapter.agent.into()).or_default().model = self.adapters.get(&adapter.path).cloned();
        }
        RunSettings { models, ..self.settings.clone() }
    }
}
