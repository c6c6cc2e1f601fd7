//! The files of a model's original weights.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::LocalError;

pub(crate) fn is_weights(name: &str) -> bool {
    name.starts_with("model") && name.ends_with(".safetensors") && !name.contains('/')
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, LocalError> {
    let bytes = std::fs::read(path).map_err(LocalError::io(path))?;
    let text = thoughtloom_files::decode(&bytes).map_err(|problem| LocalError::bad_file(path, problem))?;
    serde_json::from_str(&text).map_err(|error| LocalError::bad_file(path, format!("{error}; fetch the file again")))
}
