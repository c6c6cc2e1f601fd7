//! GraphML. Vertices go by their ids, unless those are only serial numbers and each vertex has a name of its own.

use foldhash::HashMap;
use roxmltree::{Document, Node, ParsingOptions};

use super::{Draft, MAX_NESTING, Read, ReadError, at_line};

pub(super) fn read(text: &str, draft: &mut Draft<'_>) -> Read {
    check_nesting(text)?;
    let options = ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| ReadError(format!("{error}; mend the XML")))?;
    let all = |tag: &'static str| document.descendants().filter(move |node| node.tag_name().name() == tag);
    // Finding a line is slow, so lines are counted on from one element to the next.
    let mut counted = (0, 1);
    let mut line_of = |node: Node<'_, '_>| {
        let (from, line) = if node.range().start < counted.0 { (0, 1) } else { counted };
        counted = (node.range().start, line + document.input_text()[from..node.range().start].matches('\n').count());
        counted.1
    };

    let mut graphs = document.root_element().children().filter(|node| node.tag_name().name() == "graph");
    let Some(graph) = graphs.next().filter(|_| document.root_element().tag_name().name() == "graphml") else {
        return Err(ReadError("this XML has no <graphml> with a <graph> in it; export the graph as GraphML".into()));
    };
    if let Some(extra) = graphs.next().or_else(|| all("hyperedge").next()) {
        return at_line(
            line_of(extra),
            format_args!("this <{}> cannot be read; keep one graph of plain edges", extra.tag_name().name()),
        );
    }
    let keys: HashMap<_, _> = all("key")
        .filter_map(|key| Some((key.attribute("id")?, key.attribute("attr.name").or(key.attribute("id"))?)))
        .collect();
    let defaults = all("default").filter_map(|default| {
        let key = default.parent().filter(|key| matches!(key.attribute("for"), Some("edge" | "all")))?;
        Some((*keys.get(key.attribute("id")?)?, default.text()?))
    });
    let defaults: Vec<_> = defaults.collect();

    let (mut labels, mut has_serial_ids) = (Vec::new(), true);
    for node in all("node") {
        let id = required(node, "id", line_of(node))?;
        let vertex = draft.declare(id);
        has_serial_ids &= id.strip_prefix('n').is_some_and(|number| number.parse::<u32>().is_ok());
        let named = data(node, &keys).find(|(key, _)| matches!(*key, "name" | "label")).map(|(_, name)| name);
        let drawn = || node.descendants().find(|inner| inner.tag_name().name() == "NodeLabel")?.text();
        labels.extend(named.or_else(drawn).map(|name| (vertex, name.to_owned())));
    }
    draft.is_closed = draft.order() > 0;
    for edge in all("edge") {
        let line = line_of(edge);
        draft.edge([required(edge, "source", line)?, required(edge, "target", line)?], line)?;
        let by_default = graph.attribute("edgedefault") == Some("directed");
        draft.edge_is_directed(
            edge.attribute("directed").map_or(by_default, |directed| matches!(directed, "true" | "1")),
            line,
        )?;
        defaults.iter().copied().chain(data(edge, &keys)).for_each(|(name, value)| draft.set_named(name, value, line));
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

fn required<'a>(node: Node<'a, '_>, attribute: &str, line: usize) -> Read<&'a str> {
    node.attribute(attribute).map_or_else(
        || at_line(line, format_args!("this <{}> has no {attribute}; add one", node.tag_name().name())),
        Ok,
    )
}

/// The XML parser recurses into elements.
fn check_nesting(text: &str) -> Read {
    let deeper = |depth: &mut usize, tag: &str| {
        let is_closed = tag.starts_with(['!', '?']) || tag.split('>').next().is_some_and(|tag| tag.ends_with('/'));
        *depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { *depth + usize::from(!is_closed) };
        Some(*depth)
    };
    match text.split('<').skip(1).scan(0, deeper).any(|depth| depth > MAX_NESTING) {
        true => Err(ReadError(format!("its elements nest more than {MAX_NESTING} deep; flatten them"))),
        false => Ok(()),
    }
}
