//! The one graph type.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::Decimal;

/// A vertex's position among its graph's vertices, from 0.
pub type Vertex = u32;

/// Vertices and a list of edges, which may have a direction, weights and capacities, loops and repeats.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graph {
    pub(crate) order: usize,
    /// `None` for vertices that are numbered from 1.
    pub(crate) names: Option<Vec<Box<str>>>,
    pub(crate) edges: Vec<[Vertex; 2]>,
    pub(crate) weights: Attribute,
    pub(crate) capacities: Attribute,
    pub(crate) is_directed: bool,
    /// Whether an edge that repeats another is known to be an edge of its own, rather than a slip.
    pub(crate) repeats_are_meant: bool,
    /// Which end of each edge is the parent, if the file's header says.
    pub(crate) parent_end: Option<usize>,
    /// What the file says of each vertex, as names and values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) vertex_attributes: BTreeMap<Vertex, Vec<(String, String)>>,
}

/// A number on each edge.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Attribute {
    /// The graph has none.
    #[default]
    Absent,
    /// Every edge has one.
    Present(Column),
    /// The file has something else there. The reason is an error only for a task that needs the numbers.
    Unusable(String),
    /// One of several columns may hold them. Only a task that needs them must be told which.
    Unchosen(String),
}

/// Numbers as multiples of `10^-scale`, small enough that no sum over edges overflows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub(crate) units: Vec<i128>,
    pub(crate) scale: u32,
}

/// The structures that GT Bench tells apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    /// Few edges for its vertices.
    Sparse,
    /// Many edges for its vertices.
    Dense,
    /// Connected, with no cycle.
    Tree,
}

impl Shape {
    /// Its name in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sparse => "sparse",
            Self::Dense => "dense",
            Self::Tree => "tree",
        }
    }
}

impl Attribute {
    /// Whole numbers, one for each edge.
    pub fn of(values: impl IntoIterator<Item = i64>) -> Self {
        Self::Present(Column { units: values.into_iter().map(i128::from).collect(), scale: 0 })
    }

    /// The numbers, if there are any.
    pub fn column(&self) -> Option<&Column> {
        if let Self::Present(column) = self { Some(column) } else { None }
    }
}

impl Column {
    /// One edge's number.
    pub fn get(&self, edge: usize) -> Decimal {
        Decimal::new(self.units[edge], self.scale)
    }
}

impl Graph {
    /// An undirected graph whose vertices are named 1 to `order`. Each end of an edge must be below `order`.
    pub fn numbered(order: usize, edges: Vec<[Vertex; 2]>) -> Self {
        assert!(edges.iter().flatten().all(|&end| (end as usize) < order), "an edge ends outside the graph");
        Self {
            order,
            names: None,
            edges,
            weights: Default::default(),
            capacities: Default::default(),
            is_directed: false,
            repeats_are_meant: true,
            parent_end: None,
            vertex_attributes: BTreeMap::new(),
        }
    }

    /// The same graph with these numbers on its edges.
    #[must_use]
    pub fn with_values(self, weights: Attribute, capacities: Attribute) -> Self {
        let fits =
            |attribute: &Attribute| attribute.column().is_none_or(|column| column.units.len() == self.edges.len());
        assert!(fits(&weights) && fits(&capacities), "there must be one value for each edge");
        Self { weights, capacities, ..self }
    }

    /// The same graph with a name for each vertex.
    #[must_use]
    pub fn with_names(self, names: Vec<Box<str>>) -> Self {
        assert!(names.len() == self.order, "there must be one name for each vertex");
        Self { names: Some(names), ..self }
    }

    /// The same graph, with or without a direction on its edges.
    #[must_use]
    pub fn directed(self, is_directed: bool) -> Self {
        Self { is_directed, ..self }
    }

    /// The number of vertices.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The edges, in the order they were given.
    pub fn edges(&self) -> &[[Vertex; 2]] {
        &self.edges
    }

    /// The edges' weights.
    pub fn weights(&self) -> &Attribute {
        &self.weights
    }

    /// The edges' capacities.
    pub fn capacities(&self) -> &Attribute {
        &self.capacities
    }

    /// Whether edges run only from their first end to their second.
    pub fn is_directed(&self) -> bool {
        self.is_directed
    }

    pub(crate) fn vertices(&self) -> std::ops::Range<Vertex> {
        0..self.order as Vertex
    }

