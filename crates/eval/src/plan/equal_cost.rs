//! Giving each strategy a rival that spends as much.

use std::collections::BTreeMap;

use thoughtloom_core::{Strategy, StrategySpec};
use thoughtloom_runner::{Registrar, Result, RunError, RunFile};

use super::arms::Arm;
use super::evaluation::{EqualCost, Evaluation};
use super::method::Method;
use crate::item::GraphForm;

/// The rivals of the arms that have been run. A rival, once chosen, stays as items are added.
pub(super) fn rivals(
    arms: &[Arm],
    evaluation: &Evaluation,
    rule: &EqualCost,
    registrar: &Registrar<'_>,
) -> Result<Vec<Arm>> {
    let file = registrar.file;
    let mut rivals = BTreeMap::new();
    for arm in arms.iter().filter(|arm| !is_exempt(arm, rule)) {
        let Some(sample) = arms.iter().find(|other| is_sample_for(other, arm, rule)) else { continue };
        let Some(spec) = stored_rival(arm, file)?.or(matching_rival(arm, sample, rule, file)?) else { continue };
        let strategy = spec.parse().and_then(|spec| evaluation.registry.build(&spec));
        let strategy = strategy.map_err(|error| RunError::in_file(file.path(), error))?;
        let method = Method::new(strategy, &sample.method.model, sample.method.setup.clone(), &evaluation.models);
        let rival = Arm { method, ..sample.clone() }.register(registrar, evaluation.repeats)?;
        file.with(|connection| {
            connection.execute("UPDATE arms SET matched_by = ?2 WHERE id = ?1", [arm.id, rival.id])
        })?;
        rivals.insert(rival.id, rival);
    }
    Ok(rivals.into_values().collect())
}

fn is_exempt(arm: &Arm, rule: &EqualCost) -> bool {
    let spec = arm.method.strategy.name().parse::<StrategySpec>();
    spec.is_ok_and(|spec| rule.exempt.iter().any(|name| name == spec.name()))
}

fn is_sample_for(other: &Arm, arm: &Arm, rule: &EqualCost) -> bool {
    other.stored.id == arm.stored.id
        && other.method.model.name == arm.method.model.name
        && other.method.strategy.name() == rule.sample.name()
        && other.method.setup.framing.name == arm.method.setup.framing.name
        && (other.method.setup.form == arm.method.setup.form || arm.method.setup.form == GraphForm::Chosen)
}

fn stored_rival(arm: &Arm, file: &RunFile) -> Result<Option<String>> {
    let query = "SELECT rival.strategy FROM arms JOIN arms AS rival ON rival.id = arms.matched_by WHERE arms.id = ?1";
    Ok(file.rows::<(String,), Vec<_>>(query, [arm.id])?.pop().map(|(spec,)| spec))
}

/// Spend is money where the models have a price, and otherwise tokens.
fn matching_rival(arm: &Arm, sample: &Arm, rule: &EqualCost, file: &RunFile) -> Result<Option<String>> {
    let query =
        "SELECT avg(cost), avg(input_tokens + output_tokens) FROM outcomes WHERE arm = ?1 AND grade != 'failed'";
    let spend = |arm: &Arm| file.with(|connection| connection.query_row(query, [arm.id], |row| row.try_into()));
    let (cost, tokens) = spend(arm)?;
    let (sample_cost, sample_tokens) = spend(sample)?;
    let ratio = |whole: Option<f64>, each: Option<f64>| Some(whole? / each.filter(|&each| each > 0.0)?);
    let Some(samples) = ratio(cost, sample_cost).or(ratio(tokens, sample_tokens)) else { return Ok(None) };
    let samples = (samples.round() as usize).min(rule.most_samples);
    if samples <= 1 {
        return Ok(Some(rule.sample.name()));
    }
    let mut vote = rule.vote.clone();
    vote.set("samples", samples);
    Ok(Some(vote.to_string()))
}
