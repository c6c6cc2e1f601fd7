//! The one interface to every language model.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::hash::hash_json;
use crate::{Failure, Message, Part, Price, Schema, Stop, Thinking, Tokens, ToolDefinition, ToolRequest};

/// Something that continues a conversation. Retry, limit and cache each wrap a model and remain one.
#[async_trait]
pub trait Model: Debug + Send + Sync {
    /// Facts that hold for every call.
    fn info(&self) -> &ModelInfo;

    /// Makes one call. Dropping the future cancels it.
    async fn complete(&self, request: &Request) -> Result<Reply, ModelError>;
}

#[async_trait]
impl Model for Arc<dyn Model> {
    fn info(&self) -> &ModelInfo {
        (**self).info()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        (**self).complete(request).await
    }
}

/// Facts about a [`Model`].
#[derive(Debug, Clone)]
pub struct ModelInfo {
    /// `PROVIDER/NAME`, for people.
    pub name: String,
    /// Everything outside a request that can change a reply, such as the endpoint or the weights. Never a key.
    pub identity: String,
    /// What it charges, if known.
    pub price: Option<Price>,
    /// The cap on each reply.
    pub max_output_tokens: u32,
    /// How far that cap rises for thinking. It is 0 if the user chose the cap.
    pub thinking_room: u32,
    /// Whether it reasons in its own thinking, and refuses to write reasoning out step by step.
    pub reasons_privately: bool,
    /// Whether a request may offer it [tools](Request::tools).
    pub has_tool_calls: bool,
}

impl ModelInfo {
    /// The cap on a reply that thinks this much.
    pub fn output_cap(&self, thinking: Option<Thinking>) -> u32 {
        let room = match thinking {
            Some(Thinking::On) => self.thinking_room,
            Some(Thinking::Limit(tokens)) if self.thinking_room > 0 => tokens.get(),
            _ => 0,
        };
        self.max_output_tokens.saturating_add(room)
    }
}

/// Hears a reply's text piece by piece, from a model that can tell it.
#[derive(Clone)]
pub struct Listener(pub Arc<dyn Fn(&str) + Send + Sync>);

impl Debug for Listener {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Listener")
    }
}

/// One call to a [`Model`].
#[derive(Debug, Clone, Default, Serialize)]
pub struct Request {
    /// The conversation. It ends with a user's turn.
    pub messages: Vec<Message>,
    /// The parts of the last message that end a prefix which other calls share.
    #[serde(skip)]
    pub cache_points: Vec<usize>,
    /// The shape of the reply, or `None` for free text.
    pub schema: Option<Schema>,
    /// `None` leaves it to the model.
    pub temperature: Option<f64>,
    /// The cap on the reply, thinking included.
    pub max_output_tokens: u32,
    /// The user's seed, if they gave one.
    pub seed: Option<u64>,
    /// Tells apart requests that are otherwise the same, so that they are sampled and cached apart.
    pub sample: u64,
    /// `None` leaves it to the model. Fields added since the first release are left out when unset, to keep old keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<Thinking>,
    /// The model's own parameters, which are sent as they are.
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    pub parameters: serde_json::Map<String, serde_json::Value>,
    /// The tools that it may ask for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<ToolDefinition>,
    /// Whether the reply should have its [confidence](Reply::confidence).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wants_confidence: bool,
    /// Hears the reply as it is written.
    #[serde(skip)]
    pub listener: Option<Listener>,
    /// Set by any layer that makes the call wait: for the server's faults, its rate limit or a cap on cost.
    #[serde(skip)]
    pub held_up: Arc<AtomicBool>,
}

impl Request {
    /// The nearest schema that every provider's strict mode takes, if there is one.
    pub fn portable_schema(&self) -> Option<&serde_json::Value> {
        self.schema.as_ref()?.portable()
    }

    /// A hash of everything that can change the reply of the model that `model` identifies.
    pub fn key(&self, model: &str) -> blake3::Hash {
        blake3::hash(&serde_json::to_vec(&(model, self)).expect("a request holds only plain data"))
    }

    /// A seed that differs between samples, and fits the 31 bits that every provider takes.
    pub fn sampling_seed(&self) -> u32 {
        (hash_json(&(self.seed, self.sample)) >> 33) as u32
    }

