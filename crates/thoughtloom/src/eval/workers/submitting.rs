//! Sending an evaluation to workers, and following it.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use thoughtloom_cluster::{Event, SubmissionOptions, Submitter, Temporal};
use thoughtloom_eval::EvalPlan;
use thoughtloom_hints::Hint;
use thoughtloom_runner::{Ending, RunFile};

use super::configurations::ModelConfigurations;
use super::options::ClusterOptions;
use crate::error::{Error, IntoError};
use crate::eval::builder::Evaluation;
use crate::eval::models::ModelPlans;
use crate::progress::Progress;

/// A trouble that comes back after this long is told again.
const CLEARED: Duration = Duration::from_secs(30);

impl Evaluation {
    pub(in crate::eval) async fn run_on(
        self,
        workers: ClusterOptions,
        plans: ModelPlans,
        path: &Path,
        interrupt: impl Future<Output = ()>,
    ) -> Result<(Ending, thoughtloom_runner::Progress), Error> {
        if self.loom.0.overrides.tools.has_own() {
            return Err(Error::input(format_args!(
                "your own tools run only on this machine; leave them or {} out",
                Hint::Workers
            )));
        }
        // The address is not quoted back, since it may hold a secret.
        let store = workers.store.parse().map_err(|cure| Error::input(format_args!("{}: {cure}", Hint::Store)))?;
        let options = SubmissionOptions {
            store,
            window: workers.window,
            cap: self.max_run_cost,
            calls_a_minute: self.rate_limit,
        };
        if workers.cancels && !path.exists() {
            return Err(Error::in_file(path, format_args!("there is no such run file to cancel; check {}", Hint::Run)));
        }
        let temporal =
            Temporal::connect(&workers.temporal, &workers.task_queue).await.map_err(IntoError::into_error)?;
        let file = RunFile::create(path).map_err(IntoError::into_error)?;
        let mut submitter = Submitter {
            temporal,
            file: &file,
            options,
            detaches: workers.detaches,
            progress: Default::default(),
            is_out: false,
            on_event: self.event_reporter(&plans),
        };
        let submitting = async {
            if workers.cancels {
                return submitter.cancel().await.map_err(IntoError::into_error);
            }
            let concurrency = plans.concurrency();
            let (configurations, models) = ModelConfigurations::write(plans, &self.loom).await?;
            let plan = EvalPlan::new(self.with_models(models)?, &file).map_err(IntoError::into_error)?;
            submitter.run(plan, concurrency, serde_json::json!(configurations)).await.map_err(IntoError::into_error)
        };
        let ending = tokio::select! {
            biased;
            () = interrupt => None,
            ending = submitting => Some(ending?),
        };
        let interrupted = if submitter.is_out { Ending::Detached } else { Ending::Interrupted };
        Ok((ending.unwrap_or(interrupted), submitter.progress))
    }

    fn event_reporter(&self, plans: &ModelPlans) -> impl FnMut(Event<'_>) + use<> {
        let show = self.progress_reporter(plans);
        let listener = self.loom.0.listener.clone();
        let mut last_seen = HashMap::<String, Instant>::new();
        move |event: Event<'_>| match event {
            Event::Progress(progress, workers) => show(progress, Some(workers)),
            Event::Trouble(trouble) => {
                if last_seen.insert(trouble.into(), Instant::now()).is_none_or(|seen| seen.elapsed() > CLEARED) {
                    listener.tell(Progress::Note(trouble));
                }
            }
        }
    }
}
