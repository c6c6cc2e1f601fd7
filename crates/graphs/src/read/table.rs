//! Text in rows: finding its separator, and whether it lists edges, a matrix or neighbours.

use thoughtloom_files::rows::{Cells, Rows, SEPARATORS, declared_separator};
use thoughtloom_hints::Hint;

use super::draft::words;
use super::{Draft, FileFormat, Read, ReadError, adjacency_list, at_line, edge_list, lookalikes, matrix};

/// The layout is judged from this many rows.
pub(super) const SAMPLE_ROWS: usize = 64;

/// A line's cells, without the empty ones at its end. There is at least one.
#[derive(Debug, Clone)]
pub(super) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }
}

pub(super) struct Table<'t> {
    pub text: &'t str,
    /// `None` for white space.
    pub separator: Option<u8>,
    has_tuple_names: bool,
}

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
fn declares_direction(line: &str) -> bool {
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
fn has_tuple_names(text: &str, layout: Option<FileFormat>) -> Read<bool> {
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

/// Whether a line, or a line's first cell, starts a comment. `#rust,#go` is an edge.
pub(super) fn is_comment(start: &str, is_alone: bool) -> bool {
    let rest = start.strip_prefix(['#', '%']).or_else(|| start.strip_prefix("//"));
    rest.is_some_and(|rest| is_alone || rest.starts_with([' ', '#', '%']))
        || (start.len() <= 5 && start.starts_with("sep="))
}

/// The separator that splits the most lines. Of those that split nearly as many, the least ambiguous wins.
fn separator(text: &str) -> Option<u8> {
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

impl Table<'_> {
    /// The first rows that hold anything.
    pub fn rows(&self, limit: usize) -> Read<Vec<Row>> {
        let mut rows = Vec::new();
        self.scan(|line, cells| {
            let mut cells: Vec<String> = cells.iter().map(|cell| cell.trim().into()).collect();
            cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
            rows.push(Row { line, cells });
            Ok(rows.len() < limit)
        })?;
        Ok(rows)
    }

    /// Gives each row that holds anything to `visit`, with its line, for as long as that returns true.
    pub fn scan(&self, mut visit: impl FnMut(usize, &Cells) -> Read<bool>) -> Read {
        let mut record = Cells::new();
        let mut offer = |line: usize, record: &Cells| {
            // Markdown rules its tables with dashes.
            let is_blank = record.as_slice().chars().all(|c| c.is_whitespace() || "-:=+".contains(c));
            let is_comment = record
                .get(0)
                .is_some_and(|first| is_comment(first.trim_start(), record.len() == 1 || self.separator.is_none()));
            if is_blank || is_comment { Ok(true) } else { visit(line, record) }
        };
        let Some(separator) = self.separator else {
            for (number, line) in (1..).zip(self.text.lines()) {
                split_words(line, self.has_tuple_names, &mut record);
                if !offer(number, &record)? {
                    break;
                }
            }
            return Ok(());
        };
        let mut rows = Rows::new(self.text, separator);
        while let Some((line, cells)) = rows.next_row().map_err(|error| ReadError(error.to_string()))? {
            if !offer(line, cells)? {
                break;
            }
        }
        Ok(())
    }
}

pub(super) fn unquote(cell: &str) -> &str {
    ['"', '\''].iter().find_map(|&mark| cell.strip_prefix(mark)?.strip_suffix(mark)).unwrap_or(cell)
}

/// Splits at white space, keeping quoted names and networkx's `{…}` whole, and dropping a final comment.
pub(super) fn split_words(line: &str, has_tuple_names: bool, words: &mut Cells) {
    words.clear();
    let line = line.trim().trim_end_matches([';', ',']);
    let tuple =
        line.strip_prefix(['(', '[']).and_then(|inner| inner.strip_suffix([')', ']'])).filter(|_| !has_tuple_names);
    let is_gap = |c: char| c.is_whitespace() || (tuple.is_some() && c == ',');
    let mut rest = tuple.unwrap_or(line).trim_start_matches(is_gap);
    while let Some(first) = rest.chars().next().filter(|&first| first != '#' || words.is_empty()) {
        let closing = match first {
            '"' | '\'' => rest[1..].find(first).map(|at| at + 2),
            '(' if has_tuple_names => rest.find(')').map(|at| at + 1),
            _ => None,
        };
        let word = &rest[..rest.find(is_gap).unwrap_or(rest.len())];
        let arrow = ["<->", "-->", "->", "--"]
            .iter()
            .find_map(|arrow| word.find(arrow).map(|at| if at == 0 { arrow.len() } else { at }));
        let end = if first == '{' { rest.len() } else { closing.or(arrow).unwrap_or(word.len()) };
        words.push_field(unquote(rest[..end].trim_end_matches(':')));
        rest = rest[end..].trim_start_matches(is_gap);
    }
}
