//! Reading users' files within limits, and writing ours whole or not at all.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use thoughtloom_core::text::decode;

use crate::Error;

/// A limit on a file's size.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mebibytes(pub u64);

impl Mebibytes {
    fn exceeded(self) -> String {
        format!("it is larger than the limit of {} MiB; use a smaller part of it", self.0)
    }
}

pub(crate) fn read_bytes(path: &Path, limit: Mebibytes) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(|error| Error::in_file(path, format_args!("{error}; check the path")))?;
    if file.metadata().is_ok_and(|about| about.len() > limit.0 << 20) {
        return Err(Error::in_file(path, limit.exceeded()));
    }
    read_within(file, limit).map_err(|problem| Error::in_file(path, problem))
}

pub(crate) fn read_text(path: &Path, limit: Mebibytes) -> Result<String, Error> {
    decode(&read_bytes(path, limit)?).map_err(|problem| Error::in_file(path, problem))
}

/// Reads to the end, but stops at the limit: a pipe or a device has no size to check first.
pub(crate) fn read_within(source: impl Read, limit: Mebibytes) -> Result<Vec<u8>, String> {
    let (mut bytes, most) = (Vec::new(), limit.0 << 20);
    source.take(most + 1).read_to_end(&mut bytes).map_err(|error| format!("{error}; name a readable file"))?;
    if bytes.len() as u64 > most { Err(limit.exceeded()) } else { Ok(bytes) }
}

pub(crate) fn write_whole(path: &Path, contents: &str) -> Result<(), Error> {
    write_with(path, |mut file| file.write_all(contents.as_bytes())).map_err(|error| Error::unwritable(path, &error))
}

/// Replaces a file in one step, so that a crash or a full disk never leaves half of it.
pub(crate) fn write_with<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&File) -> Result<T, E>,
) -> Result<T, E> {
    // Renaming onto a link, a pipe or a device would replace it instead of writing to it.
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return write(&File::create(path)?);
    }
    let folder = folder_of(path);
    std::fs::create_dir_all(folder)?;
    // Made like any file, so that it gets the user's usual permissions.
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Ok(replaced) = path.metadata() {
        draft.as_file().set_permissions(replaced.permissions())?;
    }
    let result = write(draft.as_file())?;
    draft.persist(path).map_err(|failure| failure.error)?;
    Ok(result)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(feature = "cli")]
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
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
