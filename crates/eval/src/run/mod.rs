//! The runner: datasets by strategies by models by representations by repeats, on identical items.

mod arms;
mod equal_cost;
mod journal;
mod purse;

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::{Arc, OnceLock};

use thoughtloom_core::{Model, Run, Stop, Strategy, Usage, lock};
use thoughtloom_graphs::Representation;
use thoughtloom_strategies::{BuiltIn, parse};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use self::arms::Arm;
use self::journal::{Desk, Journal};
use self::purse::Purse;
use crate::error::Result;
use crate::score::judge;
use crate::store::{Job, Outcome, Record, RunFile, Writer};
use crate::{Dataset, EvalError, Grade, Marks};

/// After this many items in a row meet an outage, the provider is taken to be down.
const MOST_OUTAGES_IN_A_ROW: usize = 50;

/// A model, with its agents and the budget for each question.
#[derive(Debug)]
pub struct Player {
    /// What the user called it.
    pub name: String,
    /// Its settings.
    pub run: Run,
    /// The adapters that the strategies name, by their paths.
    pub adapters: BTreeMap<String, Arc<dyn Model>>,
    /// The same settings as a configuration, without secrets, for a report to hand back.
    pub configuration: String,
}

/// What to run.
#[derive(Debug)]
pub struct Evaluation {
    /// The datasets, whose names differ.
    pub datasets: Vec<Dataset>,
    /// The strategies, whose names differ.
    pub strategies: Vec<Arc<BuiltIn>>,
    /// The models, whose names differ.
    pub players: Vec<Arc<Player>>,
    /// How graphs are shown. If there are none, each dataset's own forms are used.
    pub representations: Vec<Representation>,
    /// How often each arm answers each item.
    pub repeats: u32,
    /// The model that judges answers in words.
    pub judge: Option<Run>,
    /// The most calls in flight, and the most items.
    pub concurrency: NonZeroUsize,
    /// The most dollars for all that the run file holds, the judge's included.
    pub cap: Option<f64>,
    /// Whether items that failed or met an outage are run again.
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

/// Why a run ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// Every item has a result.
    Finished,
    /// The next call might have cost more than was left.
    CapReached,
    /// The user stopped it.
    Interrupted,
    /// A provider or the disk failed.
    Stopped(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Finished => "finished",
            Self::CapReached => {
                "the cap on the run's cost leaves no room for another call at its full --max-output-tokens; raise --max-run-cost to go on"
            }
            Self::Interrupted => "interrupted; the same command goes on from here",
            Self::Stopped(reason) => reason,
        })
    }
}

impl Evaluation {
    /// Runs whatever the file does not hold yet. However it ends, the same call goes on from there.
    pub async fn run(
        mut self,
        file: Arc<RunFile>,
        on_progress: impl FnMut(&Progress),
        interrupt: impl Future<Output = ()>,
    ) -> Result<(Ending, Progress)> {
        if self.is_equal_cost && self.strategies.iter().all(|strategy| strategy.name() != equal_cost::SAMPLE) {
            self.strategies.extend(parse(equal_cost::SAMPLE).map(Arc::new));
        }
        let arms = arms::enrol(&mut self, &file)?;
        let cost = file.cost()?;
        let desk = Arc::new(Desk {
            writer: Writer::start(file.clone()),
            slots: Semaphore::new(self.concurrency.get().min(Semaphore::MAX_PERMITS)),
            purse: self.cap.map(|cap| Purse::new(cap - cost)),
            cost: cost.into(),
            ending: OnceLock::new(),
        });
        let progress = Progress { cost, ..Progress::default() };
        let mut runner =
            Runner { evaluation: &self, file: &file, desk, jobs: JoinSet::new(), progress, on_progress, outages: 0 };
        let both_rounds = async {
            runner.run(&arms).await?;
            if self.is_equal_cost && runner.desk.ending.get().is_none() {
                let mut rivals = equal_cost::rivals(&arms, &file, self.repeats)?;
                rivals.retain(|rival| arms.iter().all(|arm| arm.id != rival.id));
                runner.run(&rivals).await?;
            }
            Ok(runner.desk.ending.get().cloned().unwrap_or(Ending::Finished))
        };
        let ending: Result<Ending> = tokio::select! {
            biased;
            () = pin!(interrupt) => Ok(Ending::Interrupted),
            ending = both_rounds => ending,
        };
        runner.jobs.shutdown().await;
        Ok((ending?, runner.progress))
    }
}

struct Runner<'a, OnProgress> {
    evaluation: &'a Evaluation,
    file: &'a RunFile,
    desk: Arc<Desk>,
    jobs: JoinSet<Attempt>,
    progress: Progress,
    on_progress: OnProgress,
    outages: usize,
}

/// How a job ended.
struct Attempt {
    /// `None` if the run stopped first.
    grade: Option<Grade>,
    outage: Option<String>,
    spent: Usage,
}

