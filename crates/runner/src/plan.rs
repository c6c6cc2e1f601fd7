//! Running what a run file still lacks, round by round, on this machine.

use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::Arc;

use crate::assignment::Assignment;
use crate::ending::Ending;
use crate::error::Result;
use crate::scheduler::{Progress, Scheduler};
use crate::state::{JobLimits, RunState};
use crate::store::{RunFile, Writer};

/// The work that a run file still lacks.
pub trait Plan {
    /// The round before must be over, since a round may depend on its results.
    fn next_round(&mut self) -> Result<Option<Round<'_>>>;
}

/// Jobs that do not depend on each other's results.
pub struct Round<'a> {
    /// The results that are wanted.
    pub total: usize,
    /// Those that are in the file already.
    pub resumed: usize,
    /// What a worker needs to make an [`Assigner`](crate::Assigner) for these jobs.
    pub manifest: serde_json::Value,
    /// The jobs that are not done.
    pub assignments: Box<dyn Iterator<Item = Assignment> + Send + 'a>,
}

impl Round<'_> {
    /// Counts this round, which is about to begin.
    pub fn add_to(&self, progress: &mut Progress) {
        progress.total += self.total;
        progress.resumed += self.resumed;
        progress.done += self.resumed;
    }
}

impl std::fmt::Debug for Round<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Round").field("total", &self.total).field("resumed", &self.resumed).finish_non_exhaustive()
    }
}

/// The limits on a whole run.
#[derive(Debug, Clone, Copy)]
pub struct RunLimits {
    /// The most calls in flight, and the most jobs.
    pub concurrency: NonZeroUsize,
    /// The most dollars for all that the run file holds.
    pub max_cost: Option<f64>,
}

/// Runs a plan until it is done or `interrupt` completes. However it ends, the same plan goes on from there.
pub async fn run_plan(
    mut plan: impl Plan,
    file: Arc<RunFile>,
    limits: RunLimits,
    on_progress: impl FnMut(&Progress),
    interrupt: impl Future<Output = ()>,
) -> Result<(Ending, Progress)> {
    let cost = file.cost()?;
    let state = RunState::new(Writer::start(file), JobLimits::new(limits.concurrency), cost, limits.max_cost);
    let mut scheduler = Scheduler::new(state, on_progress);
    let every_round = async {
        while let Some(round) = plan.next_round()? {
            round.add_to(&mut scheduler.progress);
            let ending = scheduler.run(round.assignments).await?;
            if ending != Ending::Finished {
                return Ok(ending);
            }
        }
        Ok(Ending::Finished)
    };
    let ending: Result<Ending> = tokio::select! {
        biased;
        () = pin!(interrupt) => Ok(Ending::Interrupted),
        ending = every_round => ending,
    };
    let progress = scheduler.finish().await;
    Ok((ending?, progress))
}
