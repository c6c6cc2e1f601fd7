//! Reading users' graph files. Every reader fills in a [`Draft`], which settles what they have in common.

mod adjacency_list;
mod dot;
mod draft;
mod edge_list;
mod error;
mod gexf;
mod gml;
mod graphml;
mod json;
mod layout;
mod lexer;
mod lookalikes;
mod matrix;
mod matrix_market;
mod numbers;
mod options;
mod pajek;
mod rendered;
mod table;
mod xml;

use self::draft::Draft;
use self::error::Read;
pub use self::error::ReadError;
pub use self::options::{FileFormat, ReadOptions, Repeats};
pub use self::rendered::find_in_text;
use crate::Graph;

/// A graph, and how its file was understood.
#[derive(Debug, Clone)]
pub struct LoadedGraph {
    /// The graph.
    pub graph: Graph,
    /// The layout that it was read in.
    pub format: FileFormat,
    /// Each judgement that a user might want to overrule.
    pub notes: Vec<String>,
}

/// Reads a graph in any of the formats.
pub fn read(text: &str, options: &ReadOptions) -> Read<LoadedGraph> {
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
        rows => format = Some(layout::read(text, rows, &mut draft)?),
    }
    let (graph, notes) = draft.finish()?;
    Ok(LoadedGraph { graph, format: format.unwrap_or(FileFormat::Edges), notes })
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
