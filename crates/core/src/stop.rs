//! Why work ended.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a run or a call ended. It says nothing about whether the answer is right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The method ran to its end.
    Answered,
    /// A limit on calls, tokens, money or time cut the method short.
    Budget,
    /// Replies kept running into the output cap.
    Truncated,
    /// Replies kept missing the shape that was asked for.
    Unreadable,
    /// A prompt did not fit the model's context window.
    ContextFull,
    /// The model or a content filter declined to reply.
    Refused,
    /// The model could not be reached, or kept failing.
    Outage,
    /// The provider will not serve these calls: a bad key, spent credit or an unknown model.
    Rejected,
    /// The user stopped the run.
    Interrupted,
}

impl Stop {
    /// Its name, for people.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Answered => "answered",
            Self::Budget => "budget",
            Self::Truncated => "truncated",
            Self::Unreadable => "unreadable",
            Self::ContextFull => "context full",
            Self::Refused => "refused",
            Self::Outage => "outage",
            Self::Rejected => "rejected",
            Self::Interrupted => "interrupted",
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A call or a strategy that gave no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    stop: Stop,
    message: String,
    cause: Option<Cause>,
}

/// The failures that the context tells from others of the same stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Cause {
    Timeout,
    ToolsRefused,
}

impl Failure {
    /// A failure of the given kind. The message should say what happened and what would cure it.
    pub fn new(stop: Stop, message: impl Into<String>) -> Self {
        Self { stop, message: message.into(), cause: None }
    }

    /// The failure of a method that the budget does not pay for in full.
    pub fn over_budget() -> Self {
        Self::new(Stop::Budget, "the budget did not pay for all of the method's calls")
    }

    pub(crate) fn timeout() -> Self {
        Self { cause: Some(Cause::Timeout), ..Self::new(Stop::Budget, "the time limit was reached") }
    }

    pub(crate) fn is_timeout(&self) -> bool {
        self.cause == Some(Cause::Timeout)
    }

    pub(crate) fn about_tools(message: String) -> Self {
        Self { cause: Some(Cause::ToolsRefused), ..Self::new(Stop::Outage, message) }
    }

    pub(crate) fn is_about_tools(&self) -> bool {
        self.cause == Some(Cause::ToolsRefused)
    }

    /// Its kind.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// Whether every further call would fail too, so that a strategy should return it rather than carry on.
    pub fn is_fatal(&self) -> bool {
        matches!(self.stop, Stop::Rejected | Stop::Interrupted)
    }
}
