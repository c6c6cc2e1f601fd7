//! Reading users' files within limits, and writing ours whole or not at all.

use std::io::Write;
use std::path::Path;

pub(crate) use thoughtloom_files::{Mebibytes, folder_of, is_same_file, read_within, write_with};

use crate::Error;

pub(crate) fn read_bytes(path: &Path, limit: Mebibytes) -> Result<Vec<u8>, Error> {
    thoughtloom_files::read_bytes(path, limit).map_err(Error::input)
}

pub(crate) fn read_text(path: &Path, limit: Mebibytes) -> Result<String, Error> {
    thoughtloom_files::read_text(path, limit).map_err(Error::input)
}

pub(crate) fn write_whole(path: &Path, contents: &str) -> Result<(), Error> {
    write_with(path, |mut file| file.write_all(contents.as_bytes())).map_err(|error| Error::unwritable(path, &error))
}

/// Refuses to replace a file of another kind than `what`: it may be the command's own input.
#[cfg(feature = "cli")]
pub(crate) fn check_replaceable(path: &Path, what: &str, is_one: impl FnOnce() -> bool) -> Result<(), Error> {
    if path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) && !is_one() {
        return Err(Error::in_file(
            path,
            format_args!("this is something other than {what}; name another file to write"),
        ));
    }
    Ok(())
}
