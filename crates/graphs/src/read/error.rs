//! Why a text is no graph.

use std::fmt::Display;

/// Brackets and elements may nest this deep.
pub(super) const MAX_NESTING: usize = 64;

/// Text that is not a graph, or could be more than one. The message gives the line and the cure.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(pub(super) String);

pub(super) type Read<T = ()> = Result<T, ReadError>;

pub(super) fn at_line<T>(line: usize, problem: impl Display) -> Read<T> {
    Err(ReadError(format!("line {line}: {problem}")))
}

/// A piece of the file, short enough for a message.
pub(super) fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).chain(text.chars().nth(40).map(|_| '…')).collect::<String>())
}
