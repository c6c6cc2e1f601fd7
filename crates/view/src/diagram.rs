//! DOT and Mermaid: the same walk in two notations.

use std::collections::BTreeSet;

use thoughtloom_core::Trace;
use thoughtloom_core::trace::NodeId;

use crate::outline::{heading, lines, outcome, path_to_answer};

const COLUMNS: usize = 32;

/// The trace as a Graphviz graph, with each nested graph in a cluster.
pub fn dot(trace: &Trace) -> String {
    let head = "digraph thoughts {\n  node [shape=box, style=rounded, fontname=\"sans-serif\", fontsize=10];";
    draw(trace, &Dot, head) + "}\n"
}

/// The trace as a Mermaid flowchart, with each nested graph in a subgraph.
pub fn mermaid(trace: &Trace) -> String {
    draw(trace, &Mermaid, "flowchart TD\n  classDef path stroke:#0b7261,stroke-width:3px")
}

#[derive(Clone, Copy)]
enum Edge {
    Plain,
    /// On the path to the final answer.
    Path,
    /// From the question or a complex thought to the first layer of its graph.
    Opens,
}

trait Notation {
    fn node(&self, name: &str, label: &[String], on_path: bool) -> String;
    fn edge(&self, from: &str, to: &str, edge: Edge) -> String;
    fn group(&self, name: &str) -> (String, &'static str);
}

struct Dot;

impl Notation for Dot {
    fn node(&self, name: &str, label: &[String], on_path: bool) -> String {
        // Graphviz reads HTML entities even in plain labels.
        let escape = |line: &String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        let label = label.iter().map(escape).collect::<Vec<_>>().join("\\n");
        format!("{name} [label=\"{label}\"{}];", if on_path { ", color=\"#0b7261\", penwidth=2" } else { "" })
    }

    fn edge(&self, from: &str, to: &str, edge: Edge) -> String {
        let style = match edge {
            Edge::Plain => "",
            Edge::Path => " [color=\"#0b7261\", penwidth=2]",
            Edge::Opens => " [style=dashed]",
        };
        format!("{from} -> {to}{style};")
    }

    fn group(&self, name: &str) -> (String, &'static str) {
        (format!("subgraph cluster_{name} {{"), "}")
    }
}

struct Mermaid;

impl Notation for Mermaid {
    fn node(&self, name: &str, label: &[String], on_path: bool) -> String {
        // Nearly all punctuation means something to Mermaid, to HTML or to Markdown.
        let escape = |c: char| {
            if c.is_ascii_punctuation() && !",.?".contains(c) { format!("#{};", u32::from(c)) } else { c.into() }
        };
        let label: Vec<String> = label.iter().map(|line| line.chars().map(escape).collect()).collect();
        format!("{name}[\"{} \"]{}", label.join("<br>"), if on_path { ":::path" } else { "" })
    }

    fn edge(&self, from: &str, to: &str, edge: Edge) -> String {
        let arrow = match edge {
            Edge::Plain => "-->",
            Edge::Path => "==>",
            Edge::Opens => "-.->",
        };
        format!("{from} {arrow} {to}")
    }

    fn group(&self, name: &str) -> (String, &'static str) {
        (format!("subgraph inside_{name} [\" \"]"), "end")
    }
}

fn draw(trace: &Trace, notation: &dyn Notation, head: &str) -> String {
    let mut walk = Walk { trace, notation, path: path_to_answer(trace), text: format!("{head}\n") };
    walk.line(1, &notation.node(&name(NodeId::QUESTION), &lines(&trace.question, 2 * COLUMNS, 4), false));
    walk.graph(NodeId::QUESTION);
    walk.text
}

struct Walk<'a> {
    trace: &'a Trace,
    notation: &'a dyn Notation,
    path: BTreeSet<&'a NodeId>,
    text: String,
}

impl<'a> Walk<'a> {
    fn graph(&mut self, owner: &'a NodeId) {
        let trace = self.trace;
        let notation = self.notation;
        let indent = owner.depth() + 1;
        for node in trace.graph(owner) {
            let own_name = name(&node.id);
            let on_path = self.path.contains(&node.id);
            let label =
                [lines(&heading(node), COLUMNS, 2), lines(&format!("→ {}", outcome(node)), COLUMNS, 3)].concat();
            let declaration = notation.node(&own_name, &label, on_path);
            if trace.graph(&node.id).next().is_some() {
                let (open, close) = notation.group(&own_name);
                self.line(indent, &open);
                self.line(indent + 1, &declaration);
                self.graph(&node.id);
                self.line(indent, close);
            } else {
                self.line(indent, &declaration);
            }
            if node.id.layer() == 0 {
                self.line(indent, &notation.edge(&name(owner), &own_name, Edge::Opens));
            }
            for parent in &node.parents {
                self.line(
                    indent,
                    &notation.edge(&name(parent), &own_name, if on_path { Edge::Path } else { Edge::Plain }),
                );
            }
        }
    }

    fn line(&mut self, indent: usize, line: &str) {
        self.text += &format!("{}{line}\n", "  ".repeat(indent));
    }
}

fn name(id: &NodeId) -> String {
    if id.depth() == 0 { "question".into() } else { format!("t{id}").replace('.', "_").replace('/', "__") }
}
