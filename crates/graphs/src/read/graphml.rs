//! GraphML. Vertices go by their ids, unless those are only serial numbers and each vertex has a name of its own.

use foldhash::HashMap;
use roxmltree::Node;

use super::Draft;
use super::error::{Read, ReadError, at_line};
use super::xml::{self, LineCounter, required};

pub(super) fn read(text: &str, draft: &mut Draft<'_>) -> Read {
    let document = xml::parse(text)?;
    let all = |name| xml::all(document.root(), name);
    let mut lines = LineCounter::default();

    let mut graphs = document.root_element().children().filter(|node| node.tag_name().name() == "graph");
    let Some(graph) = graphs.next().filter(|_| document.root_element().tag_name().name() == "graphml") else {
        return Err(ReadError("this XML has no <graphml> with a <graph> in it; export the graph as GraphML".into()));
    };
    if let Some(extra) = graphs.next().or_else(|| all("hyperedge").next()) {
        return at_line(
            lines.of(extra),
            format_args!("this <{}> cannot be read; keep one graph of plain edges", extra.tag_name().name()),
        );
    }
    let keys: HashMap<_, _> = all("key")
        .filter_map(|key| Some((key.attribute("id")?, key.attribute("attr.name").or(key.attribute("id"))?)))
        .collect();
    let defaults_for = |owner: &str| -> Vec<_> {
        let applies = |key: &Node<'_, '_>| key.attribute("for").is_none_or(|kind| kind == owner || kind == "all");
        all("default")
            .filter_map(|default| {
                let key = default.parent().filter(applies)?;
                Some((*keys.get(key.attribute("id")?)?, default.text()?))
            })
            .collect()
    };
    let node_defaults = defaults_for("node");
    let defaults = defaults_for("edge");

    let mut labels = Vec::new();
    let mut has_serial_ids = true;
    for node in all("node") {
        let id = required(node, "id", lines.of(node))?;
        let vertex = draft.declare(id);
        for (name, value) in node_defaults.iter().copied().chain(data(node, &keys)) {
            draft.describe(vertex, name, value);
        }
        has_serial_ids &= id.strip_prefix('n').is_some_and(|number| number.parse::<u32>().is_ok());
        let named = data(node, &keys).find(|(key, _)| matches!(*key, "name" | "label")).map(|(_, name)| name);
        let drawn = || node.descendants().find(|inner| inner.tag_name().name() == "NodeLabel")?.text();
        labels.extend(named.or_else(drawn).map(|name| (vertex, name.to_owned())));
    }
    draft.is_closed = draft.order() > 0;
    for edge in all("edge") {
        let line = lines.of(edge);
        draft.edge([required(edge, "source", line)?, required(edge, "target", line)?], line)?;
        let by_default = graph.attribute("edgedefault") == Some("directed");
        draft.edge_is_directed(
            edge.attribute("directed").map_or(by_default, |directed| matches!(directed, "true" | "1")),
            line,
        )?;
        for (name, value) in defaults.iter().copied().chain(data(edge, &keys)) {
            draft.set_named(name, value, line);
        }
    }
    if has_serial_ids && draft.rename(&labels) {
        draft.notes.push("vertices go by their names, not their ids".into());
    }
    Ok(())
}

fn data<'a>(owner: Node<'a, '_>, keys: &HashMap<&'a str, &'a str>) -> impl Iterator<Item = (&'a str, &'a str)> {
    owner.children().filter(|child| child.tag_name().name() == "data").filter_map(|data| {
        let key = data.attribute("key")?;
        Some((keys.get(key).copied().unwrap_or(key), data.text()?))
    })
}
