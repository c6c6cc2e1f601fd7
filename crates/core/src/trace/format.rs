//! Traces as versioned JSON.

use serde::{Deserialize, Serialize};

use super::Trace;

/// The version of the format that this build writes, and the newest that it reads.
pub const VERSION: u32 = 1;
const FORMAT: &str = "thoughtloom-trace";
/// Viewers recurse into nested graphs.
const MAX_NESTING: usize = 32;

/// Why some text is not a trace that this build can read.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// It is not JSON, or a field is missing or of the wrong type.
    #[error("{0}; the file is damaged or is not a trace")]
    Json(#[from] serde_json::Error),
    /// It is JSON of some other kind.
    #[error("this is not a trace: it lacks \"format\": \"{FORMAT}\"; name one that was saved from a run")]
    NotATrace,
    /// A later release wrote it.
    #[error("this trace has format version {0}, but this build reads up to {VERSION}; upgrade Thoughtloom to open it")]
    Newer(u64),
    /// Its parts contradict each other.
    #[error("{0}; the trace is damaged")]
    Inconsistent(String),
}

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Serialize)]
struct Versioned<'a> {
    format: &'static str,
    version: u32,
    #[serde(flatten)]
    trace: &'a Trace,
}

impl Trace {
    /// The trace as JSON, marked with its format and version.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.versioned()).expect("a trace holds only plain data") + "\n"
    }

    /// The same, for any serializer.
    pub fn versioned(&self) -> impl Serialize {
        Versioned { format: FORMAT, version: VERSION, trace: self }
    }

    /// Reads a trace and checks that it holds together, so that viewers can trust its ids and indices.
    pub fn from_json(json: &str) -> Result<Self, FormatError> {
        let header: Header = serde_json::from_str(json)?;
        match (header.format.as_deref(), header.version) {
            (Some(FORMAT), Some(version)) if version > VERSION.into() => return Err(FormatError::Newer(version)),
            (Some(FORMAT), Some(_)) => {}
            _ => return Err(FormatError::NotATrace),
        }
        let mut trace: Self = serde_json::from_str(json)?;
        trace.nodes.sort_by(|a, b| a.id.cmp(&b.id));
        trace.check().map_err(FormatError::Inconsistent)?;
        Ok(trace)
    }

    fn check(&self) -> Result<(), String> {
        let exists = |id: &super::NodeId| id.depth() == 0 || self.node(id).is_some();
        if let Some(twins) = self.nodes.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(format!("two thoughts have the id {}", twins[0].id));
        }
        for node in &self.nodes {
            let id = &node.id;
            if !(1..=MAX_NESTING).contains(&id.depth()) {
                return Err(format!("a thought's id has {} levels, not 1 to {MAX_NESTING}", id.depth()));
            }
            if !exists(&id.owner()) {
                return Err(format!("thought {id} is nested in one that is missing"));
            }
            if let Some(parent) = node.parents.iter().find(|parent| !self.may_build_on(id, parent)) {
                return Err(format!("thought {id} builds on {parent}, which is in no earlier layer of its graph"));
            }
        }
        for (number, call) in (1..).zip(&self.calls) {
            let parts_exist = call.prompt.iter().flat_map(|turn| &turn.parts).all(|&part| part < self.parts.len());
            if !parts_exist || !exists(&call.node) || call.schema.is_some_and(|schema| schema >= self.schemas.len()) {
                return Err(format!("call {number} refers to a thought, prompt part or schema that is missing"));
            }
        }
        match self.tool_calls.iter().find(|call| !exists(&call.node)) {
            Some(call) => Err(format!("a call of a tool refers to thought {}, which is missing", call.node)),
            None => Ok(()),
        }
    }

    /// The one rule for edges, which keeps every graph acyclic.
    pub(super) fn may_build_on(&self, id: &super::NodeId, parent: &super::NodeId) -> bool {
        self.node(parent).is_some() && parent.owner() == id.owner() && parent.layer() < id.layer()
    }
}
