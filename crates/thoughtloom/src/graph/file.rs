//! Reading a graph.

use std::fmt::Display;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use thoughtloom_files::{Mebibytes, decode, read_within};
use thoughtloom_graphs::{FileFormat, LoadedGraph, ReadOptions, Repeats, Representation, render};

use crate::error::Error;
use crate::files::read_text_within;

const FILE_LIMIT: Mebibytes = Mebibytes(512);

/// A graph, and how its file was understood. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Graph {
    pub(super) inner: Arc<thoughtloom_graphs::Graph>,
    /// What errors call it.
    source: Arc<str>,
    format: FileFormat,
    notes: Arc<[String]>,
}

impl Graph {
    /// Reads a file in any of the formats, and works out its layout. [`Graph::reader`] can overrule that.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::reader().read(path)
    }

    /// Starts saying how a file is to be read.
    pub fn reader() -> GraphReader {
        GraphReader::default()
    }

    /// The layout that it was read in.
    pub fn format(&self) -> FileFormat {
        self.format
    }

    /// Each judgement made in reading it that a user might want to overrule.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.inner.order()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.inner.edges().len()
    }

    /// Whether edges run one way.
    pub fn is_directed(&self) -> bool {
        self.inner.is_directed()
    }

    /// What the file says of a vertex beside its name, as names and values.
    pub fn attributes(&self, vertex: &str) -> Result<Vec<(&str, &str)>, Error> {
        let vertex = self.inner.find(vertex).map_err(|problem| self.error(problem))?;
        Ok(self.inner.attributes(vertex).collect())
    }

    /// As networkx's node-link JSON, with names as strings. Edges have `weight` and `capacity` if the file gave those.
    pub fn node_link(&self) -> Value {
        let graph = &*self.inner;
        let node = |vertex| {
            let attributes = graph.attributes(vertex).map(|(name, value)| (name, json!(value)));
            attributes.chain([("id", json!(graph.name(vertex)))]).collect::<Value>()
        };
        let edge = |(at, &[from, to]): (usize, &[u32; 2])| {
            let values = [("weight", graph.weights()), ("capacity", graph.capacities())];
            let values = values.into_iter().filter_map(|(name, values)| Some((name, json!(values.column()?.get(at)))));
            [("source", json!(graph.name(from))), ("target", json!(graph.name(to)))]
                .into_iter()
                .chain(values)
                .collect::<Value>()
        };
        json!({
            "directed": graph.is_directed(),
            "nodes": (0..graph.order() as u32).map(node).collect::<Value>(),
            "edges": graph.edges().iter().enumerate().map(edge).collect::<Value>(),
        })
    }

    /// Writes it as text for a model.
    pub fn render(&self, representation: Representation) -> Result<String, Error> {
        render(&self.inner, representation).map_err(|error| self.error(error))
    }

    pub(super) fn error(&self, problem: impl Display) -> Error {
        Error::input(format_args!("{}: {problem}", self.source))
    }
}

/// Says how a graph's file is to be read. Whatever is not set is worked out from the text.
///
/// ```
/// let graph = thoughtloom::Graph::reader().directed(true).weight("km").parse("from,to,km,toll\nLyon,Dijon,196,14")?;
/// assert!(graph.is_directed());
/// # Ok::<(), thoughtloom::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct GraphReader(ReadOptions);

impl GraphReader {
    /// Sets the layout.
    pub fn format(mut self, format: FileFormat) -> Self {
        self.0.format = Some(format);
        self
    }

    /// Sets whether edges run one way.
    pub fn directed(mut self, is_directed: bool) -> Self {
        self.0.directed = Some(is_directed);
        self
    }

    /// Sets whether a table's first row names its columns.
    pub fn header(mut self, has_header: bool) -> Self {
        self.0.header = Some(has_header);
        self
    }

    /// Names the two columns that hold an edge's ends.
    pub fn ends(mut self, from: impl Into<String>, to: impl Into<String>) -> Self {
        self.0.ends = Some([from.into(), to.into()]);
        self
    }

    /// Names the column or attribute of weights, or `none`.
    pub fn weight(mut self, name: impl Into<String>) -> Self {
        self.0.weight = Some(name.into());
        self
    }

    /// Names the column or attribute of capacities, or `none`.
    pub fn capacity(mut self, name: impl Into<String>) -> Self {
        self.0.capacity = Some(name.into());
        self
    }

    /// Sets the decimal mark, which is `'.'` or `','`.
    pub fn decimal(mut self, mark: char) -> Self {
        self.0.decimal = Some(mark);
        self
    }

    /// Sets whether an edge that is given twice is two edges or one.
    pub fn repeats(mut self, repeats: Repeats) -> Self {
        self.0.repeats = Some(repeats);
        self
    }

    /// Reads a file of up to 512 MiB.
    pub fn read(mut self, path: impl AsRef<Path>) -> Result<Graph, Error> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension == "adjlist") {
            self.0.format.get_or_insert(FileFormat::Adjacency);
        }
        self.parse_named(&read_text_within(path, FILE_LIMIT)?, &path.display().to_string())
    }

    /// Reads a stream, which errors call `name`.
    pub fn read_stream(self, stream: impl Read, name: &str) -> Result<Graph, Error> {
        let text = read_within(stream, FILE_LIMIT).and_then(|bytes| decode(&bytes));
        self.parse_named(&text.map_err(|problem| Error::input(format_args!("{name}: {problem}")))?, name)
    }

    /// Reads a text.
    pub fn parse(self, text: &str) -> Result<Graph, Error> {
        self.read_stream(text.as_bytes(), "the graph")
    }

    fn parse_named(self, text: &str, source: &str) -> Result<Graph, Error> {
        let loaded = thoughtloom_graphs::read(text, &self.0);
        let LoadedGraph { graph, format, notes } =
            loaded.map_err(|error| Error::input(format_args!("{source}: {error}")))?;
        Ok(Graph { inner: graph.into(), source: source.into(), format, notes: notes.into() })
    }
}
