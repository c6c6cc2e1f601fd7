//! Running an evaluation, or scoring replies that were made elsewhere.

use std::path::Path;
use std::pin::pin;
use std::sync::Arc;

use thoughtloom_core::{RunSettings, Usage};
use thoughtloom_eval::{EvalPlan, prompt_version, rescore, score_replies};
use thoughtloom_files::folder_of;
use thoughtloom_hints::Hint;
use thoughtloom_providers::RateLimit;
use thoughtloom_runner::{Ending, RunFile, RunLimits, run_plan};

use super::builder::Evaluation;
use super::models::{self, ModelPlans};
use super::report::Report;
use crate::error::{Error, IntoError};
use crate::progress::Progress;

/// An evaluation that is over for now.
#[derive(Debug)]
#[non_exhaustive]
pub struct EvaluationOutcome {
    /// The report on all that the run file holds.
    pub report: Report,
    /// Why it ended. Unless it [is complete](Self::is_complete), running it again goes on from here.
    pub ending: Ending,
    /// The results that there are, with those of earlier runs.
    pub results: usize,
    /// The calls that this run newly made.
    pub spent: Usage,
    /// Dollars for all that the run file holds, where prices are known.
    pub cost: f64,
    /// The items that met an outage, and are still to be answered.
    pub outages: u32,
    /// Why the first item failed, of those that failed or met an outage.
    pub first_failure: Option<String>,
}

impl EvaluationOutcome {
    /// Whether every item has a result that counts.
    pub fn is_complete(&self) -> bool {
        self.ending == Ending::Finished && self.outages == 0
    }
}

impl Evaluation {
    /// Runs whatever the run file does not hold yet, and makes the file if there is none.
    ///
    /// Dropping the future, or a kill, loses only the calls in flight.
    pub async fn run(self, run_file: impl AsRef<Path>) -> Result<EvaluationOutcome, Error> {
        self.run_until(run_file, std::future::pending()).await
    }

    /// Like [`run`](Self::run), but stops and reports on the results so far when `interrupt` completes.
    pub async fn run_until(
        mut self,
        run_file: impl AsRef<Path>,
        interrupt: impl Future<Output = ()>,
    ) -> Result<EvaluationOutcome, Error> {
        self.assign_scorers()?;
        let plans = self.check()?;
        let strategies = self.strategies.clone();
        let registry = self.loom.registry().0.clone();
        let prompt_versions = |name: &str| prompt_version(name, &strategies, &registry);
        let (ending, progress) = self.run_anywhere(plans, run_file.as_ref(), interrupt).await?;
        // The file is opened anew to read, so that a report which is kept does not hold it against the next run.
        let file = RunFile::open(run_file.as_ref()).map_err(IntoError::into_error)?;
        Ok(EvaluationOutcome {
            outages: file.outages().map_err(IntoError::into_error)?,
            first_failure: file.first_failure().map_err(IntoError::into_error)?,
            report: Report::of(vec![file], &prompt_versions)?,
            ending,
            results: progress.done,
            spent: progress.spent,
            cost: progress.cost,
        })
    }

    /// Scores a file of `id` and `reply` against the one dataset. No strategy is run, and nothing is saved.
    pub async fn score_replies(mut self, replies: impl AsRef<Path>) -> Result<Report, Error> {
        let judge = self.start_judge().await?;
        let dataset = &self.datasets[0];
        let (file, notes) =
            score_replies(dataset, replies.as_ref(), judge.as_ref()).await.map_err(IntoError::into_error)?;
        for note in &notes {
            self.loom.0.listener.tell(Progress::Note(note));
        }
        Report::of(vec![file], &|_| None)
    }

    /// Scores a run file's stored answers again, by the one dataset and the scorers as they are now. Only a scorer calls a model.
    ///
    /// The run file stays as it is. With `copy`, its results on this dataset are saved there with their new marks.
    pub async fn rescore(mut self, run_file: impl AsRef<Path>, copy: Option<&Path>) -> Result<Report, Error> {
        if let Some(taken) = copy.filter(|copy| copy.symlink_metadata().is_ok()) {
            return Err(Error::in_file(taken, "it exists; name a new file"));
        }
        let judge = self.start_judge().await?;
        let folder =
            copy.map_or_else(tempfile::tempdir, |copy| tempfile::tempdir_in(folder_of(copy))).map_err(Error::system)?;
        let draft = folder.path().join("run.db");
        rescore(&self.datasets[0], run_file.as_ref(), &draft, judge.as_ref()).await.map_err(IntoError::into_error)?;
        if let Some(copy) = copy {
            std::fs::rename(&draft, copy).map_err(|error| Error::unwritable(copy, &error))?;
        }
        Report::open([copy.unwrap_or(&draft)])
    }

    /// Checks that there is one dataset, and starts the model that its scorers call, if it has any.
    async fn start_judge(&mut self) -> Result<Option<RunSettings>, Error> {
        self.assign_scorers()?;
        let [dataset] = &self.datasets[..] else {
            return Err(Error::input("replies are to one dataset; leave the others out"));
        };
        if !dataset.calls_judge() {
            return Ok(None);
        }
        let model = self.judge.as_deref().unwrap_or(self.model_names()[0]);
        models::start(self.plan_judge(model)?, &self.loom, &self.rate_limiter()).await.map(Some)
    }

    pub(super) async fn run_anywhere(
        self,
        plans: ModelPlans,
        path: &Path,
        interrupt: impl Future<Output = ()>,
    ) -> Result<(Ending, thoughtloom_runner::Progress), Error> {
        #[cfg(feature = "cluster")]
        if let Some(workers) = self.workers.clone() {
            return self.run_on(workers, plans, path, interrupt).await;
        }
        let file = Arc::new(RunFile::create(path).map_err(IntoError::into_error)?);
        if file.submission().map_err(IntoError::into_error)?.is_some() {
            let cure = format!("pass {} to attach, or with {} to end that", Hint::Workers, Hint::Cancel);
            return Err(Error::in_file(path, format_args!("workers have some of its work; {cure}")));
        }
        let limits = RunLimits { concurrency: plans.concurrency(), max_cost: self.max_run_cost };
        let show = self.progress_reporter(&plans);
        let rate_limiter = self.rate_limiter();
        let mut interrupt = pin!(interrupt);
        let models = tokio::select! {
            biased;
            () = &mut interrupt => return Err(Error::interrupted()),
            started = plans.start(&self.loom, &rate_limiter) => started?,
        };
        let plan = EvalPlan::new(self.with_models(models)?, &file).map_err(IntoError::into_error)?;
        run_plan(plan, file.clone(), limits, |progress| show(progress, None), interrupt)
            .await
            .map_err(IntoError::into_error)
    }

    pub(super) fn rate_limiter(&self) -> RateLimit {
        let limiter = RateLimit::default();
        if let Some(calls_a_minute) = self.rate_limit {
            limiter.set(calls_a_minute.get(), 1);
        }
        limiter
    }
}
