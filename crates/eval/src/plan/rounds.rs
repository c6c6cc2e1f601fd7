//! What remains to be done, whoever does it: first the arms, and then their rivals of equal cost.

use std::collections::HashSet;

use thoughtloom_core::Strategy;
use thoughtloom_runner::{Job, Plan, Registrar, Result, Round, RunFile, Scope};

use super::arms::{self, Arm};
use super::evaluation::Evaluation;
use super::{equal_cost, manifest};
use crate::item::Item;

/// An evaluation that its run file has accepted.
#[derive(Debug)]
pub struct EvalPlan<'a> {
    evaluation: Evaluation,
    file: &'a RunFile,
    /// Those of the latest round.
    arms: Vec<Arm>,
    rounds_begun: usize,
}

impl<'a> EvalPlan<'a> {
    /// Checks every setting against the file, and enters what is new.
    pub fn new(mut evaluation: Evaluation, file: &'a RunFile) -> Result<Self> {
        if let Some(rule) = &evaluation.equal_cost
            && evaluation.strategies.iter().all(|strategy| strategy.name() != rule.sample.name())
        {
            evaluation.strategies.push(rule.sample.clone());
        }
        let datasets = std::mem::take(&mut evaluation.datasets);
        let registrar = Registrar { file, prompt_versions: &|name| evaluation.prompt_version(name) };
        let arms = arms::register(&evaluation, datasets, &registrar)?;
        Ok(Self { evaluation, file, arms, rounds_begun: 0 })
    }
}

impl Plan for EvalPlan<'_> {
    fn next_round(&mut self) -> Result<Option<Round<'_>>> {
        let evaluation = &self.evaluation;
        let registrar = Registrar { file: self.file, prompt_versions: &|name| evaluation.prompt_version(name) };
        self.rounds_begun += 1;
        match (self.rounds_begun, &evaluation.equal_cost) {
            (1, _) => {}
            (2, Some(rule)) => {
                let mut rivals = equal_cost::rivals(&self.arms, evaluation, rule, &registrar)?;
                rivals.retain(|rival| self.arms.iter().all(|arm| arm.id != rival.id));
                self.arms = rivals;
            }
            _ => return Ok(None),
        }

        let all = || jobs(&self.arms, evaluation.repeats);
        let finished = self.file.finished_jobs(evaluation.retries_failed)?;
        let unfinished_arms: HashSet<_> =
            all().filter(|(job, ..)| !finished.contains(job)).map(|(job, ..)| job.arm).collect();
        registrar.check_prompts(|arm| unfinished_arms.contains(&arm), Scope::default())?;

        let total = all().count();
        let resumed = all().filter(|(job, ..)| finished.contains(job)).count();
        let mut journal = self.file.journal()?;
        let assignments = all().filter(move |(job, ..)| !finished.contains(job)).map(move |(job, arm, item)| {
            arm.method.assign(job, item.clone(), journal.remove(&job).unwrap_or_default())
        });
        Ok(Some(Round { total, resumed, manifest: manifest::of(&self.arms), assignments: Box::new(assignments) }))
    }
}

/// Goes item by item, so that at any moment all arms have answered nearly the same questions.
fn jobs(arms: &[Arm], repeats: u32) -> impl Iterator<Item = (Job, &Arm, &Item)> {
    arms.chunk_by(|a, b| a.stored.id == b.stored.id).flat_map(move |arms| {
        let items = arms[0].stored.dataset.items.iter().zip(&arms[0].stored.questions);
        let tries = items.flat_map(move |item| (0..repeats).map(move |repeat| (item, repeat)));
        tries.flat_map(move |((item, &question), repeat)| {
            let takers = arms.iter().filter(move |arm| arm.takes(item));
            takers.map(move |arm| (Job { arm: arm.id, question, repeat }, arm, item))
        })
    })
}
