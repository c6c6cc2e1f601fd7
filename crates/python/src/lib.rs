//! The native half of the Python package. It takes plain values, and gives JSON.
//!
//! The types, DataFrames and `async` are in `package/thoughtloom`, and `_native.pyi` there describes this module.

mod asking;
mod evaluating;
mod functions;
mod graphs;
mod loom;
mod runtime;
mod strategy;
mod threads;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::asking::{Trace, ask};
    #[pymodule_export]
    use super::evaluating::{Report, evaluate, run};
    #[pymodule_export]
    use super::graphs::{Graph, ask_graph, graph_tasks};
    #[pymodule_export]
    use super::loom::Loom;
    #[pymodule_export]
    use super::runtime::{CallFailed, Error, InputError};
    #[pymodule_export]
    use super::strategy::Context;
    #[pymodule_export]
    use super::threads::finish;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Calls a builder's setter if its argument was given.
fn set<B, T>(builder: B, value: Option<T>, setter: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => setter(builder, value),
        None => builder,
    }
}
