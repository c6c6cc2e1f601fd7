//! Cutting a round into ranges that can be sent elsewhere, and running them there.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;
use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use thoughtloom_core::Strategy;

use crate::assignment::Assignment;
use crate::ending::Ending;
use crate::envelope::seal;
use crate::error::{Result, RunError};
use crate::job::{Job, JournalEntry};
use crate::scheduler::{Progress, Scheduler};
use crate::state::{JobLimits, RunState};
use crate::store::{ResultBatch, Writer};

/// Storing a range takes one transaction and holds all of its traces in memory.
const MOST_JOBS: usize = 512;

/// Some jobs, with their items and the replies that they have had.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct JobRange {
    jobs: Vec<Job>,
    /// By their ids in the run file.
    items: BTreeMap<i64, Box<RawValue>>,
    entries: Vec<JournalEntry>,
}

impl JobRange {
    /// Takes the next jobs, until they make at least `calls` calls. `None` if there are no more.
    pub fn take(assignments: impl Iterator<Item = Assignment>, calls: u64) -> Option<Self> {
        let mut range = Self::default();
        let mut least_calls = 0;
        for Assignment { job, strategy, task, entries, .. } in assignments.take(MOST_JOBS) {
            range.jobs.push(job);
            range.items.entry(job.question).or_insert_with(|| task.to_json());
            range.entries.extend(entries);
            least_calls += strategy.calls().map_or(1, |calls| *calls.start());
            if least_calls >= calls {
                break;
            }
        }
        (!range.jobs.is_empty()).then_some(range)
    }
}

/// Makes a round's assignments again on another machine, with that machine's models.
pub trait Assigner: Debug + Send + Sync {
    /// `None` if the job or its item is of another round.
    fn assign(&self, job: Job, item: &RawValue, entries: Vec<JournalEntry>) -> Option<Assignment>;
}

/// Runs the ranges of one round. Ranges that run together share its concurrency.
#[derive(Debug)]
pub struct RangeRunner {
    assigner: Box<dyn Assigner>,
    limits: Arc<JobLimits>,
}

impl RangeRunner {
    /// `concurrency` is the most calls in flight, and the most jobs.
    pub fn new(assigner: Box<dyn Assigner>, concurrency: NonZeroUsize) -> Self {
        Self { assigner, limits: JobLimits::new(concurrency) }
    }

    /// Does what `results` lacks of a range, until that has cost `cap` in all.
    ///
    /// Each reply and result is given to `keep` as a sealed [`ResultBatch`], and its job waits until that returns.
    pub async fn run<Kept: Future<Output = ()>>(
        &self,
        range: JobRange,
        results: &mut ResultBatch,
        cap: Option<f64>,
        mut keep: impl FnMut(Vec<u8>) -> Kept,
        on_progress: impl FnMut(&Progress),
    ) -> Result<Ending> {
        let assignments = self.remaining(range, results)?;
        let (writer, mut queue) = Writer::channel();
        let mut scheduler = Scheduler::new(RunState::new(writer, self.limits.clone(), results.cost, cap), on_progress);
        scheduler.progress.done = results.results();
        let running = async {
            let ending = scheduler.run(assignments.into_iter()).await;
            scheduler.finish().await;
            ending
        };
        let keeping = async {
            while let Some((batch, waiters)) = queue.next_batch().await {
                keep(seal(&batch)).await;
                waiters.tell(&Ok(()));
                results.absorb(batch);
            }
        };
        tokio::join!(running, keeping).0
    }

    fn remaining(&self, JobRange { jobs, items, entries }: JobRange, results: &ResultBatch) -> Result<Vec<Assignment>> {
        let over: HashSet<_> = results.outcomes.iter().map(|outcome| outcome.job).collect();
        let mut journal = HashMap::<Job, Vec<JournalEntry>>::new();
        for entry in entries.into_iter().chain(results.entries.iter().cloned()) {
            journal.entry(entry.job).or_default().push(entry);
        }
        let assign =
            |job: Job| self.assigner.assign(job, items.get(&job.question)?, journal.remove(&job).unwrap_or_default());
        let assignments: Option<_> = jobs.into_iter().filter(|job| !over.contains(job)).map(assign).collect();
        assignments.ok_or_else(|| RunError::Input("the range belongs to another run".into()))
    }
}
