//! What a user can say about a graph's file.

use std::str::FromStr;

use strum::{IntoStaticStr, VariantArray};

/// The layout of a graph file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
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
    #[strum(serialize = "mtx")]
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
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for FileFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        crate::names::by_name(name)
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
