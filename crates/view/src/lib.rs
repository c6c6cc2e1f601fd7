//! Traces as an HTML page, SVG, DOT and Mermaid. Text from users and models stays text in each.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod diagram;
mod outline;
mod page;
mod svg;

pub use diagram::{dot, mermaid};
pub use outline::escape_markup;
pub use page::{PAGE_COLOURS, html, live_html, page_data, page_template};
pub use svg::svg;
