//! Watching a question being answered.

use std::sync::Arc;

use thoughtloom_core::Usage;
use thoughtloom_core::trace::{self, Node, NodeId, Observer};

/// Something that just changed in the trace of a question.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A thought joined a graph.
    ThoughtAdded(&'a Node),
    /// A thought was answered, failed or was skipped.
    ThoughtEnded(&'a Node),
    /// A call was sent for this thought, or for the question itself.
    CallStarted(&'a NodeId),
    /// Such a call wrote some more text. Only the embedded model tells this.
    Written(&'a NodeId, &'a str),
    /// Such a call returned, failed or was cancelled.
    CallEnded(&'a NodeId),
    /// A note was added to the trace.
    Note(&'a str),
}

/// A trace that is still being written.
#[derive(Debug, Clone, Copy)]
pub struct PartialTrace<'a>(&'a trace::Trace);

impl<'a> PartialTrace<'a> {
    /// The thoughts so far, each followed by those of its nested graph.
    pub fn thoughts(self) -> &'a [Node] {
        &self.0.nodes
    }

    /// The thought with this id.
    pub fn thought(self, id: &NodeId) -> Option<&'a Node> {
        self.0.node(id)
    }

    /// The agent whose call for this thought is in flight.
    pub fn agent_at(self, id: &NodeId) -> Option<&'a str> {
        let call = self.0.calls.iter().rev().find(|call| call.is_in_flight() && call.node == *id)?;
        Some(&call.agent)
    }

    /// What has been used so far.
    pub fn usage(self) -> Usage {
        self.0.usage
    }
}

pub(crate) fn observer(listen: impl Fn(Event<'_>, PartialTrace<'_>) + Send + Sync + 'static) -> Observer {
    Arc::new(move |event, so_far| {
        let event = match event {
            trace::Event::NodeAdded(node) => Event::ThoughtAdded(node),
            trace::Event::NodeEnded(node) => Event::ThoughtEnded(node),
            trace::Event::CallStarted(call) => Event::CallStarted(&call.node),
            trace::Event::Written(call, text) => Event::Written(&call.node, text),
            trace::Event::CallEnded(call) => Event::CallEnded(&call.node),
            trace::Event::Note(note) => Event::Note(note),
        };
        listen(event, PartialTrace(so_far));
    })
}
