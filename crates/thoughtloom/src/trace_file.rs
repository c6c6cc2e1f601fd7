//! Saving and loading traces.

use std::fs::File;
use std::path::Path;

use thoughtloom_files::{Mebibytes, folder_of};

use crate::error::Error;
use crate::files::{self, check_replaceable, read_text_within};
use crate::trace::{Format, Trace};

impl Trace {
    /// Reads a trace that was saved by this release or an earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let trace = thoughtloom_core::Trace::from_json(&read_text_within(path, Mebibytes(256))?);
        trace.map(Self::new).map_err(|error| Error::in_file(path, error))
    }

    /// Writes it as JSON, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        files::write(path, &self.render(Format::Json))
    }

    /// Finds out before a run that its trace could not be saved here, or would replace a file of another kind.
    pub fn check_destination(path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        check_replaceable(path, "a trace", || Self::load(path).is_ok())?;
        let folder = folder_of(path);
        let opened = match path.metadata() {
            Ok(found) if !found.is_file() && !found.is_dir() => return Ok(()),
            Ok(_) => File::options().append(true).open(path),
            Err(_) => std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)),
        };
        opened.map(drop).map_err(|error| Error::in_file(path, format_args!("{error}; name a file that can be written")))
    }
}
