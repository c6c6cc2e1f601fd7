//! Working out the arms of an evaluation, and entering them in its run file.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;
use thoughtloom_core::{Agent, ModelInfo, Strategy};
use thoughtloom_graphs::{Representation, Shape, Task};
use thoughtloom_strategies::{Table, Trained};

use super::{Evaluation, Method, ModelSetup};
use crate::error::Result;
use crate::store::{ArmName, RunFile, Scope, Setting};
use crate::{Dataset, Form, Item, digest};

/// A dataset, as the run file knows it.
#[derive(Debug)]
pub(super) struct StoredDataset {
    pub dataset: Dataset,
    pub id: i64,
    pub questions: Vec<i64>,
}

/// One way of answering a dataset.
#[derive(Debug, Clone)]
pub(super) struct Arm {
    pub id: i64,
    pub field: Arc<StoredDataset>,
    pub method: Arc<Method>,
    /// Whether it also takes the items that their dataset does not have in its form.
    pub takes_all: bool,
}

impl Arm {
    pub fn takes(&self, item: &Item) -> bool {
        self.takes_all || item.forms().any(|form| form == self.method.form)
    }

    /// Enters it in the file, which gives it its id.
    pub fn enrol(self, file: &RunFile, repeats: u32) -> Result<Self> {
        let (strategy, model) = (self.method.strategy.name(), &self.method.player.name);
        let (run, scope) = (self.method.run(), Scope { strategy: &strategy, model, ..Scope::default() });
        for part in self.method.strategy.trained() {
            if let Trained::Table(table) = &part.trained {
                file.fix(Setting::Selector, &hash_of_table(table).into(), scope)?;
            }
        }
        for &agent in self.method.strategy.entry().agents {
            let Agent { model, instruction, thinking } = run.models.agents.get(agent).cloned().unwrap_or_default();
            let scope = Scope { agent, ..scope };
            file.fix(Setting::AgentModel, &model.map(|model| describe(model.info())).into(), scope)?;
            file.fix(Setting::AgentInstruction, &instruction.map(|text| short_hash([&*text])).into(), scope)?;
            file.fix(Setting::AgentThinking, &json!(thinking), scope)?;
        }
        let planned = self.field.dataset.items.iter().filter(|item| self.takes(item)).count() * repeats as usize;
        let name = ArmName { dataset: self.field.id, strategy: &strategy, model, form: self.method.form };
        Ok(Self { id: file.enrol_arm(name, planned)?, ..self })
    }
}

fn describe(model: &ModelInfo) -> String {
    let price = model.price.map_or("no price".into(), |price| json!(price).to_string());
    format!("{} at {price} with {} output tokens", model.identity, model.max_output_tokens)
}

fn hash_of_table(table: &Table) -> String {
    let line =
        |((task, shape), form): (&(Task, Shape), &Representation)| [task.name(), shape.name(), form.name()].join(" ");
    short_hash(table.iter().map(line).collect::<BTreeSet<_>>())
}

fn short_hash(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    format!("{:08x}", digest(texts) >> 32)
}

/// Checks every setting against the file, and enters what is new.
pub(super) fn enrol(evaluation: &mut Evaluation, file: &RunFile) -> Result<Vec<Arm>> {
    evaluation.eval_models.players.iter().try_for_each(|player| fix_player(player, file))?;
    let judge_of = |dataset: &Dataset| evaluation.eval_models.judge.as_ref().filter(|_| dataset.is_judged());
    let mut fields = Vec::new();
    for dataset in std::mem::take(&mut evaluation.datasets) {
        if let Some(judge) = judge_of(&dataset) {
            let scope = Scope { dataset: &dataset.name, ..Scope::default() };
            file.fix(Setting::Judge, &describe(judge.models.main.info()).into(), scope)?;
        }
        let enrolled = file.enrol_dataset(&dataset)?;
        file.remark(&dataset, &enrolled.questions)?;
        fields.push(Arc::new(StoredDataset { dataset, id: enrolled.dataset, questions: enrolled.questions }));
    }
    let mut arms = Vec::new();
    for (field, player) in
        fields.iter().flat_map(|field| evaluation.eval_models.players.iter().map(move |player| (field, player)))
    {
        for strategy in &evaluation.strategies {
            for form in field.dataset.forms_for(strategy, &evaluation.representations) {
                let takes_all = form == Form::Chosen || !evaluation.representations.is_empty();
                let metrics = field.dataset.metrics.iter().map(ToString::to_string).collect();
                let judge = judge_of(&field.dataset).cloned();
                let method = Method { strategy: strategy.clone(), player: player.clone(), form, metrics, judge };
                let arm = Arm { id: 0, field: field.clone(), method: method.into(), takes_all };
                arms.push(arm.enrol(file, evaluation.repeats)?);
            }
        }
    }
    Ok(arms)
}

fn fix_player(ModelSetup { name, run, configuration, .. }: &ModelSetup, file: &RunFile) -> Result {
    let (model, budget) = (run.models.main.info(), run.budget);
    let (for_run, for_model) = (Scope::default(), Scope { model: name, ..Scope::default() });
    for (setting, value, scope) in [
        (Setting::Seed, json!(run.seed), for_run),
        (Setting::MaxCalls, json!(budget.max_calls), for_run),
        (Setting::MaxTotalTokens, json!(budget.max_total_tokens), for_run),
        (Setting::MaxCost, json!(budget.max_cost), for_run),
        (Setting::TimeoutSeconds, json!(budget.timeout.map(|limit| limit.as_secs_f64())), for_run),
        (Setting::Identity, json!(model.identity), for_model),
        (Setting::MaxOutputTokens, json!(model.max_output_tokens), for_model),
        (Setting::Price, json!(model.price), for_model),
        (Setting::Thinking, json!(run.models.thinking), for_model),
    ] {
        file.fix(setting, &value, scope)?;
    }
    file.enrol_model(name, configuration)
}
