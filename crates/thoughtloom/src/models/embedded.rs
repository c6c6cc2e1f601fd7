//! The embedded model's side of [`ModelPlan`](super::ModelPlan).

use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;

use thoughtloom_core::{Model, ModelInfo};
use thoughtloom_hints::Hint;
pub(crate) use thoughtloom_local::default_model;
use thoughtloom_local::{Adapter, Embedded, Hub, Options, Progress, Source, Store};

use super::SharedResources;
use crate::Error;
use crate::config::NamedModel;
use crate::error::Internal;
use crate::home::Home;

/// Hears what is being done to make a model ready and, where they are counted, the bytes so far and in all.
pub(crate) type OnProgress<'a> = dyn Fn(&str, Option<(u64, u64)>) + Sync + 'a;

#[derive(Debug, Clone)]
pub(crate) struct LocalPlan {
    name: String,
    source: Source,
    adapter: Option<Box<Adapter>>,
    options: Options,
}

impl LocalPlan {
    pub fn new(settings: NamedModel) -> Result<Self, Error> {
        let source = Source::parse(settings.model.strip_prefix("local/").unwrap_or_default());
        let (source, adapter) = source.and_then(Source::split_off_adapter).map_err(Internal::into_error)?;
        let max_output_tokens = settings.max_output_tokens.map(NonZeroU32::get);
        let options = Options {
            context_window: settings.context_window,
            max_output_tokens,
            threads: settings.threads,
            ..Options::default()
        };
        Ok(Self { name: settings.model, source, adapter: adapter.map(Box::new), options })
    }

    pub fn info(&self) -> ModelInfo {
        self.options.info(&self.name)
    }

    #[cfg(feature = "cli")]
    pub fn state(&self) -> Result<&'static str, Error> {
        let is_there = store(None)?.has(&self.source);
        Ok(if is_there { "on this machine" } else { "not downloaded yet, which its first use does" })
    }

    pub async fn start(
        self,
        resources: &SharedResources,
        on_progress: &OnProgress<'_>,
    ) -> Result<Arc<dyn Model>, Error> {
        let store = store(resources.home.as_deref())?;
        let file = store.prepare(&self.source, &in_words(on_progress)).await.map_err(Internal::into_error)?;
        let prefixes = Home::find(resources.home.as_deref())?.prefixes;
        let options = Options { prefix_folder: resources.cache.is_some().then_some(prefixes), ..self.options };
        let model = Embedded::load(&self.name, &file, self.adapter.map(|adapter| *adapter), options).await;
        Ok(resources.wrap(model.map_err(Internal::into_error)?))
    }
}

/// Why the default is the small model, if it is.
#[cfg(feature = "cli")]
pub(crate) fn memory_note() -> Option<String> {
    use thoughtloom_local::{CAPABLE_MODEL, CAPABLE_MODEL_MEMORY, SMALL_MODEL};
    let gibibytes = CAPABLE_MODEL_MEMORY >> 30;
    (default_model() == SMALL_MODEL).then(|| {
        format!(
            "this machine has under {gibibytes} GiB of memory, so the default is {SMALL_MODEL}, which is often \
             wrong; {} tries the usual one",
            Hint::Model.set_to(CAPABLE_MODEL)
        )
    })
}

/// How the embedded model suits this processor.
#[cfg(feature = "cli")]
pub(crate) fn processor() -> Option<Result<String, Error>> {
    let instructions = thoughtloom_local::instructions().map_err(Internal::into_error);
    Some(instructions.map(|instructions| format!("the embedded model uses {instructions}")))
}

pub(crate) fn store(home: Option<&Path>) -> Result<Store, Error> {
    Ok(Store::new(Home::find(home)?.models, Hub::from_env()))
}

pub(crate) fn in_words(on_progress: &OnProgress<'_>) -> impl Fn(Progress<'_>) + Sync {
    |progress: Progress<'_>| match progress {
        Progress::Waiting => on_progress("Waiting for another process that is preparing this model", None),
        Progress::Downloading { name, done, total } => on_progress(&format!("Downloading {name}"), Some((done, total))),
        Progress::Converting { done, total } => {
            on_progress("Converting the model to GGUF, which happens once", Some((done, total)))
        }
    }
}

/// The token for Hugging Face, which also serves datasets.
#[cfg(feature = "eval")]
pub(crate) fn hub_token() -> Option<String> {
    Hub::from_env().token().map(String::from)
}
