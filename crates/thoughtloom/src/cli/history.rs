//! The folder in which every run leaves its trace.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use thoughtloom_core::Trace;

use crate::Error;
use crate::files::{check_replaceable, folder_of, write_whole};
use crate::home::Home;

/// Saves a trace in the history and, if asked, in a file of the user's. Gives the path to tell them.
///
/// Only the user's own file must be written: an answer stands without the history.
pub(super) fn save(home: &Home, trace: &Trace, also: Option<&Path>) -> Result<Option<PathBuf>, Error> {
    // Names sort by time, and differ between processes.
    let time = humantime::format_rfc3339_micros(SystemTime::now()).to_string().replace([':', '-'], "");
    let own = home.traces.join(format!("{time}-{}.json", std::process::id()));
    let json = trace.to_json();
    let in_history = write_whole(&own, &json).inspect_err(|error| super::output::warning("note:", error));
    match also {
        Some(path) => write_whole(path, &json).map(|()| Some(path.into())),
        None => Ok(in_history.is_ok().then_some(own)),
    }
}

/// The trace that was saved last.
pub(super) fn latest(home: &Home) -> Result<PathBuf, Error> {
    let files = std::fs::read_dir(&home.traces).into_iter().flatten().filter_map(|entry| Some(entry.ok()?.path()));
    let latest = files.filter(|path| path.extension().is_some_and(|extension| extension == "json")).max();
    latest.ok_or_else(|| {
        Error::in_file(&home.traces, "there is no trace yet; run `thoughtloom ask` first, or name a trace")
    })
}

/// Finds out before the run, rather than after it, that a trace cannot be saved.
pub(super) fn check_writable(path: &Path) -> Result<(), Error> {
    check_replaceable(path, "a trace", || crate::Trace::load(path).is_ok())?;
    let folder = folder_of(path);
    let opened = match path.metadata() {
        Ok(found) if !found.is_file() && !found.is_dir() => return Ok(()),
        Ok(_) => File::options().append(true).open(path),
        Err(_) => std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)),
    };
    opened.map(drop).map_err(|error| Error::in_file(path, format_args!("{error}; name a file that can be written")))
}
