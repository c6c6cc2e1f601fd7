//! The library's one error type.

use std::fmt::Display;
use std::path::Path;

use thoughtloom_providers::{CacheError, EndpointError};
use thoughtloom_strategies::SpecError;

use crate::{Hint, Trace};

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

    pub(crate) fn input(message: impl Display) -> Self {
        Self { kind: ErrorKind::Input, message: message.to_string(), trace: None }
    }

    pub(crate) fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::input(format_args!("{}: {problem}", path.display()))
    }

    pub(crate) fn system(message: impl Display) -> Self {
        Self { kind: ErrorKind::System, ..Self::input(message) }
    }

    pub(crate) fn unwritable(path: &Path, error: &std::io::Error) -> Self {
        Self::system(format_args!("{} could not be written: {error}", path.display()))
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
pub(crate) trait Internal {
    fn into_error(self) -> Error;
}

impl Internal for EndpointError {
    fn into_error(self) -> Error {
        Error::input(self)
    }
}

impl Internal for SpecError {
    fn into_error(self) -> Error {
        Error::input(self)
    }
}

impl Internal for CacheError {
    fn into_error(self) -> Error {
        match self {
            Self::Newer { .. } => Error::input(self),
            Self::Unusable { .. } => Error::system(self),
        }
    }
}

#[cfg(feature = "local")]
impl Internal for thoughtloom_local::LocalError {
    fn into_error(self) -> Error {
        match self {
            Self::BadModel(message) => Error::input(message),
            Self::Failed(message) => Error::system(message),
        }
    }
}

#[cfg(feature = "eval")]
impl Internal for thoughtloom_eval::EvalError {
    fn into_error(self) -> Error {
        match self {
            Self::Input(message) => Error::input(message),
            Self::System(message) => Error::system(message),
        }
    }
}

#[cfg(feature = "train")]
impl Internal for thoughtloom_train::TrainError {
    fn into_error(self) -> Error {
        match self {
            Self::Input(message) => Error::input(message),
            Self::System(message) => Error::system(message),
        }
    }
}

#[cfg(feature = "cluster")]
impl Internal for thoughtloom_cluster::ClusterError {
    fn into_error(self) -> Error {
        match self {
            Self::Input(message) => Error::input(message),
            Self::System(message) => Error::system(message),
        }
    }
}
