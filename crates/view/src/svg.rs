//! A still picture: layers as rows, and each nested graph inside its thought's box.

use std::collections::BTreeSet;

use thoughtloom_core::Trace;
use thoughtloom_core::text::excerpt;
use thoughtloom_core::trace::{Node, NodeId};

use crate::outline::{escape_markup, heading, layers, lines, outcome, path_to_answer};

const CARD_WIDTH: usize = 200;
const CARD_COLUMNS: usize = 25;
const LINE_HEIGHT: usize = 16;
const PADDING: usize = 10;
const GAP: usize = 14;
const LAYER_GAP: usize = 40;
const MARGIN: usize = 20;
const HEADER_COLUMNS: usize = 84;
const SMALLEST_WIDTH: usize = 640;

const STYLE: &str = "svg{--page:#fbfaf7;--card:#fff;--ink:#1f2429;--soft:#59626b;--line:#b9bfc4;--path:#0b7261}\
    @media(prefers-color-scheme:dark){svg{--page:#14171a;--card:#1e2327;--ink:#e8eaec;--soft:#a5aeb6;--line:#535c64;--path:#4fd1b8}}\
    text{font:12px system-ui,sans-serif;fill:var(--soft,#59626b)}.strong{font-weight:600;fill:var(--ink,#1f2429)}\
    rect{fill:var(--card,#fff);stroke:var(--line,#b9bfc4)}.page{fill:var(--page,#fbfaf7);stroke:none}\
    path{fill:none;stroke:var(--line,#b9bfc4)}.path{stroke:var(--path,#0b7261);stroke-width:2}";

/// The trace as an SVG image, with every nested graph open.
pub fn svg(trace: &Trace) -> String {
    let answer = trace.answer.as_ref().map_or_else(|| "none".into(), ToString::to_string);
    let question = lines(&trace.question, HEADER_COLUMNS, 3);
    let mut result = lines(&format!("Answer: {answer}"), HEADER_COLUMNS, 3);
    result.extend(lines(&format!("{}: {}", trace.strategy, trace.usage), HEADER_COLUMNS, 2));
    let header_height = (question.len() + result.len()) * LINE_HEIGHT + GAP;
    let graph = Graph::measure(trace, NodeId::QUESTION);
    let inner_width = graph.width.max(SMALLEST_WIDTH);
    let width = inner_width + 2 * MARGIN;
    let height = header_height + graph.height + 2 * MARGIN;

    let mut canvas = Canvas { path: path_to_answer(trace), markup: String::new() };
    canvas.text(MARGIN, MARGIN, &question, &result);
    canvas.graph(&graph, MARGIN + inner_width / 2, MARGIN + header_height);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <style>{STYLE}</style>\n<rect class=\"page\" width=\"100%\" height=\"100%\"/>\n{}</svg>\n",
        canvas.markup
    )
}

type Point = (usize, usize);

struct Graph<'a> {
    rows: Vec<Vec<Card<'a>>>,
    width: usize,
    height: usize,
}

struct Card<'a> {
    node: &'a Node,
    title: Vec<String>,
    outcome: Vec<String>,
    nested: Graph<'a>,
    width: usize,
    height: usize,
}

/// The length of things laid end to end with gaps between.
fn span(lengths: impl Iterator<Item = usize>, gap: usize) -> usize {
    lengths.map(|length| length + gap).sum::<usize>().saturating_sub(gap)
}

