//! How an arm answers an item, and how the answer is scored.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::value::{RawValue, to_raw_value};
use thoughtloom_core::{AnyStrategy, Question, RunSettings, Trace};
use thoughtloom_runner::{Assignment, Job, Journal, JournalEntry, ScoringOutcome, Task};

use super::evaluation::{EvalModels, ModelSetup};
use crate::item::{GraphForm, Item};
use crate::scorer::Scoring;

#[derive(Debug)]
pub(super) struct Method {
    pub strategy: AnyStrategy,
    pub model: Arc<ModelSetup>,
    /// The model's settings, with the strategy's adapters.
    pub settings: Arc<RunSettings>,
    pub form: GraphForm,
    pub scoring: Scoring,
    judge: RunSettings,
}

impl Method {
    pub fn new(
        strategy: AnyStrategy,
        model: &Arc<ModelSetup>,
        form: GraphForm,
        scoring: Scoring,
        all: &EvalModels,
    ) -> Arc<Self> {
        let settings = model.settings_for(&strategy).into();
        Arc::new(Self { strategy, model: model.clone(), settings, form, scoring, judge: all.for_scorers() })
    }

    pub fn assign(self: &Arc<Self>, job: Job, item: Item, entries: Vec<JournalEntry>) -> Assignment {
        let task = Box::new(ItemTask { item, method: self.clone() });
        Assignment { job, strategy: self.strategy.clone(), settings: self.settings.clone(), task, entries }
    }
}

#[derive(Debug)]
struct ItemTask {
    item: Item,
    method: Arc<Method>,
}

#[async_trait]
impl Task for ItemTask {
    fn question(&self) -> Result<Question, String> {
        let question = self.item.question_in(self.method.form);
        question.map_err(|problem| format!("item {:?} cannot be asked: {problem}", self.item.id))
    }

    async fn score(&self, trace: &Trace, journal: &Arc<Journal>) -> ScoringOutcome {
        let Method { scoring, judge, .. } = &*self.method;
        match &trace.answer {
            Some(answer) => scoring.score(&self.item, answer, || journal.wrap(judge)).await,
            None => scoring.unanswered(trace.stop),
        }
    }

    fn to_json(&self) -> Box<RawValue> {
        to_raw_value(&self.item).expect("an item holds only plain data")
    }
}
