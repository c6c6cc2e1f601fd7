//! Rows with named columns, from CSV, TSV, JSON or JSON Lines as people save them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use serde_json::value::RawValue;
use thoughtloom_core::text::excerpt;
use thoughtloom_files::rows::{Rows, SEPARATORS, UnclosedQuote};
use thoughtloom_files::without_paste_marks;
use thoughtloom_runner::{Result, RunError};
use unicode_normalization::UnicodeNormalization;

use super::file;

/// The header is sought in this many rows.
const TITLE_ROWS: usize = 20;
const MOST_COLUMNS: usize = 1000;

pub(crate) struct Table<'p> {
    path: &'p Path,
    /// As [`words`].
    columns: Vec<String>,
    /// As the file has them.
    pub spellings: Vec<String>,
    pub rows: Vec<Row>,
    /// `None` for JSON.
    pub separator: Option<u8>,
    pub notes: Vec<String>,
}

pub(crate) struct Row {
    pub line: usize,
    /// `None` where JSON has null or nothing.
    cells: Vec<Option<String>>,
    /// The places of the cells that were arrays or objects, and are held as JSON.
    nested: Vec<usize>,
}

/// A column's name as lower-case words, with any unit or remark in round brackets after them.
pub(crate) fn words(name: &str) -> String {
    let plain = |text: &str| {
        let text: String = text.replace('#', " no ").nfkc().flat_map(char::to_lowercase).collect();
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    match name.split_once(['(', '[']).map(|(stem, remark)| (plain(stem), plain(remark))) {
        Some((stem, remark)) if !stem.is_empty() && !remark.is_empty() => format!("{stem} ({remark})"),
        _ => plain(name),
    }
}

/// The place of the one column of this name, or else of the one that has it before a remark.
pub(crate) fn place(columns: &[String], name: &str) -> Option<usize> {
    let all = |fits: &dyn Fn(&str) -> bool| (0..columns.len()).filter(|&at| fits(&columns[at])).collect::<Vec<_>>();
    match (&all(&|column| column == name)[..], &all(&|column| column.split(" (").next() == Some(name))[..]) {
        (&[only], _) | ([], &[only]) => Some(only),
        _ => None,
    }
}

impl Row {
    pub fn get(&self, column: usize) -> &str {
        self.cells
            .get(column)
            .and_then(Option::as_deref)
            .map_or("", |cell| cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')))
    }

    pub fn is_null(&self, column: usize) -> bool {
        self.cells.get(column).is_none_or(Option::is_none)
    }

    pub fn is_nested(&self, column: usize) -> bool {
        self.nested.contains(&column)
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.get(column)).filter(|cell| !cell.is_empty())
    }
}

impl<'p> Table<'p> {
    /// Reads a file whose header is the first row that `is_header` takes. `wanted` says what that row must name.
    pub fn read(path: &'p Path, wanted: &str, is_header: impl Fn(&[String]) -> bool) -> Result<Self> {
        Self::read_or_say(path, |_| wanted.into(), is_header)
    }

    /// The same, where what is `wanted` depends on the columns that were found.
    pub fn read_or_say(
        path: &'p Path,
        wanted: impl Fn(&[String]) -> String,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Self> {
        let text = file::text(path)?;
        let text = &*without_paste_marks(&text);
        let mut table = Self {
            path,
            columns: Vec::new(),
            spellings: Vec::new(),
            rows: Vec::new(),
            separator: None,
            notes: Vec::new(),
        };
        // JSON under a comment is still JSON, so that the error is about that line.
        let mut start = text.trim_start();
        while let Some((_, rest)) = start.split_once('\n').filter(|_| start.starts_with('#') || start.starts_with("//"))
        {
            start = rest.trim_start();
        }
        let is_json = start.strip_prefix('[').map_or(start, str::trim_start).starts_with(['{', ']']);
        if is_json {
            table.read_json(text, &is_header)?;
        } else {
            table.read_separated(text, &is_header)?;
        }
        if !is_header(&table.columns) {
            let found =
                if table.columns.is_empty() { "none".into() } else { excerpt(&table.spellings.join(", "), 200) };
            let wanted = wanted(&table.columns);
            return Err(RunError::in_file(path, format_args!("it needs {wanted}; the columns found are {found}")));
        }
        Ok(table)
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub fn error(&self, line: usize, problem: impl Display) -> RunError {
        RunError::in_file(self.path, format_args!("line {line}: {problem}"))
    }

    fn read_separated(&mut self, text: &str, is_header: impl Fn(&[String]) -> bool) -> Result {
        let names =
            |row: &Row| row.cells.iter().flatten().take(MOST_COLUMNS).map(|cell| words(cell)).collect::<Vec<_>>();
        let spellings = |row: &Row| row.filled().take(MOST_COLUMNS).map(String::from).collect();
        let top = |separator: &u8| {
            records(text, *separator)
                .take(TITLE_ROWS)
                .map_while(Result::ok)
                .map(|row| (*separator, row))
                .collect::<Vec<_>>()
        };
        let candidates: Vec<_> = SEPARATORS.iter().rev().flat_map(top).collect();
        let Some((separator, header)) =
            candidates.iter().filter(|(_, row)| is_header(&names(row))).min_by_key(|(_, row)| row.line)
        else {
            let widest = candidates.iter().rev().map(|(_, row)| row).max_by_key(|row| row.filled().count().min(2));
            self.columns = widest.map(names).unwrap_or_default();
            self.spellings = widest.map(spellings).unwrap_or_default();
            return Ok(());
        };
        if header.filled().count() > MOST_COLUMNS {
            return Err(self.error(header.line, format_args!("a table may have {MOST_COLUMNS} columns; drop some")));
        }
        self.columns = names(header);
        self.separator = Some(*separator);
        self.spellings = spellings(header);
        for row in records(text, *separator) {
            let row = row.map_err(|error| RunError::in_file(self.path, error))?;
            let is_rule = row.filled().all(|cell| cell.len() > 2 && cell.chars().all(|c| "-:=".contains(c)));
            let is_units = self.rows.is_empty()
                && row.filled().count() < self.columns.len()
                && row.filled().all(|cell| cell.starts_with(['(', '[']));
            if row.line <= header.line || is_rule || is_units || names(&row) == self.columns {
                continue;
            }
            if (self.columns.len()..row.cells.len()).any(|column| !row.get(column).is_empty()) {
                return Err(self.error(
                    row.line,
                    "this row has more cells than the header; quote any cell that holds the separator",
                ));
            }
            self.rows.push(row);
        }
        self.drop_remarks();
        Ok(())
    }

    /// Drops comments, and the totals and remarks that spreadsheets put under a table.
    fn drop_remarks(&mut self) {
        let is_alone = |row: &Row| row.filled().count() == 1 && self.columns.len() > 1;
        let is_total = |row: &Row| {
            let asks_nothing = row.filled().all(|cell| !cell.contains(['?', '+', '=']));
            asks_nothing
                && row
                    .filled()
                    .take(1)
                    .any(|cell| ["total", "totals", "sum", "grand total"].contains(&words(cell).as_str()))
        };
        let is_footer =
            |row: &&Row| is_total(row) || (is_alone(row) && row.get(0).contains(' ') && !row.get(0).contains('?'));
        let first_footer =
            self.rows.iter().rev().take_while(is_footer).take(5).last().map_or(usize::MAX, |row| row.line);
        let is_remark = |row: &mut Row| row.line >= first_footer || (is_alone(row) && row.get(0).starts_with('#'));
        let dropped: Vec<_> = self.rows.extract_if(.., is_remark).collect();
        self.notes.extend(dropped.iter().map(|row| format!("line {} is skipped as a total or a remark", row.line)));
    }

    /// An array of objects, objects one after another, one object that holds the array, or one with a column in each field.
    fn read_json(&mut self, text: &str, is_header: impl Fn(&[String]) -> bool) -> Result {
        let values: Result<Vec<&RawValue>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
        let values = values.map_err(|error| RunError::in_file(self.path, format_args!("{error}; mend the JSON")))?;
        let names = |object| fields(object).iter().flat_map(BTreeMap::keys).map(|name| words(name)).collect::<Vec<_>>();
        if let [only] = values[..]
            && is_header(&names(only))
        {
            return self.read_records(by_columns(only).unwrap_or_else(|| vec![(1, fields(only))]));
        }
        let wrapped = |only| {
            let mut lists = fields(only)?
                .into_values()
                .filter_map(elements)
                .filter(|list| list.first().is_some_and(|first| fields(first).is_some()));
            lists.next().filter(|_| lists.next().is_none())
        };
        let objects =
            if let [only] = values[..] { elements(only).or_else(|| wrapped(only)).unwrap_or(values) } else { values };
        let mut counted = 0;
        let mut line = 1;
        let with_line = |object: &'_ RawValue| {
            let offset = object.get().as_ptr().addr() - text.as_ptr().addr();
            line += text[std::mem::replace(&mut counted, offset)..offset].matches('\n').count();
            line
        };
        self.read_records(objects.iter().copied().map(with_line).zip(objects.iter().copied().map(fields)))
    }

    fn read_records<'t>(&mut self, records: impl IntoIterator<Item = Record<'t>>) -> Result {
        for (line, fields) in records {
            let mut row = Row { line, cells: Vec::new(), nested: Vec::new() };
            for (spelling, value) in
                fields.ok_or_else(|| self.error(line, "each record must be an object; mend this one"))?
            {
                let name = words(&spelling);
                let column = self.columns.iter().position(|known| *known == name).unwrap_or(self.columns.len());
                if column == MOST_COLUMNS {
                    return Err(self
                        .error(line, format_args!("the records may have {MOST_COLUMNS} different fields; drop some")));
                }
                if column == self.columns.len() {
                    self.columns.push(name);
                    self.spellings.push(spelling.to_string());
                }
                row.cells.resize(row.cells.len().max(column + 1), None);
                // A number stays as it is written, so that it keeps every digit.
                row.cells[column] = serde_json::from_str(value.get()).unwrap_or_else(|_| Some(value.get().into()));
                row.nested.extend(value.get().starts_with(['[', '{']).then_some(column));
            }
            self.rows.push(row);
        }
        Ok(())
    }
}

/// A line, and the fields of the object on it.
type Record<'t> = (usize, Option<BTreeMap<String, &'t RawValue>>);

/// The rows of a table that pandas wrote column by column, each by its number.
fn by_columns(table: &RawValue) -> Option<Vec<Record<'_>>> {
    let mut rows = BTreeMap::<usize, BTreeMap<_, _>>::new();
    for (name, column) in fields(table)? {
        let numbered =
            || fields(column)?.into_iter().map(|(number, cell)| Some((number.parse().ok()?, cell))).collect();
        let cells: Vec<(usize, _)> =
            elements(column).map(|cells| cells.into_iter().enumerate().collect()).or_else(numbered)?;
        for (row, cell) in cells {
            rows.entry(row).or_default().insert(name.clone(), cell);
        }
    }
    Some((1..).zip(rows.into_values().map(Some)).collect())
}

fn fields(value: &RawValue) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

/// The rows that hold anything.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Result<Row, UnclosedQuote>> {
    let mut rows = Rows::new(text, separator);
    let next = move || {
        let found = rows.next_row().transpose()?;
        Some(found.map(|(line, cells)| Row {
            line,
            cells: cells.iter().map(|cell| Some(cell.into())).collect(),
            nested: Vec::new(),
        }))
    };
    std::iter::from_fn(next).filter(|row| !row.as_ref().is_ok_and(|row| row.filled().next().is_none()))
}
