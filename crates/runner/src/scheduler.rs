//! Running jobs side by side, until they are done or something stops them.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use thoughtloom_core::{Usage, lock};
use tokio::task::JoinSet;
use tracing::Instrument;

use crate::assignment::{Assignment, JobResult};
use crate::ending::Ending;
use crate::error::{Result, RunError};
use crate::job::{Grade, Job};
use crate::state::RunState;

/// After this many items in a row meet an outage, the provider is taken to be down.
const MOST_OUTAGES_IN_A_ROW: usize = 50;

/// How far a run has got.
#[derive(Debug, Clone, Copy, Default)]
pub struct Progress {
    /// The results that are wanted. It grows when rivals are added.
    pub total: usize,
    /// Those that were in the file already.
    pub resumed: usize,
    /// Those that there are now.
    pub done: usize,
    /// The new ones that failed.
    pub failed: usize,
    /// Dollars for all that the file holds, with replayed calls at their recorded cost.
    pub cost: f64,
    /// The calls that were newly answered, rather than replayed.
    pub spent: Usage,
}

pub(crate) struct Scheduler<OnProgress> {
    state: Arc<RunState>,
    jobs: JoinSet<JobResult>,
    pub progress: Progress,
    on_progress: OnProgress,
}

impl<OnProgress: FnMut(&Progress)> Scheduler<OnProgress> {
    pub fn new(state: RunState, on_progress: OnProgress) -> Self {
        let progress = Progress { cost: *lock(&state.cost), ..Progress::default() };
        Self { state: state.into(), jobs: JoinSet::new(), progress, on_progress }
    }

    pub async fn run(&mut self, assignments: impl Iterator<Item = Assignment>) -> Result<Ending> {
        (self.on_progress)(&self.progress);
        for assignment in assignments {
            if self.jobs.len() >= self.state.limits.concurrency {
                self.finish_one().await?;
            }
            if self.state.ending.get().is_some() {
                break;
            }
            let Job { arm, question, repeat } = assignment.job;
            let span = tracing::info_span!("job", arm, question, repeat);
            self.jobs.spawn(assignment.run(self.state.clone()).instrument(span));
        }
        while !self.jobs.is_empty() {
            self.finish_one().await?;
        }
        Ok(self.state.ending.get().cloned().unwrap_or(Ending::Finished))
    }

    /// Drops any jobs that are still running.
    pub async fn finish(mut self) -> Progress {
        self.jobs.shutdown().await;
        self.progress
    }

    async fn finish_one(&mut self) -> Result {
        let Some(joined) = self.jobs.join_next().await else { return Ok(()) };
        let JobResult { grade, outage, spent } = joined.map_err(|error| RunError::System(error.to_string()))?;
        self.progress.done += usize::from(grade.is_some());
        self.progress.failed += usize::from(grade == Some(Grade::Failed));
        self.progress.spent += spent;
        self.progress.cost = *lock(&self.state.cost);
        (self.on_progress)(&self.progress);
        let outages = &self.state.limits.outages;
        match outage {
            None => outages.store(0, Ordering::Relaxed),
            Some(reason) if outages.fetch_add(1, Ordering::Relaxed) + 1 >= MOST_OUTAGES_IN_A_ROW => {
                let reason = format!(
                    "{MOST_OUTAGES_IN_A_ROW} items in a row failed, the last because {reason}; the same command goes on from here"
                );
                let _ = self.state.ending.set(Ending::Stopped(reason));
            }
            Some(_) => {}
        }
        Ok(())
    }
}
