//! Scripted models and servers, for tests and benchmarks only.

mod browser;
mod model;
mod script;
mod server;
pub mod tiny;

pub use browser::Browser;
pub use model::Scripted;
use proptest::test_runner::{Config, RngSeed};
pub use script::{Script, asks_for_reasoning, fields};
pub use server::{Received, Response, Server};

/// Property-test settings that try the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2025), failure_persistence: None, ..Config::default() }
}

/// Runs a future on a paused clock, for tests that cannot be `async` themselves.
pub fn block_on_paused<T>(future: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.expect("a runtime without I/O always builds").block_on(future)
}

/// A file among the public benchmark samples, which are kept outside the project.
pub fn public_data(name: &str) -> std::path::PathBuf {
    let beside_project = || std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    std::env::var_os("THOUGHTLOOM_TEST_DATA").map_or_else(beside_project, Into::into).join(name)
}
