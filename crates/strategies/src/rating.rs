//! A model's score for a piece of work.

use std::fmt;
use std::sync::LazyLock;

use serde_json::json;
use thoughtloom_core::{Context, Failure, Prompt, Schema};

use crate::schemas::schema;

/// What ends the instruction of every agent that scores.
pub(crate) const SCALE: &str = "Your answer is a score for it, from 0, surely wrong, to 10, surely right.";

static SCORE: LazyLock<Schema> = LazyLock::new(|| schema(json!({"type": "number", "minimum": 0, "maximum": 10})));

#[derive(Debug, Clone)]
pub(crate) struct Rating {
    pub reasoning: String,
    pub score: f64,
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of 10", self.score)
    }
}

pub(crate) async fn rate(cx: Context, prompt: Prompt) -> Result<Rating, Failure> {
    cx.worked_value(prompt.reply_schema(SCORE.clone())).await.map(|(reasoning, score)| Rating { reasoning, score })
}
