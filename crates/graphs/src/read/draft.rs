//! A graph as it is being read.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use thoughtloom_hints::Hint;
use unicode_normalization::UnicodeNormalization;

use super::error::{Read, ReadError, at_line, quote};
use super::numbers::Values;
use super::options::{ReadOptions, Repeats};
use crate::names::tidy_name;
use crate::{Attribute, Graph, Vertex};

const MAX_EDGES: usize = 20_000_000;
const MAX_COLUMNS: usize = 256;
/// Seconds since 1970, from 1995 to 2065.
const UNIX_TIMES: Range<i128> = 800_000_000..3_000_000_000;

const WEIGHTS: [&str; 12] =
    ["weight", "weights", "cost", "length", "distance", "dist", "value", "price", "time", "duration", "w", "wt"];
pub(super) const MISSING: [&str; 8] = ["NA", "N/A", "n/a", "#N/A", "NaN", "None", "null", "NULL"];
const CAPACITIES: [&str; 4] = ["capacity", "capacities", "cap", "bandwidth"];
/// Numbers that say nothing about how heavy an edge is.
const BOOKKEEPING: [&str; 17] = [
    "timestamp",
    "date",
    "",
    "suid",
    "id",
    "key",
    "index",
    "idx",
    "no",
    "row",
    "edge",
    "unnamed",
    "penwidth",
    "fontsize",
    "arrowsize",
    "minlen",
    "width",
];

pub(super) struct Draft<'a> {
    pub options: &'a ReadOptions,
    /// What the file says about direction.
    pub is_directed: Option<bool>,
    /// Whether the file says that repeated edges are separate ones.
    pub repeats_are_meant: bool,
    /// Whether a vertex may be named only by way of [`Draft::declare`].
    pub is_closed: bool,
    /// Which end of each edge is the parent.
    pub parent_end: Option<usize>,
    pub notes: Vec<String>,
    pub edges: Vec<[Vertex; 2]>,
    names: Vec<Box<str>>,
    /// Small numbers are looked up by position, since large graphs mostly use them.
    by_number: Vec<Vertex>,
    by_name: HashMap<Box<str>, Vertex>,
    columns: Vec<(String, Values)>,
    vertex_attributes: BTreeMap<Vertex, Vec<(String, String)>>,
}

