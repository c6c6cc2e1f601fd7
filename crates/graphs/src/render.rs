//! The four representations of a graph in text. `read/rendered.rs` reads each of them back.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::adjacency::Adjacency;
use crate::{Attribute, Column, Graph, Vertex};

/// A matrix grows with the square of this.
const LARGEST_MATRIX: usize = 2000;

/// A way to write a graph for a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Representation {
    /// Natural language: a sentence for each edge.
    Nl,
    /// Structured language: a row for each edge.
    Sl,
    /// An adjacency list: the neighbours of each vertex.
    Al,
    /// An adjacency matrix for each of the edges' values.
    Am,
    /// The four, joined.
    All,
}

impl Representation {
    /// The four that stand alone.
    pub const EACH: [Self; 4] = [Self::Nl, Self::Sl, Self::Al, Self::Am];

    /// Its name in files and on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What it is, in a few words.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Nl => "a sentence for each edge",
            Self::Sl => "a table with a row for each edge",
            Self::Al => "a list of each vertex's neighbours",
            Self::Am => "an adjacency matrix",
            Self::All => "four forms at once",
        }
    }
}

impl FromStr for Representation {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        crate::names::by_name(name)
    }
}

/// A graph cannot be written in a representation without losing something.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RenderError(String);

/// A vertex's name, in quotes unless it is one plain word.
pub(crate) struct Name<'a>(pub &'a Graph, pub Vertex);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(names) = &self.0.names else { return (self.1 + 1).fmt(f) };
        let name = &*names[self.1 as usize];
        let is_word = !matches!(name, "" | "to" | "none") && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if is_word { f.write_str(name) } else { serde_json::Value::from(name).fmt(f) }
    }
}

/// One edge's value. Whole numbers skip the big integers, since the benchmark writes millions.
struct Amount<'a>(&'a Column, usize);

impl Display for Amount<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match i64::try_from(self.0.units[self.1]) {
            Ok(whole) if self.0.scale == 0 => whole.fmt(f),
            _ => self.0.get(self.1).fmt(f),
        }
    }
}

/// Writes a graph as text.
pub fn render(graph: &Graph, representation: Representation) -> Result<String, RenderError> {
    let mut values = Vec::new();
    for (name, attribute) in [("weight", &graph.weights), ("capacity", &graph.capacities)] {
        match attribute {
            Attribute::Absent | Attribute::Unchosen(_) => {}
            Attribute::Present(column) => values.push((name, column)),
            Attribute::Unusable(reason) => return Err(RenderError(reason.clone())),
        }
    }
    let mut page = Renderer { graph, values, text: String::with_capacity(256 + 48 * graph.edges.len()) };
    let written = match representation {
        Representation::Nl => page.header().and_then(|()| page.sentences()),
        Representation::Sl => page.header().and_then(|()| page.rows()),
        Representation::Al => page.header().and_then(|()| page.neighbours()),
        Representation::Am => {
            let cells = cells(graph)?;
            page.header().and_then(|()| page.matrices(&cells))
        }
        Representation::All => {
            return Ok(Representation::EACH
                .map(|each| render(graph, each))
                .into_iter()
                .collect::<Result<Vec<_>, _>>()?
                .join("\n\n"));
        }
    };
    written.expect("writing to a string cannot fail");
    Ok(page.text)
}

/// The edge in each cell of the matrix, row by row.
fn cells(graph: &Graph) -> Result<Vec<Option<u32>>, RenderError> {
    if graph.order > LARGEST_MATRIX {
        return Err(RenderError(format!(
            "a matrix is written for at most {LARGEST_MATRIX} vertices, not {}; choose nl, sl or al",
            graph.order
        )));
    }
    let mut cells = vec![None; graph.order * graph.order];
    for (edge, &[from, to]) in (0..).zip(&graph.edges) {
        if cells[from as usize * graph.order + to as usize].replace(edge).is_some() {
            return Err(RenderError(format!(
                "a matrix cannot show that {} is there twice; choose nl, sl or al",
                graph.describe([from, to])
            )));
        }
        if !graph.is_directed {
            cells[to as usize * graph.order + from as usize] = Some(edge);
        }
    }
    Ok(cells)
}

struct Renderer<'a> {
    graph: &'a Graph,
    values: Vec<(&'static str, &'a Column)>,
    text: String,
}

