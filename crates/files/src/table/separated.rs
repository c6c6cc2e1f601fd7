//! Tables in CSV and its like, with the titles, rules and totals that spreadsheets put around them.

use std::cmp::Reverse;

use super::{Cell, IsHeader, MOST_COLUMNS, Row, Table, words};
use crate::read::FileError;
use crate::rows::{Rows, SEPARATORS, UnclosedQuote};

/// The header is sought in this many rows.
const TITLE_ROWS: usize = 20;
const MOST_FOOTERS: usize = 5;
const LONGEST_UNIT: usize = 24;

impl Table {
    /// If no row is a header, it only records the likeliest one, for the error.
    pub(super) fn read_separated(&mut self, text: &str, is_header: IsHeader<'_>) -> Result<(), FileError> {
        let top = |&separator: &u8| {
            records(text, separator).take(TITLE_ROWS).map_while(Result::ok).map(move |row| (separator, row))
        };
        let candidates: Vec<_> = SEPARATORS.iter().rev().flat_map(top).collect();
        let headers = candidates.iter().filter(|(_, row)| is_header(&names(row)));
        let Some((separator, header)) = headers.min_by_key(|(_, row)| (row.line, Reverse(row.cells.len()))) else {
            let widest = candidates.iter().rev().map(|(_, row)| row).max_by_key(|row| row.filled().count().min(2));
            if let Some(row) = widest {
                self.take_names_from(row);
            }
            return Ok(());
        };
        if header.filled().count() > MOST_COLUMNS {
            return Err(self.error(header.line, format_args!("a table may have {MOST_COLUMNS} columns; drop some")));
        }
        // With one column, a comma is part of its text.
        let separator = if header.cells.len() == 1 { b'\t' } else { *separator };
        self.separator = Some(separator);
        self.take_names_from(header);

        for row in records(text, separator) {
            let row = row.map_err(|error| FileError::new(&self.path, error))?;
            if row.line <= header.line || self.is_layout(&row) {
                continue;
            }
            if row.texts().skip(self.columns.len()).any(|cell| !cell.is_empty()) {
                let problem = "this row has more cells than the header; quote any cell that holds the separator";
                return Err(self.error(row.line, problem));
            }
            self.rows.push(row);
        }
        self.drop_remarks(is_header);
        Ok(())
    }

    fn take_names_from(&mut self, header: &Row) {
        self.columns = names(header);
        self.spellings = header.texts().take(MOST_COLUMNS).map(String::from).collect();
    }

    /// Whether it is a rule, the units under the header, or the header again.
    fn is_layout(&self, row: &Row) -> bool {
        let is_rule = |cell: &str| cell.len() > 2 && cell.chars().all(|c| "-:=".contains(c));
        let is_unit =
            |cell: &str| cell.starts_with(['(', '[']) && cell.ends_with([')', ']']) && cell.len() <= LONGEST_UNIT;
        let is_name = |(cell, column): (&str, &String)| cell.len() <= 4 * column.len() + 4 && words(cell) == *column;
        self.columns.len() > 1
            && (row.filled().all(is_rule)
                || (self.rows.is_empty() && row.filled().count() < self.columns.len() && row.filled().all(is_unit))
                || (row.cells.len() == self.columns.len() && row.texts().zip(&self.columns).all(is_name)))
    }

    /// Drops comments, and the totals and remarks under a table. A lone cell that is all that the reader needs is no remark.
    fn drop_remarks(&mut self, is_header: IsHeader<'_>) {
        let columns = &self.columns;
        let is_alone = |row: &Row| row.filled().count() == 1 && columns.len() > 1 && !is_header(&columns[..1]);
        let is_total = |row: &Row| {
            let asks_nothing = row.filled().all(|cell| !cell.contains(['?', '+', '=']));
            let names_a_total = |cell| ["total", "totals", "sum", "grand total"].contains(&words(cell).as_str());
            columns.len() > 1 && asks_nothing && row.filled().next().is_some_and(names_a_total)
        };
        let is_footer =
            |row: &&Row| is_total(row) || (is_alone(row) && row.get(0).contains(' ') && !row.get(0).contains('?'));
        let footers = self.rows.iter().rev().take_while(is_footer).take(MOST_FOOTERS);
        let first_footer = footers.last().map_or(usize::MAX, |row| row.line);
        let is_remark = |row: &mut Row| row.line >= first_footer || (row.get(0).starts_with('#') && is_alone(row));
        let dropped = self.rows.extract_if(.., is_remark);
        self.notes.extend(dropped.map(|row| format!("line {} is skipped as a total or a remark", row.line)));
    }
}

fn names(row: &Row) -> Vec<String> {
    row.texts().take(MOST_COLUMNS).map(words).collect()
}

/// The rows that hold anything.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Result<Row, UnclosedQuote>> {
    let mut rows = Rows::new(text, separator);
    let next = move || {
        let found = rows.next_row().transpose()?;
        Some(found.map(|(line, cells)| Row { line, cells: cells.iter().map(|cell| Cell::Text(cell.into())).collect() }))
    };
    std::iter::from_fn(next).filter(|row| !row.as_ref().is_ok_and(|row| row.filled().next().is_none()))
}
