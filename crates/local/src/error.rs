//! Why a model could not be made ready.

use std::fmt::Display;
use std::path::Path;

/// Why the embedded model could not be made ready.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LocalError {
    /// The model's name or files are wrong; trying again will not help.
    #[error("{0}")]
    BadModel(String),
    /// The network, the disk or memory let us down.
    #[error("{0}")]
    Failed(String),
}

impl LocalError {
    pub(crate) fn bad_file(path: &Path, problem: impl Display) -> Self {
        Self::BadModel(format!("{}: {problem}", path.display()))
    }

    /// For `map_err` on an operation on `path`.
    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |error| Self::Failed(format!("{}: {error}", path.display()))
    }
}
