//! Showing the graph as it grows.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use console::{Term, measure_text_width, style, truncate_str};
use indicatif::{ProgressBar, ProgressStyle};
use thoughtloom_core::text::excerpt;
use thoughtloom_core::trace::{Node, NodeId, Observer, State};
use thoughtloom_core::{Event, Trace, lock};

use super::output;

/// What the calls in flight have written so far, by their places.
type Writing = HashMap<NodeId, String>;

/// A tree that is redrawn in place on a terminal, and a line for each event elsewhere.
pub(super) struct Live {
    screen: Option<ProgressBar>,
}

impl Live {
    pub fn start() -> Self {
        let can_redraw = std::io::stderr().is_terminal() && !ProgressBar::new_spinner().is_hidden();
        let screen = can_redraw.then(|| {
            let style =
                ProgressStyle::with_template("{prefix}{spinner} {elapsed} {msg}").expect("the template is valid");
            let screen = ProgressBar::new_spinner().with_style(style);
            screen.enable_steady_tick(Duration::from_millis(100));
            screen
        });
        Self { screen }
    }

    pub fn observer(&self) -> Observer {
        let Some(screen) = self.screen.clone() else {
            return Arc::new(|event, _| plain_line(event).into_iter().for_each(output::line));
        };
        let writing = Mutex::new(Writing::new());
        Arc::new(move |event, trace| {
            let mut writing = lock(&writing);
            match event {
                Event::Written(call, text) => writing.entry(call.node.clone()).or_default().push_str(text),
                Event::CallEnded(call) => drop(writing.remove(&call.node)),
                _ => {}
            }
            redraw(&screen, trace, &writing);
        })
    }

    /// Leaves the whole tree on the screen.
    pub fn finish(&self, trace: &Trace) {
        if let Some(screen) = &self.screen {
            screen.finish_and_clear();
            let width = Term::stderr().size().1.into();
            trace.nodes.iter().for_each(|node| output::line(row(node, trace, &Writing::new(), width)));
            output::line("");
        }
    }
}

fn plain_line(event: Event<'_>) -> Option<String> {
    match event {
        Event::NodeAdded(node) => Some(format!("{} thought: {}{}", node.id, excerpt(&node.title, 100), edges(node))),
        Event::NodeEnded(node) => Some(format!("{} {}: {}", node.id, node.state.as_str(), outcome(node))),
        _ => None,
    }
}

fn redraw(screen: &ProgressBar, trace: &Trace, writing: &Writing) {
    let (height, width) = Term::stderr().size();
    let room = usize::from(height).saturating_sub(3).max(1);
    // Rows that scroll off the screen cannot be redrawn, so finished nested graphs fold first and then old rows go.
    let is_folded = |node: &Node| trace.node(&node.id.owner()).is_some_and(|owner| owner.state != State::Open);
    let shown: Vec<_> = trace.nodes.iter().filter(|node| trace.nodes.len() <= room || !is_folded(node)).collect();
    let rows =
        shown[shown.len().saturating_sub(room)..].iter().map(|node| row(node, trace, writing, width.into()) + "\n");
    screen.set_prefix(rows.collect::<String>());
    // The line stays short of the edge, so that an echoed `^C` does not wrap it.
    let (usage, room) = (trace.usage.to_string(), usize::from(width).saturating_sub(12));
    let doing = activity(trace, NodeId::QUESTION, writing, room.saturating_sub(usage.len() + 3));
    screen.set_message(excerpt(&doing.map_or(usage.clone(), |doing| format!("{usage} · {doing}")), room));
}

fn row(node: &Node, trace: &Trace, writing: &Writing, width: usize) -> String {
    let mark = match node.state {
        State::Open => style("○").cyan(),
        State::Answered if node.is_final => style("★").green(),
        State::Answered => style("●").green(),
        State::Failed => style("✗").red(),
        State::Skipped => style("–").dim(),
    };
    let head = format!(
        "{}{} {} {}{}",
        "│ ".repeat(node.id.depth() - 1),
        mark.for_stderr(),
        style(&node.id).for_stderr().dim(),
        style(excerpt(&node.title, 40)).for_stderr().bold(),
        style(edges(node)).for_stderr().dim(),
    );
    let room = width.saturating_sub(measure_text_width(&head) + 2);
    let tail = match node.state {
        State::Open => activity(trace, &node.id, writing, room).unwrap_or_default(),
        _ => format!("→ {}", outcome(node)),
    };
    truncate_str(&format!("{head} {tail}"), width.saturating_sub(1), "…").into()
}

/// The agent that is working at this place now, and as much of the end of its reply as fits in `room` characters.
fn activity(trace: &Trace, place: &NodeId, writing: &Writing, room: usize) -> Option<String> {
    let agent = &trace.calls.iter().rev().find(|call| call.is_in_flight() && call.node == *place)?.agent;
    let written = writing.get(place).map_or("", String::as_str);
    let shown = written.char_indices().rev().take(room.saturating_sub(agent.len() + 2)).last();
    Some(format!("{agent}… {}", excerpt(shown.map_or("", |(start, _)| &written[start..]), room)))
}

fn edges(node: &Node) -> String {
    let parents: Vec<_> = node.parents.iter().map(ToString::to_string).collect();
    let own_labels: Vec<_> = parents.iter().filter_map(|parent| parent.rsplit('/').next()).collect();
    if parents.is_empty() { String::new() } else { format!(" (from {})", own_labels.join(", ")) }
}

fn outcome(node: &Node) -> String {
    excerpt(node.answer.as_ref().or(node.notes.last()).map_or("", String::as_str), 200)
}
