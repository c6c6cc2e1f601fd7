//! The loop that all methods share: the budget, the candidates, and the choice among them.

use std::collections::{HashMap, HashSet};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use thoughtloom_core::{Registry, Usage, hash_texts};
use thoughtloom_runner::RunError;
use thoughtloom_strategies::workflow::WorkflowFile;

use crate::candidate::{Candidate, Scores, Unit};
use crate::designer::shown;
use crate::evaluator::{Evaluator, Halt, Part, Rollout};
use crate::methods::{adas, aflow, gepa, maas};
use crate::options::{Options, SearchMethod};
use crate::split::Problem;
use crate::verdict::Verdict;

/// A search, at any point of its way.
#[derive(Debug)]
pub struct Search<E> {
    /// What runs its workflows.
    pub evaluator: E,
    /// All that it has tried.
    pub candidates: Vec<Candidate>,
    /// Every call of the workflows, the scorers and the proposer, with those that a run file replayed.
    pub usage: Usage,
    pub(crate) options: Options,
    pub(crate) problem: Problem,
    pub(crate) registry: Registry,
    pub(crate) rng: ChaCha8Rng,
    /// The answers and proposals that may still be asked for.
    pub(crate) budget_left: usize,
    /// By the hash of the workflow and the item's position, so that none is paid for twice.
    rollouts: HashMap<(Part, u64, usize), Rollout>,
    /// What is left of this pass over the training items.
    upcoming: Vec<usize>,
}

impl<E: Evaluator> Search<E> {
    /// One that has done nothing yet. Workflows may run the registry's strategies.
    pub fn new(evaluator: E, problem: Problem, options: Options, registry: Registry) -> Self {
        Self {
            evaluator,
            candidates: Vec::new(),
            usage: Usage::default(),
            budget_left: options.budget_for(problem.training.len(), problem.validation.len()),
            rng: ChaCha8Rng::seed_from_u64(options.seed),
            options,
            problem,
            registry,
            rollouts: HashMap::new(),
            upcoming: Vec::new(),
        }
    }

    /// Searches from a starting point until the method or the budget ends, and then tests the winner.
    pub async fn run(&mut self, start: WorkflowFile) -> Result<Verdict, Halt> {
        match self.explore(start).await {
            Ok(()) | Err(Halt::BudgetSpent) => self.conclude().await,
            Err(halt) => Err(halt),
        }
    }

    async fn explore(&mut self, start: WorkflowFile) -> Result<(), Halt> {
        let rollouts = self.run_on(Part::Validation, &start, 0..self.problem.validation.len()).await?;
        if rollouts.iter().all(|rollout| rollout.answer.is_none()) {
            let reason = rollouts[0].reason.as_deref().unwrap_or_default();
            return Err(RunError::Input(format!("the starting point answers no item: {reason}")).into());
        }
        self.validate(Candidate::new(start, &[], "the starting point")).await?;
        match self.options.method {
            SearchMethod::Gepa => gepa::search(self).await,
            SearchMethod::Aflow => aflow::search(self).await,
            SearchMethod::Adas => adas::search(self).await,
            SearchMethod::Maas => maas::search(self).await,
        }
    }

    /// One workflow's rollouts on some items.
    pub(crate) async fn run_on(
        &mut self,
        part: Part,
        workflow: &WorkflowFile,
        items: impl IntoIterator<Item = usize>,
    ) -> Result<Vec<Rollout>, Halt> {
        let tries: Vec<_> = items.into_iter().map(|item| (workflow, item)).collect();
        self.run_each(part, &tries).await
    }

