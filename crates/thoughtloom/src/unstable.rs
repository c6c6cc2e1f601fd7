//! What the commands `doctor`, `cache`, `gtbench` and `train` need beyond the public library. It changes without notice.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use thoughtloom_core::{Message, Request, Role};
pub use thoughtloom_files::{Mebibytes, write_with};
pub use thoughtloom_graphs::bench;
use thoughtloom_hints::Hint;
pub use thoughtloom_providers::{Cache, key_variables};

use crate::error::Error;
pub use crate::error::IntoError;
pub use crate::home::Home;
use crate::loom::Loom;
pub use crate::models::processor;

/// The least that every provider takes. A reply that it cuts short still shows that the call works.
const TRIAL_TOKENS: u32 = 16;
const PATIENCE: Duration = Duration::from_secs(120);

/// The model that a configured name stands for.
pub fn model_behind(loom: &Loom, name: &str) -> String {
    loom.0.config.model(name).model
}

/// Checks the configuration's agents and strategies, and gives its path if there is one.
pub fn check_configuration(loom: &Loom) -> Result<Option<&Path>, Error> {
    let config = &loom.0.config;
    let Some(path) = &loom.0.config_file else { return Ok(None) };
    loom.check_configured_agents(&[])?;
    for spec in config.models.values().map(|named| &named.strategy).chain([&config.defaults.strategy]).flatten() {
        loom.strategy(spec).map_err(|error| Error::in_file(path, error))?;
    }
    Ok(Some(path))
}

/// The main model, and then each other that the configuration could put to work.
pub fn models_in_use(loom: &Loom) -> Vec<&str> {
    let config = &loom.0.config;
    let of_agents = config.agents.values().filter_map(|agent| agent.model.as_deref());
    let named = config.models.keys().map(String::as_str).filter(|_| loom.0.overrides.model.is_none());
    let others: BTreeSet<_> = of_agents.chain(named).filter(|&name| name != loom.model()).collect();
    [loom.model()].into_iter().chain(others).collect()
}

/// Says what state a model is in or, if `calls`, how long one short call took.
pub async fn check_model(loom: &Loom, name: &str, calls: bool) -> Result<String, Error> {
    const AGENT: &str = "doctor";
    let config = &loom.0.config;
    let mut overrides = loom.0.overrides.clone();
    overrides.cache = Some(false);
    // A model is planned as an agent of the main one would be, unless it has settings of its own.
    if name != loom.model() && config.models.contains_key(name) {
        overrides.model = Some(name.into());
        overrides.base_url = None;
    }
    overrides.agents.entry(AGENT.into()).or_default().model = Some(name.into());
    let plan = overrides.plan(config, |agent| agent == AGENT)?;
    let state = plan.models[name].state()?;
    if !calls {
        return Ok(state);
    }
    let model =
        plan.models[name].clone().start(&loom.resources_for(&plan)?, plan.settings[name].params.clone()).await?;
    let messages = vec![Message::new(Role::User, "Reply with one word.")];
    let request = Request { messages, max_output_tokens: TRIAL_TOKENS, ..Request::default() };
    let patience = plan.budget.timeout.unwrap_or(PATIENCE);
    let too_slow = |_| Error::system(format_args!("no reply in {patience:?}; {} waits longer", Hint::Timeout));
    let start = Instant::now();
    tokio::time::timeout(patience, model.complete(&request)).await.map_err(too_slow)?.map_err(Error::system)?;
    Ok(format!("replied in {:.1} s", start.elapsed().as_secs_f64()))
}

/// Collecting training data, and fitting a selector.
#[cfg(feature = "eval")]
pub mod collecting {
    use std::path::Path;

    pub use thoughtloom_runner::RunFile;
    pub use thoughtloom_strategies::DECOMPOSITION_SAMPLER;
    use thoughtloom_strategies::{FittedSelector, register_sampler};

    use crate::error::Error;
    use crate::eval::Dataset;
    use crate::files::{check_replaceable, read_text};
    use crate::registry::Registry;
    pub use crate::training::{
        Fit, TrainingExamples, TrainingSource, experiences, fit, trained_instances, training_sources,
    };

    /// The built-in strategies, and the sampler of decompositions.
    pub fn registry() -> Result<Registry, Error> {
        let mut registry = Registry::built_in();
        register_sampler(&mut registry.0)?;
        Ok(registry)
    }

    /// A dataset as [`TrainingExamples`] takes it.
    pub fn items_of(dataset: &Dataset) -> &thoughtloom_eval::Dataset {
        &dataset.0
    }

    /// Refuses a path that holds something other than a fitted selector.
    pub fn check_selector_destination(path: &Path) -> Result<(), Error> {
        check_replaceable(path, "a fitted selector", || {
            read_text(path).is_ok_and(|json| FittedSelector::from_json(&json).is_ok())
        })
    }
}

/// Training adapters.
#[cfg(feature = "train")]
pub mod tuning {
    use std::path::PathBuf;

    pub use thoughtloom_files::read_text;
    pub use thoughtloom_local::{Adapter, OriginalModel, Source};
    use thoughtloom_local::{Hub, Store};
    pub use thoughtloom_train::*;

    use crate::error::{Error, IntoError};
    use crate::home::Home;
    use crate::models::in_words;
    use crate::progress::Listener;

    /// The folder of a model's original weights, which are downloaded once.
    pub async fn original_weights(
        source: &Source,
        on_progress: impl Fn(crate::progress::Progress<'_>) + Send + Sync + 'static,
    ) -> Result<PathBuf, Error> {
        let store = Store::new(Home::find(None)?.models, Hub::from_env());
        store.originals(source, &in_words(&Listener::new(on_progress))).await.map_err(IntoError::into_error)
    }
}
