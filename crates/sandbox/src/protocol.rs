//! What a sandbox's parent and child send each other. The child greets, reads one request, and writes one outcome.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Set in a process that is to be a sandbox.
pub(crate) const VARIABLE: &str = "THOUGHTLOOM_SANDBOX";

/// Nothing is sent to a child until it has written this, since the wrong executable might run its input.
pub(crate) const GREETING: &str = concat!("thoughtloom sandbox ", env!("CARGO_PKG_VERSION"), "\n");

/// Python to run, with its data.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Program {
    /// What the model wrote.
    pub source: String,
    /// Python of ours that runs first, and makes the program's variables from `_data`.
    pub setup: String,
    /// The value of `_data`.
    pub data: serde_json::Value,
    /// The variables of `setup` that the program may import from `data`, and may not make up.
    pub names: Vec<String>,
}

/// What one program may use.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    /// From its start to its end.
    pub time: Duration,
    /// In bytes.
    pub memory: usize,
    /// The bytes that it may print.
    pub output: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(10), memory: 512 << 20, output: 64 << 10 }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub program: Program,
    pub limits: Limits,
}

/// What the program printed, or its error.
pub(crate) type Outcome = Result<String, String>;

impl Limits {
    pub(crate) fn out_of_memory(&self) -> String {
        format!("MemoryError: the program needs more than {} MiB", self.memory >> 20)
    }
}
