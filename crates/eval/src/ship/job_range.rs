//! A round, as plain data.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use thoughtloom_core::Strategy;
use thoughtloom_graphs::{Representation, Shape, Task};
use thoughtloom_strategies::{PROMPT_VERSION, Trained, parse_name};

use crate::run::{Assignment, Method};
use crate::store::{Entry, Job, first_version};
use crate::{EvalModels, Form, Item, Round};

/// Storing a range takes one transaction and holds all of its traces in memory.
const MOST_JOBS: usize = 512;

/// How each arm of a round answers. It names the models, and holds none of their settings.
#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    arms: BTreeMap<i64, Arm>,
    /// The fitted selectors, by their paths.
    selectors: BTreeMap<String, Vec<Choice>>,
    #[serde(default = "first_version")]
    prompt_version: u32,
}

type Choice = ((Task, Shape), Representation);

#[derive(Debug, Serialize, Deserialize)]
struct Arm {
    strategy: String,
    player: String,
    form: Form,
    metrics: Vec<String>,
    is_judged: bool,
}

/// One range of jobs, with their items and the replies that they have had.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct JobRange {
    pub(super) jobs: Vec<Job>,
    /// By their ids in the run file.
    pub(super) items: BTreeMap<i64, Item>,
    pub(super) entries: Vec<Entry>,
}

impl Round {
    /// What every range of it needs.
    pub fn manifest(&self) -> Manifest {
        let (mut arms, mut selectors) = (BTreeMap::new(), BTreeMap::new());
        for (id, Method { strategy, player, form, metrics, judge }) in self.methods() {
            for part in strategy.trained() {
                if let Trained::Table(table) = &part.trained {
                    selectors
                        .insert(part.path.clone(), table.iter().map(|(&setting, &form)| (setting, form)).collect());
                }
            }
            let (strategy, player, metrics) = (strategy.name(), player.name.clone(), metrics.clone());
            arms.insert(id, Arm { strategy, player, form: *form, metrics, is_judged: judge.is_some() });
        }
        Manifest { arms, selectors, prompt_version: PROMPT_VERSION }
    }

    /// Its jobs that are not done, in ranges that each make at least `calls` calls.
    pub fn parcels(&mut self, calls: u64) -> impl Iterator<Item = JobRange> {
        let mut assignments = self.assignments();
        std::iter::from_fn(move || {
            let (mut job_range, mut least_calls) = (JobRange::default(), 0);
            for Assignment { job, method, item, entries } in assignments.by_ref().take(MOST_JOBS) {
                job_range.jobs.push(job);
                job_range.items.insert(job.question, item);
                job_range.entries.extend(entries);
                least_calls += method.strategy.calls().map_or(1, |calls| *calls.start());
                if least_calls >= calls {
                    break;
                }
            }
            (!job_range.jobs.is_empty()).then_some(job_range)
        })
    }
}

impl Manifest {
    /// Each arm's method, played by these models.
    pub(super) fn methods(&self, eval_models: &EvalModels) -> Result<HashMap<i64, Arc<Method>>, String> {
        if self.prompt_version != PROMPT_VERSION {
            return Err("the run has another release's prompts; give the workers the submitter's release".into());
        }
        let method = |arm: &Arm| {
            let player = eval_models.players.iter().find(|player| player.name == arm.player);
            let player = player.ok_or_else(|| format!("the run has no settings for {}", arm.player))?.clone();
            let resolve = |path: &str| match self.selectors.get(path) {
                Some(choices) => Ok(Trained::Table(Arc::new(choices.iter().copied().collect()))),
                None if player.adapters.contains_key(path) => Ok(Trained::Adapter),
                None => Err(format!("the run has nothing for {path:?}")),
            };
            let strategy = parse_name(&arm.strategy, &resolve).map_err(|error| error.to_string())?.into();
            let judge = eval_models.judge.clone().filter(|_| arm.is_judged);
            Ok::<_, String>(Method { strategy, player, form: arm.form, metrics: arm.metrics.clone(), judge })
        };
        self.arms.iter().map(|(&id, arm)| Ok((id, method(arm)?.into()))).collect()
    }
}
