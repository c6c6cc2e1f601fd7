//! Showing the graph as it grows.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use console::{Term, measure_text_width, style, truncate_str};
use indicatif::{ProgressBar, ProgressStyle};
use thoughtloom::text::excerpt;
use thoughtloom::{Event, Node, NodeId, PartialTrace, State, Trace};

use crate::output;

/// What the calls in flight have written so far, by their places.
type Writing = HashMap<NodeId, String>;

/// A tree that is redrawn in place on a terminal, and a line for each event elsewhere.
#[derive(Default)]
pub struct LiveTraceView {
    /// It appears with the first event, after any download. `None` where nothing can be redrawn.
    screen: OnceLock<Option<ProgressBar>>,
    writing: Mutex<Writing>,
}

impl LiveTraceView {
    pub fn show(&self, event: Event<'_>, trace: PartialTrace<'_>) {
        let Some(screen) = self.screen.get_or_init(open_screen) else {
            if let Some(line) = plain_line(event) {
                output::line(line);
            }
            return;
        };
        let mut writing = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Written(place, text) => writing.entry(place.clone()).or_default().push_str(text),
            Event::CallEnded(place) => drop(writing.remove(place)),
            _ => {}
        }
        redraw(screen, trace, &writing);
    }

    /// Leaves the whole tree on the screen.
    pub fn finish(&self, trace: &Trace) {
        let Some(Some(screen)) = self.screen.get() else { return };
        screen.finish_and_clear();
        let width = Term::stderr().size().1.into();
        for node in trace.thoughts() {
            output::line(row(node, width, |_| None));
        }
        output::line("");
    }
}

fn open_screen() -> Option<ProgressBar> {
    if !std::io::stderr().is_terminal() || ProgressBar::new_spinner().is_hidden() {
        return None;
    }
    let style = ProgressStyle::with_template("{prefix}{spinner} {elapsed} {msg}").expect("the template is valid");
    let screen = ProgressBar::new_spinner().with_style(style);
    screen.enable_steady_tick(Duration::from_millis(100));
    Some(screen)
}

fn plain_line(event: Event<'_>) -> Option<String> {
    match event {
        Event::ThoughtAdded(node) => Some(format!("{} thought: {}{}", node.id, excerpt(&node.title, 100), edges(node))),
        Event::ThoughtEnded(node) => Some(format!("{} {}: {}", node.id, node.state.as_str(), outcome(node))),
        _ => None,
    }
}

fn redraw(screen: &ProgressBar, trace: PartialTrace<'_>, writing: &Writing) {
    let (height, width) = Term::stderr().size();
    let room = usize::from(height).saturating_sub(3).max(1);
    // Rows that scroll off the screen cannot be redrawn, so finished nested graphs fold first and then old rows go.
    let is_folded = |node: &Node| trace.thought(&node.id.owner()).is_some_and(|owner| owner.state != State::Open);
    let shown: Vec<_> =
        trace.thoughts().iter().filter(|node| trace.thoughts().len() <= room || !is_folded(node)).collect();
    let rows = shown[shown.len().saturating_sub(room)..]
        .iter()
        .map(|node| row(node, width.into(), |room| activity(trace, &node.id, writing, room)) + "\n");
    screen.set_prefix(rows.collect::<String>());
    // The line stays short of the edge, so that an echoed `^C` does not wrap it.
    let usage = trace.usage().to_string();
    let room = usize::from(width).saturating_sub(12);
    let doing = activity(trace, NodeId::QUESTION, writing, room.saturating_sub(usage.len() + 3));
    screen.set_message(excerpt(&doing.map_or(usage.clone(), |doing| format!("{usage} · {doing}")), room));
}

/// `doing` says what an open thought is doing, in a number of characters.
fn row(node: &Node, width: usize, doing: impl FnOnce(usize) -> Option<String>) -> String {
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
        State::Open => doing(room).unwrap_or_default(),
        _ => format!("→ {}", outcome(node)),
    };
    truncate_str(&format!("{head} {tail}"), width.saturating_sub(1), "…").into()
}

/// The agent that is working at this place now, and as much of the end of its reply as fits in `room` characters.
fn activity(trace: PartialTrace<'_>, place: &NodeId, writing: &Writing, room: usize) -> Option<String> {
    let agent = trace.agent_at(place)?;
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
