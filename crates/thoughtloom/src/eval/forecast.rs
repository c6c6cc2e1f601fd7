//! What an evaluation may cost.

use thoughtloom_core::{Forecast, Strategy};

use super::builder::Evaluation;
use crate::error::Error;

/// A forecast goes by this many of each dataset's items.
const SAMPLE_ITEMS: usize = 100;

/// What an evaluation may cost, not counting a scorer's calls, rivals of equal cost, or what a run file holds already.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct EvaluationForecast {
    /// One for each arm, item and repeat.
    pub results: u64,
    /// The range of calls and cost for all of them.
    pub total: Forecast,
}

impl Evaluation {
    /// Checks the evaluation and works out its range of calls and cost, without a call.
    pub fn forecast(mut self) -> Result<EvaluationForecast, Error> {
        self.assign_scorers()?;
        let plans = self.check()?;
        let mut forecast = EvaluationForecast { results: 0, total: Forecast::FREE };
        for dataset in &self.datasets {
            let results = (dataset.items.len() * dataset.prompt_count()) as u64 * u64::from(self.repeats);
            let sample = &dataset.items[..dataset.items.len().min(SAMPLE_ITEMS)];
            for strategy in &self.strategies {
                for form in dataset.forms_for(&strategy.info(), &self.representations) {
                    for plan in &plans.answering {
                        let questions = sample.iter().flat_map(|item| dataset.questions(item, form));
                        let each = questions.map(|question| plan.forecast(strategy, &question.map_err(Error::input)?));
                        forecast.add_arm(&each.collect::<Result<Vec<_>, _>>()?, results);
                    }
                }
            }
        }
        Ok(forecast)
    }
}

impl EvaluationForecast {
    /// Adds `results` results that are like the sample.
    fn add_arm(&mut self, sample: &[Forecast], results: u64) {
        let scale = results as f64 / sample.len() as f64;
        let calls = |part: fn(&Forecast) -> u64| {
            (sample.iter().map(|one| part(one) as f64).sum::<f64>() * scale).round() as u64
        };
        let cost = |so_far: Option<f64>, part: fn(&Forecast) -> Option<f64>| {
            Some(so_far? + sample.iter().map(part).sum::<Option<f64>>()? * scale)
        };
        let total = &mut self.total;
        total.min_calls = total.min_calls.saturating_add(calls(|one| one.min_calls));
        total.max_calls = total.max_calls.saturating_add(calls(|one| one.max_calls));
        total.min_cost = cost(total.min_cost, |one| one.min_cost);
        total.max_cost = cost(total.max_cost, |one| one.max_cost);
        self.results += results;
    }
}
