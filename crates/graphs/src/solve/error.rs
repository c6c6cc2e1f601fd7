//! Why a task has no answer.

use thoughtloom_hints::Hint;

use crate::Solution;

/// Why a task has no answer on a graph.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SolveError {
    /// The task has no meaning, or more than one, on this graph.
    #[error("{0}")]
    Undefined(String),
    /// The search used up its [`SearchLimit`](crate::SearchLimit).
    #[error("the search reached its time limit with no exact answer; raise {}", Hint::Timeout)]
    OutOfTime,
    /// The search would not fit in memory.
    #[error("the graph is too large for an exact answer to this task: {0}")]
    TooLarge(String),
}

pub(super) type Solved = Result<Solution, SolveError>;

pub(super) fn undefined<T>(reason: impl Into<String>) -> Result<T, SolveError> {
    Err(SolveError::Undefined(reason.into()))
}
