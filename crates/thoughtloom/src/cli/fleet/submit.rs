//! `--temporal`: sending a run to workers, and showing how it goes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use thoughtloom_cluster::{Event, SubmissionOptions, Submitter, Temporal};
use thoughtloom_eval::{Ending, EvalModels, Evaluation, Progress, RunFile};

use super::recipes::Recipes;
use super::{FleetArgs, Submission};
use crate::Error;
use crate::cli::eval::Ran;
use crate::cli::{block_on, interruption, output};
use crate::error::Internal;

/// A trouble that comes back after this long is told again.
const CLEARED: Duration = Duration::from_secs(30);

impl FleetArgs {
    pub fn submit(&self, submission: Submission<'_, impl FnOnce(EvalModels) -> Evaluation>) -> Result<Ran, Error> {
        let Submission { path, model_plans, evaluation, cap, rate_limit, is_quiet, mut meter } = submission;
        // Clap would quote a bad address back, with any secret in it.
        let store = self.store.as_deref().unwrap_or_default().parse();
        let store = store.map_err(|cure| Error::input(format_args!("--store: {cure}")))?;
        let terms = SubmissionOptions { store, window: self.window, cap, calls_a_minute: rate_limit };
        if self.cancel && !path.exists() {
            return Err(Error::in_file(path, "there is no such run file to cancel; check --out"));
        }
        let mut last_seen = HashMap::<String, Instant>::new();
        let on_event = move |event: Event<'_>| match event {
            Event::Progress(progress, workers) => meter.show(progress, Some(workers)),
            Event::Trouble(trouble) => {
                if last_seen.insert(trouble.into(), Instant::now()).is_none_or(|seen| seen.elapsed() > CLEARED) {
                    output::warning("note:", trouble);
                }
            }
        };
        block_on(async {
            let temporal = Temporal::connect(self.temporal.as_deref().unwrap_or_default(), &self.task_queue).await;
            let temporal = temporal.map_err(Internal::into_error)?;
            let file = Arc::new(RunFile::create(path).map_err(Internal::into_error)?);
            let (detaches, progress) = (self.detach, Progress::default());
            let mut submitter = Submitter { temporal, file: &file, terms, detaches, progress, is_out: false, on_event };
            let submitting = async {
                if self.cancel {
                    return submitter.cancel().await.map_err(Internal::into_error);
                }
                let (recipes, eval_models) = Recipes::write(model_plans, is_quiet).await?;
                submitter.run(evaluation(eval_models), serde_json::json!(recipes)).await.map_err(Internal::into_error)
            };
            let ending = tokio::select! {
                biased;
                () = interruption() => None,
                ending = submitting => Some(ending?),
            };
            let ending = ending.unwrap_or(if submitter.is_out { Ending::Detached } else { Ending::Interrupted });
            Ok(Ran { file: file.clone(), ending, progress: submitter.progress })
        })
    }
}
