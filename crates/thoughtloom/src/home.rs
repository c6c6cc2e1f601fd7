//! Where state is kept.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::error::Error;

/// The folders for configuration, traces, models, datasets and the call cache.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "each is named for what it holds")]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub struct Home {
    pub config_file: PathBuf,
    pub traces: PathBuf,
    pub models: PathBuf,
    pub datasets: PathBuf,
    pub cache_file: PathBuf,
    /// The embedded model's state after reading prompts, which is part of the cache.
    pub prefixes: PathBuf,
}

impl Home {
    /// Everything under `chosen` or `THOUGHTLOOM_HOME`, or else in the platform's usual folders.
    pub fn find(chosen: Option<&Path>) -> Result<Self, Error> {
        let from_env = || std::env::var_os("THOUGHTLOOM_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let [config, data, cache] = match chosen.map(PathBuf::from).or_else(from_env) {
            Some(home) => [home.clone(), home.clone(), home],
            None => {
                let usual = etcetera::choose_base_strategy()
                    .map_err(|error| Error::input(format_args!("{error}; set THOUGHTLOOM_HOME")))?;
                [usual.config_dir(), usual.data_dir(), usual.cache_dir()].map(|folder| folder.join("thoughtloom"))
            }
        };
        Ok(Self {
            config_file: config.join("config.toml"),
            traces: data.join("traces"),
            models: cache.join("models"),
            datasets: cache.join("datasets"),
            cache_file: cache.join("calls.db"),
            prefixes: cache.join("prefixes"),
        })
    }
}
