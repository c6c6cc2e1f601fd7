//! JSON: nodes and edges as networkx, D3, Gephi and Cytoscape write them, an array of edges, a matrix, or a map from each
//! vertex to its neighbours.
//!
//! Values stay raw text until they are used, so numbers keep every digit and each has a line.

use std::cell::Cell;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use thoughtloom_hints::Hint;

use super::adjacency_list::{ListedEdge, settle};
use super::error::{Read, ReadError, at_line};
use super::table::Row;
use super::{Draft, edge_list, layout};
use crate::Vertex;

/// An object's fields, in order.
#[derive(Default)]
struct Object<'t>(Vec<(String, &'t RawValue)>);

impl<'t> Deserialize<'t> for Object<'t> {
    fn deserialize<D: Deserializer<'t>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self::default())
    }
}

impl<'t> Visitor<'t> for Object<'t> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}

impl<'t> Object<'t> {
    fn get(&self, names: &[&str]) -> Option<&'t RawValue> {
        names.iter().find_map(|name| self.0.iter().find(|(key, _)| key == name)).map(|&(_, value)| value)
    }
}

fn object(value: &RawValue) -> Option<Object<'_>> {
    serde_json::from_str(value.get()).ok()
}

/// A node's or an edge's fields, with those that Gephi and Cytoscape keep one level down.
fn flattened(value: &RawValue) -> Option<Object<'_>> {
    let (nested, own): (Vec<_>, Vec<_>) = object(value)?
        .0
        .into_iter()
        .partition(|(name, value)| ["data", "attributes"].contains(&name.as_str()) && value.get().starts_with('{'));
    Some(Object(
        own.into_iter()
            .chain(nested.into_iter().filter_map(|(_, value)| object(value)).flat_map(|inner| inner.0))
            .collect(),
    ))
}

fn is_true(flag: &RawValue) -> bool {
    matches!(text(flag).to_lowercase().as_str(), "true" | "1")
}

fn array(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

/// A string's content, nothing for null, and any other value as it is written.
fn text(value: &RawValue) -> String {
    serde_json::from_str::<Option<String>>(value.get())
        .map_or_else(|_| value.get().split_whitespace().collect(), Option::unwrap_or_default)
}

struct Source<'t> {
    text: &'t str,
    /// An offset and its line, from which the next is counted.
    counted: Cell<(usize, usize)>,
}

impl Source<'_> {
    fn line_of(&self, value: &RawValue) -> usize {
        let offset = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        let (from, line) = Some(self.counted.get()).filter(|&(from, _)| from <= offset).unwrap_or((0, 1));
        self.counted.set((offset, line + self.text[from..offset].matches('\n').count()));
        self.counted.get().1
    }
}

pub(super) fn read(text: &str, draft: &mut Draft<'_>) -> Read {
    let root: &RawValue = serde_json::from_str(text).map_err(|error| ReadError(format!("{error}; mend the JSON")))?;
    let source = Source { text, counted: Cell::new((0, 1)) };
    let Some(graph) = object(root) else {
        let rows = array(root).unwrap_or_default();
        let is_square =
            rows.len() > 1 && rows.iter().all(|row| array(row).is_some_and(|cells| cells.len() == rows.len()));
        let as_line =
            |row: &&RawValue| array(row).into_iter().flatten().map(RawValue::get).collect::<Vec<_>>().join("\t") + "\n";
        return if is_square {
            layout::read(&rows.iter().map(as_line).collect::<String>(), None, draft).map(drop)
        } else if rows.first().and_then(|first| object(first)).is_some_and(|first| first.get(&["data"]).is_some()) {
            elements(root, &source, draft)
        } else {
            edges(&rows, None, &source, draft)
        };
    };
    let options = graph.get(&["options"]).and_then(object).unwrap_or_default();
    let kind = options.get(&["type"]).map(self::text);
    let is_directed = graph.get(&["directed"]).map(is_true).or(kind.as_ref().map(|kind| kind != "undirected"));
    let is_multigraph = graph.get(&["multigraph"]).or(options.get(&["multi"])).is_some_and(is_true);
    let nodes = graph.get(&["nodes", "vertices"]).filter(|_| graph.get(&["n"]).is_none()).and_then(array);
    let links = graph.get(&["links", "edges"]);
    let adjacency = graph.get(&["adjacency"]).filter(|_| nodes.is_some());
    let listed = graph.get(&["elements"]).filter(|listed| listed.get().contains("\"data\""));
    if links.or(adjacency).or(listed).is_none() {
        return match as_records(&graph, draft) {
            Some(records) => read(&records, draft),
            None => neighbours(&graph, &source, draft),
        };
    }
    // In Gephi's mixed graph, each edge has its own direction.
    draft.is_directed = is_directed.filter(|_| kind.as_deref() != Some("mixed"));
    draft.repeats_are_meant = is_multigraph;
    if let Some(listed) = listed {
        return elements(listed, &source, draft);
    }
    let names = declare(&nodes.unwrap_or_default(), draft);
    // A line of GT Bench gives a count instead.
    if let Some(count) = graph.get(&["n"]).filter(|count| count.get().parse::<u64>().is_ok()) {
        draft.declare_numbered(count.get(), text.len(), source.line_of(count))?;
    }
    match (links, adjacency) {
        (Some(links), _) => edges(&list(links, &source)?, kind.as_deref(), &source, draft)?,
        (None, Some(adjacency)) => lists_of_neighbours(&list(adjacency, &source)?, &source, draft)?,
        (None, None) => {}
    }
    names.apply(kind.is_some(), draft);
    Ok(())
}

