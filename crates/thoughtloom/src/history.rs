//! The folder in which the command leaves the trace of each question.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::Error;
use crate::home::Home;
use crate::trace::Trace;

/// The user's folder of traces, of which `thoughtloom view` opens the latest.
#[derive(Debug, Clone)]
pub struct History {
    folder: PathBuf,
}

impl History {
    /// Finds it under `THOUGHTLOOM_HOME`, or else in the platform's usual place.
    pub fn open() -> Result<Self, Error> {
        Ok(Self { folder: Home::find(None)?.traces })
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Adds a trace, and gives its path.
    pub fn save(&self, trace: &Trace) -> Result<PathBuf, Error> {
        // Names sort by time, and differ between processes.
        let time = humantime::format_rfc3339_micros(SystemTime::now()).to_string().replace([':', '-'], "");
        let path = self.folder.join(format!("{time}-{}.json", std::process::id()));
        trace.save(&path).map(|()| path)
    }

    /// The path of the trace that was saved last.
    pub fn latest(&self) -> Result<PathBuf, Error> {
        let files = std::fs::read_dir(&self.folder).into_iter().flatten().filter_map(|entry| Some(entry.ok()?.path()));
        let latest = files.filter(|path| path.extension().is_some_and(|extension| extension == "json")).max();
        latest.ok_or_else(|| {
            Error::in_file(&self.folder, "there is no trace yet; run `thoughtloom ask` first, or name a trace")
        })
    }
}
