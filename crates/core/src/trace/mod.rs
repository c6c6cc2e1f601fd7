//! The record of a run. A chain, a tree and a nested graph are all graphs of thoughts, so one type serves them all.

mod format;
mod node;
mod recorder;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::format::{FormatError, VERSION};
pub use self::node::{Node, NodeId, State};
pub(crate) use self::recorder::Recorder;
pub use self::recorder::{Event, Observer};
use crate::{Answer, Budget, Finish, Part, Role, Stop, Usage};

/// Everything that happened while one question was answered. `docs/traces.md` describes its JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// When the run began, in RFC 3339.
    pub started_at: String,
    /// The strategy and its settings.
    pub strategy: String,
    /// The model of every agent that has none of its own.
    pub model: String,
    /// The words of the request. Documents and earlier turns are in the prompts.
    pub question: String,
    /// The limits it ran under.
    pub budget: Budget,
    /// `None` if the run gave none.
    pub answer: Option<Answer>,
    /// How likely the strategy holds its answer to be right, if it says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// `None` while it runs.
    pub stop: Option<Stop>,
    /// Why it stopped, in words, unless it simply answered.
    pub reason: Option<String>,
    /// Set if it was the time limit that ended it. This is not stored.
    #[serde(skip)]
    pub timeout: Option<TimeoutCause>,
    /// All calls, with replayed ones at their recorded usage.
    pub usage: Usage,
    /// The calls that were not replayed from the cache.
    pub spent: Usage,
    /// How long it took, with replayed calls at their recorded length.
    pub duration_ms: u64,
    /// Departures from what was asked, each once.
    pub notes: Vec<String>,
    /// The thoughts, in order of id: each is followed by its nested graph.
    pub nodes: Vec<Node>,
    /// The calls, in the order they started.
    pub calls: Vec<Call>,
    /// The calls of tools, in the order they started.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    /// Each paragraph and picture of the prompts, once.
    pub parts: Vec<Part>,
    /// Each reply schema, once.
    pub schemas: Vec<Value>,
}

/// Where the time went, in a run that reached its time limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeoutCause {
    /// On the model's replies.
    Working,
    /// Partly on waiting, which says nothing of the model or the strategy.
    HeldUp,
}

/// One call to a model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The thought it served; empty for a call about the top graph as a whole.
    pub node: NodeId,
    /// The role it played in the strategy.
    pub agent: String,
    /// The model that was called.
    pub model: String,
    /// 1 at first, and more when the model was asked again.
    pub attempt: u32,
    /// The conversation that was sent.
    pub prompt: Vec<Turn>,
    /// An index into [`Trace::schemas`].
    pub schema: Option<usize>,
    /// The temperature that was asked for.
    pub temperature: Option<f64>,
    /// The cap on the reply.
    pub max_output_tokens: u32,
    /// When it started, from the start of the run.
    pub start_ms: u64,
    /// How long it took, waiting and retries included.
    pub latency_ms: u64,
    /// The reply, as it came.
    pub reply: Option<String>,
    /// Thinking that came apart from the reply.
    pub thinking: Option<String>,
    /// Why the model stopped writing.
    pub finish: Option<Finish>,
    /// Why there was no reply, or why it was of no use.
    pub error: Option<String>,
    /// What it used.
    pub usage: Usage,
    /// Whether the reply came from the call cache.
    pub replayed: bool,
}

/// One call of a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// The thought it served.
    pub node: NodeId,
    /// The tool's name.
    pub tool: String,
    /// As the model gave them.
    pub arguments: Value,
    /// As the model was shown it.
    pub output: Option<String>,
    /// Why there is no output.
    pub error: Option<String>,
    /// When it started, from the start of the run.
    pub start_ms: u64,
    /// How long it took.
    pub latency_ms: u64,
    /// Whether its output came from a run file's journal.
    pub replayed: bool,
}

/// One message of a recorded prompt.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Turn {
    /// Who speaks.
    pub role: Role,
    /// Indices into [`Trace::parts`].
    pub parts: Vec<usize>,
}

impl Call {
    /// Whether it is still waiting for its reply.
    pub fn is_in_flight(&self) -> bool {
        self.reply.is_none() && self.error.is_none()
    }
}

impl Trace {
    /// The thought with this id.
    pub fn node(&self, id: &NodeId) -> Option<&Node> {
        self.position(id).ok().map(|at| &self.nodes[at])
    }

    /// The thoughts of the graph nested in `owner`, or of the top graph if `owner` is empty, by layer and index.
    pub fn graph<'a>(&'a self, owner: &'a NodeId) -> impl Iterator<Item = &'a Node> {
        let first = self.position(owner).map_or_else(|next| next, |at| at + 1);
        let inside = self.nodes[first..].iter().take_while(|node| node.id.is_within(owner));
        inside.filter(|node| node.id.depth() == owner.depth() + 1)
    }

    fn position(&self, id: &NodeId) -> Result<usize, usize> {
        self.nodes.binary_search_by(|node| node.id.cmp(id))
    }
}

pub(crate) fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}
