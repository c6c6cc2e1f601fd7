//! The embedded model's side of [`ModelPlan`](super::ModelPlan).

use std::num::NonZeroU32;
use std::sync::Arc;

use async_trait::async_trait;
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request};
use thoughtloom_hints::Hint;
pub(crate) use thoughtloom_local::default_model;
use thoughtloom_local::{Adapter, Embedded, Hub, Options, Source, Store};

use super::resources::SharedResources;
use crate::config::NamedModel;
use crate::error::{Error, IntoError};
use crate::home::Home;
use crate::progress::{Listener, Progress};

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
        let (source, adapter) = source.and_then(Source::split_off_adapter).map_err(IntoError::into_error)?;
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
        let is_there = Store::new(Home::find(None)?.models, Hub::from_env()).has(&self.source);
        Ok(if is_there { "on this machine" } else { "not downloaded yet, which its first use does" })
    }

    pub async fn start(self, resources: &SharedResources) -> Result<Arc<dyn Model>, Error> {
        let home = Home::find(resources.home.as_deref())?;
        let mut options = Options { prefix_folder: resources.cache.is_some().then_some(home.prefixes), ..self.options };
        let cap = options.max_output_tokens.take();
        let key = format!("{} {options:?}", self.name);
        let loading = async {
            let store = Store::new(home.models, Hub::from_env());
            let file = store.prepare(&self.source, &in_words(&resources.listener)).await;
            resources.listener.tell(Progress::Prepared);
            let file = file.map_err(IntoError::into_error)?;
            let model = Embedded::load(&self.name, &file, self.adapter.map(|adapter| *adapter), options).await;
            Ok(Arc::new(model.map_err(IntoError::into_error)?) as Arc<dyn Model>)
        };
        let model = resources.embedded.get_or_start(key, loading).await?;
        Ok(match cap {
            Some(cap) => resources.wrap(Capped::new(model, cap)),
            None => resources.wrap(model),
        })
    }
}

/// An embedded model under a cap of its own on replies, so that models which differ only in that share their weights.
#[derive(Debug)]
struct Capped {
    model: Arc<dyn Model>,
    info: ModelInfo,
}

impl Capped {
    /// The cap counts thinking too.
    fn new(model: Arc<dyn Model>, max_output_tokens: u32) -> Self {
        Self { info: ModelInfo { max_output_tokens, thinking_room: 0, ..model.info().clone() }, model }
    }
}

#[async_trait]
impl Model for Capped {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        self.model.complete(request).await
    }
}

/// Why the default is the small model, if it is.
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
pub fn processor() -> Option<Result<String, Error>> {
    let instructions = thoughtloom_local::instructions().map_err(IntoError::into_error);
    Some(instructions.map(|instructions| format!("the embedded model uses {instructions}")))
}

pub(crate) fn in_words(listener: &Listener) -> impl Fn(thoughtloom_local::Progress<'_>) + Sync {
    use thoughtloom_local::Progress::{Converting, Downloading, Waiting};
    |progress: thoughtloom_local::Progress<'_>| {
        let (step, bytes) = match progress {
            Waiting => ("Waiting for another process that is preparing this model".into(), None),
            Downloading { name, done, total } => (format!("Downloading {name}"), Some((done, total))),
            Converting { done, total } => {
                ("Converting the model to GGUF, which happens once".into(), Some((done, total)))
            }
        };
        listener.tell(Progress::Preparing { step: &step, bytes });
    }
}

/// The token for Hugging Face, which also serves datasets.
#[cfg(feature = "eval")]
pub(crate) fn hub_token() -> Option<String> {
    Hub::from_env().token().map(String::from)
}