    /// The prompt's size as judged without a tokenizer. It errs high on prose.
    pub fn estimated_input_tokens(&self) -> u64 {
        const TOKENS_PER_TURN: u64 = 8;
        const TOKENS_PER_IMAGE: u64 = 1600;
        let of_part = |part: &Part| part.in_words().as_text().map_or(TOKENS_PER_IMAGE, estimate_tokens);
        let of_turn = |turn: &Message| TOKENS_PER_TURN + turn.parts.iter().map(of_part).sum::<u64>();
        let of_tool = |tool| estimate_tokens(&serde_json::json!(tool).to_string());
        self.messages.iter().map(of_turn).chain(self.tools.iter().map(of_tool)).sum()
    }
}

fn estimate_tokens(text: &str) -> u64 {
    // Several tokenizers spend a token on each digit.
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    (digits + (text.len() - digits).div_ceil(3)) as u64
}

/// What a [`Model`] replied.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The content, as it came.
    pub text: String,
    /// Thinking that came apart from the content.
    pub thinking: Option<String>,
    /// Why the model stopped writing.
    pub finish: Finish,
    /// `None` if the server did not count.
    pub tokens: Option<Tokens>,
    /// Ways in which the call departed from the request.
    pub notes: Vec<String>,
    /// The tools that it wants run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_requests: Vec<ToolRequest>,
    /// The geometric mean of its tokens' probabilities, if that was wanted and the model gives them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// For a reply from the call cache, how long the original call took.
    #[serde(skip)]
    pub replayed: Option<Duration>,
    /// For a reply from the call cache, when it was stored, in RFC 3339.
    #[serde(skip)]
    pub cached_at: Option<String>,
}

impl Reply {
    /// A whole reply with nothing else known about it.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// The confidence of a reply whose tokens have these log-probabilities.
    pub fn confidence_of(log_probabilities: &[f64]) -> Option<f64> {
        let mean = log_probabilities.iter().sum::<f64>() / log_probabilities.len() as f64;
        mean.is_finite().then(|| mean.min(0.0).exp())
    }

    /// Its call's tokens as judged without a tokenizer.
    pub fn estimated_tokens(&self, input: u64) -> Tokens {
        let thinking = self.thinking.as_deref().map_or(0, estimate_tokens);
        Tokens { input, output: estimate_tokens(&self.text) + thinking, thinking, ..Tokens::default() }
    }
}

/// Why a model stopped writing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    /// It was done.
    #[default]
    Complete,
    /// It ran into the output cap or the end of its window.
    Length,
    /// It declined, or a filter stopped it.
    Refused,
    /// The provider says that the text must not be used.
    Discarded,
}

/// Why a [`Model`] gave no reply, divided by what the caller does next.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// Try again.
    #[error("{message}")]
    Transient {
        /// What went wrong.
        message: ErrorDetails,
        /// How long the server asked all callers to wait.
        retry_after: Option<Duration>,
    },
    /// Give this call up; others may work.
    #[error("{0}")]
    Failed(ErrorDetails),
    /// Ask again without offering tools.
    #[error("{0}")]
    NoTools(ErrorDetails),
    /// Give up calls this long.
    #[error("{0}")]
    ContextFull(ErrorDetails),
    /// Give up every call.
    #[error("{0}")]
    Rejected(ErrorDetails),
}

/// What went wrong with a call and, if a server said so, its own terms for that.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ErrorDetails {
    /// What happened, and what would cure it.
    pub message: String,
    /// The HTTP status.
    pub status: Option<u16>,
    /// The code in the server's error.
    pub code: Option<String>,
}

impl ErrorDetails {
    /// The same with a remark after its message.
    #[must_use]
    pub fn remarking(&self, remark: impl std::fmt::Display) -> Self {
        Self { message: format!("{self} ({remark})"), ..self.clone() }
    }
}

impl<T: Into<String>> From<T> for ErrorDetails {
    fn from(message: T) -> Self {
        Self { message: message.into(), status: None, code: None }
    }
}

impl ModelError {
    /// What went wrong.
    pub fn details(&self) -> &ErrorDetails {
        let (Self::Transient { message, .. }
        | Self::Failed(message)
        | Self::NoTools(message)
        | Self::ContextFull(message)
        | Self::Rejected(message)) = self;
        message
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        let stop = match error {
            ModelError::Transient { .. } | ModelError::Failed(_) => Stop::Outage,
            ModelError::NoTools(details) => return Self::about_tools(details.message),
            ModelError::ContextFull(_) => Stop::ContextFull,
            ModelError::Rejected(_) => Stop::Rejected,
        };
        Self::new(stop, error.to_string())
    }
}