fn list<'t>(value: &'t RawValue, source: &Source<'_>) -> Read<Vec<&'t RawValue>> {
    array(value).map_or_else(|| at_line(source.line_of(value), "the edges must be an array"), Ok)
}

/// The names that nodes have beside their ids.
struct Names {
    names: Vec<(Vertex, String)>,
    has_ids: bool,
}

impl Names {
    /// In networkx an id is the vertex itself, while an editor makes ids up.
    fn apply(&self, is_from_editor: bool, draft: &mut Draft<'_>) {
        if !self.has_ids {
            draft.rename(&self.names);
        } else if is_from_editor {
            draft.name_serial_vertices(&self.names);
        }
    }
}

fn declare(nodes: &[&RawValue], draft: &mut Draft<'_>) -> Names {
    let mut names = Names { names: Vec::new(), has_ids: false };
    for (position, &node) in nodes.iter().enumerate() {
        let fields = flattened(node);
        // D3 may leave ids out, and link nodes by their places.
        let id = fields.as_ref().map_or(Some(node), |fields| fields.get(&["id", "key"])).map(text);
        names.has_ids |= id.is_some();
        let vertex = draft.declare(&id.unwrap_or_else(|| position.to_string()));
        for (name, value) in
            fields.iter().flat_map(|fields| &fields.0).filter(|(name, _)| name != "id" && name != "key")
        {
            draft.describe(vertex, name, &text(value));
        }
        names.names.extend(fields.and_then(|fields| fields.get(&["name", "label"])).map(|name| (vertex, text(name))));
    }
    draft.is_closed = draft.order() > 0;
    names
}

/// Cytoscape's elements: nodes and edges apart, or in one array.
fn elements(listed: &RawValue, source: &Source<'_>, draft: &mut Draft<'_>) -> Read {
    let groups = object(listed)
        .map_or(vec![listed], |groups| ["nodes", "edges"].iter().filter_map(|name| groups.get(&[name])).collect());
    let is_edge = |element: &&RawValue| flattened(element).is_some_and(|fields| fields.get(&["source"]).is_some());
    let all = groups.into_iter().map(|group| list(group, source)).collect::<Read<Vec<_>>>()?.concat();
    let (links, nodes): (Vec<_>, Vec<_>) = all.into_iter().partition(is_edge);
    let names = declare(&nodes, draft);
    edges(&links, None, source, draft)?;
    names.apply(true, draft);
    if draft.is_directed.or(draft.options.directed).is_none() {
        draft.notes.push(format!(
            "the file does not say whether edges run one way, so they run both; {} overrules that",
            Hint::Directed.set_to(true)
        ));
    }
    Ok(())
}

/// networkx's adjacency form: for each node in turn, its neighbours. An undirected edge is at both of its ends.
fn lists_of_neighbours(lists: &[&RawValue], source: &Source<'_>, draft: &mut Draft<'_>) -> Read {
    let lists_twice = draft.is_directed != Some(true) && draft.options.directed != Some(true);
    for (from, &neighbours) in (0..).zip(lists) {
        for neighbour in list(neighbours, source)? {
            let line = source.line_of(neighbour);
            let fields = object(neighbour).unwrap_or_default();
            let Some(id) = fields.get(&["id"]).filter(|_| lists.len() == draft.order()) else {
                return at_line(
                    line,
                    r#"each node needs one list of neighbours, and each of those an "id"; mend this one"#,
                );
            };
            let to = draft.vertex(&text(id), line)?;
            if !lists_twice || from <= to {
                draft.join([from, to], line)?;
                for (name, value) in &fields.0 {
                    draft.set_named(name, &text(value), line);
                }
            }
        }
    }
    Ok(())
}

