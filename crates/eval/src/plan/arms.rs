//! Working out the arms of an evaluation, and entering them in its run file.

use std::sync::Arc;

use serde_json::json;
use thoughtloom_core::{Agent, ModelInfo, Strategy, short_hash};
use thoughtloom_runner::{ArmName, Registrar, Result, Scope, Setting};

use super::evaluation::{EvalModels, Evaluation, ModelSetup};
use super::method::{ItemSetup, Method};
use crate::data::Dataset;
use crate::item::{GraphForm, Item};
use crate::remark;

/// A dataset, with its ids in the run file.
#[derive(Debug)]
pub(super) struct StoredDataset {
    pub dataset: Dataset,
    pub id: i64,
    pub questions: Vec<i64>,
}

impl StoredDataset {
    pub fn register(dataset: Dataset, models: &EvalModels, registrar: &Registrar<'_>) -> Result<Arc<Self>> {
        if let Some(judge) = models.judge.as_ref().filter(|_| dataset.has_scorer()) {
            let scope = Scope { dataset: &dataset.name, ..Scope::default() };
            registrar.pin(Setting::Judge, scope, &describe(judge.models.main.info()).into())?;
        }
        let ids = dataset.register(registrar)?;
        remark::in_file(registrar.file, &dataset, &ids.questions)?;
        Ok(Arc::new(Self { dataset, id: ids.dataset, questions: ids.questions }))
    }
}

/// One way of answering a dataset.
#[derive(Debug, Clone)]
pub(super) struct Arm {
    pub id: i64,
    pub stored: Arc<StoredDataset>,
    pub method: Arc<Method>,
    /// Whether it also takes the items that their dataset does not have in its form.
    pub takes_all: bool,
}

impl Arm {
    pub fn takes(&self, item: &Item) -> bool {
        self.takes_all || item.forms().any(|form| form == self.method.setup.form)
    }

    /// Enters it in the file, which gives it its id.
    pub fn register(self, registrar: &Registrar<'_>, repeats: u32) -> Result<Self> {
        let strategy = &self.method.strategy.name();
        let model = &self.method.model.name;
        let scope = Scope { strategy, model, ..Scope::default() };
        let info = self.method.strategy.info();
        if let Some(fingerprint) = &info.fingerprint {
            registrar.pin(Setting::Selector, scope, &json!(fingerprint))?;
        }
        if let Some(hash) = info.code_hash {
            registrar.pin(Setting::Code, scope, &json!(hash))?;
        }
        if info.uses_tools {
            let own = self.method.settings.tools.own.iter().filter(|_| info.uses_own_tools);
            let definitions: Vec<_> = own.map(|tool| json!(tool.definition()).to_string()).collect();
            registrar.pin(Setting::Tools, scope, &short_hash(&definitions).into())?;
        }
        let changed = &self.method.settings.models.agents;
        if info.agents.is_empty() {
            // Which of its agents have not been changed is unknown, so the list of the others is pinned.
            registrar.pin(Setting::ChangedAgents, scope, &json!(changed.keys().collect::<Vec<_>>()))?;
        }
        for agent in info.agents.iter().chain(changed.keys().filter(|_| info.agents.is_empty())) {
            let Agent { model, instruction, thinking } = changed.get(agent).cloned().unwrap_or_default();
            let scope = Scope { agent, ..scope };
            registrar.pin(Setting::AgentModel, scope, &model.map(|model| describe(model.info())).into())?;
            registrar.pin(Setting::AgentInstruction, scope, &instruction.map(|text| short_hash([&*text])).into())?;
            registrar.pin(Setting::AgentThinking, scope, &json!(thinking))?;
        }
        let planned = self.stored.dataset.items.iter().filter(|item| self.takes(item)).count() * repeats as usize;
        let ItemSetup { form, framing, .. } = &self.method.setup;
        let name =
            ArmName { dataset: self.stored.id, strategy, model, representation: form.name(), prompt: &framing.name };
        Ok(Self { id: registrar.arm(name, planned)?, ..self })
    }
}

fn describe(model: &ModelInfo) -> String {
    let price = model.price.map_or("no price".into(), |price| json!(price).to_string());
    format!("{} at {price} with {} output tokens", model.identity, model.max_output_tokens)
}

/// Checks every setting against the file, and enters what is new.
pub(super) fn register(evaluation: &Evaluation, datasets: Vec<Dataset>, registrar: &Registrar<'_>) -> Result<Vec<Arm>> {
    let models = &evaluation.models;
    for model in &models.answering {
        register_model(model, registrar)?;
    }
    let mut arms = Vec::new();
    for dataset in datasets {
        let stored = StoredDataset::register(dataset, models, registrar)?;
        for model in &models.answering {
            for strategy in &evaluation.strategies {
                for form in stored.dataset.forms_for(&strategy.info(), &evaluation.representations) {
                    let takes_all = form == GraphForm::Chosen || !evaluation.representations.is_empty();
                    for framing in stored.dataset.framings.iter().cloned() {
                        let setup = ItemSetup { form, framing, scoring: stored.dataset.scoring.clone() };
                        let method = Method::new(strategy.clone(), model, setup, models);
                        arms.push(Arm { id: 0, stored: stored.clone(), method, takes_all });
                    }
                }
            }
        }
    }
    arms.into_iter().map(|arm| arm.register(registrar, evaluation.repeats)).collect()
}

pub(super) fn register_model(
    ModelSetup { name, settings, configuration, .. }: &ModelSetup,
    registrar: &Registrar<'_>,
) -> Result {
    let model = settings.models.main.info();
    let budget = settings.budget;
    let for_run = Scope::default();
    let for_model = Scope { model: name, ..Scope::default() };
    for (setting, scope, value) in [
        (Setting::Seed, for_run, json!(settings.seed)),
        (Setting::MaxCalls, for_run, json!(budget.max_calls)),
        (Setting::MaxToolCalls, for_run, json!(budget.max_tool_calls)),
        (Setting::MaxTotalTokens, for_run, json!(budget.max_total_tokens)),
        (Setting::MaxCost, for_run, json!(budget.max_cost)),
        (Setting::TimeoutSeconds, for_run, json!(budget.timeout.map(|limit| limit.as_secs_f64()))),
        (Setting::Identity, for_model, json!(model.identity)),
        (Setting::MaxOutputTokens, for_model, json!(model.max_output_tokens)),
        (Setting::Price, for_model, json!(model.price)),
        (Setting::Thinking, for_model, json!(settings.models.thinking)),
    ] {
        registrar.pin(setting, scope, &value)?;
    }
    registrar.model(name, configuration)
}
