//! What a run needs, whether it is made here or on workers.

use thoughtloom_core::StrategySpec;
use thoughtloom_eval::{EqualCost, EvalModels};
use thoughtloom_strategies::MOST_SAMPLES;

use super::builder::Evaluation;
use super::models::ModelPlans;
use crate::error::Error;
use crate::progress::Progress;

const SAMPLE: &str = "cot";
const VOTE: &str = "self-consistency";

impl Evaluation {
    /// The evaluation as the planner takes it.
    pub(super) fn with_models(self, models: EvalModels) -> Result<thoughtloom_eval::Evaluation, Error> {
        let equal_cost = self.is_equal_cost.then(|| self.equal_cost_rule()).transpose()?;
        Ok(thoughtloom_eval::Evaluation {
            datasets: self.datasets,
            strategies: self.strategies,
            models,
            representations: self.representations,
            repeats: self.repeats,
            retries_failed: self.retries_failed,
            equal_cost,
            registry: self.loom.registry().0.clone(),
        })
    }

    /// A function that passes a run's progress and its number of workers on to the loom's listener.
    pub(super) fn progress_reporter(
        &self,
        plans: &ModelPlans,
    ) -> impl Fn(&thoughtloom_runner::Progress, Option<usize>) + use<> {
        let listener = self.loom.0.listener.clone();
        let is_priced = plans.is_priced();
        move |&thoughtloom_runner::Progress { done, total, failed, cost, spent, .. }, workers| {
            listener.tell(Progress::Evaluating {
                done,
                total,
                failed,
                cost: is_priced.then_some(cost),
                spent,
                workers,
            });
        }
    }

    fn equal_cost_rule(&self) -> Result<EqualCost, Error> {
        let mut vote = StrategySpec::new(VOTE);
        vote.set("early_stop", "off");
        let exempt = ["io", SAMPLE, VOTE].map(String::from).into();
        Ok(EqualCost { sample: self.loom.strategy(SAMPLE)?, vote, most_samples: MOST_SAMPLES, exempt })
    }
}
