//! A dataset's own rules for marking replies. None calls a model, and a reply that gives no answer never scores.

mod brackets;
mod choice;
mod crossword;
mod game24;
mod graph;
mod key;
mod overlap;
mod result;
mod set;

pub(crate) use self::choice::Choices;
pub(crate) use self::game24::solve as solve_24;
pub(crate) use self::graph::{Goal, Validator, is_breadth_first};
pub(crate) use self::key::AnswerKey;
pub(crate) use self::overlap::Rules;
pub use self::result::Score;
pub(crate) use self::set::members_of;

/// Raise it with any change to how a reply is marked. Run files record it with each result.
pub(crate) const VERSION: u32 = 6;
