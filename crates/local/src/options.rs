//! The embedded model's settings.

use std::num::NonZeroU32;
use std::path::PathBuf;

use thoughtloom_core::{ModelInfo, Price};

pub(crate) const DEFAULT_OUTPUT_CAP: u32 = 1024;

pub(crate) const THINKING_ROOM: u32 = 3072;

/// Raise it with any change to sampling or prompt layout, so that the call cache drops replies made the old way.
pub(crate) const DECODING_VERSION: u32 = 2;

/// How the embedded model runs.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Tokens of context, shared by all calls in flight. By default the model's own, up to 16,384.
    pub context_window: Option<NonZeroU32>,
    /// The cap on each reply.
    pub max_output_tokens: Option<u32>,
    /// By default, one for each physical core that the process may use.
    pub threads: Option<NonZeroU32>,
    /// Where prompts that the model has read are kept for later runs. By default they are not.
    pub prefix_folder: Option<PathBuf>,
    /// Takes calls one at a time, reads each prompt whole and guesses nothing, as a yardstick for benchmarks.
    pub is_naive: bool,
}

impl Options {
    /// What is known about a model before it is loaded. Its identity lacks the weights.
    pub fn info(&self, name: &str) -> ModelInfo {
        let window = self.context_window.map_or("default".into(), |window| window.to_string());
        ModelInfo {
            name: name.into(),
            identity: format!("local {DECODING_VERSION}, {window} window, "),
            price: Some(Price::FREE),
            max_output_tokens: self.max_output_tokens.unwrap_or(DEFAULT_OUTPUT_CAP),
            thinking_room: if self.max_output_tokens.is_some() { 0 } else { THINKING_ROOM },
            reasons_privately: false,
            has_tool_calls: false,
        }
    }
}
