//! Fitting a representation to each setting.

use std::collections::HashMap;

use serde::Serialize;
use thoughtloom_eval::stats::{Cluster, Difference};
use thoughtloom_graphs::Representation;
use thoughtloom_graphs::bench::Setting;
use thoughtloom_runner::{Result, RunError, RunFile};
use thoughtloom_strategies::{FittedSelector, Table, heuristic};

use super::trials::{TrainingSource, Trial, totals, trials};

/// The heuristic's choice starts with this many right answers to its name. It decides thin settings, and no full one.
const HEAD_START: f64 = 2.5;
const FOLDS: usize = 10;

/// A fitted selector, and what it is worth on instances that it was not fitted on.
#[derive(Debug, Serialize)]
pub struct Fit {
    /// The selector.
    #[serde(skip)]
    pub selector: FittedSelector,
    /// The instances with results in all four representations.
    pub instances: usize,
    /// The settings that they cover.
    pub settings: usize,
    /// Those in which it departs from the heuristic.
    pub changed: usize,
    /// The heuristic's mean score.
    pub heuristic: f64,
    /// What fitting adds to that, cross-validated.
    pub gain: f64,
    /// The gain's 95% interval.
    pub interval: [f64; 2],
}

/// Fits a selector to one strategy's results on GT Bench.
pub fn fit(file: &RunFile, source: &TrainingSource) -> Result<Fit> {
    let name = |setting: Setting| (Some(setting.task.name().into()), Some(setting.shape.name().into()));
    let settings: HashMap<_, _> =
        Setting::all().map(|setting| (name(setting), (setting.task, setting.shape))).collect();
    let mut trials = trials(file, source)?;
    trials.retain(|trial| settings.contains_key(&trial.setting));
    if trials.len() < 2 {
        let problem = "it has too few instances of GT Bench in all four representations; run `eval gtbench` with more";
        return Err(RunError::in_file(file.path(), problem));
    }
    // Dealing out the instances setting by setting gives each fold its share of each.
    trials.sort_by(|a, b| a.setting.cmp(&b.setting));
    let usual = |(task, shape)| heuristic(Some(task), shape);
    let table_without = |fold: Option<usize>| -> Table {
        let kept = trials.iter().enumerate().filter(|(at, _)| Some(at % FOLDS) != fold).map(|(_, trial)| trial);
        totals(kept).into_iter().map(|(name, totals)| (settings[name], best(totals, usual(settings[name])))).collect()
    };
    let tables: Vec<_> = (0..FOLDS).map(|fold| table_without(Some(fold))).collect();
    let score = |trial: &Trial, representation: Representation| trial.scores[representation as usize];
    let mut gains = Vec::new();
    let mut by_heuristic = 0.0;
    for (trial, table) in trials.iter().zip(tables.iter().cycle()) {
        let setting = settings[&trial.setting];
        let fitted = table.get(&setting).copied().unwrap_or(usual(setting));
        let usual = score(trial, usual(setting));
        gains.push(Cluster { sum: score(trial, fitted) - usual, size: 1.0 });
        by_heuristic += usual;
    }
    let gain = Difference::new(&gains);
    let table = table_without(None);
    Ok(Fit {
        instances: trials.len(),
        settings: table.len(),
        changed: table.iter().filter(|&(&setting, &fitted)| fitted != usual(setting)).count(),
        heuristic: by_heuristic / trials.len() as f64,
        gain: gain.mean,
        interval: gain.interval,
        selector: FittedSelector {
            model: source.model.clone(),
            table,
            instances: trials.into_iter().map(|trial| trial.instance).collect(),
        },
    })
}

fn best(mut totals: [f64; 4], usual: Representation) -> Representation {
    totals[usual as usize] += HEAD_START;
    Representation::EACH
        .into_iter()
        .fold(usual, |best, other| if totals[other as usize] > totals[best as usize] { other } else { best })
}

#[cfg(test)]
mod tests {
    use Representation::{Al, Nl};

    use super::*;

    #[test]
    fn a_thin_lead_does_not_unseat_the_heuristic() {
        assert_eq!([2.0, 3.0].map(|lead| best([1.0, 0.0, 1.0 + lead, 0.0], Nl)), [Nl, Al]);
    }
}
