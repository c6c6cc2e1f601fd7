//! The titles, rules and totals that people put around a table in a spreadsheet.

use super::{MOST_COLUMNS, Row, Table, WantedColumns, words};

/// The header is sought in this many rows.
pub(super) const TITLE_ROWS: usize = 20;
const MOST_FOOTERS: usize = 5;
const LONGEST_UNIT: usize = 24;

impl Table {
    /// For the error when no row is a header: takes the names of the first that has several.
    pub(super) fn take_likeliest_names<'r>(&mut self, rows: impl DoubleEndedIterator<Item = &'r Row>) {
        if let Some(row) = rows.rev().max_by_key(|row| row.filled().count().min(2)) {
            self.take_names_from(row);
        }
    }

    pub(super) fn take_names_from(&mut self, header: &Row) {
        self.columns = names(header);
        self.spellings = header.texts().take(MOST_COLUMNS).map(String::from).collect();
    }

    /// Whether it is a rule, the units under the header, or the header again.
    pub(super) fn is_layout(&self, row: &Row) -> bool {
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
    pub(super) fn drop_remarks(&mut self, wanted: &impl WantedColumns) {
        let columns = &self.columns;
        let is_alone = |row: &Row| row.filled().count() == 1 && columns.len() > 1 && !wanted.are_in(&columns[..1]);
        let may_end_in_remarks = !wanted.first_can_stand_alone(columns);
        let is_total = |row: &Row| {
            let asks_nothing = row.filled().all(|cell| !cell.contains(['?', '+', '=']));
            let names_a_total = |cell| ["total", "totals", "sum", "grand total"].contains(&words(cell).as_str());
            columns.len() > 1 && asks_nothing && row.filled().next().is_some_and(names_a_total)
        };
        let is_footer = |row: &&Row| {
            is_total(row)
                || (may_end_in_remarks && is_alone(row) && row.get(0).contains(' ') && !row.get(0).contains('?'))
        };
        let footers = self.rows.iter().rev().take_while(is_footer).take(MOST_FOOTERS);
        let first_footer = footers.last().map_or(usize::MAX, |row| row.line);
        let is_remark = |row: &mut Row| row.line >= first_footer || (row.get(0).starts_with('#') && is_alone(row));
        let remarks: Vec<_> = self.rows.extract_if(.., is_remark).collect();
        let note = |row: &Row| format!("{} is skipped as a total or a remark", self.position(row.line));
        self.notes = remarks.iter().map(note).collect();
    }
}

pub(super) fn names(row: &Row) -> Vec<String> {
    row.texts().take(MOST_COLUMNS).map(words).collect()
}
