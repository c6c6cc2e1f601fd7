//! Answers, and the evidence for them.

use serde::Serialize;

use crate::{Decimal, Graph, Vertex};

/// The exact answer to a task.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Solution {
    /// The answer.
    pub value: Value,
    /// What shows it, where something can.
    pub witness: Option<Witness>,
    /// Conventions that the answer rests on, such as a weight of 1 where there was none.
    pub notes: Vec<String>,
}

/// An answer.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Value {
    /// Yes or no.
    YesNo(bool),
    /// A count or a total.
    Number(Decimal),
    /// A vertex.
    Vertex(Vertex),
    /// Some vertices.
    Vertices(Vec<Vertex>),
    /// Some totals.
    Numbers(Vec<Decimal>),
    /// There is no such path, cycle or tree. GT Bench writes this as -1.
    Nothing,
}

/// Evidence for an answer. `V` is how it refers to vertices.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's one field is what the variant describes")]
pub enum Witness<V = Vertex> {
    /// A walk, by its vertices in order. A closed one ends with its first vertex again.
    Path { vertices: Vec<V> },
    /// A set of vertices: a clique, an independent set, or all that the source reaches.
    Set { vertices: Vec<V> },
    /// A set of edges: a tree, a cut or the bridges.
    Edges { edges: Vec<[V; 2]> },
    /// Sets of vertices: the two colours, or the blocks.
    Groups { groups: Vec<Vec<V>> },
    /// What each edge carries, as (from, to, amount).
    Flow { flows: Vec<(V, V, Decimal)> },
    /// Several walks.
    Paths { paths: Vec<Vec<V>> },
    /// The first vertices of a ranking, with their scores.
    Scores { scores: Vec<(V, Decimal)> },
}

/// A vertex in JSON: a number if that is its name, and otherwise a string.
#[derive(Serialize)]
#[serde(untagged)]
enum VertexJson {
    Number(i64),
    Text(String),
}

impl VertexJson {
    fn of(graph: &Graph, vertex: Vertex) -> Self {
        let name = graph.name(vertex);
        name.parse()
            .ok()
            .filter(|number: &i64| number.to_string() == name)
            .map_or_else(|| Self::Text(name.into()), Self::Number)
    }
}

impl Solution {
    pub(crate) fn new(value: Value, witness: impl Into<Option<Witness>>) -> Self {
        Self { value, witness: witness.into(), notes: Vec::new() }
    }
}

impl Value {
    pub(crate) fn count(count: usize) -> Self {
        Self::Number(Decimal::new(count, 0))
    }

    /// The answer in words: `yes`, `no`, a number or a vertex's name.
    pub fn text(&self, graph: &Graph) -> String {
        match self {
            Self::YesNo(is_yes) => if *is_yes { "yes" } else { "no" }.into(),
            Self::Number(number) => number.to_string(),
            Self::Vertex(vertex) => graph.name(*vertex).into(),
            Self::Vertices(vertices) if vertices.is_empty() => "none".into(),
            Self::Vertices(vertices) => {
                vertices.iter().map(|&vertex| graph.name(vertex)).collect::<Vec<_>>().join(", ")
            }
            Self::Numbers(numbers) => numbers.iter().map(Decimal::to_string).collect::<Vec<_>>().join(", "),
            Self::Nothing => "-1".into(),
        }
    }

    /// The answer for JSON: a boolean, a number with every digit, or a vertex as the file names it.
    pub fn named(&self, graph: &Graph) -> impl Serialize + use<> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Json {
            YesNo(bool),
            Number(Decimal),
            Vertex(VertexJson),
            Vertices(Vec<VertexJson>),
            Numbers(Vec<Decimal>),
        }
        match self {
            Self::YesNo(is_yes) => Json::YesNo(*is_yes),
            Self::Number(number) => Json::Number(number.clone()),
            Self::Vertex(vertex) => Json::Vertex(VertexJson::of(graph, *vertex)),
            Self::Vertices(vertices) => {
                Json::Vertices(vertices.iter().map(|&vertex| VertexJson::of(graph, vertex)).collect())
            }
            Self::Numbers(numbers) => Json::Numbers(numbers.clone()),
            Self::Nothing => Json::Number(Decimal::new(-1, 0)),
        }
    }
}

impl Witness {
    /// The witness for JSON, with vertices as the file names them.
    pub fn named(&self, graph: &Graph) -> impl Serialize + use<> {
        self.map(|vertex| VertexJson::of(graph, vertex))
    }

    /// The same witness with each vertex replaced.
    pub(crate) fn map<V>(&self, replace: impl Fn(Vertex) -> V) -> Witness<V> {
        let name = |&vertex: &Vertex| replace(vertex);
        let names = |vertices: &Vec<Vertex>| vertices.iter().map(name).collect();
        match self {
            Self::Path { vertices } => Witness::Path { vertices: names(vertices) },
            Self::Set { vertices } => Witness::Set { vertices: names(vertices) },
            Self::Edges { edges } => {
                Witness::Edges { edges: edges.iter().map(|ends| ends.each_ref().map(name)).collect() }
            }
            Self::Groups { groups } => Witness::Groups { groups: groups.iter().map(names).collect() },
            Self::Flow { flows } => Witness::Flow {
                flows: flows.iter().map(|(from, to, amount)| (name(from), name(to), amount.clone())).collect(),
            },
            Self::Paths { paths } => Witness::Paths { paths: paths.iter().map(names).collect() },
            Self::Scores { scores } => {
                Witness::Scores { scores: scores.iter().map(|(vertex, score)| (name(vertex), score.clone())).collect() }
            }
        }
    }

    /// The witness on one line, with at most `limit` items in any list.
    pub fn text(&self, graph: &Graph, limit: usize) -> String {
        fn list<T>(items: &[T], limit: usize, separator: &str, show: impl Fn(&T) -> String) -> String {
            let rest = (items.len() > limit).then(|| format!("… ({} more)", items.len() - limit));
            items.iter().take(limit).map(show).chain(rest).collect::<Vec<_>>().join(separator)
        }
        let name = |&vertex: &Vertex| graph.name(vertex).into_owned();
        let set = |vertices: &Vec<Vertex>| format!("{{{}}}", list(vertices, limit, ", ", name));
        match self {
            Self::Path { vertices } => list(vertices, limit, " -> ", name),
            Self::Set { vertices } => set(vertices),
            Self::Edges { edges } => list(edges, limit, ", ", |&ends| graph.describe(ends)),
            Self::Groups { groups } => list(groups, limit, ", ", set),
            Self::Paths { paths } => list(paths, limit, "; ", |path| list(path, limit, " -> ", name)),
            Self::Scores { scores } => {
                list(scores, limit, ", ", |(vertex, score)| format!("{}: {score}", name(vertex)))
            }
            Self::Flow { flows } => {
                list(flows, limit, ", ", |(from, to, amount)| format!("{} -> {}: {amount}", name(from), name(to)))
            }
        }
    }
}
