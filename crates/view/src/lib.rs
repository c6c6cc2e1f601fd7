//! Traces as an HTML page, SVG, DOT and Mermaid. Text from users and models stays text in each.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod diagram;
mod outline;
mod page;
mod svg;

pub use diagram::{dot, mermaid};
pub use page::html;
pub use svg::svg;
