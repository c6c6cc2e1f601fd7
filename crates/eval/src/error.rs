//! What stops an evaluation from starting or going on.

use std::fmt::Display;
use std::path::Path;

/// The message says what went wrong, where, and what would cure it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EvalError {
    /// A file or a setting is wrong.
    #[error("{0}")]
    Input(String),
    /// The disk, the network or a provider failed.
    #[error("{0}")]
    System(String),
}

pub(crate) type Result<T = (), E = EvalError> = std::result::Result<T, E>;

impl EvalError {
    pub(crate) fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::Input(format!("{}: {problem}", path.display()))
    }
}
