//! What every drawing of a trace needs to know.

use std::collections::BTreeSet;

use thoughtloom_core::Trace;
use thoughtloom_core::text::excerpt;
use thoughtloom_core::trace::{Node, NodeId, State};

/// The thoughts that the final answer was built from, nested ones included.
pub(crate) fn path_to_answer(trace: &Trace) -> BTreeSet<&NodeId> {
    let final_of = |owner| trace.graph(owner).find(|node| node.is_final && node.state == State::Answered);
    let mut path = BTreeSet::new();
    let mut pending = Vec::from_iter(final_of(NodeId::QUESTION));
    while let Some(node) = pending.pop() {
        if path.insert(&node.id) {
            pending.extend(node.parents.iter().filter_map(|parent| trace.node(parent)));
            pending.extend(final_of(&node.id));
        }
    }
    path
}

/// The thoughts of the graph that `owner` owns, a layer at a time.
pub(crate) fn layers<'a>(trace: &'a Trace, owner: &'a NodeId) -> Vec<Vec<&'a Node>> {
    let nodes: Vec<_> = trace.graph(owner).collect();
    nodes.chunk_by(|a, b| a.id.layer() == b.id.layer()).map(<[_]>::to_vec).collect()
}

/// A thought's label and title.
pub(crate) fn heading(node: &Node) -> String {
    format!("{} {}", node.id, node.title)
}

/// A thought's answer, or why it has none.
pub(crate) fn outcome(node: &Node) -> String {
    node.answer.clone().unwrap_or_else(|| format!("({})", node.state.as_str()))
}

/// The start of a text, wrapped to at most `most` lines of `width` columns.
pub(crate) fn lines(text: &str, width: usize, most: usize) -> Vec<String> {
    let text = excerpt(text, width * (most + 1));
    let mut lines: Vec<_> = textwrap::wrap(&text, width).into_iter().map(String::from).collect();
    if lines.len() > most {
        lines.truncate(most);
        lines[most - 1].push('…');
    }
    lines
}

/// Text for XML and HTML, in content or in a quoted attribute.
/// Text that stays text in HTML and SVG.
pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
