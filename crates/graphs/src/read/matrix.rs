//! An adjacency matrix, with or without labels on its rows and columns.

use foldhash::HashMap;
use thoughtloom_hints::Hint;

use super::edge_list::is_total;
use super::error::{Read, ReadError, at_line, quote};
use super::numbers::{is_number, spelt_plainly};
use super::table::{Row, SAMPLE_ROWS, Table};
use super::{Draft, edge_list};
use crate::names::tidy_name;

const BLANKS: [&str; 5] = ["", "-", ".", "no", "false"];
/// Edges, unless the matrix also has numbers for them: then an `x` crosses a cell out.
const TICKS: [&str; 5] = ["x", "✓", "✔", "yes", "true"];
const INFINITIES: [&str; 6] = ["inf", "infinity", "∞", "nan", "na", "n/a"];

struct Matrix<'r> {
    labels: Vec<String>,
    /// Each vertex's row, and the place of its column.
    rows: Vec<&'r Row>,
    columns: Vec<usize>,
    is_labelled: bool,
}

fn is_one_of(marks: &[&str], cell: &str) -> bool {
    marks.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

fn is_zero(cell: &str) -> bool {
    cell == "0" || spelt_plainly(cell) == "0"
}

fn is_entry(cell: &str) -> bool {
    is_number(cell) || is_one_of(&BLANKS, cell) || is_one_of(&TICKS, cell) || is_one_of(&INFINITIES, cell)
}

/// Whether the table is a matrix. A small square of numbers may also be a list of weighted edges.
pub(super) fn recognise(table: &Table<'_>, sample: &[Row], draft: &Draft<'_>) -> Read<bool> {
    let widest = sample.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let names_ends = sample.iter().take(20).any(|row| edge_list::named_ends(row, None).is_some()) && widest < 5;
    if names_ends || draft.options.ends.is_some() || (sample.len() == SAMPLE_ROWS && widest < SAMPLE_ROWS / 2) {
        return Ok(false);
    }
    let rows = table.rows(2 * widest + SAMPLE_ROWS)?;
    let Some(matrix) = Matrix::find(&rows) else { return Ok(is_meant_as_matrix(&rows)) };
    let is_empty = |cell: &str| is_zero(cell) || !is_number(cell);
    let has_empty_diagonal = (0..matrix.rows.len()).all(|at| is_empty(matrix.cell(at, at)));
    let is_binary = matrix.cells().all(|cell| is_zero(cell) || cell == "1");
    let is_full_square = matrix.rows.len() > 4 && matrix.cells().all(|cell| !cell.is_empty());
    let is_all_entries = matrix.cells().all(is_entry);
    let is_numbered_by_chance =
        matrix.is_labelled && matrix.labels.len() < 4 && matrix.labels.iter().all(|label| is_number(label));
    Ok(if matrix.is_labelled && !is_numbered_by_chance {
        is_all_entries || matrix.labels.len() > 2
    } else {
        is_all_entries && (has_empty_diagonal || is_binary || is_full_square)
    })
}

pub(super) fn read(rows: &[Row], draft: &mut Draft<'_>) -> Read {
    let matrix = Matrix::find(rows).ok_or_else(|| {
        let unmatched = unmatched_label(rows).map(|label| format!(": {} is not both a row and a column", quote(label)));
        ReadError(format!(
            "this is not a square matrix{}; give each vertex one row and one column",
            unmatched.unwrap_or_default()
        ))
    })?;
    for label in &matrix.labels {
        draft.declare(label);
    }
    if !matrix.is_labelled {
        draft.notes.push("the matrix has no labels, so its vertices are numbered from 1".into());
    }
    let places = || matrix.places();
    if let Some((row, column)) = places().find(|&(row, column)| !is_entry(matrix.cell(row, column))) {
        return at_line(
            matrix.rows[row].line,
            format_args!("{} is not a number; write 0 for no edge", quote(matrix.cell(row, column))),
        );
    }
    // Where infinity stands for no edge, a zero off the diagonal is an edge that costs nothing.
    let zero_is_edge =
        places().any(|(row, column)| row != column && is_one_of(&INFINITIES[..3], matrix.cell(row, column)));
    let has_amounts = matrix.cells().any(|cell| is_number(cell) && !is_zero(cell));
    let is_tick = |row, column| row != column && !has_amounts && is_one_of(&TICKS, matrix.cell(row, column));
    let edge = |row: usize, column: usize| {
        Some(if is_tick(row, column) { "1" } else { matrix.cell(row, column) })
            .filter(|cell| is_number(cell) && (!is_zero(cell) || (zero_is_edge && row != column)))
    };
    let is_half_blank = |is_lower: bool| {
        places().all(|(row, column)| row == column || (row > column) != is_lower || matrix.cell(row, column).is_empty())
    };
    let is_symmetric =
        places().all(|(row, column)| edge(row, column).map(spelt_plainly) == edge(column, row).map(spelt_plainly));
    let is_directed = !is_symmetric && !is_half_blank(true) && !is_half_blank(false);
    if is_directed && draft.options.directed.is_none() {
        draft.notes.push(format!(
            "the matrix is not symmetric, so each edge runs from its row to its column; {} overrules that",
            Hint::Directed.set_to(false)
        ));
    }
    draft.is_directed = Some(is_directed);
    let lists_twice = is_symmetric && draft.options.directed != Some(true);
    let is_weighted = places().filter_map(|(row, column)| edge(row, column)).any(|cell| spelt_plainly(cell) != "1");
    for (row, column) in places().filter(|(row, column)| !lists_twice || row <= column) {
        let (Some(cell), line) = (edge(row, column), matrix.rows[row].line) else { continue };
        draft.join([row as u32, column as u32], line)?;
        if is_weighted {
            draft.set_named("weight", cell, line);
        }
    }
    Ok(())
}

impl<'r> Matrix<'r> {
    /// The matrix in these rows, under any titles.
    fn find(rows: &'r [Row]) -> Option<Self> {
        let is_footer =
            |row: &&Row| (row.cells.len() == 1 && row.cells[0].contains(' ')) || row.filled().take(1).any(is_total);
        let rows = &rows[..rows.len() - rows.iter().rev().take_while(is_footer).count()];
        let titles = rows.iter().take(10).take_while(|row| !row.filled().all(is_entry)).count();
        (0..=titles).find_map(|skipped| {
            let (header, body) = rows[skipped..].split_first()?;
            let label_columns = [0, 1, 2, body.iter().map(|row| row.cells.len() - 1).max()?];
            let mut attempts = [false, true].into_iter().flat_map(|any_case| label_columns.map(|at| (at, any_case)));
            attempts
                .find_map(|(label_at, any_case)| Self::labelled(header, body, label_at, any_case))
                .or_else(|| Self::headed(header, body))
                .or_else(|| Self::bare(&rows[skipped..]))
        })
    }

    /// A matrix whose rows and columns have the same labels, in any order. Totals and remarks may stand beside it.
    fn labelled(header: &'r Row, body: &'r [Row], label_at: usize, any_case: bool) -> Option<Self> {
        let key = |label: &str| if any_case { tidy_name(label).to_lowercase() } else { tidy_name(label).into() };
        let mut by_label: HashMap<_, _> =
            body.iter().map(|row| Some((key(row.cells.get(label_at)?), row))).collect::<Option<_>>()?;
        // R and aligned text leave the corner out.
        let shift = usize::from(label_at == 0 && by_label.contains_key(&key(&header.cells[0])));
        let mut columns = Vec::new();
        let mut rows = Vec::new();
        for (at, name) in (shift..).zip(&header.cells).filter(|&(at, _)| at != label_at) {
            let has_numbers = || is_number(name) || body.iter().any(|row| is_number(cell(row, at)));
            match by_label.remove(&key(name)) {
                Some(row) => {
                    columns.push(at);
                    rows.push(row);
                }
                None if has_numbers() && !is_total(name) => return None,
                None => {}
            }
        }
        let labels: Vec<String> = rows.iter().map(|row| tidy_name(cell(row, label_at)).into()).collect();
        // In a bare matrix, the first row and column can look like labels.
        let is_chance = shift == 0 && is_number(cell(header, label_at)) && !(rows.len() > 2 && counts_from(1, &labels));
        let width = (header.cells.len() + shift).max(label_at + 1);
        let fits = rows.len() == body.len() && rows.len() > 1 && rows.iter().all(|row| row.cells.len() <= width);
        (fits && !is_chance).then_some(Self { labels, rows, columns, is_labelled: true })
    }

    /// A matrix with labels on its columns alone, which its rows follow.
    fn headed(header: &'r Row, body: &'r [Row]) -> Option<Self> {
        let labels: Vec<String> = header.cells.iter().map(|label| tidy_name(label).into()).collect();
        let is_distinct = labels.iter().collect::<foldhash::HashSet<_>>().len() == body.len();
        let is_header =
            !labels.iter().any(|label| is_number(label)) || counts_from(0, &labels) || counts_from(1, &labels);
        let has_empty_diagonal = body.iter().enumerate().all(|(at, row)| is_zero(cell(row, at)));
        let is_numbers = body.iter().flat_map(|row| &row.cells).all(|cell| is_entry(cell));
        let fits = labels.len() == body.len()
            && is_distinct
            && is_header
            && is_numbers
            && (has_empty_diagonal || body.len() > 4);
        Self::bare(body).filter(|_| fits).map(|bare| Self { labels, is_labelled: true, ..bare })
    }

    fn bare(rows: &'r [Row]) -> Option<Self> {
        let order = rows.len();
        let is_square = order > 1 && rows.iter().all(|row| row.cells.len() == order && is_entry(&row.cells[0]));
        is_square.then(|| Self {
            labels: (1..=order).map(|number| number.to_string()).collect(),
            rows: rows.iter().collect(),
            columns: (0..order).collect(),
            is_labelled: false,
        })
    }

    fn cell(&self, row: usize, column: usize) -> &'r str {
        cell(self.rows[row], self.columns[column])
    }

    /// Each row and column.
    fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let order = self.rows.len();
        (0..order).flat_map(move |row| (0..order).map(move |column| (row, column)))
    }

    fn cells(&self) -> impl Iterator<Item = &'r str> {
        self.places().map(|(row, column)| self.cell(row, column))
    }
}