impl Renderer<'_> {
    fn header(&mut self) -> fmt::Result {
        let Self { graph, values, text } = self;
        let kind = if graph.is_directed { "a directed" } else { "an undirected" };
        let order = graph.order;
        let size = graph.edges.len();
        let vertices = if order == 1 { "vertex" } else { "vertices" };
        let edges = if size == 1 { "edge" } else { "edges" };
        write!(text, "This is {kind} graph with {order} {vertices} and {size} {edges}.")?;
        match values[..] {
            [(only, _)] => write!(text, " Each edge has a {only}.")?,
            [_, _] => text.push_str(" Each edge has a weight and a capacity."),
            _ => {}
        }
        if graph.names.is_none() {
            return write!(text, "\nThe vertices are 1 to {}.", graph.order);
        }
        let names: Vec<_> = graph.vertices().map(|vertex| Name(graph, vertex).to_string()).collect();
        write!(text, "\nThe vertices are {}.", names.join(", "))
    }

    fn sentences(&mut self) -> fmt::Result {
        let verb = if self.graph.is_directed { "has an edge to" } else { "is joined to" };
        for (edge, &[from, to]) in self.graph.edges.iter().enumerate() {
            write!(self.text, "\nVertex {} {verb} vertex {}", Name(self.graph, from), Name(self.graph, to))?;
            for (&(name, column), link) in self.values.iter().zip(["with", "and"]) {
                write!(self.text, " {link} {name} {}", Amount(column, edge))?;
            }
            self.text.push('.');
        }
        Ok(())
    }

    fn rows(&mut self) -> fmt::Result {
        self.text.push_str("\nEdges (from, to");
        self.values.iter().try_for_each(|(name, _)| write!(self.text, ", {name}"))?;
        self.text.push_str("):");
        for (edge, &[from, to]) in self.graph.edges.iter().enumerate() {
            write!(self.text, "\n{} {}", Name(self.graph, from), Name(self.graph, to))?;
            self.values.iter().try_for_each(|(_, column)| write!(self.text, " {}", Amount(column, edge)))?;
        }
        Ok(())
    }

    fn neighbours(&mut self) -> fmt::Result {
        self.text.push_str(if self.graph.is_directed {
            "\nNeighbours that each vertex has an edge to:"
        } else {
            "\nNeighbours of each vertex:"
        });
        let adjacency = Adjacency::of(self.graph);
        for vertex in self.graph.vertices() {
            write!(
                self.text,
                "\nVertex {}:{}",
                Name(self.graph, vertex),
                if adjacency.degree(vertex) == 0 { " none" } else { "" }
            )?;
            for (position, arc) in adjacency.arcs(vertex).iter().enumerate() {
                write!(self.text, "{} {}", if position == 0 { "" } else { "," }, Name(self.graph, arc.to))?;
                for (&(name, column), before) in self.values.iter().zip([" (", ", "]) {
                    write!(self.text, "{before}{name} {}", Amount(column, arc.edge as usize))?;
                }
                self.text.extend(self.values.first().map(|_| ')'));
            }
        }
        Ok(())
    }

    fn matrices(&mut self, cells: &[Option<u32>]) -> fmt::Result {
        if self.values.is_empty() {
            return self.matrix("edges", "0", cells, &vec!["1".into(); self.graph.edges.len()]);
        }
        for (name, column) in self.values.clone() {
            let amounts: Vec<_> = (0..column.units.len()).map(|edge| Amount(column, edge).to_string()).collect();
            let title = if name == "weight" { "weights" } else { "capacities" };
            self.matrix(title, if column.units.contains(&0) { "-" } else { "0" }, cells, &amounts)?;
        }
        Ok(())
    }

    fn matrix(&mut self, title: &str, no_edge: &str, cells: &[Option<u32>], amounts: &[String]) -> fmt::Result {
        let labels: Vec<_> = self.graph.vertices().map(|vertex| Name(self.graph, vertex).to_string()).collect();
        // One long name must not widen every column.
        let width = labels.iter().chain(amounts).map(String::len).max().unwrap_or(1).min(8);
        let cell = |text: &mut String, content: &str| {
            text.push_str(&"         "[..1 + width.saturating_sub(content.len())]);
            text.push_str(content);
        };
        let reading = if self.graph.is_directed { ", from the row's vertex to the column's" } else { "" };
        write!(self.text, "\nMatrix of {title}{reading} ({no_edge} means no edge):\n{:1$}", "", width + 3)?;
        for label in &labels {
            cell(&mut self.text, label);
        }
        for (label, row) in labels.iter().zip(cells.chunks(labels.len().max(1))) {
            self.text.push('\n');
            cell(&mut self.text, label);
            self.text.push_str(" |");
            for edge in row {
                cell(&mut self.text, edge.map_or(no_edge, |edge| &amounts[edge as usize]));
            }
        }
        Ok(())
    }
}
