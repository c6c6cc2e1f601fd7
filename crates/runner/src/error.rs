//! What stops a run from starting or going on.

use std::fmt::Display;
use std::path::Path;

use thoughtloom_files::FileError;

/// The message says what went wrong, where, and what would cure it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RunError {
    /// A file or a setting is wrong.
    #[error("{0}")]
    Input(String),
    /// The disk, the network or a provider failed.
    #[error("{0}")]
    System(String),
}

/// The result of anything that a [`RunError`] can stop.
pub type Result<T = (), E = RunError> = std::result::Result<T, E>;

impl RunError {
    /// A problem with what a file holds.
    pub fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::Input(format!("{}: {problem}", path.display()))
    }
}

impl From<FileError> for RunError {
    fn from(error: FileError) -> Self {
        Self::Input(error.to_string())
    }
}
