//! What follows `local/` in a model's name.

use std::path::{Path, PathBuf};

use crate::{Adapter, LocalError};

/// Where a model's weights come from: `PATH` or `OWNER/NAME`, and then perhaps `:VARIANT`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub(crate) place: ModelLocation,
    /// A quantisation such as `Q4_K_M`, or the name of a GGUF file.
    pub(crate) variant: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ModelLocation {
    File(PathBuf),
    Folder(PathBuf),
    Repository(String),
}

impl Source {
    /// Reads a name. A path that exists wins over a repository of the same name.
    pub fn parse(name: &str) -> Result<Self, LocalError> {
        if let Some(place) = on_disk(name) {
            return Ok(Self { place, variant: None });
        }
        let (base, variant) = name.rsplit_once(':').map_or((name, None), |(base, variant)| (base, Some(variant)));
        let is_repository = base.split_once('/').is_some_and(|(owner, model)| is_word(owner) && is_word(model))
            && !base.ends_with(".gguf");
        let place = on_disk(base).filter(|place| matches!(place, ModelLocation::Folder(_)));
        match place.or_else(|| is_repository.then(|| ModelLocation::Repository(base.into()))) {
            Some(place) if variant.is_none_or(is_word) => Ok(Self { place, variant: variant.map(String::from) }),
            _ => Err(LocalError::BadModel(format!(
                "{name:?} is no file, folder or hub repository; write local/OWNER/NAME, local/OWNER/NAME:Q4_K_M, \
                 local/./model.gguf or local//absolute/path"
            ))),
        }
    }

    /// For an adapter's folder, its base model in this variant, and the adapter. Anything else is its own base.
    pub fn split_off_adapter(self) -> Result<(Self, Option<Adapter>), LocalError> {
        let ModelLocation::Folder(folder) = &self.place else { return Ok((self, None)) };
        if !folder.join(Adapter::CONFIG).exists() {
            return Ok((self, None));
        }
        let adapter = Adapter::read(folder)?;
        Ok((Self { variant: self.variant, ..Self::base_of(&adapter)? }, Some(adapter)))
    }

    /// The model that an adapter changes.
    pub fn base_of(adapter: &Adapter) -> Result<Self, LocalError> {
        Self::parse(&adapter.base).map_err(|_| {
            let problem = format!("its base model {:?} is not there; mend base_model_name_or_path", adapter.base);
            LocalError::bad_file(&adapter.folder.join(Adapter::CONFIG), problem)
        })
    }

    /// The name by which it is found from any working folder, without its variant.
    pub fn lasting_name(&self) -> String {
        match &self.place {
            ModelLocation::File(path) | ModelLocation::Folder(path) => {
                path.canonicalize().unwrap_or(path.clone()).display().to_string()
            }
            ModelLocation::Repository(repository) => repository.clone(),
        }
    }

    /// The GGUF file to load among `files`, and then its other shards; `None` if there are no GGUF files.
    pub(crate) fn choose_gguf<'a>(&self, files: &[&'a str]) -> Result<Option<Vec<&'a str>>, LocalError> {
        let is_model = |file: &&str| file.to_lowercase().ends_with(".gguf") && !file.contains("mmproj");
        let mut all: Vec<&str> = files.iter().copied().filter(is_model).collect();
        all.sort_unstable();
        let models: Vec<&[&str]> = all.chunk_by(|a, b| stem(a) == stem(b)).collect();
        let named = |variant: &str| {
            let variant = variant.to_lowercase();
            let ends_with_variant = |shards: &&[&str]| {
                let stem = stem(shards[0]).to_lowercase();
                stem.strip_suffix(self::stem(&variant))
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with(['-', '.', '_', '/']))
            };
            models.iter().copied().filter(ends_with_variant).min_by_key(|shards| shards[0].len())
        };
        let chosen = match (&self.variant, models.as_slice()) {
            (_, []) => return Ok(None),
            (Some(variant), _) => named(variant),
            (None, [only]) => Some(*only),
            (None, _) => named("Q8_0").or_else(|| named("Q4_K_M")),
        };
        chosen.map(|shards| Some(shards.to_vec())).ok_or_else(|| {
            let names: Vec<_> =
                models.iter().map(|shards| stem(shards[0]).rsplit('/').next().unwrap_or_default()).collect();
            LocalError::BadModel(format!(
                "end the model's name with a colon and one of its GGUF files: {}",
                names.join(", ")
            ))
        })
    }
}

fn on_disk(name: &str) -> Option<ModelLocation> {
    // The shell leaves `~` alone after `local/`.
    let in_home = || Some(std::env::home_dir()?.join(name.strip_prefix("~/")?));
    let path = in_home().unwrap_or_else(|| Path::new(name).into());
    let is_folder = path.metadata().ok()?.is_dir();
    Some(if is_folder { ModelLocation::Folder(path) } else { ModelLocation::File(path) })
}

/// Whether the text is safe as one segment of a URL or a path.
pub(crate) fn is_word(text: &str) -> bool {
    !text.is_empty() && !text.starts_with('.') && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}

/// A file's name without `.gguf` and without a shard's `-00001-of-00003`.
fn stem(file: &str) -> &str {
    let stem = file.strip_suffix(".gguf").unwrap_or(file);
    let is_number = |text: &str| text.len() == 5 && text.bytes().all(|byte| byte.is_ascii_digit());
    match stem.rsplitn(4, '-').collect::<Vec<_>>()[..] {
        [total, "of", shard, rest] if is_number(total) && is_number(shard) => rest,
        _ => stem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: [&str; 7] = [
        "README.md",
        "m-bf16.gguf",
        "m-f16.gguf",
        "m-Q4_K_M.gguf",
        "mmproj-Q8_0.gguf",
        "big/m-Q6_K-00002-of-00002.gguf",
        "big/m-Q6_K-00001-of-00002.gguf",
    ];

    fn choose(name: &str) -> Result<Vec<&'static str>, LocalError> {
        Ok(Source::parse(name)?.choose_gguf(&FILES)?.unwrap())
    }

    #[test]
    fn a_variant_picks_a_file_with_all_its_shards() {
        assert_eq!(choose("a/b").unwrap(), ["m-Q4_K_M.gguf"]);
        assert_eq!(choose("a/b:F16").unwrap(), ["m-f16.gguf"]);
        assert_eq!(choose("a/b:m-bf16.gguf").unwrap(), ["m-bf16.gguf"]);
        assert_eq!(choose("a/b:q6_k").unwrap(), [FILES[6], FILES[5]]);
        assert!(choose("a/b:Q2_K").unwrap_err().to_string().ends_with("m-Q6_K, m-Q4_K_M, m-bf16, m-f16"));
    }

    #[test]
    fn a_missing_path_is_never_sent_to_the_hub() {
        for name in ["models/missing.gguf", "./missing", "../a/b", "a/b/c", "a/b:../c", "name", ""] {
            assert!(Source::parse(name).is_err(), "{name}");
        }
    }
}