    /// A vertex as its file names it.
    pub fn name(&self, vertex: Vertex) -> Cow<'_, str> {
        self.names.as_ref().map_or_else(|| (vertex + 1).to_string().into(), |names| Cow::from(&*names[vertex as usize]))
    }

    /// What the file says of a vertex beside its name, as names and values.
    pub fn attributes(&self, vertex: Vertex) -> impl Iterator<Item = (&str, &str)> {
        let all = self.vertex_attributes.get(&vertex).into_iter().flatten();
        all.map(|(name, value)| (name.as_str(), value.as_str())).filter(move |&(_, value)| value != self.name(vertex))
    }

    /// The vertex of this name. If none has it exactly, case and a leading `vertex` or `node` are overlooked.
    pub fn find(&self, name: &str) -> Result<Vertex, String> {
        let name = crate::names::tidy_name(name);
        let loose = name.to_lowercase();
        let bare = crate::names::without_title(&loose);
        let only = |wanted: &str| {
            let mut alike = self.vertices().filter(|&vertex| self.name(vertex).to_lowercase() == wanted);
            alike.next().filter(|_| alike.next().is_none())
        };
        self.vertices()
            .find(|&vertex| self.name(vertex) == name)
            .or_else(|| only(&loose))
            .or_else(|| only(bare))
            .ok_or_else(|| {
                let some: Vec<_> = self.vertices().take(8).map(|vertex| self.name(vertex)).collect();
                format!(
                    "the graph has no vertex {name:?}; its vertices are {}{}",
                    some.join(", "),
                    if self.order > 8 { ", …" } else { "" }
                )
            })
    }

    /// The vertices whose names stand in a text as whole words, in its order, but for those that are numbers.
    #[doc(hidden)]
    pub fn named_in(&self, text: &str) -> Vec<Cow<'_, str>> {
        let lower = text.to_lowercase();
        let place = |name: &str| match name.chars().count() {
            // In another case, `A` or `In` is an ordinary word.
            ..=2 => crate::names::find_words(text, name),
            _ => crate::names::find_words(&lower, &name.to_lowercase()),
        };
        let names = self.vertices().map(|vertex| self.name(vertex)).filter(|name| name.contains(char::is_alphabetic));
        let mut found: Vec<_> = names.filter_map(|name| Some((place(&name)?, name))).collect();
        found.sort();
        found.into_iter().map(|(_, name)| name).collect()
    }

    /// Words of a text that pick vertices by an attribute: a value or flag that only some have, or `same NAME` and its like.
    #[doc(hidden)]
    pub fn attribute_named_in(&self, text: &str) -> Option<String> {
        let mut holders = BTreeMap::new();
        for attribute in self.vertices().flat_map(|vertex| self.attributes(vertex)) {
            *holders.entry(attribute).or_insert(0) += 1;
        }
        let names: BTreeSet<_> = holders.keys().map(|&(name, _)| name).collect();
        let compared = names
            .into_iter()
            .flat_map(|name| [format!("same {name}"), format!("different {name}"), format!("different {name}s")]);
        let is_flag = |value: &str| ["true", "yes"].contains(&&*value.to_lowercase());
        let of_some = holders.iter().filter(|&(_, &count)| count < self.order);
        let values = of_some.map(|(&(name, value), _)| if is_flag(value) { name } else { value }.to_owned());
        // Shorter values, such as `A` and `no`, are ordinary words.
        let values = values.filter(|value| value.chars().count() > 2 && value.contains(char::is_alphabetic));
        let lower = text.to_lowercase();
        let stands_in_text = |words: &String| crate::names::find_words(&lower, &words.to_lowercase()).is_some();
        compared.chain(values).filter(stands_in_text).find(|words| self.find(words).is_err())
    }

    /// Sorts vertices by their numbers where they have them, and otherwise as the file does.
    pub(crate) fn rank(&self, vertex: Vertex) -> (i64, Vertex) {
        (self.name(vertex).parse().unwrap_or(i64::MAX), vertex)
    }

    /// What makes an edge the same as another: its ends and its values.
    pub(crate) fn identity(&self, edge: usize) -> ([Vertex; 2], [i128; 2]) {
        let [from, to] = self.edges[edge];
        let values = [&self.weights, &self.capacities]
            .map(|attribute| attribute.column().map_or(0, |column| column.units[edge]));
        (if self.is_directed || from < to { [from, to] } else { [to, from] }, values)
    }

    /// The graph without these edges, which are in order.
    pub(crate) fn without(mut self, edges: &[usize]) -> Self {
        fn remove<T>(items: &mut Vec<T>, unwanted: &[usize]) {
            let mut positions = 0..;
            let mut unwanted = unwanted.iter().copied().peekable();
            items.retain(|_| positions.next().and_then(|position| unwanted.next_if_eq(&position)).is_none());
        }
        remove(&mut self.edges, edges);
        for attribute in [&mut self.weights, &mut self.capacities] {
            if let Attribute::Present(column) = attribute {
                remove(&mut column.units, edges);
            }
        }
        self
    }

    /// An edge, for a message.
    pub(crate) fn describe(&self, [from, to]: [Vertex; 2]) -> String {
        format!("{} {} {}", self.name(from), if self.is_directed { "->" } else { "--" }, self.name(to))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_is_named_only_by_words_that_pick_some_vertices() {
        let of = |club: &str, retired: &str| {
            [("club", club), ("retired", retired), ("kind", "member")].map(|(name, value)| (name.into(), value.into()))
        };
        let mut graph = Graph::numbered(2, vec![]);
        graph.vertex_attributes = [(0, of("Officer", "True").into()), (1, of("Hi", "False").into())].into();
        let named = |text| graph.attribute_named_in(text);
        assert_eq!(named("Who joined the officer's club?").as_deref(), Some("Officer"));
        assert_eq!(named("Are they in different clubs?").as_deref(), Some("different clubs"));
        assert_eq!(named("Who has retired?").as_deref(), Some("retired"));
        assert_eq!(named("Hi, which member of the club is most central?"), None);
    }
}
