//! SVG, DOT and Mermaid.

mod common;

use common::{MARKUP, trace};
use thoughtloom_core::Trace;
use thoughtloom_strategies::Agot;
use thoughtloom_testkit::Script;

/// A nested run whose texts are all the same piece of markup.
fn marked_up() -> Trace {
    let mut trace = trace(Script::COMPLEX, &Agot::default().max_layers(1).max_nodes(1));
    for node in &mut trace.nodes {
        (node.title, node.content, node.answer) = ("<b>&\"\x1b".into(), MARKUP.into(), Some(MARKUP.into()));
    }
    trace
}

#[test]
fn dot_keeps_markup_as_text() {
    insta::assert_snapshot!(thoughtloom_view::dot(&marked_up()));
}

#[test]
fn mermaid_keeps_markup_as_text() {
    insta::assert_snapshot!(thoughtloom_view::mermaid(&marked_up()));
}

#[test]
fn svg_keeps_markup_as_text() {
    let svg = thoughtloom_view::svg(&marked_up());
    let document = roxmltree::Document::parse(&svg).unwrap();
    let tags: std::collections::BTreeSet<_> =
        document.descendants().filter(|node| node.is_element()).map(|node| node.tag_name().name()).collect();
    assert_eq!(Vec::from_iter(tags), ["path", "rect", "style", "svg", "text", "title"]);
    assert!(document.descendants().any(|node| node.text() == Some(MARKUP.trim())));
}

#[test]
fn svg_boxes_nest_or_stand_apart_inside_the_picture() {
    let svg = thoughtloom_view::svg(&trace(Script::COMPLEX, &Agot::default()));
    let document = roxmltree::Document::parse(&svg).unwrap();
    let number =
        |node: roxmltree::Node<'_, '_>, name| node.attribute(name).map_or(0, |value| value.parse::<u32>().unwrap());
    let corners = |node| {
        [
            number(node, "x"),
            number(node, "y"),
            number(node, "x") + number(node, "width"),
            number(node, "y") + number(node, "height"),
        ]
    };
    let boxes: Vec<_> = document.descendants().filter(|node| node.has_attribute("rx")).map(corners).collect();
    let holds = |a: [u32; 4], b: [u32; 4]| a[0] <= b[0] && a[1] <= b[1] && b[2] <= a[2] && b[3] <= a[3];
    let apart = |a: [u32; 4], b: [u32; 4]| a[2] < b[0] || b[2] < a[0] || a[3] < b[1] || b[3] < a[1];
    assert_eq!(boxes.len(), 100);
    for (at, &a) in boxes.iter().enumerate() {
        assert!(holds(corners(document.root_element()), a));
        assert!(boxes[at + 1..].iter().all(|&b| apart(a, b) || (a != b && holds(a, b))), "{a:?}");
    }
}
