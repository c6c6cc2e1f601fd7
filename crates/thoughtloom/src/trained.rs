//! Opening what a strategy's settings name by path: adapters and fitted selectors.

use std::path::Path;

use thoughtloom_strategies::{BuiltIn, Fitted, Trained, TrainedPart, parse_with};

use crate::Error;
use crate::error::Internal;
use crate::files::{Mebibytes, read_text};

/// The strategy that its own user has written, who may name any path.
pub(crate) fn parse(spec: &str) -> Result<BuiltIn, Error> {
    parse_with(spec, &resolve).map_err(Internal::into_error)
}

pub(crate) fn resolve(path: &str) -> Result<Trained, String> {
    let path = Path::new(path);
    match () {
        () if path.join("adapter_config.json").exists() => Ok(Trained::Adapter),
        () if path.is_dir() => Err(format!("{} has no adapter_config.json", path.display())),
        () if !path.exists() => Err(format!("there is nothing at {path:?}")),
        () => read_fitted(path).map(|fitted| Trained::Table(fitted.table.into())).map_err(|error| error.to_string()),
    }
}

pub(crate) fn read_fitted(path: &Path) -> Result<Fitted, Error> {
    Fitted::from_json(&read_text(path, Mebibytes(64))?).map_err(|problem| Error::in_file(path, problem))
}

/// Each agent that an adapter plays, and the name of that adapter as a model.
pub(crate) fn adapters(strategy: &BuiltIn) -> impl Iterator<Item = (&'static str, String)> {
    strategy.adapters().map(|part| (part.agent, model_name(part)))
}

pub(crate) fn model_name(adapter: &TrainedPart) -> String {
    format!("local/{}", adapter.path)
}

/// The hashes of the instances in training data, or behind an adapter or a fitted selector.
#[cfg(feature = "eval")]
pub(crate) fn instances(path: &Path) -> Result<Vec<String>, Error> {
    #[derive(serde::Deserialize)]
    struct Holder {
        instance: Option<String>,
        #[serde(default)]
        instances: Vec<String>,
    }
    let file = if path.is_dir() { path.join("training.json") } else { path.into() };
    let mut found = Vec::new();
    if file.exists() || !path.is_dir() {
        for holder in serde_json::Deserializer::from_str(&read_text(&file, Mebibytes(256))?).into_iter() {
            let foreign = |error| Error::in_file(&file, format_args!("{error}; name a file that `train` wrote"));
            let Holder { instance, instances } = holder.map_err(foreign)?;
            found.extend(instance.into_iter().chain(instances));
        }
    }
    Ok(found)
}
