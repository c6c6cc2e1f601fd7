//! Recording the graph of thoughts.

use std::fmt::Display;

use super::Context;
use crate::trace::{Node, State};

/// A step of reasoning, to be placed in the trace with [`Context::think`].
#[derive(Debug, Clone)]
pub struct Thought {
    title: String,
    content: String,
    strategy: Option<String>,
    parents: Vec<(usize, usize)>,
    is_final: bool,
}

impl Thought {
    /// A thought named by a few words.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), content: String::new(), strategy: None, parents: Vec::new(), is_final: false }
    }

    /// Sets what it sets out to do.
    #[must_use]
    pub fn content(self, content: impl Into<String>) -> Self {
        Self { content: content.into(), ..self }
    }

    /// Sets the strategy of its layer.
    #[must_use]
    pub fn strategy(self, strategy: impl Into<String>) -> Self {
        Self { strategy: Some(strategy.into()), ..self }
    }

    /// Adds the thoughts it builds on, as (layer, index). One that is in no earlier layer is dropped and noted.
    #[must_use]
    pub fn parents(mut self, parents: impl IntoIterator<Item = (usize, usize)>) -> Self {
        self.parents.extend(parents);
        self
    }

    /// Marks its answer as that of its graph.
    #[must_use]
    pub fn concluding(self) -> Self {
        Self { is_final: true, ..self }
    }
}

impl Context {
    /// Adds a thought to the graph that this context's place owns, and gives a context that stands at the thought.
    ///
    /// Calls through that context are traced to the thought, and thoughts added through it form its nested graph.
    /// Layers and indices count from 0.
    #[must_use]
    pub fn think(&self, layer: usize, index: usize, thought: Thought) -> Self {
        let id = self.node.child(layer, index);
        self.state().recorder.add_node(Node {
            id: id.clone(),
            title: thought.title,
            content: thought.content,
            strategy: thought.strategy,
            parents: thought.parents.iter().map(|&(layer, index)| self.node.child(layer, index)).collect(),
            is_final: thought.is_final,
            complex: None,
            state: State::Open,
            answer: None,
            notes: Vec::new(),
        });
        Self { node: id, ..self.clone() }
    }

    /// Sets what this thought sets out to do, where that was not known when it was added.
    pub fn describe(&self, content: impl Into<String>) {
        self.edit_node(|node| node.content = content.into());
    }

    /// Records this thought's answer, or why it has none.
    pub fn resolve(&self, result: &Result<impl Display, crate::Failure>) {
        self.edit_node(|node| match result {
            Ok(answer) => (node.state, node.answer) = (State::Answered, Some(answer.to_string())),
            Err(failure) => {
                node.state = State::Failed;
                node.notes.push(failure.to_string());
            }
        });
    }

    /// Records that this thought is left unanswered on purpose.
    pub fn skip(&self, reason: impl Into<String>) {
        self.edit_node(|node| {
            node.state = State::Skipped;
            node.notes.push(reason.into());
        });
    }

    /// Records whether this thought was judged to need a graph of its own.
    pub fn judge_complex(&self, complex: bool) {
        self.edit_node(|node| node.complex = Some(complex));
    }

    /// Adds a remark to this thought, or to the run if the context stands at the question.
    pub fn note(&self, note: impl Into<String>) {
        match self.node.depth() {
            0 => self.state().recorder.note(&note.into()),
            _ => self.edit_node(|node| node.notes.push(note.into())),
        }
    }

    fn edit_node(&self, edit: impl FnOnce(&mut Node)) {
        self.state().recorder.edit_node(&self.node, edit);
    }
}
