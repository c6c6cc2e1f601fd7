//! Reading users' graph files. Every reader fills in a [`Draft`], which settles what they have in common.

mod adjacency_list;
mod dot;
mod draft;
mod edge_list;
mod gexf;
mod gml;
mod graphml;
mod json;
mod lexer;
mod lookalikes;
mod matrix;
mod matrix_market;
mod numbers;
mod pajek;
mod rendered;
mod table;
mod xml;

use std::fmt::Display;
use std::str::FromStr;

use self::draft::Draft;
pub(crate) use self::draft::tidy_name;
pub use self::rendered::find_in_text;
use crate::Graph;

/// Brackets and elements may nest this deep.
const MAX_NESTING: usize = 64;

/// The layout of a graph file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileFormat {
    /// An edge on each line, with any separator: CSV and TSV too.
    Edges,
    /// An adjacency matrix.
    Matrix,
    /// A vertex and its neighbours on each line.
    Adjacency,
    /// GraphML.
    Graphml,
    /// GEXF.
    Gexf,
    /// Pajek's NET.
    Pajek,
    /// Matrix Market.
    MatrixMarket,
    /// GML.
    Gml,
    /// Graphviz's DOT.
    Dot,
    /// The JSON of networkx, Gephi or Cytoscape, an array of edges, or a map of neighbours.
    Json,
    /// One of our four representations.
    Rendered,
}

impl FileFormat {
    const ALL: [Self; 11] = [
        Self::Edges,
        Self::Matrix,
        Self::Adjacency,
        Self::Graphml,
        Self::Gexf,
        Self::Pajek,
        Self::MatrixMarket,
        Self::Gml,
        Self::Dot,
        Self::Json,
        Self::Rendered,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["edges", "matrix", "adjacency", "graphml", "gexf", "pajek", "mtx", "gml", "dot", "json", "rendered"]
            [self as usize]
    }
}

impl FromStr for FileFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        crate::by_name(&Self::ALL, Self::name, name)
    }
}

/// What an edge that is given twice means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    /// Two edges.
    Keep,
    /// One edge, if both have the same values.
    Merge,
}

/// What a user can say about a file. Whatever is `None` is worked out from the text.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// Its layout.
    pub format: Option<FileFormat>,
    /// Whether edges run one way.
    pub directed: Option<bool>,
    /// Whether a table's first row names its columns.
    pub header: Option<bool>,
    /// The names of the two columns that hold an edge's ends.
    pub ends: Option<[String; 2]>,
    /// The column or attribute that holds weights, or `none`.
    pub weight: Option<String>,
    /// The column or attribute that holds capacities, or `none`.
    pub capacity: Option<String>,
    /// The decimal mark.
    pub decimal: Option<char>,
    /// What an edge that is given twice means.
    pub repeats: Option<Repeats>,
}

/// A graph, and how its file was understood.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The graph.
    pub graph: Graph,
    /// The layout that it was read in.
    pub format: FileFormat,
    /// Each judgement that a user might want to overrule.
    pub notes: Vec<String>,
}

/// Text that is not a graph, or could be more than one. The message gives the line and the cure.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(String);

type Read<T = ()> = Result<T, ReadError>;

fn at_line<T>(line: usize, problem: impl Display) -> Read<T> {
    Err(ReadError(format!("line {line}: {problem}")))
}

/// A piece of the file, short enough for a message.
fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).chain(text.chars().nth(40).map(|_| '…')).collect::<String>())
}

/// Reads a graph in any of the formats.
pub fn read(text: &str, options: &ReadOptions) -> Read<Loaded> {
    let text = &*thoughtloom_files::without_paste_marks(text);
    // A Python list of tuples is JSON but for its brackets and quotation marks.
    let is_python = text.trim_start().starts_with("[(") && text.trim_end().ends_with(")]") && !text.contains('"');
    let as_json = is_python.then(|| text.replace('(', "[").replace(')', "]").replace('\'', "\""));
    let text = as_json.as_deref().unwrap_or(text);
    let mut draft = Draft::new(options);
    let mut format = options.format.or_else(|| recognise(text));
    match format {
        Some(FileFormat::Graphml) => graphml::read(text, &mut draft)?,
        Some(FileFormat::Gexf) => gexf::read(text, &mut draft)?,
        Some(FileFormat::Pajek) => pajek::read(text, &mut draft)?,
        Some(FileFormat::MatrixMarket) => matrix_market::read(text, &mut draft)?,
        Some(FileFormat::Gml) => gml::read(text, &mut draft)?,
        Some(FileFormat::Dot) => dot::read(text, &mut draft)?,
        Some(FileFormat::Json) => json::read(text, &mut draft)?,
        Some(FileFormat::Rendered) => rendered::read(text, &mut draft)?,
        layout => format = Some(table::read(text, layout, &mut draft)?),
    }
    let (graph, notes) = draft.finish()?;
    Ok(Loaded { graph, format: format.unwrap_or(FileFormat::Edges), notes })
}

/// The format, if the text starts in a way that no table does.
fn recognise(text: &str) -> Option<FileFormat> {
    let start = text.trim_start();
    let first_line = start.lines().map(str::trim).find(|line| !line.is_empty() && !table::is_comment(line, true));
    let is_one_of = |opening: &str, next: &[char]| {
        start.strip_prefix(opening).is_some_and(|rest| rest.trim_start().starts_with(next))
    };
    if start.starts_with('<')
        && ["<?xml", "<graphml", "<gexf", "<!--", "<!DOCTYPE"].iter().any(|opening| start.starts_with(opening))
    {
        Some(if xml::root_name(start) == Some("gexf") { FileFormat::Gexf } else { FileFormat::Graphml })
    } else if matrix_market::starts(start) {
        Some(FileFormat::MatrixMarket)
    } else if pajek::starts(start) {
        Some(FileFormat::Pajek)
    } else if first_line.is_some_and(|line| line.starts_with("{\""))
        || start.starts_with('{')
        || is_one_of("[", &['[', '{'])
    {
        Some(FileFormat::Json)
    } else if rendered::starts(start) {
        Some(FileFormat::Rendered)
    } else if dot::starts(start) {
        Some(FileFormat::Dot)
    } else {
        gml::starts(start).then_some(FileFormat::Gml)
    }
}
