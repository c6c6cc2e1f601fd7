//! One model of an answer, which scorers and votes share.
//!
//! [`StatedAnswer`] finds the answer that a reply ends on. All of that is then parsed into a typed value, and values are
//! compared: with a [`Reference`] for a mark, or with each other in a [`AnswerComparer`]. Part of a larger value is never
//! taken for the value, and what cannot be read is no answer. The time taken is linear in the reply's length.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod find;
mod markup;
mod math;
mod poll;
mod question;
mod reader;
mod reference;
mod value;

pub use find::options::Options;
pub use find::sentences::declines;
pub use find::stated::StatedAnswer;
pub use find::thinking::without_thinking;
pub use poll::AnswerComparer;
pub use reference::{MarkedAnswer, Reference};
pub use value::object_in;

/// A regular expression that is compiled once.
#[macro_export]
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*PATTERN
    }};
}

/// Whether `word` is one of a list that is split by spaces.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
