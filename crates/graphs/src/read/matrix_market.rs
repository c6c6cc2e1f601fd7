//! Matrix Market: a square matrix, as its entries that are not zero or as all of them, column by column.

use foldhash::HashSet;

use super::Draft;
use super::error::{Read, at_line};
use super::numbers::spelt_plainly;

const BANNER: &str = "%%matrixmarket";

/// A row and a column, a value if the matrix is no mere pattern, and a line.
type Entry<'t> = ([u32; 2], Option<&'t str>, usize);

pub(super) fn starts(text: &str) -> bool {
    text.get(..BANNER.len()).is_some_and(|start| start.eq_ignore_ascii_case(BANNER))
}

pub(super) fn read(text: &str, draft: &mut Draft<'_>) -> Read {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let (line, banner) = lines.next().map_or((1, String::new()), |(line, banner)| (line, banner.to_lowercase()));
    let [
        BANNER,
        "matrix",
        layout @ ("coordinate" | "array"),
        "real" | "integer" | "pattern",
        symmetry @ ("general" | "symmetric"),
    ] = banner.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return at_line(line, "only a general or symmetric matrix of real numbers is a graph; export one of those");
    };
    let mut rows = lines
        .filter(|(_, row)| !row.starts_with('%'))
        .map(|(line, row)| (line, Vec::from_iter(row.split_whitespace())));
    let (size_line, size) = rows.next().unwrap_or((line, Vec::new()));
    if size.len() < 2 || size[0] != size[1] {
        return at_line(size_line, "a graph's matrix is square; give each vertex one row and one column");
    }
    draft.declare_numbered(size[0], text.len(), size_line)?;

    let order = draft.order() as u32;
    let is_half = symmetry == "symmetric";
    let mut places =
        (0..order).flat_map(|column| (if is_half { column } else { 0 }..order).map(move |row| [row, column]));
    let mut entries: Vec<Entry<'_>> = Vec::new();
    for (line, cells) in rows {
        match (layout, &cells[..]) {
            ("coordinate", [row, column, value @ ..]) if value.len() <= 1 => {
                entries.push(([draft.vertex(row, line)?, draft.vertex(column, line)?], value.first().copied(), line));
            }
            ("array", [value]) if let Some(place) = places.next() => {
                entries.extend((spelt_plainly(value) != "0").then_some((place, Some(*value), line)));
            }
            _ => {
                return at_line(
                    line,
                    "this is no entry of the matrix that the first lines describe; mend one or the other",
                );
            }
        }
    }
    let is_whole =
        if layout == "array" { places.next().is_none() } else { size.get(2) == Some(&&*entries.len().to_string()) };
    if !is_whole {
        return at_line(
            size_line,
            "the file has another number of entries than this; it may be cut short, so export it again",
        );
    }
    add_edges(&entries, is_half, draft)
}

/// A general matrix that equals its transpose has each edge twice.
fn add_edges(entries: &[Entry<'_>], is_half: bool, draft: &mut Draft<'_>) -> Read {
    let is_symmetric = || {
        let all: HashSet<_> = entries.iter().map(|&(ends, value, _)| (ends, value)).collect();
        entries.iter().all(|&([row, column], value, _)| all.contains(&([column, row], value)))
    };
    let lists_twice = !is_half && draft.options.directed != Some(true) && is_symmetric();
    draft.is_directed = Some(!is_half && !lists_twice);
    let mirrors = is_half && draft.options.directed == Some(true);
    for &([row, column], value, line) in entries.iter().filter(|([row, column], ..)| !lists_twice || row <= column) {
        for ends in [[row, column]].into_iter().chain((mirrors && row != column).then_some([column, row])) {
            draft.join(ends, line)?;
            if let Some(value) = value {
                draft.set_named("weight", value, line);
            }
        }
    }
    Ok(())
}
