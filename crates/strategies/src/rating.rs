//! A model's score for a piece of work.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use thoughtloom_core::{Context, Failure, Prompt};

/// What ends the instruction of every agent that scores.
pub(crate) const SCALE: &str =
    "Check it in `reasoning`. Then give a `score` from 0, surely wrong, to 10, surely right.";

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Rating {
    pub reasoning: String,
    #[schemars(with = "u8", range(min = 0, max = 10))]
    pub score: f64,
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of 10", self.score)
    }
}

pub(crate) async fn rate(cx: Context, prompt: Prompt) -> Result<Rating, Failure> {
    cx.json(prompt).await.map(|rating: Rating| Rating { score: rating.score.clamp(0.0, 10.0), ..rating })
}
