//! Traces, as library users hold them.

use std::sync::Arc;
use std::time::Duration;

use thoughtloom_core::trace::{Node, ToolCall};
use thoughtloom_core::{Answer, Stop, Usage};

/// The record of one run: every thought, prompt, reply, token count and time. Cloning is cheap.
///
/// Its detail is in its [JSON](Format::Json), a versioned format that every later release reads.
#[derive(Debug, Clone)]
pub struct Trace(Arc<thoughtloom_core::Trace>);

/// A way to write a [`Trace`] out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One interactive page that works offline.
    Html,
    /// A still picture.
    Svg,
    /// A Graphviz graph.
    Dot,
    /// A Mermaid flowchart.
    Mermaid,
    /// The whole trace, as [`Trace::load`] reads it.
    Json,
}

impl Trace {
    pub(crate) fn new(trace: thoughtloom_core::Trace) -> Self {
        Self(trace.into())
    }

    /// Writes it out in a format.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Html => thoughtloom_view::html(&self.0),
            Format::Svg => thoughtloom_view::svg(&self.0),
            Format::Dot => thoughtloom_view::dot(&self.0),
            Format::Mermaid => thoughtloom_view::mermaid(&self.0),
            Format::Json => self.0.to_json(),
        }
    }

    /// The answer, if the run gave one.
    pub fn answer(&self) -> Option<&Answer> {
        self.0.answer.as_ref()
    }

    /// Why the run ended.
    pub fn stop(&self) -> Stop {
        self.0.stop.unwrap_or(Stop::Interrupted)
    }

    /// Why the run ended, in words, unless it simply answered.
    pub fn reason(&self) -> Option<&str> {
        self.0.reason.as_deref()
    }

    /// What it used, with replayed calls at their recorded usage.
    pub fn usage(&self) -> Usage {
        self.0.usage
    }

    /// What it newly spent: its usage without the calls that the cache replayed.
    pub fn spent(&self) -> Usage {
        self.0.spent
    }

    /// How long it took, with replayed calls at their recorded length.
    pub fn duration(&self) -> Duration {
        Duration::from_millis(self.0.duration_ms)
    }

    /// The strategy's name, with its settings.
    pub fn strategy(&self) -> &str {
        &self.0.strategy
    }

    /// The model of every agent that had none of its own.
    pub fn model(&self) -> &str {
        &self.0.model
    }

    /// How likely the strategy holds its answer to be right, from 0 to 1. Of the built-in ones, `auto` says.
    pub fn confidence(&self) -> Option<f64> {
        self.0.confidence
    }

    /// The calls of tools, in the order they started.
    pub fn tool_calls(&self) -> &[ToolCall] {
        &self.0.tool_calls
    }

    /// The thoughts, each followed by those of its nested graph.
    pub fn thoughts(&self) -> &[Node] {
        &self.0.nodes
    }

    /// Departures from what was asked, such as a parameter that a server would not take.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }
}

impl AsRef<Self> for Trace {
    fn as_ref(&self) -> &Self {
        self
    }
}
