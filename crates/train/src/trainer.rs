//! The training loop. Everything random follows from the seed and the step, so a resumed run equals an unbroken one.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use serde_json::{Map, Value, json};
use thoughtloom_hints::Hint;
use thoughtloom_local::{Adapter, OriginalModel};

use crate::error::Result;
use crate::folder::{Folder, Record};
use crate::optimizer::{self, AdamW};
use crate::point::StepMetrics;
use crate::settings::Settings;
use crate::{Example, Llama, Metrics, Objective, TrainError, TrainingData};

/// Besides the one before the first step.
const VALIDATIONS: usize = 4;
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(60);

/// A run to make.
#[derive(Debug)]
pub struct Training<'a> {
    /// The base model.
    pub model: &'a OriginalModel,
    /// What to start from. For DPO it is also the reference.
    pub adapter: Adapter,
    /// The examples, and every instance that the result will have learnt from.
    pub data: TrainingData,
    /// The loss.
    pub objective: Objective,
    /// The rest.
    pub settings: Settings,
}

/// How far a run has got.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub enum Progress {
    /// DPO is scoring its pairs under the frozen policy.
    Referencing { done: usize, total: usize },
    /// A step has been taken.
    Stepped { point: StepMetrics, total: usize },
}

/// A run that is over.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Summary {
    /// The examples that were learnt from.
    pub examples: usize,
    /// Those that were held out.
    pub held_out: usize,
    /// The steps.
    pub steps: usize,
    /// On the held-out examples, before the first step.
    pub before: Option<Metrics>,
    /// The same after the last.
    pub after: Option<Metrics>,
}