fn row_width(row: &[Card<'_>]) -> usize {
    span(row.iter().map(|card| card.width), GAP)
}

fn row_height(row: &[Card<'_>]) -> usize {
    row.iter().map(|card| card.height).max().unwrap_or(0)
}

impl<'a> Graph<'a> {
    fn measure(trace: &'a Trace, owner: &'a NodeId) -> Self {
        let row = |layer: Vec<&'a Node>| layer.into_iter().map(|node| Card::measure(trace, node)).collect();
        let rows: Vec<Vec<_>> = layers(trace, owner).into_iter().map(row).collect();
        let width = rows.iter().map(|row| row_width(row)).max().unwrap_or(0);
        Self { width, height: span(rows.iter().map(|row| row_height(row)), LAYER_GAP), rows }
    }
}

impl<'a> Card<'a> {
    fn measure(trace: &'a Trace, node: &'a Node) -> Self {
        let nested = Graph::measure(trace, &node.id);
        let width = CARD_WIDTH.max(nested.width + 2 * PADDING);
        let columns = CARD_COLUMNS * width / CARD_WIDTH;
        let title = lines(&heading(node), columns, 2);
        let outcome = lines(&outcome(node), columns, 3);
        let below_text = if nested.rows.is_empty() { 0 } else { nested.height + PADDING };
        let height = (title.len() + outcome.len()) * LINE_HEIGHT + 2 * PADDING + below_text;
        Self { node, title, outcome, nested, width, height }
    }
}

struct Canvas<'a> {
    path: BTreeSet<&'a NodeId>,
    markup: String,
}

impl Canvas<'_> {
    fn graph(&mut self, graph: &Graph<'_>, centre: usize, mut top: usize) {
        let mut placed = Vec::new();
        for row in &graph.rows {
            let mut left = centre - row_width(row) / 2;
            for card in row {
                placed.push((card, left, top));
                left += card.width + GAP;
            }
            top += row_height(row) + LAYER_GAP;
        }
        for &(child, child_left, child_top) in &placed {
            for &(parent, left, top) in placed.iter().filter(|(card, ..)| child.node.parents.contains(&card.node.id)) {
                // An edge that skips a layer runs down the gutter, or it would seem to join the thoughts in between.
                let gutter = (child.node.id.layer() - parent.node.id.layer() > 1).then_some(left - GAP / 2);
                let from = (left + parent.width / 2, top + parent.height);
                let to = (child_left + child.width / 2, child_top);
                self.edge(from, gutter, to, self.class(child.node));
            }
        }
        for (card, left, top) in placed {
            self.card(card, left, top);
        }
    }

    fn edge(&mut self, from: Point, gutter: Option<usize>, to: Point, class: &str) {
        let bend = |(x1, y1): Point, (x2, y2): Point| format!("C{x1} {0} {x2} {0} {x2} {y2}", y1.midpoint(y2));
        let detour = gutter.map(|x| bend(from, (x, from.1 + LAYER_GAP))).unwrap_or_default();
        let turn = (gutter.unwrap_or(from.0), to.1 - LAYER_GAP);
        let dashes = if gutter.is_some() { " stroke-dasharray=\"5 3\"" } else { "" };
        self.markup +=
            &format!("<path{class}{dashes} d=\"M{} {}{detour}V{}{}\"/>\n", from.0, from.1, turn.1, bend(turn, to));
    }

    fn card(&mut self, card: &Card<'_>, left: usize, top: usize) {
        let Card { node, width, height, .. } = card;
        let class = self.class(node);
        let tooltip = escape_markup(&excerpt(&node.content, 500));
        self.markup += &format!(
            "<rect{class} x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" rx=\"8\"><title>{tooltip}</title></rect>\n"
        );
        self.text(left + PADDING, top + PADDING, &card.title, &card.outcome);
        self.graph(&card.nested, left + width / 2, top + height - PADDING - card.nested.height);
    }

    fn text(&mut self, left: usize, top: usize, strong: &[String], plain: &[String]) {
        for (row, line) in strong.iter().chain(plain).enumerate() {
            let class = if row < strong.len() { " class=\"strong\"" } else { "" };
            let baseline = top + (row + 1) * LINE_HEIGHT - 4;
            self.markup += &format!("<text{class} x=\"{left}\" y=\"{baseline}\">{}</text>\n", escape_markup(line));
        }
    }

    fn class(&self, node: &Node) -> &'static str {
        if self.path.contains(&node.id) { " class=\"path\"" } else { "" }
    }
}