impl<OnProgress: FnMut(&Progress)> Runner<'_, OnProgress> {
    /// Goes item by item, so that at any moment all arms have answered nearly the same questions.
    async fn run(&mut self, arms: &[Arm]) -> Result {
        let query =
            "SELECT arm, question, repeat FROM outcomes WHERE NOT (?1 AND (grade = 'failed' OR stop = 'outage'))";
        let done: HashSet<(i64, i64, u32)> = self.file.rows(query, [self.evaluation.retries_failed])?;
        let is_done = |job: &Job| done.contains(&(job.arm, job.question, job.repeat));
        let (mut journal, repeats) = (self.file.journal()?, self.evaluation.repeats);
        let resumed = jobs(arms, repeats).filter(|(job, ..)| is_done(job)).count();
        let progress = &mut self.progress;
        (progress.total, progress.resumed, progress.done) =
            (progress.total + jobs(arms, repeats).count(), progress.resumed + resumed, progress.done + resumed);
        (self.on_progress)(progress);

        for (job, arm, item) in jobs(arms, repeats).filter(|(job, ..)| !is_done(job)) {
            if self.jobs.len() >= self.evaluation.concurrency.get() {
                self.finish_one().await?;
            }
            if self.desk.ending.get().is_some() {
                break;
            }
            let journal = Journal::new(self.desk.clone(), job, journal.remove(&job).unwrap_or_default());
            let judge = self
                .evaluation
                .judge
                .as_ref()
                .filter(|_| arm.field.dataset.is_judged())
                .map(|judge| journal.wrap(judge));
            self.jobs.spawn(attempt(job, arm.clone(), item, journal, judge, self.desk.clone()));
        }
        while !self.jobs.is_empty() {
            self.finish_one().await?;
        }
        Ok(())
    }

    async fn finish_one(&mut self) -> Result {
        let Some(joined) = self.jobs.join_next().await else { return Ok(()) };
        let Attempt { grade, outage, spent } = joined.map_err(|error| EvalError::System(error.to_string()))?;
        self.progress.done += usize::from(grade.is_some());
        self.progress.failed += usize::from(grade == Some(Grade::Failed));
        self.progress.spent += spent;
        self.progress.cost = *lock(&self.desk.cost);
        (self.on_progress)(&self.progress);
        self.outages = if outage.is_some() { self.outages + 1 } else { 0 };
        if let Some(reason) = outage.filter(|_| self.outages == MOST_OUTAGES_IN_A_ROW) {
            let reason = format!(
                "{MOST_OUTAGES_IN_A_ROW} items in a row failed, the last because {reason}; go on later with --retry-failed"
            );
            let _ = self.desk.ending.set(Ending::Stopped(reason));
        }
        Ok(())
    }
}

/// Each job, with its arm and its item's place in the dataset.
fn jobs(arms: &[Arm], repeats: u32) -> impl Iterator<Item = (Job, &Arm, usize)> {
    arms.chunk_by(|a, b| a.field.id == b.field.id).flat_map(move |arms| {
        let field = &arms[0].field;
        let tries = (0..field.questions.len()).flat_map(move |item| (0..repeats).map(move |repeat| (item, repeat)));
        tries.flat_map(move |(item, repeat)| {
            let takers = arms.iter().filter(move |arm| arm.takes(&field.dataset.items[item]));
            takers.map(move |arm| (Job { arm: arm.id, question: field.questions[item], repeat }, arm, item))
        })
    })
}

/// Answers one item, marks the answer and stores both.
async fn attempt(
    job: Job,
    arm: Arm,
    item: usize,
    journal: Arc<Journal>,
    judge: Option<Run>,
    desk: Arc<Desk>,
) -> Attempt {
    let (dataset, item) = (&arm.field.dataset, &arm.field.dataset.items[item]);
    let stop = |reason: String, spent| {
        let _ = desk.ending.set(Ending::Stopped(reason));
        Attempt { grade: None, outage: None, spent }
    };
    let question = match item.question(arm.form) {
        Ok(question) => question,
        Err(problem) => return stop(format!("item {:?} cannot be asked: {problem}", item.id), Usage::default()),
    };
    let mut trace = journal.wrap(&arm.run()).solve(&*arm.strategy, &question).await;
    let duration_ms = trace.duration_ms.saturating_sub(journal.time_queued().as_millis() as u64);
    let answer = trace.answer.as_ref().map(ToString::to_string);
    let mut marks = match (&answer, trace.stop) {
        (Some(answer), _) => item.mark(answer),
        (None, Some(Stop::Truncated)) => Marks::none(Grade::Truncated),
        (None, Some(Stop::Unreadable)) => Marks::none(Grade::Unparsed),
        (None, _) => Marks::none(Grade::Failed),
    };
    let ruling = match &judge {
        Some(judge) => judge::review(judge, item, &mut marks).await,
        None => None,
    };
    let (mut spent, calls) = (Usage::default(), [&trace].into_iter().chain(&ruling).flat_map(|trace| &trace.calls));
    calls.filter(|call| call.reply.is_some() && !call.replayed).for_each(|call| spent += call.usage);
    let unanswered = |stop| {
        let stopped =
            [&trace].into_iter().chain(&ruling).find(|trace| trace.stop == Some(stop) && trace.answer.is_none());
        stopped.map(|trace| trace.reason.clone().unwrap_or_default())
    };
    // A bad key or a spent cap says nothing about the item, so it stays to be run.
    if let Some(reason) = unanswered(Stop::Rejected) {
        return stop(reason, spent);
    }
    let (grade, outage) = (Some(marks.grade), unanswered(Stop::Outage));
    if let Some(ruling) = &ruling {
        trace.notes.extend(ruling.notes.iter().cloned());
        trace.reason = ruling.reason.as_ref().map(|reason| format!("the judge failed: {reason}")).or(trace.reason);
    }
    let judge_usage = ruling.map(|ruling| ruling.usage);
    let outcome =
        Outcome { job, marks, metrics: dataset.metrics.clone(), answer, trace: Some(trace), judge_usage, duration_ms };
    match desk.writer.write(Record::Outcome(outcome.into())).await {
        Ok(()) => Attempt { grade, outage, spent },
        Err(error) => stop(error.to_string(), spent),
    }
}
