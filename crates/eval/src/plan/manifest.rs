//! The arms of a round as plain data, from which a worker makes them again.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use thoughtloom_core::{AnyStrategy, FileContent, Registry, Strategy};
use thoughtloom_runner::{Assigner, Assignment, Job, JournalEntry};

use super::arms::Arm;
use super::evaluation::EvalModels;
use super::method::{ItemSetup, Method};
use crate::framing::Framing;
use crate::item::GraphForm;
use crate::scorer::{AnyScorer, BuiltInScorer, Judge, Scoring};

/// It names the models, and holds none of their settings.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Manifest {
    arms: BTreeMap<i64, ListedArm>,
    /// What the strategies' settings name, by path.
    files: BTreeMap<String, FileContent>,
}

#[derive(Debug, Serialize, Deserialize)]
struct ListedArm {
    strategy: String,
    prompt_version: u32,
    model: String,
    form: GraphForm,
    metrics: Vec<String>,
    framing: Framing,
    /// Their identities.
    scorers: Vec<String>,
}

pub(super) fn of(arms: &[Arm]) -> Value {
    let mut manifest = Manifest::default();
    for arm in arms {
        let Method { strategy, model, setup: ItemSetup { form, framing, scoring }, .. } = &*arm.method;
        let info = strategy.info();
        manifest.files.extend(info.files.into_iter().map(|file| (file.path, file.content)));
        let listed = ListedArm {
            strategy: strategy.name(),
            prompt_version: info.prompt_version,
            model: model.name.clone(),
            form: *form,
            metrics: scoring.metrics.clone(),
            framing: framing.clone(),
            scorers: scoring.scorers.iter().map(AnyScorer::identity).collect(),
        };
        manifest.arms.insert(arm.id, listed);
    }
    serde_json::json!(manifest)
}

/// Makes a round's arms from this machine's models, strategies and scorers, or says which of them it lacks.
pub fn assigner(
    manifest: Value,
    models: &EvalModels,
    registry: &Registry,
    scorers: &[AnyScorer],
) -> Result<Box<dyn Assigner>, String> {
    let manifest: Manifest = serde_json::from_value(manifest).map_err(|_| "the run's list of arms is damaged")?;
    let mut methods = HashMap::new();
    for (&id, arm) in &manifest.arms {
        let model = models.answering.iter().find(|model| model.name == arm.model);
        let model = model.ok_or_else(|| format!("the run has no settings for {}", arm.model))?;
        let strategy = manifest.strategy_of(arm, registry)?;
        let scorers = arm.scorers.iter().map(|identity| find_scorer(identity, scorers)).collect::<Result<_, _>>()?;
        let scoring = Scoring { metrics: arm.metrics.clone(), scorers };
        let setup = ItemSetup { form: arm.form, framing: arm.framing.clone(), scoring };
        methods.insert(id, Method::new(strategy, model, setup, models));
    }
    Ok(Box::new(MethodsByArm(methods)))
}

impl Manifest {
    fn strategy_of(&self, arm: &ListedArm, registry: &Registry) -> Result<AnyStrategy, String> {
        let open =
            |path: &str| self.files.get(path).cloned().ok_or_else(|| format!("the run has nothing for {path:?}"));
        let strategy = arm.strategy.parse().and_then(|spec| registry.build_opening(&spec, &open));
        let strategy = strategy.map_err(|error| format!("the worker cannot build {}: {error}", arm.strategy))?;
        if strategy.info().prompt_version != arm.prompt_version {
            return Err(format!(
                "the run has other prompts for {}; give the workers the submitter's build",
                arm.strategy
            ));
        }
        Ok(strategy)
    }
}

fn find_scorer(identity: &str, scorers: &[AnyScorer]) -> Result<AnyScorer, String> {
    let built_in = BuiltInScorer::from_identity(identity).map(AnyScorer::new);
    let mut known = scorers.iter().cloned().chain([AnyScorer::new(Judge)]).chain(built_in);
    let found = known.find(|scorer| scorer.identity() == identity);
    found.ok_or_else(|| format!("the worker has no scorer {identity}; add it to the worker"))
}

#[derive(Debug)]
struct MethodsByArm(HashMap<i64, Arc<Method>>);

impl Assigner for MethodsByArm {
    fn assign(&self, job: Job, item: &RawValue, entries: Vec<JournalEntry>) -> Option<Assignment> {
        Some(self.0.get(&job.arm)?.assign(job, serde_json::from_str(item.get()).ok()?, entries))
    }
}
