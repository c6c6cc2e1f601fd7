//! Serving strategies behind an OpenAI-compatible address.

mod builder;
mod catalog;
mod listening;

pub use self::builder::Server;
pub use self::listening::BoundServer;