/// A column's name as lower-case words, for comparing.
pub(super) fn words(name: &str) -> String {
    let plain: String = name.nfkc().flat_map(char::to_lowercase).collect();
    plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Whether a column's name says that it holds weights or capacities.
pub(super) fn names_amounts(name: &str) -> bool {
    words(name).split(' ').any(|word| WEIGHTS.contains(&word) || CAPACITIES.contains(&word))
}

fn small_number(name: &str) -> Option<usize> {
    let is_canonical = name.len() <= 7 && (name == "0" || !name.starts_with(['0', '+']));
    is_canonical.then(|| name.parse().ok()).flatten()
}

impl<'a> Draft<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            is_directed: None,
            repeats_are_meant: false,
            is_closed: false,
            parent_end: None,
            notes: Default::default(),
            edges: Default::default(),
            names: Default::default(),
            by_number: Default::default(),
            by_name: Default::default(),
            columns: Default::default(),
            vertex_attributes: BTreeMap::new(),
        }
    }

    pub fn order(&self) -> usize {
        self.names.len()
    }

    /// The vertex of this name, which is added if it is new.
    pub fn declare(&mut self, name: &str) -> Vertex {
        let next = self.names.len() as Vertex;
        let name = if small_number(name).is_some() { name.into() } else { tidy_name(name) };
        let vertex = match small_number(&name) {
            Some(number) => {
                self.by_number.resize(self.by_number.len().max(number + 1), Vertex::MAX);
                self.by_number[number] = self.by_number[number].min(next);
                self.by_number[number]
            }
            None => self
                .by_name
                .get(&*name)
                .copied()
                .unwrap_or_else(|| *self.by_name.entry(name.as_ref().into()).or_insert(next)),
        };
        if vertex == next {
            self.names.push(name.into());
        }
        vertex
    }

    /// Keeps what the file says of a vertex. A later value of one name replaces an earlier.
    pub fn describe(&mut self, vertex: Vertex, name: &str, value: &str) {
        let known = self.vertex_attributes.entry(vertex).or_default();
        known.retain(|(known, _)| known != name);
        if known.len() < MAX_COLUMNS && !value.trim().is_empty() {
            known.push((name.into(), value.trim().into()));
        }
    }

    /// Declares the vertices from 1 to a count, and no others. A file of a few `bytes` may not ask for millions.
    pub fn declare_numbered(&mut self, count: &str, bytes: usize, line: usize) -> Read {
        let most = bytes.max(1_000_000);
        let Some(count) = count.parse().ok().filter(|&count: &usize| count <= most) else {
            return at_line(line, format_args!("{} is not a number of vertices up to {most}; mend it", quote(count)));
        };
        for number in 1..=count {
            self.declare(&number.to_string());
        }
        self.is_closed = true;
        Ok(())
    }

    pub fn vertex(&mut self, name: &str, line: usize) -> Read<Vertex> {
        let known = self.order();
        let vertex = self.declare(name);
        if self.is_closed && self.order() > known {
            return at_line(
                line,
                format_args!("{} is not among the vertices that the file lists; add it, or mend its name", quote(name)),
            );
        }
        Ok(vertex)
    }

    /// Adds an edge. The values that are set next belong to it.
    pub fn edge(&mut self, [from, to]: [&str; 2], line: usize) -> Read {
        let ends = [self.vertex(from, line)?, self.vertex(to, line)?];
        self.join(ends, line)
    }

    pub fn join(&mut self, ends: [Vertex; 2], line: usize) -> Read {
        if self.edges.len() == MAX_EDGES {
            return at_line(
                line,
                format_args!("a graph may have {} million edges; use a part of it", MAX_EDGES / 1_000_000),
            );
        }
        self.edges.push(ends);
        Ok(())
    }

    /// The number of the column of this name, which is added if it is new.
    pub fn column(&mut self, name: &str) -> Option<usize> {
        let known = self.columns.iter().position(|(known, _)| known == name);
        known.or_else(|| {
            if self.columns.len() == MAX_COLUMNS {
                let note =
                    format!("only the first {MAX_COLUMNS} columns of values are read; drop some to use the rest");
                self.notes.extend((!self.notes.contains(&note)).then_some(note));
                return None;
            }
            self.columns.push((name.into(), Values::default()));
            Some(self.columns.len() - 1)
        })
    }

    /// Sets one of the latest edge's values.
    pub fn set(&mut self, column: usize, text: &str, line: usize) {
        self.columns[column].1.set(self.edges.len() - 1, text, line);
    }

    pub fn set_named(&mut self, name: &str, text: &str, line: usize) {
        if let Some(column) = self.column(name) {
            self.set(column, text, line);
        }
    }

    /// Sets a value of every edge, each with its line.
    pub fn set_column<'v>(&mut self, name: &str, values: impl Iterator<Item = (&'v str, usize)>) {
        if let Some(column) = self.column(name) {
            for (edge, (text, line)) in values.enumerate() {
                self.columns[column].1.set(edge, text, line);
            }
        }
    }

    /// Records one edge's direction, in a format where each edge has its own.
    pub fn edge_is_directed(&mut self, is_directed: bool, line: usize) -> Read {
        if *self.is_directed.get_or_insert(is_directed) != is_directed && self.options.directed.is_none() {
            return at_line(
                line,
                format!(
                    "the graph mixes directed and undirected edges; pass {} or {} to read all alike",
                    Hint::Directed.set_to(true),
                    Hint::Directed.set_to(false)
                ),
            );
        }
        Ok(())
    }

    /// A name that seems to be a whole edge or a list of other vertices, which a wrong guess at the layout would give.
    pub fn compound_name(&self) -> Option<&str> {
        let numbered = |number: usize| self.by_number.get(number).is_some_and(|&vertex| vertex != Vertex::MAX);
        let is_vertex = |part: &str| small_number(part).map_or_else(|| self.by_name.contains_key(part), numbered);
        let is_list = |name: &str| name.contains([',', ';']) && name.split([',', ';']).map(str::trim).all(is_vertex);
        let is_pair = |name: &str| name.split_once('-').is_some_and(|(from, to)| !from.is_empty() && !to.is_empty());
        let name_of = |vertex: Vertex| &*self.names[vertex as usize];

        // Lines such as `A-B 3` read as an edge from `A-B` to `3`.
        let are_pairs_and_numbers =
            self.edges.iter().all(|&[from, to]| is_pair(name_of(from)) && super::numbers::is_number(name_of(to)));
        let mut names = self.names.iter().map(|name| &**name);
        if are_pairs_and_numbers && let Some(pair) = names.clone().find(|name| is_pair(name)) {
            return Some(pair);
        }
        names.find(|name| name.contains("->") || name.starts_with('{') || is_list(name))
    }

    /// Has vertices go by their labels, if their ids are only numbers and each has a label of its own.
    pub fn name_serial_vertices(&mut self, labels: &[(Vertex, String)]) {
        let is_serial = |id: &str| id.strip_prefix('n').unwrap_or(id).parse::<u64>().is_ok();
        let differ = labels.iter().any(|(vertex, label)| *self.names[*vertex as usize] != **label);
        if differ && self.names.iter().all(|id| is_serial(id)) {
            let note = if self.rename(labels) {
                "vertices go by their names, not their ids"
            } else {
                "vertices go by their ids, since some lack a name or share one"
            };
            self.notes.push(note.into());
        }
    }

    /// Gives vertices other names, if all the new ones differ.
    pub fn rename(&mut self, labels: &[(Vertex, String)]) -> bool {
        let distinct: HashSet<_> =
            labels.iter().map(|(_, label)| tidy_name(label)).filter(|label| !label.is_empty()).collect();
        let is_complete = distinct.len() == self.order() && labels.len() == self.order();
        if is_complete {
            for (vertex, label) in labels {
                self.names[*vertex as usize] = tidy_name(label).into();
            }
        }
        is_complete
    }

    pub fn finish(mut self) -> Read<(Graph, Vec<String>)> {
        if self.names.is_empty() {
            return Err(ReadError("it holds no vertices; write an edge on each line, such as A,B".into()));
        }
        self.note_names_that_nearly_match();
        if let Some(blank) = MISSING.iter().find(|&&name| self.by_name.contains_key(name)) {
            self.notes.push(format!("{blank:?} is read as a vertex; empty its cells if it stands for nothing"));
        }
        let capacity = self.named(self.options.capacity.as_deref(), Hint::Capacity, &CAPACITIES)?;
        let weight = match self.named(self.options.weight.as_deref(), Hint::Weight, &WEIGHTS)? {
            found if found.is_empty() && self.options.weight.is_none() => self.unclaimed_numbers(&capacity),
            found => {
                found.into_iter().filter(|column| self.options.weight.is_some() || !capacity.contains(column)).collect()
            }
        };
        let names = std::mem::take(&mut self.names);
        let edges = std::mem::take(&mut self.edges);
        let mut graph =
            Graph::numbered(names.len(), edges).directed(self.options.directed.or(self.is_directed).unwrap_or(false));
        graph.names = names.iter().zip(1..).any(|(name, number)| small_number(name) != Some(number)).then_some(names);
        graph.weights = self.attribute(&weight, Hint::Weight, &graph);
        if let (Some(column), None, Some(&at)) = (graph.weights.column(), &self.options.weight, weight.first())
            && column.scale == 0
            && column.units.iter().all(|value| UNIX_TIMES.contains(value))
        {
            let name = &self.columns[at].0;
            let cure =
                format!("pass {}, or {} if they are weights", Hint::Weight.set_to("none"), Hint::Weight.set_to(name));
            graph.weights = Attribute::Unusable(format!("the values of {} look like times; {cure}", quote(name)));
        }
        // A tie's strength or a count would otherwise become a distance without a word.
        let mut filled = weight.iter().map(|&at| &self.columns[at]).filter(|(_, values)| !values.is_empty());
        if let (Attribute::Present(_), None, Some((name, _))) = (&graph.weights, &self.options.weight, filled.next()) {
            self.notes.push(format!(
                "{} is read as the weight; {} ignores it",
                quote(name),
                Hint::Weight.set_to("none")
            ));
        }
        graph.capacities = self.attribute(&capacity, Hint::Capacity, &graph);
        let other_numbers = self.unclaimed_numbers(&weight);
        if capacity.is_empty() && self.options.capacity.is_none() && weight.len() == 1 && !other_numbers.is_empty() {
            graph.capacities =
                Attribute::Unchosen(self.ask_to_choose(&[weight, other_numbers].concat(), Hint::Capacity));
        }
        graph.parent_end = self.parent_end;
        graph.vertex_attributes = std::mem::take(&mut self.vertex_attributes);
        graph.repeats_are_meant = self.repeats_are_meant || self.options.repeats.is_some();

        let is_mirrored = !graph.repeats_are_meant && is_mirrored(&graph);
        if is_mirrored {
            self.notes.push("every edge is listed both ways, so each such pair is read as one edge".into());
        }
        if is_mirrored || self.options.repeats == Some(Repeats::Merge) {
            let repeats = graph.repeated_edges();
            graph = Graph { repeats_are_meant: true, ..graph.without(&repeats) };
        }
        Ok((graph, self.notes))
    }

    /// The column that the user chose, or else those with one of the usual names; the first such name beats the rest.
    fn named(&self, chosen: Option<&str>, hint: Hint, usual: &[&str]) -> Read<Vec<usize>> {
        let matching = |is_wanted: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.columns.len()).filter(|&at| is_wanted(&words(&self.columns[at].0))).collect()
        };
        let among = |usual: &[&str]| matching(&|name| name.split(' ').any(|word| usual.contains(&word)));
        match chosen.map(|chosen| (chosen, matching(&|name| name == words(chosen)))) {
            Some((chosen, found)) if found.is_empty() && chosen != "none" => {
                let names: Vec<_> = self.columns.iter().map(|(name, _)| quote(name)).chain(["none".into()]).collect();
                Err(ReadError(format!(
                    "{} names no value of the edges; choose one of {}",
                    hint.set_to(quote(chosen)),
                    names.join(", ")
                )))
            }
            Some((_, found)) => Ok(found),
            None => Ok(Some(among(&usual[..1])).filter(|found| !found.is_empty()).unwrap_or_else(|| among(usual))),
        }
    }

    fn unclaimed_numbers(&self, claimed: &[usize]) -> Vec<usize> {
        let is_bookkeeping = |name: &str| words(name).split(' ').any(|word| BOOKKEEPING.contains(&word));
        let unclaimed = |&at: &usize| {
            !claimed.contains(&at) && !is_bookkeeping(&self.columns[at].0) && self.columns[at].1.is_mostly_numbers()
        };
        (0..self.columns.len()).filter(unclaimed).collect()
    }

    fn ask_to_choose(&self, columns: &[usize], hint: Hint) -> String {
        let names: Vec<_> = columns.iter().map(|&at| quote(&self.columns[at].0)).collect();
        format!("the edges have several values; choose one of {} with {hint}", names.join(", "))
    }

    fn attribute(&mut self, columns: &[usize], hint: Hint, graph: &Graph) -> Attribute {
        let filled: Vec<_> =
            columns.iter().map(|&at| &self.columns[at]).filter(|(_, values)| !values.is_empty()).collect();
        match filled[..] {
            [] => Attribute::Absent,
            [(name, values)] => match values.resolve(graph, self.options.decimal) {
                Ok((column, note)) => {
                    self.notes.extend(note);
                    Attribute::Present(column)
                }
                Err(problem) => {
                    Attribute::Unusable(format!("{}: {problem}, or pass {}", quote(name), hint.set_to("none")))
                }
            },
            _ => Attribute::Unusable(self.ask_to_choose(columns, hint)),
        }
    }

    fn note_names_that_nearly_match(&mut self) {
        let mut seen = HashMap::default();
        let named = self.names.iter().filter(|name| name.len() > 1 && small_number(name).is_none());
        if let Some((first, second)) = named
            .into_iter()
            .find_map(|name| Some((seen.insert(name.trim_end_matches('.').to_lowercase(), name)?, name)))
        {
            self.notes.push(format!("{} and {} are read as two vertices", quote(first), quote(second)));
        }
    }
}

/// Whether an undirected graph lists each edge once in each direction.
fn is_mirrored(graph: &Graph) -> bool {
    let way = |is_forward: bool| {
        (0..graph.edges.len())
            .filter(move |&edge| graph.edges[edge][0].cmp(&graph.edges[edge][1]) == is_forward.cmp(&!is_forward))
    };
    if graph.is_directed || way(true).count() != way(false).count() || way(true).next().is_none() {
        return false;
    }
    let [forward, backward] =
        [true, false].map(|is_forward| way(is_forward).map(|edge| graph.identity(edge)).collect::<HashSet<_>>());
    forward == backward && forward.len() == way(true).count()
}
