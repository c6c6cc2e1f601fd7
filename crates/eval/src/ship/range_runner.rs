//! Running parcels.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;

use super::{JobRange, Manifest, seal};
use crate::error::Result;
use crate::run::{Assignment, JobLimits, Method, RunState, Runner};
use crate::store::{Entry, Job, Writer};
use crate::{Ending, EvalError, EvalModels, Progress, ResultBatch};

/// One machine's models, ready for the parcels of one round. Parcels that run together share its concurrency.
#[derive(Debug)]
pub struct RangeRunner {
    methods: HashMap<i64, Arc<Method>>,
    limits: Arc<JobLimits>,
}

impl RangeRunner {
    /// Gives each arm its models.
    pub fn new(manifest: &Manifest, eval_models: &EvalModels, concurrency: NonZeroUsize) -> Result<Self> {
        Ok(Self {
            methods: manifest.methods(eval_models).map_err(EvalError::Input)?,
            limits: JobLimits::new(concurrency),
        })
    }

    /// Does what `results` lacks of a parcel, until that has cost `cap` in all.
    ///
    /// Each reply and result is given to `keep` as a sealed [`ResultBatch`], and its job waits until that returns.
    pub async fn work<Kept: Future<Output = ()>>(
        &self,
        job_range: JobRange,
        results: &mut ResultBatch,
        cap: Option<f64>,
        mut keep: impl FnMut(Vec<u8>) -> Kept,
        on_progress: impl FnMut(&Progress),
    ) -> Result<Ending> {
        let (assignments, (writer, mut queue)) = (self.remaining(job_range, results)?, Writer::channel());
        let mut runner = Runner::new(RunState::new(writer, self.limits.clone(), results.cost, cap), on_progress);
        runner.progress.done = results.results();
        let running = async {
            let ending = runner.run(assignments.into_iter()).await;
            runner.finish().await;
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
        let mut journal = HashMap::<Job, Vec<Entry>>::new();
        for entry in entries.into_iter().chain(results.entries.iter().cloned()) {
            journal.entry(entry.job).or_default().push(entry);
        }
        let assign = |job: Job| {
            let (method, item) = (self.methods.get(&job.arm)?.clone(), items.get(&job.question)?.clone());
            Some(Assignment { job, method, item, entries: journal.remove(&job).unwrap_or_default() })
        };
        let assignments: Option<_> = jobs.into_iter().filter(|job| !over.contains(job)).map(assign).collect();
        assignments.ok_or_else(|| EvalError::Input("the range belongs to another run".into()))
    }
}
