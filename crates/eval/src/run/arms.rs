//! Working out the arms of an evaluation, and entering them in its run file.

use std::collections::BTreeSet;
use std::sync::Arc;

use thoughtloom_core::{ModelInfo, Strategy};
use thoughtloom_strategies::Trained;

use super::{Evaluation, Method, Player};
use crate::error::Result;
use crate::store::{ArmName, RunFile, Scope};
use crate::{Dataset, Form, Item, digest};

/// A dataset, as the run file knows it.
#[derive(Debug)]
pub(super) struct Field {
    pub dataset: Dataset,
    pub id: i64,
    pub questions: Vec<i64>,
}

/// One way of answering a dataset.
#[derive(Debug, Clone)]
pub(super) struct Arm {
    pub id: i64,
    pub field: Arc<Field>,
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
        let (run, scope) = (self.method.run(), Scope { strategy: Some(&strategy), model: Some(model), dataset: None });
        for part in self.method.strategy.trained() {
            let Trained::Table(table) = &part.trained else { continue };
            let choices: BTreeSet<_> = table.iter().map(|choice| format!("{choice:?}")).collect();
            file.fix(
                &format!("the hash of the selector in {strategy} on {model}"),
                &format!("{:08x}", digest(choices) >> 32),
                scope,
            )?;
        }
        for &agent in self.method.strategy.entry().agents {
            let settings = run.cast.agents.get(agent).cloned().unwrap_or_default();
            let own_model = settings.model.map_or("the main model".into(), |model| describe(model.info()));
            let instruction =
                settings.instruction.map_or("its own".into(), |text| format!("{:08x}", digest([&*text]) >> 32));
            file.fix(&format!("--agent-model for {agent} in {strategy} on {model}"), &own_model, scope)?;
            file.fix(&format!("--agent-instruction for {agent} in {strategy} on {model}"), &instruction, scope)?;
        }
        let planned = self.field.dataset.items.iter().filter(|item| self.takes(item)).count() * repeats as usize;
        let name = ArmName { dataset: self.field.id, strategy: &strategy, model, form: self.method.form };
        Ok(Self { id: file.enrol_arm(name, planned)?, ..self })
    }
}

fn describe(model: &ModelInfo) -> String {
    format!("{} at {} with {} output tokens", model.identity, price(model), model.max_output_tokens)
}

fn price(model: &ModelInfo) -> String {
    model.price.map_or("no price".into(), |price| serde_json::json!(price).to_string())
}

/// Checks every setting against the file, and enters what is new.
pub(super) fn enrol(evaluation: &mut Evaluation, file: &RunFile) -> Result<Vec<Arm>> {
    evaluation.troupe.players.iter().try_for_each(|player| fix_player(player, file))?;
    let judge_of = |dataset: &Dataset| evaluation.troupe.judge.as_ref().filter(|_| dataset.is_judged());
    let mut fields = Vec::new();
    for dataset in std::mem::take(&mut evaluation.datasets) {
        if let Some(judge) = judge_of(&dataset) {
            let scope = Scope { dataset: Some(&dataset.name), ..Scope::default() };
            file.fix(&format!("--judge for {}", dataset.name), &describe(judge.cast.model.info()), scope)?;
        }
        let enrolled = file.enrol_dataset(&dataset)?;
        fields.push(Arc::new(Field { dataset, id: enrolled.dataset, questions: enrolled.questions }));
    }
    let mut arms = Vec::new();
    for (field, player) in
        fields.iter().flat_map(|field| evaluation.troupe.players.iter().map(move |player| (field, player)))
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

fn fix_player(Player { name, run, configuration, .. }: &Player, file: &RunFile) -> Result {
    let (model, budget) = (run.cast.model.info(), run.budget);
    let or_unset = |value: Option<String>| value.unwrap_or("not set".into());
    let for_model = Scope { model: Some(name), ..Scope::default() };
    for (setting, value, scope) in [
        ("--seed".into(), or_unset(run.seed.map(|seed| seed.to_string())), Scope::default()),
        ("--max-calls".into(), or_unset(budget.max_calls.map(|limit| limit.to_string())), Scope::default()),
        (
            "--max-total-tokens".into(),
            or_unset(budget.max_total_tokens.map(|limit| limit.to_string())),
            Scope::default(),
        ),
        ("--max-cost".into(), or_unset(budget.max_cost.map(|limit| limit.to_string())), Scope::default()),
        (
            "--timeout".into(),
            or_unset(budget.timeout.map(|limit| format!("{} s", limit.as_secs_f64()))),
            Scope::default(),
        ),
        (format!("the --base-url, weights or --context-window of {name}"), model.identity.clone(), for_model),
        (format!("--max-output-tokens for {name}"), model.max_output_tokens.to_string(), for_model),
        (format!("the price of {name}"), price(model), for_model),
    ] {
        file.fix(&setting, &value, scope)?;
    }
    file.enrol_model(name, configuration)
}
