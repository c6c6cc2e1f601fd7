//! A vertex and its neighbours on each line: `A: B, C (3)`, or networkx's `A B C`.

use foldhash::HashSet;
use thoughtloom_hints::Hint;

use super::Draft;
use super::error::{Read, at_line};
use super::numbers::is_number;
use super::table::{Row, SAMPLE_ROWS, Table, is_comment, unquote};
use crate::Vertex;

/// An edge as one of its ends lists it.
pub(super) struct ListedEdge {
    pub ends: [Vertex; 2],
    pub values: Vec<(String, String)>,
    pub line: usize,
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !is_comment(line, true))
}

/// The vertex and the rest, if the line starts `NAME:`. A URL's colon and a time's do not count.
fn head(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.split_once(':')?;
    let is_edge = ["->", "--", "→"].iter().any(|arrow| name.contains(arrow));
    (!is_edge && !name.contains([',', ';', '\t', '{', '|']) && !rest.starts_with("//") && !rest.contains(':'))
        .then_some((name, rest))
}

pub(super) fn has_colons(text: &str) -> bool {
    let sample: Vec<_> = lines(text).take(SAMPLE_ROWS).collect();
    4 * sample.iter().filter(|(_, line)| head(line).is_some()).count() >= 3 * sample.len().max(1)
}

/// Rows of uneven length are neighbours only if every vertex that they name heads exactly one row.
pub(super) fn recognise(table: &Table<'_>, sample: &[Row]) -> Read<bool> {
    let mut heads = HashSet::default();
    let is_uneven = sample.iter().any(|row| row.cells.len() != sample[0].cells.len());
    if !is_uneven || !sample.iter().all(|row| heads.insert(&row.cells[0])) {
        return Ok(false);
    }
    let rows = table.rows(usize::MAX)?;
    let heads: HashSet<_> = rows.iter().map(|row| row.cells[0].as_str()).collect();
    Ok(heads.len() == rows.len() && rows.iter().flat_map(Row::filled).all(|name| heads.contains(name)))
}

pub(super) fn read(table: &Table<'_>, draft: &mut Draft<'_>) -> Read {
    let mut listed = Vec::new();
    if !has_colons(table.text) {
        for row in table.rows(usize::MAX)? {
            let vertices: Vec<_> = row.filled().map(|name| draft.declare(name)).collect();
            listed.extend(vertices.iter().skip(1).map(|&to| ListedEdge {
                ends: [vertices[0], to],
                values: Vec::new(),
                line: row.line,
            }));
        }
        return settle(&listed, draft);
    }
    let has_spaced_names = lines(table.text)
        .any(|(_, line)| line.contains([',', ';']) || head(line).is_some_and(|(name, _)| name.trim().contains(' ')));
    for (number, line) in lines(table.text) {
        let Some((name, rest)) = head(line) else {
            if draft.order() > 0 {
                return at_line(number, "write a vertex, a colon and its neighbours, such as A: B, C");
            }
            draft.notes.push(format!("line {number} is skipped as a title"));
            continue;
        };
        let from = draft.declare(unquote(name.trim()));
        let rest = rest.trim().trim_end_matches(',').trim_matches(['[', ']', '{', '}']).replace(" (", "(");
        for entry in rest
            .split(|c: char| matches!(c, ',' | ';') || (c.is_whitespace() && !has_spaced_names))
            .map(str::trim)
            .filter(|entry| !matches!(*entry, "" | "-"))
        {
            let weighted = entry
                .strip_suffix(')')
                .and_then(|entry| entry.rsplit_once('('))
                .filter(|(_, weight)| is_number(weight));
            let (name, weight) = weighted.map_or((entry, None), |(name, weight)| (name, Some(weight)));
            if name.is_empty() || name.matches('(').count() != name.matches(')').count() {
                return at_line(number, "write each neighbour as B, or with a weight as B (3)");
            }
            let values = weight.map(|weight| ("weight".into(), weight.into())).into_iter().collect();
            listed.push(ListedEdge { ends: [from, draft.declare(unquote(name))], values, line: number });
        }
    }
    settle(&listed, draft)
}

/// Adds the edges. A list that has each edge at both ends, or none at both, is undirected; any other is directed.
pub(super) fn settle(listed: &[ListedEdge], draft: &mut Draft<'_>) -> Read {
    let all: HashSet<_> = listed.iter().map(|edge| (edge.ends, &edge.values)).collect();
    let pairs: HashSet<_> = listed.iter().map(|edge| edge.ends).collect();
    let mut links = listed.iter().filter(|edge| edge.ends[0] != edge.ends[1]);
    let is_symmetric =
        links.clone().all(|ListedEdge { ends: [from, to], values, .. }| all.contains(&([*to, *from], values)));
    let runs_both_ways = links.any(|ListedEdge { ends: [from, to], .. }| pairs.contains(&[*to, *from]));
    if !is_symmetric && draft.is_directed.is_none() && draft.options.directed.is_none() {
        draft.is_directed = Some(runs_both_ways);
        draft.notes.push(if runs_both_ways {
            format!(
                "only some edges are listed at both ends, so the graph is read as directed; {} overrules that",
                Hint::Directed.set_to(false)
            )
        } else {
            format!(
                "each edge is listed at one end, and is read as running both ways; {} overrules that",
                Hint::Directed.set_to(true)
            )
        });
    }
    let lists_twice = is_symmetric && draft.options.directed.or(draft.is_directed) != Some(true);
    for edge in listed.iter().filter(|edge| !lists_twice || edge.ends[0] <= edge.ends[1]) {
        draft.join(edge.ends, edge.line)?;
        for (name, value) in &edge.values {
            draft.set_named(name, value, edge.line);
        }
    }
    Ok(())
}
