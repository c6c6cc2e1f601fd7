//! JSON: networkx's node-link form, an array of edges, a matrix, or a map from each vertex to its neighbours.
//!
//! Values stay raw text until they are used, so numbers keep every digit and each has a line.

use std::cell::Cell;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::adjacency_list::{Listed, settle};
use super::table::{self, Row};
use super::{Draft, Read, ReadError, at_line, edge_list};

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
            table::read(&rows.iter().map(as_line).collect::<String>(), None, draft).map(drop)
        } else {
            edges(root, &source, draft)
        };
    };
    let Some(links) = graph.get(&["links", "edges"]) else {
        return match as_records(&graph, draft) {
            Some(records) => read(&records, draft),
            None => neighbours(&graph, &source, draft),
        };
    };
    draft.is_directed =
        graph.get(&["directed"]).map(|flag| matches!(self::text(flag).to_lowercase().as_str(), "true" | "1"));
    draft.repeats_are_meant = graph.get(&["multigraph"]).is_some_and(|flag| flag.get() == "true");

    let mut names = Vec::new();
    for (position, node) in graph
        .get(&["nodes", "vertices"])
        .filter(|_| graph.get(&["n"]).is_none())
        .and_then(array)
        .into_iter()
        .flatten()
        .enumerate()
    {
        let fields = object(node);
        // D3 may leave ids out, and link nodes by their places.
        let id = fields.as_ref().map_or(Some(node), |fields| fields.get(&["id", "key"])).map(self::text);
        let name = fields.and_then(|fields| fields.get(&["name", "label"])).map(self::text).filter(|_| id.is_none());
        names.extend(name.map(|name| (position as u32, name)));
        draft.declare(&id.unwrap_or_else(|| position.to_string()));
    }
    // A line of GT Bench gives a count instead.
    let count: usize = graph
        .get(&["n"])
        .and_then(|count| count.get().parse().ok())
        .filter(|&count| count <= text.len().max(100_000))
        .unwrap_or(0);
    (1..=count).for_each(|number| _ = draft.declare(&number.to_string()));
    draft.is_closed = draft.order() > 0;
    edges(links, &source, draft)?;
    draft.rename(&names);
    Ok(())
}

fn edges(list: &RawValue, source: &Source<'_>, draft: &mut Draft<'_>) -> Read {
    let Some(list) = array(list) else { return at_line(source.line_of(list), "the edges must be an array") };
    for edge in list {
        let line = source.line_of(edge);
        let fields = object(edge).map(|fields| fields.0).or_else(|| {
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
        fields
            .iter()
            .enumerate()
            .filter(|(at, _)| !places.contains(at))
            .for_each(|(_, (name, value))| draft.set_named(name, &text(value), line));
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
        let (from, line) = (draft.declare(name), source.line_of(others));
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
        listed.extend(others.into_iter().map(|(to, values)| Listed { ends: [from, draft.declare(&to)], values, line }));
    }
    settle(&listed, draft)
}
