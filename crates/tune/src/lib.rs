//! Searching for the prompts or the workflow that suit a dataset, and testing the winner on items that the search never saw.
//!
//! A search is a function of its seed and of what its [`Evaluator`] returns. So one that is run again over the same run
//! file makes the same choices, and calls a model only where the last one stopped.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod candidate;
mod designer;
mod evaluator;
mod methods;
mod options;
mod page;
mod run_file;
mod search;
mod split;
mod testing;
mod verdict;

pub use candidate::{Candidate, Scores};
pub use evaluator::{Evaluator, Example, Exchange, Halt, Part, Rollout};
pub use options::{Options, SearchMethod};
pub use page::page;
pub use run_file::{News, RunFileEvaluator};
pub use search::Search;
pub use split::{Problem, Split};
pub use verdict::{Contender, Gain, Verdict};
