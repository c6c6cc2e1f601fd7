//! An adjacency matrix, with or without labels on its rows and columns.

use foldhash::HashMap;

use super::draft::tidy_name;
use super::numbers::is_number;
use super::table::{Row, SAMPLE_ROWS, Table};
use super::{Draft, Read, ReadError, at_line, edge_list, quote};

const BLANKS: [&str; 4] = ["", "-", ".", "x"];
const INFINITIES: [&str; 6] = ["inf", "infinity", "∞", "nan", "na", "n/a"];

struct Matrix<'r> {
    labels: Vec<String>,
    /// Each vertex's row: its line and its cells.
    rows: Vec<(usize, &'r [String])>,
    is_labelled: bool,
}

fn is_one_of(marks: &[&str], cell: &str) -> bool {
    marks.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

fn is_zero(cell: &str) -> bool {
    cell.contains('0') && cell.chars().all(|c| "0.,-+eE".contains(c))
}

fn is_entry(cell: &str) -> bool {
    is_number(cell) || is_one_of(&BLANKS, cell) || is_one_of(&INFINITIES, cell)
}

/// Whether the table is a matrix. A small square of numbers may also be a list of weighted edges.
pub(super) fn recognise(table: &Table<'_>, sample: &[Row], draft: &Draft<'_>) -> Read<bool> {
    let widest = sample.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let names_ends = sample.iter().take(20).any(|row| edge_list::named_ends(row, None).is_some()) && widest < 5;
    if names_ends || draft.options.ends.is_some() || (sample.len() == SAMPLE_ROWS && widest < SAMPLE_ROWS / 2) {
        return Ok(false);
    }
    let rows = table.rows(2 * widest + SAMPLE_ROWS)?;
    let Some(matrix) = Matrix::find(&rows) else { return Ok(false) };
    let is_empty = |cell: &str| is_zero(cell) || !is_number(cell);
    let has_empty_diagonal = (0..matrix.rows.len()).all(|at| is_empty(matrix.cell(at, at)));
    let is_binary = matrix.rows.iter().flat_map(|(_, cells)| *cells).all(|cell| is_zero(cell) || cell == "1");
    let is_full_square = matrix.rows.len() > 4 && matrix.rows.iter().all(|(_, cells)| cells.len() == matrix.rows.len());
    let is_all_entries = matrix.rows.iter().flat_map(|(_, cells)| *cells).all(|cell| is_entry(cell));
    let is_numbered_by_chance =
        matrix.is_labelled && matrix.labels.len() < 4 && matrix.labels.iter().all(|label| is_number(label));
    Ok(match matrix.is_labelled && !is_numbered_by_chance {
        true => is_all_entries || matrix.labels.len() > 2,
        false => is_all_entries && (has_empty_diagonal || is_binary || is_full_square),
    })
}

pub(super) fn read(rows: &[Row], draft: &mut Draft<'_>) -> Read {
    let matrix = Matrix::find(rows)
        .ok_or_else(|| ReadError("this is not a square matrix; give each vertex one row and one column".into()))?;
    let order = matrix.labels.len();
    matrix.labels.iter().for_each(|label| _ = draft.declare(label));
    if !matrix.is_labelled {
        draft.notes.push("the matrix has no labels, so its vertices are numbered from 1".into());
    }
    let places = || (0..order).flat_map(|row| (0..order).map(move |column| (row, column)));
    if let Some((row, column)) = places().find(|&(row, column)| !is_entry(matrix.cell(row, column))) {
        return at_line(
            matrix.rows[row].0,
            format_args!("{} is not a number; write 0 for no edge", quote(matrix.cell(row, column))),
        );
    }
    // Where infinity stands for no edge, a zero off the diagonal is an edge that costs nothing.
    let zero_is_edge =
        places().any(|(row, column)| row != column && is_one_of(&INFINITIES[..3], matrix.cell(row, column)));
    let edge = |row: usize, column: usize| {
        Some(matrix.cell(row, column))
            .filter(|cell| is_number(cell) && (!is_zero(cell) || (zero_is_edge && row != column)))
    };
    let is_half_blank = |is_lower: bool| {
        places().all(|(row, column)| row == column || (row > column) != is_lower || matrix.cell(row, column).is_empty())
    };
    let is_symmetric =
        places().all(|(row, column)| edge(row, column).map(tidy_name) == edge(column, row).map(tidy_name));
    let is_directed = !is_symmetric && !is_half_blank(true) && !is_half_blank(false);
    if is_directed && draft.options.directed.is_none() {
        draft.notes.push(
            "the matrix is not symmetric, so each edge runs from its row to its column; --undirected overrules that"
                .into(),
        );
    }
    draft.is_directed = Some(is_directed);
    let lists_twice = is_symmetric && draft.options.directed != Some(true);
    let is_weighted = places().filter_map(|(row, column)| edge(row, column)).any(|cell| tidy_name(cell) != "1");
    for (row, column) in places().filter(|(row, column)| !lists_twice || row <= column) {
        let (Some(cell), line) = (edge(row, column), matrix.rows[row].0) else { continue };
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
        let is_footer = |row: &&Row| row.cells.len() == 1 && row.cells[0].contains(' ');
        let rows = &rows[..rows.len() - rows.iter().rev().take_while(is_footer).count()];
        let titles = rows.iter().take(10).take_while(|row| !row.filled().all(is_entry)).count();
        (0..=titles).find_map(|skipped| Self::labelled(&rows[skipped..]).or_else(|| Self::bare(&rows[skipped..])))
    }

    fn labelled(rows: &'r [Row]) -> Option<Self> {
        let (header, body) = rows.split_first()?;
        let labels: Vec<String> = header.cells[header.cells.len().checked_sub(body.len())?..]
            .iter()
            .map(|label| tidy_name(label).into())
            .collect();
        let (order, corner) = (labels.len(), header.cells.len() - labels.len());
        let label_at = corner.saturating_sub(1);
        let counts_from =
            |first| (first..).zip(&labels).all(|(number, label): (usize, _)| *label == number.to_string());
        // In a bare matrix, the first row and column can look like labels.
        if corner > 0 && is_number(&header.cells[label_at]) && !(order > 2 && counts_from(1)) {
            return None;
        }
        let mut by_label: HashMap<_, _> = body
            .iter()
            .filter_map(|row| Some((tidy_name(row.cells.get(label_at)?), (row.line, &row.cells[label_at + 1..]))))
            .collect();
        let by_rows: Option<Vec<_>> = labels.iter().map(|label| by_label.remove(label.as_str())).collect();
        // Without labels on the rows, they follow the columns' order.
        let by_order = || {
            let is_distinct = labels.iter().collect::<foldhash::HashSet<_>>().len() == order;
            let fits = body.iter().all(|row| row.cells.len() == order && row.cells.iter().all(|cell| is_entry(cell)));
            let has_empty_diagonal =
                body.iter().enumerate().all(|(at, row)| row.cells.get(at).is_some_and(|cell| is_zero(cell)));
            let is_header = !labels.iter().any(|label| is_number(label)) || counts_from(0) || counts_from(1);
            (corner == 0 && is_distinct && fits && is_header && (has_empty_diagonal || order > 4))
                .then(|| body.iter().map(|row| (row.line, &row.cells[..])).collect())
        };
        let rows = by_rows
            .or_else(by_order)
            .filter(|rows: &Vec<(usize, &[String])>| order > 1 && rows.iter().all(|(_, cells)| cells.len() <= order))?;
        Some(Self { labels, rows, is_labelled: true })
    }

    fn bare(rows: &'r [Row]) -> Option<Self> {
        let order = rows.len();
        let is_square = order > 1 && rows.iter().all(|row| row.cells.len() == order);
        let labels = (1..=order).map(|number| number.to_string()).collect();
        is_square.then(|| Self {
            labels,
            rows: rows.iter().map(|row| (row.line, &row.cells[..])).collect(),
            is_labelled: false,
        })
    }

    fn cell(&self, row: usize, column: usize) -> &'r str {
        self.rows[row].1.get(column).map_or("", String::as_str)
    }
}
