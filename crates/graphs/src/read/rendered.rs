//! Our four representations, read back. See `render.rs` for how they are written.

use std::ops::Range;

use super::Draft;
use super::adjacency_list::{ListedEdge, settle};
use super::error::{Read, at_line};
use super::options::ReadOptions;
use crate::{Graph, Representation, Vertex};

const OPENINGS: [&str; 2] = ["This is an undirected graph with ", "This is a directed graph with "];

pub(super) fn starts(text: &str) -> bool {
    OPENINGS.iter().any(|opening| text.starts_with(opening))
}

/// A graph in one of our representations inside a longer text: the graph, its representation, and where it stands.
///
/// `None` if the text holds no such graph.
pub fn find_in_text(text: &str) -> Option<Read<(Graph, Representation, Range<usize>)>> {
    let start = OPENINGS.iter().filter_map(|opening| text.find(opening)).min()?;
    let options = ReadOptions::default();
    let mut draft = Draft::new(&options);
    Some(read_one(&text[start..], &mut draft).and_then(|(mut representation, mut length)| {
        // Further graphs straight after it are the same one in the other representations.
        while starts(text[start + length..].trim_start()) {
            length += read_one(&text[start + length..], &mut Draft::new(&options))?.1;
            representation = Representation::All;
        }
        Ok((draft.finish()?.0, representation, start..start + length))
    }))
}

pub(super) fn read(text: &str, draft: &mut Draft<'_>) -> Read {
    let (_, length) = read_one(text, draft)?;
    let rest = text[length..].trim_start();
    if rest.is_empty() || starts(rest) {
        Ok(())
    } else {
        at_line(
            text[..text.len() - rest.len()].matches('\n').count() + 1,
            "there is more than the first line announces; mend its counts",
        )
    }
}

/// Reads one graph from the start of the text, and gives its representation and its length in bytes.
fn read_one(text: &str, draft: &mut Draft<'_>) -> Read<(Representation, usize)> {
    let mut lines = Lines { text, offset: 0, number: 0 };
    let header = lines.next()?;
    let counts = (
        header.get(6).and_then(|order| order.parse::<usize>().ok()),
        header.get(9).and_then(|size| size.parse::<usize>().ok()),
    );
    let (Some(order), Some(size)) = counts else {
        return lines.expected("\"This is an undirected graph with N vertices and M edges.\"");
    };
    let values: Vec<_> =
        ["weight", "capacity"].into_iter().filter(|name| header.iter().any(|word| word == name)).collect();
    draft.is_directed = Some(header[3] == "directed");
    draft.repeats_are_meant = true;

    let listing = lines.next()?;
    match listing.get(3..).unwrap_or_default() {
        [one, to, _] if one == "1" && to == "to" && order <= text.len().max(100_000) && !lines.last().contains(',') => {
            for number in 1..=order {
                draft.declare(&number.to_string());
            }
        }
        names => {
            for name in names {
                draft.declare(name);
            }
        }
    }
    if draft.order() != order {
        return lines.expected(&format!("the names of {order} different vertices"));
    }
    draft.is_closed = true;

    let upcoming = text[lines.offset..].trim_start();
    let representation = match ["Edges (", "Neighbours ", "Matrix of "].map(|heading| upcoming.starts_with(heading)) {
        [true, ..] => Representation::Sl,
        [_, true, _] => Representation::Al,
        [.., true] => Representation::Am,
        _ => Representation::Nl,
    };
    match representation {
        Representation::Al => neighbours(&mut lines, &values, draft)?,
        Representation::Am => matrices(&mut lines, &values, draft)?,
        _ => edge_lines(&mut lines, size, &values, representation == Representation::Sl, draft)?,
    }
    if draft.edges.len() != size && draft.options.directed.is_none() {
        return at_line(
            lines.number,
            format_args!(
                "there are {} edges, but the first line announces {size}; mend one or the other",
                draft.edges.len()
            ),
        );
    }
    Ok((representation, text[..lines.offset].trim_end().len()))
}

