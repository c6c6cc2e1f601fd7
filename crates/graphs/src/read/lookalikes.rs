//! Formats that are not read, and that would pass for an edge list and give another graph.

use thoughtloom_hints::Hint;

use super::error::{Read, ReadError, at_line};
use super::numbers::is_number;
use super::table::{Row, SAMPLE_ROWS, Table};

/// Refuses those that announce themselves.
pub(super) fn check_openings(text: &str) -> Read {
    let openings = ["p edge ", "p sp ", "p max ", "p col ", ">>graph6", ">>sparse6", "*vertices"];
    let is_opening = |line: &str| openings.iter().any(|opening| line.to_lowercase().starts_with(opening));
    if konect_format(text) == Some("bip") {
        return at_line(
            1,
            "each side of a KONECT bipartite graph is numbered from 1; give one side's names a prefix, and delete this line",
        );
    }
    match text.lines().take(SAMPLE_ROWS).position(is_opening) {
        Some(at) if text.lines().nth(at).is_some_and(|line| line.starts_with('*')) => {
            at_line(at + 1, "a Pajek file starts here; delete the lines above, or start each with %")
        }
        Some(at) => at_line(at + 1, "DIMACS and graph6 files are not read; export an edge list or GraphML"),
        None => Ok(()),
    }
}

/// The first word of a KONECT file, which says what kind of graph it holds.
pub(super) fn konect_format(text: &str) -> Option<&str> {
    let word = text.lines().next()?.strip_prefix('%')?.split_whitespace().next()?;
    ["sym", "asym", "bip"].contains(&word).then_some(word)
}

/// Refuses those that show only in the shape of their rows.
pub(super) fn check_shape(table: &Table<'_>, sample: &[Row]) -> Read {
    let name = match table.separator {
        Some(_) => return Ok(()),
        None if is_metis(table, sample)? => "METIS",
        None if is_lgl(table.text, sample) => "LGL",
        None if is_tgf(table.text) => "TGF",
        None if is_multiline(sample) => "networkx's multiline adjacency list",
        None => return Ok(()),
    };
    Err(ReadError(format!(
        "this looks like {name}, which is not read; export an edge list or GraphML, or pass {} if it is one",
        Hint::Format.set_to("edges")
    )))
}

/// The counts of vertices and edges, and then a row of neighbours for each vertex, so that each edge is there twice.
fn is_metis(table: &Table<'_>, sample: &[Row]) -> Read<bool> {
    let Some(first) = sample.first() else { return Ok(false) };
    let counts: Vec<usize> = first.cells.iter().map_while(|cell| cell.parse().ok()).collect();
    let (&[order, size] | &[order, size, 0 | 1]) = &counts[..] else { return Ok(false) };
    let cells_an_edge = if counts.get(2) == Some(&1) { 4 } else { 2 };
    let mut rows = 0;
    let mut cells = 0;
    let mut pairs = Vec::new();
    table.scan(|line, row| {
        if line > first.line {
            rows += 1;
            cells += row.len();
            if row.len() == 2 {
                pairs.push([0, 1].map(|at| row[at].parse().unwrap_or(0)));
            }
        }
        Ok(rows <= order)
    })?;
    // Pairs alone are more likely the edges that contest files list after the same two counts.
    let is_edges = pairs.len() == rows && !lists_each_neighbour_back(&pairs);
    Ok(rows > 1 && rows <= order && Some(cells) == size.checked_mul(cells_an_edge) && !is_edges)
}

/// Whether each row could be the two neighbours of the vertex of its number. A triangle is the same either way.
fn lists_each_neighbour_back(rows: &[[usize; 2]]) -> bool {
    let lists = |vertex: usize, other| {
        vertex.checked_sub(1).and_then(|at| rows.get(at)).is_some_and(|row| row.contains(&other))
    };
    rows.len() > 3
        && (1..).zip(rows).all(|(vertex, row)| row.iter().all(|&other| other != vertex && lists(other, vertex)))
}

/// `# a` for each vertex, and then its neighbours on lines of their own, each with any weight.
fn is_lgl(text: &str, sample: &[Row]) -> bool {
    let is_heading = |line: &str| line.strip_prefix("# ").is_some_and(|name| name.split_whitespace().count() == 1);
    let headings: Vec<_> =
        text.lines().take(2 * SAMPLE_ROWS).filter(|line| is_heading(line)).map(|line| line[2..].trim()).collect();
    let is_neighbour =
        |row: &Row| matches!(&row.cells[..], [_]) || matches!(&row.cells[..], [_, weight] if is_number(weight));
    let shows_it = |row: &Row| headings.contains(&row.cells[0].as_str()) || !is_number(&row.cells[0]);
    is_heading(text.trim_start().lines().next().unwrap_or_default())
        && sample.iter().all(is_neighbour)
        && sample.iter().any(shows_it)
}

/// A line for each vertex with its label, a `#` alone, and then edges among those vertices.
fn is_tgf(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut vertices = foldhash::HashSet::default();
    let mut above = lines.by_ref().take_while(|&line| line != "#");
    if !above.all(|line| !line.starts_with('#') && vertices.insert(line.split_whitespace().next())) {
        return false;
    }
    let mut ends = lines.flat_map(|line| line.split_whitespace().take(2)).peekable();
    ends.peek().is_some() && ends.all(|end| vertices.contains(&Some(end)))
}

/// A vertex and its degree, and then a line for each neighbour, alone or with a dictionary.
fn is_multiline(sample: &[Row]) -> bool {
    let has_dictionary = sample.iter().any(|row| matches!(&row.cells[..], [_, values] if values.starts_with('{')));
    let is_neighbour = |row: &Row| row.cells.len() == 1;
    // The sample may end within the last block.
    let blocks: Vec<_> = sample.chunk_by(|_, next| is_neighbour(next)).collect();
    let has_its_degree =
        |block: &&[Row]| matches!(&block[0].cells[..], [_, degree] if degree.parse() == Ok(block.len() - 1));
    let whole_blocks = &blocks[..blocks.len().saturating_sub(1)];
    has_dictionary || (whole_blocks.iter().any(|block| block.len() > 1) && whole_blocks.iter().all(has_its_degree))
}