/// `kind` is Gephi's type of graph.
fn edges(list: &[&RawValue], kind: Option<&str>, source: &Source<'_>, draft: &mut Draft<'_>) -> Read {
    for &edge in list {
        let line = source.line_of(edge);
        let fields = flattened(edge).map(|fields| fields.0).or_else(|| {
            let cells = array(edge).filter(|cells| cells.len() <= 4)?;
            let named = ["source", "target", "weight", "capacity"].map(String::from).into_iter().zip(cells);
            Some(
                named.flat_map(|(name, cell)| object(cell).map_or_else(|| vec![(name, cell)], |more| more.0)).collect(),
            )
        });
        let fields = fields.unwrap_or_default();
        let place = |wanted: &str| fields.iter().position(|(name, _)| name == wanted);
        let usual = place("source").zip(place("target")).map(<[_; 2]>::from).filter(|_| draft.options.ends.is_none());
        let by_header = || {
            edge_list::named_ends(
                &Row { line, cells: fields.iter().map(|(name, _)| name.clone()).collect() },
                draft.options.ends.as_ref(),
            )
        };
        let ends = usual.or_else(by_header).map(|places| (places, places.map(|at| text(fields[at].1))));
        let Some((places, [from, to])) = ends.filter(|(_, names)| names.iter().all(|name| !name.is_empty())) else {
            return at_line(
                line,
                r#"an edge is {"source": …, "target": …} or [source, target, weight]; mend this one"#,
            );
        };
        draft.edge([&from, &to], line)?;
        if kind == Some("mixed") {
            draft.edge_is_directed(!place("undirected").is_some_and(|at| is_true(fields[at].1)), line)?;
        }
        for (_, (name, value)) in fields.iter().enumerate().filter(|(at, _)| !places.contains(at)) {
            draft.set_named(name, &text(value), line);
        }
    }
    Ok(())
}

/// A table that pandas wrote column by column, as an array with an edge on each line.
fn as_records(table: &Object<'_>, draft: &Draft<'_>) -> Option<String> {
    let names = Row { line: 1, cells: table.0.iter().map(|(name, _)| name.clone()).collect() };
    edge_list::named_ends(&names, draft.options.ends.as_ref())?;
    let cells = |column| array(column).or_else(|| Some(object(column)?.0.into_iter().map(|(_, cell)| cell).collect()));
    let columns: Vec<_> = table.0.iter().map(|&(_, column)| cells(column)).collect::<Option<_>>()?;
    // In a map of neighbours that has vertices of those names, the names return.
    let names_return =
        table.0.iter().any(|(_, column)| names.cells.iter().any(|name| column.get().contains(&format!("{name:?}"))));
    let record = |row: usize| {
        let fields = names
            .cells
            .iter()
            .zip(&columns)
            .map(|(name, cells)| format!("{}: {}", serde_json::Value::from(&**name), cells[row]));
        format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
    };
    let is_table = !names_return && columns.iter().all(|column| column.len() == columns[0].len());
    is_table.then(|| format!("[{}]", (0..columns[0].len()).map(record).collect::<Vec<_>>().join(",\n")))
}

/// `{"a": ["b"]}`, `{"a": {"b": 3}}` or `{"a": {"b": {"weight": 3}}}`.
fn neighbours(graph: &Object<'_>, source: &Source<'_>, draft: &mut Draft<'_>) -> Read {
    let mut listed = Vec::new();
    for (name, others) in &graph.0 {
        let from = draft.declare(name);
        let line = source.line_of(others);
        let is_plain = |value: &&RawValue| !value.get().starts_with(['{', '[']);
        let plain = array(others)
            .filter(|list| list.iter().all(is_plain))
            .map(|list| list.into_iter().map(|to| (text(to), Vec::new())).collect());
        let values = |value: &RawValue| match object(value) {
            Some(fields) => Some(fields.0.into_iter().map(|(name, value)| (name, text(value))).collect()),
            None => is_plain(&value).then(|| vec![("weight".into(), text(value))]),
        };
        let valued =
            || object(others)?.0.into_iter().map(|(to, value)| Some((to, values(value)?))).collect::<Option<Vec<_>>>();
        let Some(others) = plain.or_else(valued) else {
            return at_line(
                line,
                r#"this JSON has no "links" or "edges", and is no map of neighbours; export it in node-link form"#,
            );
        };
        listed.extend(others.into_iter().map(|(to, values)| ListedEdge {
            ends: [from, draft.declare(&to)],
            values,
            line,
        }));
    }
    settle(&listed, draft)
}