fn edge_lines(lines: &mut Lines<'_>, size: usize, values: &[&str], is_table: bool, draft: &mut Draft<'_>) -> Read {
    if is_table {
        lines.next()?;
    }
    // `Vertex A is joined to vertex B with weight 3`, or with one word more when directed.
    let (from, to, stride) =
        if is_table { (0, 1, 1) } else { (1, 6 + usize::from(draft.is_directed == Some(true)), 3) };
    for _ in 0..size {
        let words = lines.next()?;
        if words.len() != to + 1 + stride * values.len() {
            return lines.expected("an edge like the others");
        }
        draft.edge([&words[from], &words[to]], lines.number)?;
        for (place, name) in (1..).zip(values) {
            draft.set_named(name, &words[to + stride * place], lines.number);
        }
    }
    Ok(())
}

fn neighbours(lines: &mut Lines<'_>, values: &[&str], draft: &mut Draft<'_>) -> Read {
    lines.next()?;
    let mut listed = Vec::new();
    let stride = 1 + 2 * values.len();
    for _ in 0..draft.order() {
        let words = lines.next()?;
        let entries = if lines.last().ends_with(": none") { Some(&[][..]) } else { words.get(2..) };
        let Some(entries) = entries.filter(|entries| words.len() > 1 && entries.len() % stride == 0) else {
            return lines.expected("a vertex and its neighbours");
        };
        let from = draft.vertex(&words[1], lines.number)?;
        for entry in entries.chunks(stride) {
            let values = entry[1..].chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
            listed.push(ListedEdge {
                ends: [from, draft.vertex(&entry[0], lines.number)?],
                values,
                line: lines.number,
            });
        }
    }
    settle(&listed, draft)
}

fn matrices(lines: &mut Lines<'_>, values: &[&str], draft: &mut Draft<'_>) -> Read {
    let mut listed: Vec<ListedEdge> = Vec::new();
    for place in 0..values.len().max(1) {
        let title = lines.next()?;
        if title.get(2).is_some_and(|of| of == "edges") != values.is_empty() {
            return lines.expected("a matrix of the values that the first line announces");
        }
        let no_edge = title.iter().rev().nth(3).cloned().unwrap_or_default();
        lines.next()?;
        let mut seen = 0;
        for from in 0..draft.order() as Vertex {
            let row = lines.next()?;
            if row.len() != draft.order() + 1 {
                return lines.expected("a row with a cell for each vertex");
            }
            for (to, cell) in (0..).zip(&row[1..]).filter(|(_, cell)| **cell != no_edge) {
                if place == 0 {
                    listed.push(ListedEdge { ends: [from, to], values: Vec::new(), line: lines.number });
                }
                let Some(edge) = listed.get_mut(seen).filter(|edge| edge.ends == [from, to]) else {
                    return lines.expected("the same edges as in the first matrix");
                };
                edge.values.extend(values.get(place).map(|&name| (name.into(), cell.clone())));
                seen += 1;
            }
        }
    }
    settle(&listed, draft)
}

struct Lines<'t> {
    text: &'t str,
    offset: usize,
    number: usize,
}

impl Lines<'_> {
    /// The words of the next line that has any. Punctuation is dropped, and a quoted name is one word.
    fn next(&mut self) -> Read<Vec<String>> {
        let is_gap = |c: char| c.is_whitespace() || ",():|".contains(c);
        for line in self.text[self.offset..].split_inclusive('\n') {
            self.offset += line.len();
            self.number += 1;
            let mut rest = line.trim_end().trim_end_matches('.').trim_start_matches(is_gap);
            let mut words = Vec::new();
            while !rest.is_empty() {
                let mut quoted = serde_json::Deserializer::from_str(rest).into_iter::<String>();
                let name = rest.starts_with('"').then(|| quoted.next()?.ok()).flatten();
                let end = if name.is_some() { quoted.byte_offset() } else { rest.find(is_gap).unwrap_or(rest.len()) };
                words.push(name.unwrap_or_else(|| rest[..end].into()));
                rest = rest[end..].trim_start_matches(is_gap);
            }
            if !words.is_empty() {
                return Ok(words);
            }
        }
        at_line(self.number, "the graph ends before all that its first line announces; restore the rest")
    }

    /// The line that was read last.
    fn last(&self) -> &str {
        self.text[..self.offset].trim_end().rsplit('\n').next().unwrap_or_default()
    }

    fn expected<T>(&self, what: &str) -> Read<T> {
        at_line(self.number, format_args!("expected {what}; write the graph again with `graph render`"))
    }
}
