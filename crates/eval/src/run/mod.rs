//! The runner: datasets by strategies by models by representations by repeats, on identical items.

mod arms;
mod cost_cap;
mod equal_cost;
mod journal;
mod method;
mod plan;
mod runner;

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::Arc;

use thoughtloom_core::{Model, RunSettings, Usage};
use thoughtloom_graphs::Representation;
use thoughtloom_hints::Hint;
use thoughtloom_strategies::BuiltIn;

pub(crate) use self::journal::{JobLimits, RunState};
pub(crate) use self::method::{Assignment, Method};
pub use self::plan::{EvalPlan, Round};
pub(crate) use self::runner::Runner;
use crate::error::Result;
use crate::store::{RunFile, Writer};
use crate::{Dataset, EvalError};

/// A model, with its agents and the budget for each question.
#[derive(Debug)]
pub struct ModelSetup {
    /// What the user called it.
    pub name: String,
    /// Its settings.
    pub run: RunSettings,
    /// The adapters that the strategies name, by their paths.
    pub adapters: BTreeMap<String, Arc<dyn Model>>,
    /// The same settings as a configuration, without secrets, for a report to hand back.
    pub configuration: String,
}

/// The running models of an evaluation.
#[derive(Debug)]
pub struct EvalModels {
    /// Those that answer, whose names differ.
    pub players: Vec<Arc<ModelSetup>>,
    /// The one that judges answers in words.
    pub judge: Option<RunSettings>,
}

/// What to run.
#[derive(Debug)]
pub struct Evaluation {
    /// The datasets, whose names differ.
    pub datasets: Vec<Dataset>,
    /// The strategies, whose names differ.
    pub strategies: Vec<Arc<BuiltIn>>,
    /// The models.
    pub eval_models: EvalModels,
    /// How graphs are shown. If there are none, each dataset's own forms are used.
    pub representations: Vec<Representation>,
    /// How often each arm answers each item.
    pub repeats: u32,
    /// The most calls in flight, and the most items.
    pub concurrency: NonZeroUsize,
    /// The most dollars for all that the run file holds, the judge's included.
    pub cap: Option<f64>,
    /// Whether items that failed are run again, as those that met an outage always are.
    pub retries_failed: bool,
    /// Whether each strategy gets a rival of equal cost.
    pub is_equal_cost: bool,
}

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

impl Progress {
    /// Counts a round that is about to begin.
    pub fn expect(&mut self, round: &Round) {
        self.total += round.total;
        self.resumed += round.resumed;
        self.done += round.resumed;
    }
}

/// Why a run ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// Every item has a result.
    Finished,
    /// The next call might have cost more than was left.
    CapReached,
    /// The user stopped it.
    Interrupted,
    /// The workers go on without the command that submitted it.
    Detached,
    /// The workers were told to stop.
    Cancelled,
    /// A provider or the disk failed.
    Stopped(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Finished => "finished".into(),
            Self::CapReached => {
                format!(
                    "the cap on the run's cost leaves no room for another call at its full {}; raise {} to go on",
                    Hint::MaxOutputTokens,
                    Hint::MaxRunCost
                )
            }
            Self::Interrupted => "interrupted; the same command goes on from here".into(),
            Self::Detached => {
                format!("the workers go on; the same command attaches again, and with {} it stops them", Hint::Cancel)
            }
            Self::Cancelled => {
                format!("cancelled; what was done is kept, and the command without {} goes on from here", Hint::Cancel)
            }
            Self::Stopped(reason) => reason.clone(),
        })
    }
}

impl Evaluation {
    /// Runs whatever the file does not hold yet. However it ends, the same call goes on from there.
    pub async fn run(
        self,
        file: Arc<RunFile>,
        on_progress: impl FnMut(&Progress),
        interrupt: impl Future<Output = ()>,
    ) -> Result<(Ending, Progress)> {
        if file.submission()?.is_some() {
            let problem = format!(
                "workers have some of its work; pass {} to attach, or with {} to end that",
                Hint::Workers,
                Hint::Cancel
            );
            return Err(EvalError::in_file(file.path(), problem));
        }
        let state =
            RunState::new(Writer::start(file.clone()), JobLimits::new(self.concurrency), file.cost()?, self.cap);
        let (mut plan, mut runner) = (self.enrol(&file)?, Runner::new(state, on_progress));
        let every_round = async {
            while let Some(mut round) = plan.next_round()? {
                runner.progress.expect(&round);
                match runner.run(round.assignments()).await? {
                    Ending::Finished => {}
                    ending => return Ok(ending),
                }
            }
            Ok(Ending::Finished)
        };
        let ending: Result<Ending> = tokio::select! {
            biased;
            () = pin!(interrupt) => Ok(Ending::Interrupted),
            ending = every_round => ending,
        };
        let progress = runner.finish().await;
        Ok((ending?, progress))
    }
}
