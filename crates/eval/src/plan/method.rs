//! How an arm answers an item, and how the answer is scored.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::value::{RawValue, to_raw_value};
use thoughtloom_core::{AnyStrategy, Question, RunSettings, Trace};
use thoughtloom_runner::{Assignment, Job, Journal, JournalEntry, ScoringOutcome, Task};

use super::evaluation::{EvalModels, ModelSetup};
use crate::framing::Framing;
use crate::item::{GraphForm, Item};
use crate::scorer::Scoring;

#[derive(Debug)]
pub(super) struct Method {
    pub strategy: AnyStrategy,
    pub model: Arc<ModelSetup>,
    /// The model's settings, with the strategy's adapters.
    pub settings: Arc<RunSettings>,
    pub setup: ItemSetup,
    judge: RunSettings,
}

/// How an arm's items are asked and scored, whatever answers them.
#[derive(Debug, Clone)]
pub(super) struct ItemSetup {
    pub form: GraphForm,
    pub framing: Framing,
    pub scoring: Scoring,
}

impl Method {
    pub fn new(strategy: AnyStrategy, model: &Arc<ModelSetup>, setup: ItemSetup, all: &EvalModels) -> Arc<Self> {
        let settings = model.settings_for(&strategy).into();
        Arc::new(Self { strategy, model: model.clone(), settings, setup, judge: all.for_scorers() })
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
        let ItemSetup { form, framing, .. } = &self.method.setup;
        let question = framing.question(&self.item, *form);
        question.map_err(|problem| format!("item {:?} cannot be asked: {problem}", self.item.id))
    }

    async fn score(&self, trace: &Trace, journal: &Arc<Journal>) -> ScoringOutcome {
        let Method { setup: ItemSetup { scoring, .. }, judge, .. } = &*self.method;
        match &trace.answer {
            Some(answer) => scoring.score(&self.item, answer, || journal.wrap(judge)).await,
            None => scoring.unanswered(trace.stop),
        }
    }

    fn to_json(&self) -> Box<RawValue> {
        to_raw_value(&self.item).expect("an item holds only plain data")
    }
}
