//! The embedded model's side of [`ModelPlan`](super::ModelPlan).

use std::num::NonZeroU32;
use std::sync::Arc;

use thoughtloom_core::{Model, ModelInfo};
pub(crate) use thoughtloom_local::DEFAULT_MODEL;
use thoughtloom_local::{Embedded, Hub, Options, Progress, Source, Store};

use super::Workshop;
use crate::Error;
use crate::config::NamedModel;
use crate::error::Internal;
use crate::home::Home;

/// Hears what is being done to make a model ready and, for a download, the bytes so far and in all.
pub(crate) type OnProgress<'a> = dyn Fn(&str, Option<(u64, u64)>) + Sync + 'a;

#[derive(Debug, Clone)]
pub(crate) struct LocalPlan {
    name: String,
    source: Source,
    options: Options,
}

impl LocalPlan {
    pub fn new(settings: NamedModel) -> Result<Self, Error> {
        let source =
            Source::parse(settings.model.strip_prefix("local/").unwrap_or_default()).map_err(Internal::into_error)?;
        let max_output_tokens = settings.max_output_tokens.map(NonZeroU32::get);
        let options = Options { context_window: settings.context_window, max_output_tokens, threads: settings.threads };
        Ok(Self { name: settings.model, source, options })
    }

    pub fn info(&self) -> ModelInfo {
        self.options.info(&self.name)
    }

    pub async fn start(self, workshop: &Workshop, on_progress: &OnProgress<'_>) -> Result<Arc<dyn Model>, Error> {
        let report = |progress: Progress<'_>| match progress {
            Progress::Waiting => on_progress("Waiting for another process that is preparing this model", None),
            Progress::Downloading { name, done, total } => {
                on_progress(&format!("Downloading {name}"), Some((done, total)))
            }
            Progress::Converting => on_progress("Converting the model to GGUF, which happens once", None),
        };
        let store = Store::new(Home::find(workshop.home.as_deref())?.models, Hub::from_env());
        let file = store.prepare(&self.source, &report).await.map_err(Internal::into_error)?;
        Ok(workshop.wrap(Embedded::load(&self.name, &file, self.options).await.map_err(Internal::into_error)?))
    }
}
