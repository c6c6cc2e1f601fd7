//! GEXF, Gephi's own format. Vertices go by their labels where their ids are only serial numbers.

use foldhash::HashMap;
use roxmltree::Node;

use super::Draft;
use super::error::{Read, ReadError};
use super::xml::{self, LineCounter, all, required};

pub(super) fn read(text: &str, draft: &mut Draft<'_>) -> Read {
    let document = xml::parse(text)?;
    let graph = all(document.root(), "graph").next();
    let graph = graph.ok_or_else(|| ReadError("this GEXF has no <graph> in it; export the graph again".into()))?;
    let mut lines = LineCounter::default();
    let of_nodes = DeclaredAttributes::of(graph, "node");
    let of_edges = DeclaredAttributes::of(graph, "edge");

    let mut labels = Vec::new();
    for node in all(graph, "node") {
        let vertex = draft.declare(required(node, "id", lines.of(node))?);
        for (name, value) in of_nodes.values(node) {
            draft.describe(vertex, name, value);
        }
        labels.extend(node.attribute("label").map(|label| (vertex, label.to_owned())));
    }
    draft.is_closed = draft.order() > 0;
    // networkx numbers the edges of a multigraph under this title.
    draft.repeats_are_meant = of_edges.titles.values().any(|title| *title == "networkx_key");
    // Gephi leaves out a weight of 1.
    let is_weighted = all(graph, "edge").any(|edge| edge.has_attribute("weight"));
    for edge in all(graph, "edge") {
        let line = lines.of(edge);
        draft.edge([required(edge, "source", line)?, required(edge, "target", line)?], line)?;
        draft.edge_is_directed(
            edge.attribute("type").or(graph.attribute("defaultedgetype")) == Some("directed"),
            line,
        )?;
        if is_weighted {
            draft.set_named("weight", edge.attribute("weight").unwrap_or("1"), line);
        }
        for (name, value) in of_edges.values(edge) {
            draft.set_named(name, value, line);
        }
    }
    if graph.attribute("mode") == Some("dynamic") {
        draft.notes.push("the graph changes over time, and is read with every edge that it ever has".into());
    }
    draft.name_serial_vertices(&labels);
    Ok(())
}

/// The attributes that the file declares for its nodes or for its edges.
struct DeclaredAttributes<'a> {
    titles: HashMap<&'a str, &'a str>,
    defaults: Vec<(&'a str, &'a str)>,
}

impl<'a> DeclaredAttributes<'a> {
    fn of(graph: Node<'a, '_>, class: &str) -> Self {
        let groups = all(graph, "attributes").filter(|group| group.attribute("class") == Some(class));
        let declared: Vec<_> = groups.flat_map(|group| all(group, "attribute")).collect();
        let default = |&one: &Node<'a, '_>| Some((one.attribute("title")?, all(one, "default").next()?.text()?));
        Self {
            titles: declared.iter().filter_map(|one| one.attribute("id").zip(one.attribute("title"))).collect(),
            defaults: declared.iter().filter_map(default).collect(),
        }
    }

    /// The defaults, and then the owner's own values.
    fn values(&self, owner: Node<'a, '_>) -> Vec<(&'a str, &'a str)> {
        let own = all(owner, "attvalue").filter_map(|value| {
            let id = value.attribute("for").or(value.attribute("id"))?;
            Some((*self.titles.get(id).unwrap_or(&id), value.attribute("value")?))
        });
        self.defaults.iter().copied().chain(own).collect()
    }
}