impl Training<'_> {
    /// Trains into a folder, from its checkpoint if it has one. `None` if `watch` stopped it, which leaves a checkpoint.
    pub fn run(mut self, folder: &Path, mut watch: impl FnMut(Progress) -> ControlFlow<()>) -> Result<Option<Summary>> {
        let folder = Folder::claim(folder)?;
        let (learnt, held_out) = self.split();
        let batches = self.batches(&learnt);
        let summary = |record: &Record| {
            let [before, after] = [record.history.first(), record.history.last()].map(|point| point?.validation);
            Summary { examples: learnt.len(), held_out: held_out.len(), steps: batches.len(), before, after }
        };
        let mut record = Record::new(self.identity(), self.data.instances.iter().cloned().collect());
        if let Some(finished) = folder.finished(&record)? {
            return Ok(Some(summary(&finished)));
        }
        let mut optimizer = AdamW::new(&self.adapter.updates);
        folder.restore(&mut record, &mut self.adapter.updates, &mut optimizer)?;
        let mut model = Llama::load(self.model)?;
        model.set(&self.adapter)?;

        let mut saved = Instant::now();
        while record.history.len() <= batches.len() {
            let progress = if record.references.len() < self.data.examples.len() && self.objective != Objective::Sft {
                self.reference_some(&model, &mut record.references)?
            } else {
                let step = record.history.len();
                let take = |before| self.take_step(&mut model, &mut optimizer, &batches, before, &record.references);
                let training = step.checked_sub(1).map(take).transpose()?;
                let is_due = step.is_multiple_of(batches.len().div_ceil(VALIDATIONS)) || step == batches.len();
                let (examples, references) = self.gather(if is_due { &held_out } else { &[] }, &record.references);
                let validate = || self.objective.measure(&model, &examples, &references);
                let point =
                    StepMetrics { step, training, validation: (!examples.is_empty()).then(validate).transpose()? };
                record.history.push(point);
                Progress::Stepped { point, total: batches.len() }
            };
            let must_stop = watch(progress).is_break();
            if must_stop || saved.elapsed() > BETWEEN_CHECKPOINTS {
                folder.checkpoint(&record, &self.adapter.updates, &optimizer)?;
                saved = Instant::now();
            }
            if must_stop {
                return Ok(None);
            }
        }
        folder.finish(&record, &self.adapter)?;
        Ok(Some(summary(&record)))
    }

    /// All references are taken before the first step, while the policy is still the frozen one.
    fn reference_some(&self, model: &Llama, references: &mut Vec<f64>) -> Result<Progress> {
        let next: Vec<_> = self.data.examples[references.len()..].iter().take(self.settings.accumulation).collect();
        references.extend(Objective::references(model, &next)?);
        Ok(Progress::Referencing { done: references.len(), total: self.data.examples.len() })
    }

    fn take_step(
        &mut self,
        model: &mut Llama,
        optimizer: &mut AdamW,
        batches: &[Vec<usize>],
        step: usize,
        references: &[f64],
    ) -> Result<Metrics> {
        let (examples, references) = self.gather(&batches[step], references);
        let (measure, gradient) = self.objective.gradient(model, &examples, &references)?;
        if !(measure.loss + optimizer::norm(&gradient)).is_finite() {
            return Err(TrainError::System(format!(
                "the loss is no number at step {}; lower {}",
                step + 1,
                Hint::LearningRate
            )));
        }
        let rate = optimizer::learning_rate(&self.settings, step, batches.len());
        optimizer.step(&mut self.adapter.updates, &gradient, step, rate, &self.settings);
        model.set(&self.adapter).map(|()| measure)
    }

    /// Some examples and their references, sorted so that those which start alike are packed together.
    fn gather(&self, chosen: &[usize], references: &[f64]) -> (Vec<&Example>, Vec<f64>) {
        let mut chosen = chosen.to_vec();
        chosen.sort_by_key(|&at| &self.data.examples[at].sequences[0].tokens);
        let references = chosen.iter().filter_map(|&at| references.get(at).copied());
        (chosen.iter().map(|&at| &self.data.examples[at]).collect(), references.collect())
    }

    /// The examples to learn from, and those to hold out. A group's hash decides, so SFT and DPO hold out much the same.
    fn split(&self) -> (Vec<usize>, Vec<usize>) {
        let examples = &self.data.examples;
        let mut groups = Vec::from_iter(examples.iter().map(|example| &example.group).collect::<HashSet<_>>());
        groups
            .sort_by_cached_key(|group| *blake3::hash(format!("{} {group}", self.settings.seed).as_bytes()).as_bytes());
        let count = ((groups.len() as f64 * self.settings.validation).round() as usize).min(groups.len() - 1);
        let held_out: HashSet<_> = groups.into_iter().take(count).collect();
        (0..examples.len()).partition(|&at| !held_out.contains(&examples[at].group))
    }

    fn batches(&self, learnt: &[usize]) -> Vec<Vec<usize>> {
        let mut random = ChaCha8Rng::seed_from_u64(self.settings.seed);
        let mut order = learnt.to_vec();
        let mut batches = Vec::new();
        for _ in 0..self.settings.epochs {
            order.shuffle(&mut random);
            batches.extend(order.chunks(self.settings.accumulation).map(<[usize]>::to_vec));
        }
        batches
    }

    /// Checkpoints store these names, so they never change.
    fn identity(&self) -> Map<String, Value> {
        let mut data = blake3::Hasher::new();
        for example in &self.data.examples {
            data.update(example.fingerprint().as_bytes());
        }
        let (method, beta) = match self.objective {
            Objective::Sft => ("sft", None),
            Objective::Dpo { beta } => ("dpo", Some(beta)),
        };
        let adapter = &self.adapter;
        let flags = json!(self.settings).as_object().cloned().unwrap_or_default();
        let others = [
            ("the method", json!(method)),
            ("--beta", json!(beta)),
            ("--rank", json!(adapter.rank)),
            ("--alpha", json!(adapter.alpha)),
            ("the base model", json!(adapter.base)),
            ("the hash of the starting weights", json!(adapter.fingerprint())),
            ("the hash of the data", json!(data.finalize().to_hex()[..16])),
        ];
        let flags = flags.into_iter().map(|(name, value)| (format!("--{}", name.replace('_', "-")), value));
        flags.chain(others.map(|(name, value)| (name.into(), value))).collect()
    }
}
