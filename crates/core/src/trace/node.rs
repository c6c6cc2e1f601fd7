//! Thoughts as a trace holds them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A thought's heritage: its (layer, index) pairs from the top graph down, counted from 0.
///
/// The empty id stands for the question itself, which owns the top graph.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NodeId(Vec<(usize, usize)>);

impl NodeId {
    /// The id of the question, which owns the top graph.
    pub const QUESTION: &'static Self = &Self(Vec::new());

    /// The id of a thought in the graph that this one owns.
    #[must_use]
    pub fn child(&self, layer: usize, index: usize) -> Self {
        Self([self.0.as_slice(), &[(layer, index)]].concat())
    }

    /// The id of whatever owns this thought's graph.
    #[must_use]
    pub fn owner(&self) -> Self {
        Self(self.0[..self.depth().saturating_sub(1)].to_vec())
    }

    /// 1 in the top graph, 2 in a graph nested there, and so on.
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// The layer within its own graph.
    pub fn layer(&self) -> usize {
        self.0.last().map_or(0, |&(layer, _)| layer)
    }

    /// The index within its layer.
    pub fn index(&self) -> usize {
        self.0.last().map_or(0, |&(_, index)| index)
    }

    /// Whether this is `other` or is nested in it at any depth.
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }
}

/// Counted from 1, for people: `1.3/2.1` is the first thought of layer 2 inside the third thought of layer 1.
impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, (layer, index)) in self.0.iter().enumerate() {
            let separator = if position == 0 { "" } else { "/" };
            write!(f, "{separator}{}.{}", layer.saturating_add(1), index.saturating_add(1))?;
        }
        Ok(())
    }
}

/// A thought and what became of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Node {
    /// Its heritage.
    pub id: NodeId,
    /// A few words that name it.
    pub title: String,
    /// What it sets out to do.
    pub content: String,
    /// The strategy of its layer.
    pub strategy: Option<String>,
    /// The thoughts it builds on, all in earlier layers of its own graph.
    pub parents: Vec<NodeId>,
    /// Whether its answer is that of its graph.
    #[serde(rename = "final")]
    pub is_final: bool,
    /// Whether it was judged complex; `None` if nobody asked.
    pub complex: Option<bool>,
    /// How far it got.
    pub state: State,
    /// Its answer.
    pub answer: Option<String>,
    /// What went differently than planned, such as why it failed.
    pub notes: Vec<String>,
}

/// How far a thought got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It has no answer yet.
    Open,
    /// It has an answer.
    Answered,
    /// Its calls gave no answer.
    Failed,
    /// It was left unanswered on purpose, or the run ended first.
    Skipped,
}

impl State {
    /// The word that the JSON uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Answered => "answered",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        }
    }
}
