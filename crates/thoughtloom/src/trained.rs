//! Opening what a strategy's settings name by path: adapters and fitted selectors.

use std::path::Path;

use thoughtloom_strategies::{BuiltIn, Fitted, Trained, parse_with};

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
    let adapters = strategy.trained().iter().filter(|part| matches!(part.trained, Trained::Adapter));
    adapters.map(|part| (part.agent, format!("local/{}", part.path)))
}
