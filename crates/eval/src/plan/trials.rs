//! Jobs that are chosen a few at a time, as a search chooses them, and not all in advance.

use std::collections::HashMap;
use std::sync::Arc;

use thoughtloom_core::{AnyStrategy, Strategy, Usage, short_hash};
use thoughtloom_runner::{Assignment, Job, MET_OUTAGE, Plan, Registrar, Result, Round, RunFile, Scope};

use super::arms::{Arm, StoredDataset, register_model};
use super::evaluation::{EvalModels, ModelSetup};
use super::method::{ItemSetup, Method};
use crate::data::Dataset;
use crate::framing::Framing;
use crate::item::{GraphForm, Item};
use crate::score::AnswerKey;

/// A dataset in a run file, with the model that answers it.
#[derive(Debug)]
pub struct TrialSet {
    file: Arc<RunFile>,
    stored: Arc<StoredDataset>,
    form: GraphForm,
    model: Arc<ModelSetup>,
    models: Arc<EvalModels>,
}

/// Those of some jobs that have no result yet.
#[derive(Debug)]
pub struct TrialPlan(Option<Vec<Assignment>>);

/// A job's result.
#[derive(Debug)]
pub struct Trial {
    /// The number of its trace.
    pub result: i64,
    /// By the primary metric.
    pub score: f64,
    /// What the strategy answered.
    pub answer: Option<String>,
    /// What the scorer said.
    pub feedback: Option<String>,
    /// Why the run ended early.
    pub reason: Option<String>,
    /// The strategy's calls.
    pub usage: Usage,
    /// The scorer's.
    pub judge_usage: Usage,
}

impl TrialSet {
    /// Enters a dataset with one prompt, which the first of the models answers.
    pub fn new(file: Arc<RunFile>, dataset: Dataset, form: GraphForm, models: Arc<EvalModels>) -> Result<Self> {
        let registrar = Registrar { file: &file, prompt_versions: &|_| None };
        let model = models.answering[0].clone();
        register_model(&model, &registrar)?;
        let stored = StoredDataset::register(dataset, &models, &registrar)?;
        Ok(Self { file, stored, form, model, models })
    }

    /// Enters one question that has no right answer, in a dataset of such questions, for another model.
    pub fn unscored(&self, dataset: &str, question: &str, model: Arc<ModelSetup>) -> Result<Self> {
        let item = Item { id: short_hash([question]), ..Item::new(question, AnswerKey::Missing, "") };
        let dataset = Dataset::unscored(dataset, vec![item], Framing::default());
        let registrar = Registrar { file: &self.file, prompt_versions: &|_| None };
        let stored = StoredDataset::register(dataset, &self.models, &registrar)?;
        Ok(Self { file: self.file.clone(), stored, form: GraphForm::Original, model, models: self.models.clone() })
    }

    /// A job for each strategy and position of an item, and the plan that finishes them. No two may be the same.
    pub fn plan(&self, tries: &[(&AnyStrategy, usize)], repeat: u32) -> Result<(Vec<Job>, TrialPlan)> {
        let mut journal = self.file.journal()?;
        let mut arms = HashMap::new();
        let (mut jobs, mut assignments) = (Vec::new(), Vec::new());
        for &(strategy, item) in tries {
            let name = strategy.name();
            if !arms.contains_key(&name) {
                arms.insert(name.clone(), self.arm(strategy)?);
            }
            let Arm { id, method, .. } = &arms[&name];
            let job = Job { arm: *id, question: self.stored.questions[item], repeat };
            if self.result(job)?.is_none() {
                let entries = journal.remove(&job).unwrap_or_default();
                assignments.push(method.assign(job, self.stored.dataset.items[item].clone(), entries));
            }
            jobs.push(job);
        }
        Ok((jobs, TrialPlan(Some(assignments).filter(|assignments| !assignments.is_empty()))))
    }

    /// `None` if the job has not been run, or met an outage.
    pub fn result(&self, Job { arm, question, repeat }: Job) -> Result<Option<Trial>> {
        let query = format!(
            "SELECT id, score, answer, feedback, reason, judge_usage, json_object('calls', calls, 'input_tokens', input_tokens,
                'output_tokens', output_tokens, 'cached_tokens', cached_tokens, 'cost', cost)
            FROM outcomes WHERE (arm, question, repeat) = (?1, ?2, ?3) AND NOT {MET_OUTAGE}"
        );
        let read = |json: Option<String>| json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        let trial = |(result, score, answer, feedback, reason, judge_usage, usage)| Trial {
            result,
            score,
            answer,
            feedback,
            reason,
            usage: read(usage),
            judge_usage: read(judge_usage),
        };
        Ok(self.file.rows::<_, Vec<_>>(&query, [arm, question, repeat.into()])?.pop().map(trial))
    }

    fn arm(&self, strategy: &AnyStrategy) -> Result<Arm> {
        let Dataset { framings, scoring, .. } = &self.stored.dataset;
        let setup = ItemSetup { form: self.form, framing: framings[0].clone(), scoring: scoring.clone() };
        let method = Method::new(strategy.clone(), &self.model, setup, &self.models);
        let version = strategy.info().prompt_version;
        let registrar = Registrar { file: &self.file, prompt_versions: &|_| Some(version) };
        let arm = Arm { id: 0, stored: self.stored.clone(), method, takes_all: true }.register(&registrar, 1)?;
        registrar.check_prompts(|id| id == arm.id, Scope { strategy: &strategy.name(), ..Scope::default() })?;
        Ok(arm)
    }
}

impl Plan for TrialPlan {
    fn next_round(&mut self) -> Result<Option<Round<'_>>> {
        Ok(self.0.take().map(|assignments| Round {
            total: assignments.len(),
            resumed: 0,
            manifest: serde_json::Value::Null,
            assignments: Box::new(assignments.into_iter()),
        }))
    }
}
