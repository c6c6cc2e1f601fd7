//! What run files come to: scores, differences, costs and a verdict.

mod baseline;
mod calibration;
mod changes;
mod columns;
mod confusion;
mod junit;
mod page;
pub mod plot;
mod repeats;
mod results;
mod runs;
mod section;
pub mod stats;
mod summary;
mod tables;
mod text;
mod verdict;

pub use self::page::PAGE_STYLE;
pub use self::runs::{Report, Winner};
pub use self::section::DEFAULT_MARGIN;
pub use self::tables::percent;
