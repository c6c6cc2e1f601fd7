//! The library's one error type.

use std::fmt::Display;
use std::path::Path;

use thoughtloom_core::SpecError;
use thoughtloom_hints::Hint;
use thoughtloom_providers::{CacheError, EndpointError};

use crate::trace::Trace;

/// Something went wrong. The message says what, where, and what would cure it.
#[derive(Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    trace: Option<Trace>,
}

/// What kind of thing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting, a name or a file is wrong.
    Input,
    /// The disk, the network or memory failed.
    System,
    /// A question was asked but not answered; [`Error::trace`] shows how far it got.
    Unanswered,
    /// The caller's interruption came while the models were being made ready.
    Interrupted,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The settings that its message points to. [`Hint::reword`] puts them in a front end's own words.
    pub fn hints(&self) -> Vec<Hint> {
        Hint::all_in(&self.message)
    }

    /// The trace of a question that was not answered.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.as_ref()
    }

    /// An error of kind [`ErrorKind::Input`], for a front end's own checks.
    pub fn input(message: impl Display) -> Self {
        Self { kind: ErrorKind::Input, message: message.to_string(), trace: None }
    }

    /// The same, about a file.
    pub fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::input(format_args!("{}: {problem}", path.display()))
    }

    /// An error of kind [`ErrorKind::System`].
    pub fn system(message: impl Display) -> Self {
        Self { kind: ErrorKind::System, ..Self::input(message) }
    }

    pub(crate) fn unwritable(path: &Path, error: &std::io::Error) -> Self {
        Self::system(format_args!("{} could not be written: {error}", path.display()))
    }

    pub(crate) fn interrupted() -> Self {
        Self { kind: ErrorKind::Interrupted, ..Self::input("interrupted") }
    }

    pub(crate) fn unanswered(message: impl Display, trace: Trace) -> Self {
        Self { kind: ErrorKind::Unanswered, trace: Some(trace), ..Self::input(message) }
    }
}

/// Without the trace, because `main` prints its error this way.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Error").field("kind", &self.kind).field("message", &self.message).finish_non_exhaustive()
    }
}

/// Turns the internal crates' errors into ours, without `From` impls that would put them in the public interface.
pub trait IntoError {
    /// The same message, of the right kind.
    fn into_error(self) -> Error;
}

impl IntoError for EndpointError {
    fn into_error(self) -> Error {
        Error::input(self)
    }
}

impl From<SpecError> for Error {
    fn from(error: SpecError) -> Self {
        Self::input(error)
    }
}

impl IntoError for CacheError {
    fn into_error(self) -> Error {
        match self {
            Self::Newer { .. } => Error::input(self),
            Self::Unusable { .. } => Error::system(self),
        }
    }
}

#[cfg(feature = "local")]
impl IntoError for thoughtloom_local::LocalError {
    fn into_error(self) -> Error {
        match self {
            Self::BadModel(message) => Error::input(message),
            Self::Failed(message) => Error::system(message),
        }
    }
}

#[cfg(feature = "eval")]
impl IntoError for thoughtloom_runner::RunError {
    fn into_error(self) -> Error {
        match self {
            Self::Input(message) => Error::input(message),
            Self::System(message) => Error::system(message),
        }
    }
}

#[cfg(feature = "train")]
impl IntoError for thoughtloom_train::TrainError {
    fn into_error(self) -> Error {
        match self {
            Self::Input(message) => Error::input(message),
            Self::System(message) => Error::system(message),
        }
    }
}
