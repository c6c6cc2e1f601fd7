//! Which instances have been trained on.

use std::path::Path;

use thoughtloom_files::Mebibytes;

use crate::error::Error;
use crate::files::read_text_within;

/// The hashes of the instances in training data, or behind an adapter or a fitted selector.
pub fn trained_instances(path: &Path) -> Result<Vec<String>, Error> {
    #[derive(serde::Deserialize)]
    struct TrainingRecord {
        instance: Option<String>,
        #[serde(default)]
        instances: Vec<String>,
    }
    let file = if path.is_dir() { path.join("training.json") } else { path.into() };
    let mut found = Vec::new();
    if file.exists() || !path.is_dir() {
        for record in serde_json::Deserializer::from_str(&read_text_within(&file, Mebibytes(256))?).into_iter() {
            let foreign = |error| Error::in_file(&file, format_args!("{error}; name a file that `train` wrote"));
            let TrainingRecord { instance, instances } = record.map_err(foreign)?;
            found.extend(instance.into_iter().chain(instances));
        }
    }
    Ok(found)
}