    pub(crate) async fn run_each(
        &mut self,
        part: Part,
        tries: &[(&WorkflowFile, usize)],
    ) -> Result<Vec<Rollout>, Halt> {
        let mut keys = Vec::new();
        for of_one in tries.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let hash = hash_texts([of_one[0].0.to_string()]);
            keys.extend(of_one.iter().map(|&(_, item)| (part, hash, item)));
        }
        let mut seen = HashSet::new();
        let each = keys.iter().copied().zip(tries.iter().copied());
        let (new_keys, new): (Vec<_>, Vec<_>) =
            each.filter(|(key, _)| !self.rollouts.contains_key(key) && seen.insert(*key)).unzip();
        if !new.is_empty() {
            self.spend(new.len())?;
            for (key, rollout) in new_keys.into_iter().zip(self.evaluator.run(part, &new).await?) {
                self.usage += rollout.usage;
                self.usage += rollout.judge_usage;
                self.rollouts.insert(key, rollout);
            }
        }
        Ok(keys.iter().map(|key| self.rollouts[key].clone()).collect())
    }

    /// The proposer's reply, or why it gave none. It is not asked unless the budget would pay to score what it proposes.
    pub(crate) async fn propose(&mut self, prompt: &str) -> Result<Result<String, String>, Halt> {
        if self.budget_left <= self.problem.validation.len() + self.options.minibatch {
            return Err(Halt::BudgetSpent);
        }
        self.spend(1)?;
        let Rollout { answer, reason, usage, .. } = self.evaluator.propose(prompt).await?;
        self.usage += usage;
        Ok(answer.ok_or_else(|| format!("the proposer gave no reply: {}", reason.unwrap_or_default())))
    }

    fn spend(&mut self, count: usize) -> Result<(), Halt> {
        self.budget_left = self.budget_left.checked_sub(count).ok_or(Halt::BudgetSpent)?;
        Ok(())
    }

    /// The next training items, in an order that is shuffled anew for each pass.
    pub(crate) fn next_training_items(&mut self, count: usize) -> Vec<usize> {
        if self.upcoming.is_empty() {
            self.upcoming = (0..self.problem.training.len()).collect();
            self.upcoming.shuffle(&mut self.rng);
        }
        self.upcoming.split_off(self.upcoming.len().saturating_sub(count))
    }

    /// Scores a candidate on every validation item, and gives its number.
    pub(crate) async fn validate(&mut self, candidate: Candidate) -> Result<usize, Halt> {
        let rollouts = self.run_on(Part::Validation, &candidate.file, 0..self.problem.validation.len()).await?;
        self.add(Candidate { validation: Some(Scores::of(&rollouts)), ..candidate })
    }

    /// Records a candidate that is not worth scoring, and gives its number.
    pub(crate) fn reject(&mut self, candidate: Candidate, error: impl Into<String>) -> Result<usize, Halt> {
        self.add(Candidate { error: Some(error.into()), ..candidate })
    }

    fn add(&mut self, candidate: Candidate) -> Result<usize, Halt> {
        self.candidates.push(candidate);
        self.evaluator.keep(&self.candidates).map(|()| self.candidates.len() - 1)
    }

    /// The candidate that has been scored with this script and these prompts, if one has.
    pub(crate) fn twin_of(&self, file: &WorkflowFile) -> Option<usize> {
        let text = shown(file);
        self.candidates.iter().position(|it| it.validation.is_some() && shown(&it.file) == text)
    }

    /// A candidate's validation score, less what its cost counts against it.
    pub(crate) fn merit(&self, number: usize) -> f64 {
        let unit = Unit::for_search(&self.candidates);
        let spend = |number: usize| self.candidates[number].validation.as_ref().map_or(0.0, |it| it.spend(unit));
        // A workflow that makes no call would otherwise win by any margin.
        let doublings = (spend(number) / spend(0)).max(1.0 / 64.0).log2().min(64.0);
        self.candidates[number].score() - self.options.cost_weight * doublings
    }

    /// The candidates that have been scored, from the best down. Of equals, the earlier leads.
    pub(crate) fn ranking(&self) -> Vec<usize> {
        let mut ranking: Vec<_> = (0..self.candidates.len()).collect();
        ranking.retain(|&number| self.candidates[number].validation.is_some());
        ranking.sort_by(|&a, &b| self.merit(b).total_cmp(&self.merit(a)));
        ranking
    }

    /// A candidate's score and spend, in words.
    pub(crate) fn standing(&self, number: usize) -> String {
        let Some(scores) = &self.candidates[number].validation else { return "not scored".into() };
        let unit = Unit::for_search(&self.candidates);
        let [low, high] = scores.interval(&self.problem.validation).map(|end| 100.0 * end);
        let (score, spend) = (100.0 * scores.mean(), unit.show(scores.spend(unit)));
        format!("{score:.0}% (95% interval {low:.0} to {high:.0}%), for {spend} a question")
    }
}
