//! Runs Python that a model wrote, with no files, network, environment or processes.
//!
//! The interpreter is Monty, which has no way to reach the machine. Each program gets a child process of its own, so that
//! limits on time and memory can be enforced and a crash ends only that program. The child is this same executable: see
//! `child.rs`. What Monty lacks of everyday Python is supplied by `rewrite.rs` and the modules in `python/`.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod child;
mod interpreter;
mod modules;
mod parent;
mod protocol;
mod rewrite;
mod tool;

pub use modules::module_names;
pub use parent::{Sandbox, SandboxError};
pub use protocol::{Limits, Program};
