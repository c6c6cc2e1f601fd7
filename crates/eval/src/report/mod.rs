//! What run files come to: scores, differences, costs and a verdict.

mod calibration;
mod page;
mod plot;
mod runs;
mod section;
pub mod stats;
mod summary;
mod tables;
mod text;
mod verdict;

pub use self::runs::{Report, Winner};
