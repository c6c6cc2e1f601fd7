//! Writing a trace while it happens.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Call, Node, NodeId, State, Trace, Turn};
use crate::{Message, Part, Schema};

/// Something that just changed in a trace.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// A thought joined a graph.
    NodeAdded(&'a Node),
    /// A thought was answered, failed or was skipped.
    NodeEnded(&'a Node),
    /// A call was sent.
    CallStarted(&'a Call),
    /// A call in flight wrote some more. Only the embedded model tells this.
    Written(&'a Call, &'a str),
    /// A call returned, failed or was cancelled.
    CallEnded(&'a Call),
    /// A new note was added to the trace.
    Note(&'a str),
}

/// Hears each event with the trace as it then stands. It holds the run up, so it must be quick.
pub type Observer = Arc<dyn Fn(Event<'_>, &Trace) + Send + Sync>;

pub(crate) struct Recorder {
    pub trace: Trace,
    observer: Option<Observer>,
    part_indices: HashMap<Part, usize>,
}

impl Recorder {
    pub fn new(trace: Trace, observer: Option<Observer>) -> Self {
        Self { trace, observer, part_indices: HashMap::new() }
    }

    fn emit(&self, event: Event<'_>) {
        if let Some(observer) = &self.observer {
            observer(event, &self.trace);
        }
    }

    pub fn note(&mut self, note: &str) {
        if !self.trace.notes.iter().any(|known| known == note) {
            self.trace.notes.push(note.into());
            self.emit(Event::Note(note));
        }
    }

    /// Adds a thought, or replaces the one with its id. Edges that break the rule are dropped and noted.
    pub fn add_node(&mut self, mut node: Node) {
        node.parents.sort();
        node.parents.dedup();
        for parent in node.parents.extract_if(.., |parent| !self.trace.may_build_on(&node.id, parent)) {
            node.notes.push(format!("dropped parent {parent}, which is in no earlier layer"));
        }
        let at = self.trace.position(&node.id);
        match at {
            Ok(at) => self.trace.nodes[at] = node,
            Err(at) => self.trace.nodes.insert(at, node),
        }
        self.emit(Event::NodeAdded(&self.trace.nodes[at.unwrap_or_else(|at| at)]));
    }

    pub fn edit_node(&mut self, id: &NodeId, edit: impl FnOnce(&mut Node)) {
        let Ok(at) = self.trace.position(id) else { return };
        let before = self.trace.nodes[at].state;
        edit(&mut self.trace.nodes[at]);
        if self.trace.nodes[at].state != before {
            self.emit(Event::NodeEnded(&self.trace.nodes[at]));
        }
    }

    pub fn skip_open_nodes(&mut self) {
        for node in self.trace.nodes.iter_mut().filter(|node| node.state == State::Open) {
            node.state = State::Skipped;
            node.notes.push("the run ended before it had an answer".into());
        }
    }

    /// Stores the parts that are new, and gives the prompt as indices.
    pub fn intern_prompt(&mut self, messages: &[Message]) -> Vec<Turn> {
        let mut intern = |part: &Part| {
            let part = part.in_words();
            *self.part_indices.entry(part.clone()).or_insert_with(|| {
                self.trace.parts.push(part.clone());
                self.trace.parts.len() - 1
            })
        };
        messages
            .iter()
            .map(|turn| Turn { role: turn.role, parts: turn.parts.iter().map(&mut intern).collect() })
            .collect()
    }

    pub fn intern_schema(&mut self, schema: &Schema) -> usize {
        let schemas = &mut self.trace.schemas;
        schemas.iter().position(|known| known == schema.as_json()).unwrap_or_else(|| {
            schemas.push(schema.as_json().clone());
            schemas.len() - 1
        })
    }

    pub fn start_call(&mut self, call: Call) -> usize {
        let at = self.trace.calls.len();
        self.trace.calls.push(call);
        self.emit(Event::CallStarted(&self.trace.calls[at]));
        at
    }

    pub fn is_observed(&self) -> bool {
        self.observer.is_some()
    }

    pub fn written(&self, at: usize, text: &str) {
        let call = &self.trace.calls[at];
        if call.is_in_flight() {
            self.emit(Event::Written(call, text));
        }
    }

    pub fn end_call(&mut self, at: usize, edit: impl FnOnce(&mut Call)) {
        let call = &mut self.trace.calls[at];
        edit(call);
        self.trace.usage += call.usage;
        if !call.replayed {
            self.trace.spent += call.usage;
        }
        self.emit(Event::CallEnded(&self.trace.calls[at]));
    }
}
