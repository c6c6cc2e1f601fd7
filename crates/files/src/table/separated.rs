//! Tables in CSV and its like.

use std::cmp::Reverse;

use super::layout::{TITLE_ROWS, names};
use super::{Cell, MOST_COLUMNS, Row, Table, WantedColumns};
use crate::read::FileError;
use crate::rows::{Rows, SEPARATORS, UnclosedQuote};

impl Table {
    /// If no row is a header, it only records the likeliest one, for the error.
    pub(super) fn read_separated(&mut self, text: &str, wanted: &impl WantedColumns) -> Result<(), FileError> {
        let top = |&separator: &u8| {
            records(text, separator).take(TITLE_ROWS).map_while(Result::ok).map(move |row| (separator, row))
        };
        let candidates: Vec<_> = SEPARATORS.iter().rev().flat_map(top).collect();
        let headers = candidates.iter().filter(|(_, row)| wanted.are_in(&names(row)));
        let Some((separator, header)) = headers.min_by_key(|(_, row)| (row.line, Reverse(row.cells.len()))) else {
            self.take_likeliest_names(candidates.iter().map(|(_, row)| row));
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
        self.drop_remarks(wanted);
        Ok(())
    }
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
