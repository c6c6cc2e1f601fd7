//! Finding the separator of text in rows, and whether it lists edges, a matrix or neighbours.

use thoughtloom_files::rows::{SEPARATORS, declared_separator};
use thoughtloom_hints::Hint;

use super::draft::words;
use super::error::{Read, at_line};
use super::options::FileFormat;
use super::table::{SAMPLE_ROWS, Table, is_comment};
use super::{Draft, adjacency_list, edge_list, lookalikes, matrix};

/// Reads the text in the given layout, or in the one that it has, and says which that was.
pub(super) fn read(text: &str, layout: Option<FileFormat>, draft: &mut Draft<'_>) -> Read<FileFormat> {
    lookalikes::check_openings(text)?;
    if let Some(line) = text.lines().take(SAMPLE_ROWS).position(declares_direction) {
        draft.is_directed = Some(true);
        if draft.options.directed.is_none() {
            draft.notes.push(format!(
                "line {} says that the graph is directed; {} overrules that",
                line + 1,
                Hint::Directed.set_to(false)
            ));
        }
    }
    let has_tuple_names = has_tuple_names(text, layout)?;
    let table = Table { text, separator: separator(text).filter(|_| !has_tuple_names), has_tuple_names };
    let sample = table.rows(SAMPLE_ROWS)?;
    let layout = match layout {
        Some(layout) => layout,
        None if adjacency_list::has_colons(text) => FileFormat::Adjacency,
        None if matrix::recognise(&table, &sample, draft)? => FileFormat::Matrix,
        None if adjacency_list::recognise(&table, &sample)? => FileFormat::Adjacency,
        None => lookalikes::check_shape(&table, &sample).map(|()| FileFormat::Edges)?,
    };
    match layout {
        FileFormat::Matrix => matrix::read(&table.rows(usize::MAX)?, draft)?,
        FileFormat::Adjacency => adjacency_list::read(&table, draft)?,
        _ => edge_list::read(&table, &sample, draft)?,
    }
    Ok(layout)
}

/// Whether it is a comment such as `# Directed graph`, `# directed: true` or KONECT's `% asym`.
pub(super) fn declares_direction(line: &str) -> bool {
    if !is_comment(line.trim_start(), true) {
        return false;
    }
    let words = words(line);
    let words: Vec<_> = words.split(' ').collect();
    let Some(at) = words.iter().position(|word| ["directed", "asym", "digraph"].contains(word)) else { return false };
    let is_denied = words[..at].iter().any(|word| ["not", "non", "un", "no"].contains(word))
        || words.get(at + 1).is_some_and(|word| ["by", "false", "no", "0", "or"].contains(word));
    let is_about_graph =
        |word: &&str| ["graph", "multigraph", "network", "edge", "edges", "type", "weighted"].contains(word);
    !is_denied && (at == 0 || words.iter().any(is_about_graph))
}

/// Whether vertices have names such as `(0, 1)`, as networkx gives those of a grid. A tuple alone on a line is an edge.
pub(super) fn has_tuple_names(text: &str, layout: Option<FileFormat>) -> Read<bool> {
    let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| line.starts_with('(')).take(SAMPLE_ROWS);
    let paired: Vec<_> = lines.filter(|(_, line)| line.contains(") (") || line.contains(")\t(")).collect();
    let names: Vec<_> = paired
        .iter()
        .flat_map(|(_, line)| line.split('(').filter_map(|rest| rest.split_once(')')))
        .map(|(name, _)| name)
        .collect();
    let is_shared = names.iter().collect::<foldhash::HashSet<_>>().len() < names.len();
    match paired.first() {
        Some(&(line, _)) if !is_shared && layout.is_none() => at_line(
            line,
            format!(
                "each pair in brackets may be an edge or a vertex's name; write one edge on each line, or pass {} if \
             they are names",
                Hint::Format.set_to("edges")
            ),
        ),
        first => Ok(first.is_some()),
    }
}

/// The separator that splits the most lines. Of those that split nearly as many, the least ambiguous wins.
pub(super) fn separator(text: &str) -> Option<u8> {
    if let Some(declared) = declared_separator(text) {
        return Some(declared);
    }
    let unquoted = |line: &str| line.split('"').step_by(2).collect::<String>();
    let lines = text.lines().filter(|line| !line.trim().is_empty() && !is_comment(line.trim_start(), false));
    let lines: Vec<_> = lines.take(SAMPLE_ROWS).map(unquoted).collect();
    let splits = |separator: u8| {
        lines.iter().filter(|line| line.trim_end().trim_end_matches(';').contains(char::from(separator))).count()
    };
    // In `1 2 3,5`, `(1, 2)` and `a b {'x': 1, 'y': 2}` the comma is no separator.
    let only_seems_comma = |line: &&String| {
        let first = line.split(',').next().unwrap_or_default().trim();
        let is_numbers =
            first.split_whitespace().count() > 2 && first.split_whitespace().all(|word| word.parse::<i64>().is_ok());
        is_numbers || first.starts_with(['(', '[']) || first.contains('{')
    };
    let commas = if 2 * lines.iter().filter(only_seems_comma).count() > lines.len() { 0 } else { splits(b',') };
    let counts = SEPARATORS.map(|separator| (separator, if separator == b',' { commas } else { splits(separator) }));
    let most = counts.iter().map(|&(_, count)| count).max().unwrap_or(0);
    let spaced = lines.iter().filter(|line| line.split_whitespace().count() > 1).count();
    counts
        .into_iter()
        .find(|&(_, count)| count > 0 && 2 * count > most && 2 * count >= spaced.min(2 * most + 1))
        .map(|(separator, _)| separator)
}
