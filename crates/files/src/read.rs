//! Reading a file within a limit.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::text::decode;

/// A file that cannot be read, with the reason and its cure.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct FileError {
    path: PathBuf,
    problem: String,
}

impl FileError {
    pub(crate) fn new(path: &Path, problem: impl std::fmt::Display) -> Self {
        Self { path: path.into(), problem: problem.to_string() }
    }
}

/// A limit on a file's size.
#[derive(Debug, Clone, Copy)]
pub struct Mebibytes(pub u64);

impl Mebibytes {
    pub(crate) fn exceeded(self) -> String {
        format!("it is larger than the limit of {} MiB; use a smaller part of it", self.0)
    }
}

/// Reads a file. One that is too large is refused before any of it is read.
pub fn read_bytes(path: &Path, limit: Mebibytes) -> Result<Vec<u8>, FileError> {
    let refuse = |problem| FileError { path: path.into(), problem };
    let file = File::open(path).map_err(|error| refuse(format!("{error}; check the path")))?;
    if file.metadata().is_ok_and(|about| about.len() > limit.0 << 20) {
        return Err(refuse(limit.exceeded()));
    }
    read_within(file, limit).map_err(refuse)
}

/// Reads a file and [`decode`]s it.
pub fn read_text(path: &Path, limit: Mebibytes) -> Result<String, FileError> {
    decode(&read_bytes(path, limit)?).map_err(|problem| FileError { path: path.into(), problem })
}

/// Reads to the end, but stops at the limit: a pipe or a device has no size to check first.
pub fn read_within(source: impl Read, limit: Mebibytes) -> Result<Vec<u8>, String> {
    let most = limit.0 << 20;
    let mut bytes = Vec::new();
    source.take(most + 1).read_to_end(&mut bytes).map_err(|error| format!("{error}; name a readable file"))?;
    if bytes.len() as u64 > most { Err(limit.exceeded()) } else { Ok(bytes) }
}
