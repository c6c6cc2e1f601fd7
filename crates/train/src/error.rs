//! Why training could not go on.

use std::fmt::Display;
use std::path::Path;

use thoughtloom_local::LocalError;

/// Why training could not go on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TrainError {
    /// A file or a setting is wrong.
    #[error("{0}")]
    Input(String),
    /// The disk, the device or the arithmetic let us down.
    #[error("{0}")]
    System(String),
}

pub(crate) type Result<T = (), E = TrainError> = std::result::Result<T, E>;

impl TrainError {
    pub(crate) fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::Input(format!("{}: {problem}", path.display()))
    }

    pub(crate) fn unwritable(path: &Path, error: impl Display) -> Self {
        Self::System(format!("{} could not be written: {error}", path.display()))
    }
}

impl From<candle_core::Error> for TrainError {
    fn from(error: candle_core::Error) -> Self {
        Self::System(format!("a tensor operation failed: {error}"))
    }
}

impl From<LocalError> for TrainError {
    fn from(error: LocalError) -> Self {
        match error {
            LocalError::BadModel(message) => Self::Input(message),
            LocalError::Failed(message) => Self::System(message),
        }
    }
}