fn cell(row: &Row, at: usize) -> &str {
    row.cells.get(at).map_or("", String::as_str)
}

fn counts_from(first: usize, labels: &[String]) -> bool {
    (first..).zip(labels).all(|(number, label)| *label == number.to_string())
}

/// Whether the table is numbers, with columns that are named like its rows.
fn is_meant_as_matrix(rows: &[Row]) -> bool {
    let Some((header, body)) = rows.split_first() else { return false };
    let is_numbers = body.iter().flat_map(|row| &row.cells[1..]).all(|cell| is_entry(cell));
    let shared = header.filled().filter(|name| body.iter().any(|row| row.cells[0] == *name));
    let shared_words = shared.clone().filter(|name| !is_number(name)).count();
    if header.cells[0].is_empty() {
        is_numbers && (shared.count() > 1 || (shared_words == 1 && header.cells.len() == body.len() + 1))
    } else {
        is_numbers && shared_words > 1 && header.cells.len() > 2
    }
}

/// A row's label that heads no column, or else a column's that heads no row.
fn unmatched_label(rows: &[Row]) -> Option<&str> {
    let (header, body) = rows.split_first()?;
    let mut of_rows = body.iter().map(|row| row.cells[0].as_str());
    let of_column =
        header.cells[1..].iter().map(String::as_str).find(|name| !of_rows.clone().any(|label| label == *name));
    of_rows.find(|label| !header.filled().any(|name| name == *label)).or(of_column).filter(|label| !is_number(label))
}
