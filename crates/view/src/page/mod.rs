//! One HTML file that holds a trace and its viewer, and loads nothing.

use std::collections::HashMap;
use std::iter::successors;

use serde_json::json;
use thoughtloom_core::text::{excerpt, printable_json};
use thoughtloom_core::trace::NodeId;
use thoughtloom_core::{Trace, Usage};

use crate::outline::{escape_markup, path_to_answer};

/// The CSS variables of the light and dark themes.
pub const PAGE_COLOURS: &str = include_str!("colours.css");

/// The trace as a self-contained page.
pub fn html(trace: &Trace) -> String {
    titled(&excerpt(&trace.question, 80), false).join(&page_data(trace))
}

/// A page that follows its run, by asking for [`page_data`] at its own address with `.data` added.
pub fn live_html(trace: &Trace) -> String {
    titled(&excerpt(&trace.question, 80), true).join(&page_data(trace))
}

/// What comes before and after the [`page_data`] of any trace.
pub fn page_template() -> [String; 2] {
    titled("Trace", false)
}

/// What a page needs to know of its trace, as one line.
pub fn page_data(trace: &Trace) -> String {
    let usage = usage_within_nodes(trace);
    let path = path_to_answer(trace);
    let about_node = |id: &NodeId| json!({"usage": usage.get(id).copied().unwrap_or_default().to_string(), "onPath": path.contains(id)});
    let data = json!({
        "trace": trace,
        "answer": trace.answer.as_ref().map(ToString::to_string),
        "usage": trace.usage.to_string(),
        "budget": trace.budget.to_string(),
        "nodes": trace.nodes.iter().map(|node| about_node(&node.id)).collect::<Vec<_>>(),
        "callUsage": trace.calls.iter().map(|call| call.usage.to_string()).collect::<Vec<_>>(),
    });
    // With no `<` in it, the data cannot close its own element.
    printable_json(&data.to_string()).replace('<', "\\u003c")
}

/// What each thought has spent, with the graphs nested in it.
fn usage_within_nodes(trace: &Trace) -> HashMap<NodeId, Usage> {
    let mut totals = HashMap::<NodeId, Usage>::new();
    for call in &trace.calls {
        for id in successors(Some(call.node.clone()), |id| (id.depth() > 0).then(|| id.owner())) {
            *totals.entry(id).or_default() += call.usage;
        }
    }
    totals
}

fn titled(title: &str, is_live: bool) -> [String; 2] {
    let (head, tail) = include_str!("page.html").split_once("{data}").expect("the page has a place for its data");
    let script = concat!(
        include_str!("model.js"),
        include_str!("graph.js"),
        include_str!("details.js"),
        include_str!("timeline.js"),
        include_str!("main.js")
    );
    let head = head.replace("{style}", &[PAGE_COLOURS, include_str!("page.css")].concat());
    let (policy, following) = if is_live { ("; connect-src 'self'", include_str!("live.js")) } else { ("", "") };
    let head = head.replace("{policy}", policy);
    let script = [script, following].concat();
    [head.replace("{title}", &escape_markup(title)), tail.replace("{script}", &script)]
}
