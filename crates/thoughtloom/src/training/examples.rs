//! Training data, as JSON Lines in TRL's conversational formats.

use std::collections::HashMap;

use serde_json::{Value, json};
use thoughtloom_core::Message;
use thoughtloom_eval::{Dataset, GraphForm, Item};
use thoughtloom_graphs::Representation;
use thoughtloom_runner::{Grade, Result, RunFile};
use thoughtloom_strategies::{Decomposition, decompositions, selector_prompt, selector_reply};

use super::trials::{TrainingSource, results_by_item, totals, trials};

const VERSION: u32 = 1;

/// What one collection came to.
#[derive(Debug, Default)]
pub struct TrainingExamples {
    /// The instances that have results.
    pub instances: usize,
    /// Those that gave no pair because every try was right.
    pub all_right: usize,
    /// Those that gave none because no try was.
    pub all_wrong: usize,
    /// Prompts, each with a reply to imitate.
    pub examples: Vec<Value>,
    /// Prompts, each with a reply that led to the right answer and one that did not.
    pub pairs: Vec<Value>,
}

impl TrainingExamples {
    /// For the selector: each representation that led to the right answer, against each that did not.
    pub fn for_selector(file: &RunFile, dataset: &Dataset, source: &TrainingSource) -> Result<Self> {
        let items: HashMap<_, _> = dataset.items.iter().map(|item| (item.content(), item)).collect();
        let trials = trials(file, source)?;
        let mut collected = Self::default();
        let totals = totals(trials.iter());
        for trial in &trials {
            let Some(&item) = items.get(&trial.instance) else { continue };
            let Some(prompt) = item.question_in(GraphForm::Chosen).ok().as_ref().and_then(selector_prompt) else {
                continue;
            };
            let (mut right, wrong): (Vec<_>, Vec<_>) =
                Representation::EACH.into_iter().partition(|&each| trial.scores[each as usize] > 0.5);
            // Of several that were right, the one that does best in this setting is the least likely to be luck.
            let total = |each: &Representation| totals[&trial.setting][*each as usize];
            right.sort_by(|a, b| total(b).total_cmp(&total(a)));
            let [right, wrong] = [right, wrong].map(|each| each.into_iter().map(selector_reply).collect::<Vec<_>>());
            if collected.add_pairs(item, &prompt, &right, &wrong) {
                collected.examples.push(line(item, &prompt, [("completion", &right[0])]));
            }
        }
        Ok(collected)
    }

    /// For the decomposer: a teacher's decompositions.
    pub fn from_teacher(file: &RunFile, dataset: &Dataset, source: &TrainingSource) -> Result<Self> {
        Self::from_traces(file, dataset, source, |collected, item, found| {
            collected.instances += 1;
            collected.examples.extend(found.iter().map(|each| line(item, &each.prompt, [("completion", &each.reply)])));
        })
    }

    /// For the decomposer: each of its samples that was executed to the right answer, against each that was not.
    pub fn from_samples(file: &RunFile, dataset: &Dataset, source: &TrainingSource) -> Result<Self> {
        Self::from_traces(file, dataset, source, |collected, item, found| {
            let replies = |wanted: bool| -> Vec<_> {
                let is_right = |each: &Decomposition| Some(item.mark(each.answer.as_ref()?).grade == Grade::Correct);
                found.iter().filter(|each| is_right(each) == Some(wanted)).map(|each| each.reply.clone()).collect()
            };
            collected.add_pairs(item, found.first().map_or(&[], |each| &each.prompt), &replies(true), &replies(false));
        })
    }

    fn from_traces(
        file: &RunFile,
        dataset: &Dataset,
        source: &TrainingSource,
        learn: impl Fn(&mut Self, &Item, &[Decomposition]),
    ) -> Result<Self> {
        let mut collected = Self::default();
        for (item, results) in results_by_item(file, dataset, source)? {
            learn(&mut collected, item, &decompositions(&file.trace(results[0].0)?));
        }
        Ok(collected)
    }

    /// Says whether there were any.
    pub(super) fn add_pairs(&mut self, item: &Item, prompt: &[Message], right: &[String], wrong: &[String]) -> bool {
        self.instances += 1;
        self.all_wrong += usize::from(right.is_empty());
        self.all_right += usize::from(!right.is_empty() && wrong.is_empty());
        for chosen in right {
            self.pairs
                .extend(wrong.iter().map(|rejected| line(item, prompt, [("chosen", chosen), ("rejected", rejected)])));
        }
        !right.is_empty() && !wrong.is_empty()
    }
}

pub(super) fn line<const N: usize>(item: &Item, prompt: &[Message], replies: [(&str, &String); N]) -> Value {
    let prompt: Value = prompt.iter().map(|turn| json!({"role": turn.role, "content": turn.text()})).collect();
    let mut line = json!({"thoughtloom_version": VERSION, "instance": item.content(), "prompt": prompt});
    for (field, reply) in replies {
        line[field] = json!([{"role": "assistant", "content": reply}]);
    }
    line
}
