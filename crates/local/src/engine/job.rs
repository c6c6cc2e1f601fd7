//! What goes into the engine and what comes out, and its sizes.

use std::path::PathBuf;

use thoughtloom_core::{ModelError, Reply, Request};
use tokio::sync::oneshot;

use crate::{Adapter, Options, TokenPrediction};

pub(super) const DEFAULT_WINDOW: u32 = 16_384;

pub(super) const SLOTS: usize = 16;

/// Small enough that a cancelled call frees the processor within a few seconds.
pub(super) const BATCH_TOKENS: usize = 128;

/// What the engine runs.
#[derive(Debug)]
pub(crate) struct EngineConfig {
    pub name: String,
    pub file: PathBuf,
    pub adapter: Option<Adapter>,
    pub options: Options,
    /// Where these weights' prompts are kept between runs, if anywhere.
    pub prefix_folder: Option<PathBuf>,
}

/// What is known of a model once it is loaded.
#[derive(Debug)]
pub(crate) struct LoadedModelInfo {
    pub thinks_unasked: bool,
}

/// A call on its way to the engine. Dropping the other end of `reply` cancels it.
#[derive(Debug)]
pub(crate) struct Job {
    pub request: Request,
    /// A reply to read and weigh, in place of writing one.
    pub forced_reply: Option<String>,
    pub reply: ReplyTo,
}

#[derive(Debug)]
pub(crate) struct JobOutput {
    pub reply: Reply,
    /// For a forced reply, one for each of its tokens.
    pub expectations: Vec<TokenPrediction>,
}

pub(super) type ReplyTo = oneshot::Sender<Result<JobOutput, ModelError>>;
