//! The end of a search: the one use of the test items.

use thoughtloom_strategies::MOST_SAMPLES;
use thoughtloom_strategies::workflow::WorkflowFile;

use crate::candidate::{Scores, Unit};
use crate::evaluator::{Evaluator, Halt, Part};
use crate::search::Search;
use crate::verdict::{Contender, TestResults, Verdict};

/// The validation items on which the cost of one sample of a vote is measured.
const ITEMS_TO_PRICE_A_SAMPLE: usize = 8;

impl<E: Evaluator> Search<E> {
    /// Chooses by the validation items alone. If the choice is the starting point, the test items stay unused.
    pub(crate) async fn conclude(&mut self) -> Result<Verdict, Halt> {
        let chosen = *self.ranking().first().ok_or(Halt::BudgetSpent)?;
        let unit = Unit::for_search(&self.candidates);
        let mut baseline = Contender::of_candidate(0, &self.candidates[0]);
        let mut winner = Contender::of_candidate(chosen, &self.candidates[chosen]);
        if chosen == 0 {
            return Ok(Verdict::untested(baseline, self.candidates.len() - 1, self.usage));
        }
        self.budget_left = usize::MAX;
        let rival = self.vote_that_costs_as_much_as(chosen, unit).await?;
        let before = self.test(self.candidates[0].file.clone(), &mut baseline).await?;
        let after = self.test(self.candidates[chosen].file.clone(), &mut winner).await?;
        let mut vote = None;
        if let Some(spec) = rival {
            let mut contender = Contender::of_strategy(&spec);
            let scores = self.test(WorkflowFile::of_strategy(spec), &mut contender).await?;
            vote = Some((contender, scores));
        }
        let results = TestResults { baseline: (baseline, before), winner: (winner, after), vote };
        Ok(Verdict::of(results, &self.problem.test, unit, self.usage))
    }

    async fn test(&mut self, workflow: WorkflowFile, contender: &mut Contender) -> Result<Scores, Halt> {
        let scores = Scores::of(&self.run_on(Part::Test, &workflow, 0..self.problem.test.len()).await?);
        contender.set_test(&scores, &self.problem.test);
        Ok(scores)
    }

    /// The spec of self-consistency at a candidate's spend. `None` if even one sample costs over twice as much.
    async fn vote_that_costs_as_much_as(&mut self, number: usize, unit: Unit) -> Result<Option<String>, Halt> {
        let items = 0..self.problem.validation.len().min(ITEMS_TO_PRICE_A_SAMPLE);
        let own = self.run_on(Part::Validation, &self.candidates[number].file.clone(), items.clone()).await?;
        let sample = self.run_on(Part::Validation, &WorkflowFile::of_strategy("cot"), items).await?;
        let samples = Scores::of(&own).spend(unit) / Scores::of(&sample).spend(unit);
        Ok(match (samples.round() as usize).min(MOST_SAMPLES) {
            0 => None,
            1 => Some("cot".into()),
            samples => Some(format!("self-consistency:samples={samples},early_stop=off")),
        })
    }
}
