//! Text in rows.

use thoughtloom_files::rows::{Cells, Rows};

use super::error::{Read, ReadError};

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
    pub has_tuple_names: bool,
}

/// Whether a line, or a line's first cell, starts a comment. `#rust,#go` is an edge.
pub(super) fn is_comment(start: &str, is_alone: bool) -> bool {
    let rest = start.strip_prefix(['#', '%']).or_else(|| start.strip_prefix("//"));
    rest.is_some_and(|rest| is_alone || rest.starts_with([' ', '#', '%']))
        || (start.len() <= 5 && start.starts_with("sep="))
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
