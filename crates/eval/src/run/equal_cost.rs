//! Giving each strategy a rival that spends as much: self-consistency, with as many samples as its spend would buy.

use std::collections::BTreeMap;

use thoughtloom_core::Strategy;
use thoughtloom_strategies::{MOST_SAMPLES, parse};

use super::Method;
use super::arms::Arm;
use crate::error::Result;
use crate::store::RunFile;
use crate::{EvalError, Form};

/// The strategy whose one call is what a sample costs.
pub(super) const SAMPLE: &str = "cot";

/// The rivals of the arms that have been run. A rival, once chosen, stays as items are added.
pub(super) fn rivals(arms: &[Arm], file: &RunFile, repeats: u32) -> Result<Vec<Arm>> {
    let mut rivals = BTreeMap::new();
    for arm in arms.iter().filter(|arm| !["io", SAMPLE, "self-consistency"].contains(&arm.method.strategy.entry().name))
    {
        let is_sample = |other: &&Arm| {
            let is_alike = other.field.id == arm.field.id && other.method.player.name == arm.method.player.name;
            is_alike
                && other.method.strategy.name() == SAMPLE
                && (other.method.form == arm.method.form || arm.method.form == Form::Chosen)
        };
        let Some(sample) = arms.iter().find(is_sample) else { continue };
        let query =
            "SELECT rival.strategy FROM arms JOIN arms AS rival ON rival.id = arms.matched_by WHERE arms.id = ?1";
        let stored = file.rows::<(String,), Vec<_>>(query, [arm.id])?.pop();
        let Some(spec) = stored.map(|(spec,)| spec).or(matching(arm, sample, file)?) else { continue };
        let strategy = parse(&spec).map_err(|error| EvalError::in_file(file.path(), error))?;
        let method = Method { strategy: strategy.into(), ..Method::clone(&sample.method) };
        let rival = Arm { method: method.into(), ..sample.clone() }.enrol(file, repeats)?;
        file.with(|connection| {
            connection.execute("UPDATE arms SET matched_by = ?2 WHERE id = ?1", [arm.id, rival.id])
        })?;
        rivals.insert(rival.id, rival);
    }
    Ok(rivals.into_values().collect())
}

/// Spend is money where the models have a price, and otherwise tokens.
fn matching(arm: &Arm, sample: &Arm, file: &RunFile) -> Result<Option<String>> {
    let query =
        "SELECT avg(cost), avg(input_tokens + output_tokens) FROM outcomes WHERE arm = ?1 AND grade != 'failed'";
    let spend = |arm: &Arm| {
        file.with(|connection| connection.query_row(query, [arm.id], |row| <(Option<f64>, Option<f64>)>::try_from(row)))
    };
    let (theirs, each) = (spend(arm)?, spend(sample)?);
    let ratio = |theirs: Option<f64>, each: Option<f64>| Some(theirs? / each.filter(|&each| each > 0.0)?);
    Ok(ratio(theirs.0, each.0).or(ratio(theirs.1, each.1)).map(|samples| {
        match (samples.round() as usize).min(MOST_SAMPLES) {
            ..=1 => SAMPLE.into(),
            samples => format!("self-consistency:samples={samples},early_stop=off"),
        }
    }))
}
