//! Why a run ended.

use std::fmt;

use thoughtloom_hints::Hint;

/// Why a run ended.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Every item has a result.
    Finished,
    /// The next call might have cost more than was left.
    CapReached,
    /// The user stopped it.
    Interrupted,
    /// The workers go on without the program that submitted it.
    Detached,
    /// The workers were told to stop.
    Cancelled,
    /// A provider or the disk failed.
    Stopped(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finished => f.write_str("finished"),
            Self::CapReached => write!(
                f,
                "the cap on the run's cost leaves no room for another call at its full {}; raise {} to go on",
                Hint::MaxOutputTokens,
                Hint::MaxRunCost
            ),
            Self::Interrupted => f.write_str("interrupted; the same command goes on from here"),
            Self::Detached => {
                write!(f, "the workers go on; the same command attaches again, and with {} it stops them", Hint::Cancel)
            }
            Self::Cancelled => {
                write!(
                    f,
                    "cancelled; what was done is kept, and the command without {} goes on from here",
                    Hint::Cancel
                )
            }
            Self::Stopped(reason) => f.write_str(reason),
        }
    }
}
