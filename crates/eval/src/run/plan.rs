//! What remains to be done, whoever does it: first the arms, and then their rivals of equal cost.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use thoughtloom_core::Strategy;
use thoughtloom_strategies::parse;

use super::arms::{self, Arm};
use super::{Assignment, Evaluation, Method, equal_cost};
use crate::Item;
use crate::error::Result;
use crate::store::{Entry, Job, MET_OUTAGE, RunFile, Scope};

/// An evaluation that its run file has accepted.
#[derive(Debug)]
pub struct EvalPlan<'a> {
    evaluation: Evaluation,
    file: &'a RunFile,
    arms: Vec<Arm>,
    rounds_begun: usize,
}

/// Jobs that do not depend on each other's results.
#[derive(Debug)]
pub struct Round {
    /// The results that are wanted.
    pub total: usize,
    /// Those that are in the file already.
    pub resumed: usize,
    arms: Vec<Arm>,
    repeats: u32,
    done: HashSet<(i64, i64, u32)>,
    journal: HashMap<Job, Vec<Entry>>,
}

impl Evaluation {
    /// Checks every setting against the file, and enters what is new.
    pub fn enrol(mut self, file: &RunFile) -> Result<EvalPlan<'_>> {
        if self.is_equal_cost && self.strategies.iter().all(|strategy| strategy.name() != equal_cost::SAMPLE) {
            self.strategies.extend(parse(equal_cost::SAMPLE).map(Arc::new));
        }
        Ok(EvalPlan { arms: arms::enrol(&mut self, file)?, evaluation: self, file, rounds_begun: 0 })
    }
}

impl EvalPlan<'_> {
    /// The round before must be over, since rivals are chosen by what it spent.
    pub fn next_round(&mut self) -> Result<Option<Round>> {
        let Evaluation { repeats, retries_failed, is_equal_cost, .. } = self.evaluation;
        self.rounds_begun += 1;
        let arms = match self.rounds_begun {
            1 => self.arms.clone(),
            2 if is_equal_cost => {
                let mut rivals = equal_cost::rivals(&self.arms, self.file, repeats)?;
                rivals.retain(|rival| self.arms.iter().all(|arm| arm.id != rival.id));
                rivals
            }
            _ => return Ok(None),
        };
        let query =
            format!("SELECT arm, question, repeat FROM outcomes WHERE NOT ({MET_OUTAGE} OR (?1 AND grade = 'failed'))");
        let done = self.file.rows(&query, [retries_failed])?;
        let unfinished: HashSet<_> = pending(&arms, repeats, &done).map(|(job, ..)| job.arm).collect();
        self.file.check_prompts(|arm| unfinished.contains(&arm), Scope::default())?;
        let total = jobs(&arms, repeats).count();
        let resumed = total - pending(&arms, repeats, &done).count();
        Ok(Some(Round { total, resumed, arms, repeats, done, journal: self.file.journal()? }))
    }
}

impl Round {
    /// Each arm's id and method.
    pub(crate) fn methods(&self) -> impl Iterator<Item = (i64, &Method)> {
        self.arms.iter().map(|arm| (arm.id, &*arm.method))
    }

    pub(crate) fn assignments(&mut self) -> impl Iterator<Item = Assignment> {
        pending(&self.arms, self.repeats, &self.done).map(|(job, arm, item)| {
            let entries = self.journal.remove(&job).unwrap_or_default();
            Assignment { job, method: arm.method.clone(), item: item.clone(), entries }
        })
    }
}

fn pending<'a>(
    arms: &'a [Arm],
    repeats: u32,
    done: &HashSet<(i64, i64, u32)>,
) -> impl Iterator<Item = (Job, &'a Arm, &'a Item)> {
    jobs(arms, repeats).filter(|(job, ..)| !done.contains(&(job.arm, job.question, job.repeat)))
}

/// Goes item by item, so that at any moment all arms have answered nearly the same questions.
fn jobs(arms: &[Arm], repeats: u32) -> impl Iterator<Item = (Job, &Arm, &Item)> {
    arms.chunk_by(|a, b| a.field.id == b.field.id).flat_map(move |arms| {
        let items = arms[0].field.dataset.items.iter().zip(&arms[0].field.questions);
        let tries = items.flat_map(move |item| (0..repeats).map(move |repeat| (item, repeat)));
        tries.flat_map(move |((item, &question), repeat)| {
            let takers = arms.iter().filter(move |arm| arm.takes(item));
            takers.map(move |arm| (Job { arm: arm.id, question, repeat }, arm, item))
        })
    })
}
