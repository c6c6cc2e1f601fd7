//! A table with an edge in each row, perhaps under titles and a header.

use thoughtloom_files::rows::Cells;
use thoughtloom_hints::Hint;

use super::Draft;
use super::draft::{MISSING, names_amounts, words};
use super::error::{Read, ReadError, at_line, quote};
use super::lookalikes::konect_format;
use super::numbers::is_number;
use super::table::{Row, Table, unquote};

/// Names for the columns of an edge's two ends.
const ENDS: [[&str; 2]; 14] = [
    ["source", "target"],
    ["source", "destination"],
    ["source", "dest"],
    ["source", "sink"],
    ["from", "to"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["origin", "destination"],
    ["origin", "dest"],
    ["start", "end"],
    ["tail", "head"],
    ["parent", "child"],
    ["u", "v"],
];
/// Words that name a kind of vertex, rather than one vertex.
const KINDS: &str = "node vertex name id item person people friend user follower followed member employee manager boss \
    author coauthor student teacher city town place station airport neighbor neighbour sender receiver recipient caller \
    callee task dependency prerequisite predecessor successor first second left right other";
const PARENTS: [&str; 5] = ["parent", "parentid", "manager", "boss", "supervisor"];
const TOTALS: [&str; 5] = ["total", "totals", "sum", "grand total", "subtotal"];
const ARROWS: [(&str, bool); 6] =
    [("->", true), ("-->", true), ("→", true), ("--", false), ("-", false), ("<->", false)];

/// Where the edges are in a table.
struct Layout {
    /// Rows up to this line are not edges.
    last_heading_line: usize,
    header: Option<Vec<String>>,
    ends: [usize; 2],
    /// The place of each other cell, and its column in the draft.
    values: Vec<(usize, usize)>,
    /// The place of Gephi's column that says `Directed` or `Undirected`.
    direction: Option<usize>,
    has_numbered_vertices: bool,
}

pub(super) fn read(table: &Table<'_>, sample: &[Row], draft: &mut Draft<'_>) -> Read {
    let Some(layout) = Layout::find(table, sample, draft)? else {
        return sample.first().map_or(Ok(()), |row| {
            at_line(row.line, "there is no edge here or below; write two vertices on each line, such as A,B")
        });
    };
    let mut alone = 0;
    let mut first_edge = None;
    table.scan(|line, cells| {
        if line > layout.last_heading_line {
            alone += usize::from(layout.read_row(cells, line, draft)?);
            first_edge = first_edge.or((!draft.edges.is_empty()).then_some(line));
        }
        Ok(true)
    })?;
    if let Some(name) = draft.compound_name().filter(|_| draft.options.format.is_none()) {
        return Err(ReadError(format!(
            "{} does not look like one vertex; write an edge on each line as A,B, or neighbours as A: B, C, or pass \
             {} if it is one",
            quote(name),
            Hint::Format.set_to("edges")
        )));
    }
    if alone > 0 {
        draft.notes.push(format!("{alone} of the rows name one vertex and no edge"));
    }
    let first_ends_never_return =
        draft.edges.len() > 2 && !draft.edges[1..].iter().flatten().any(|end| draft.edges[0].contains(end));
    if let (Some(line), None, None, false, true) =
        (first_edge, &layout.header, draft.options.header, layout.has_numbered_vertices, first_ends_never_return)
    {
        draft.notes.push(format!(
            "line {line} is read as an edge; pass {} if it names the columns",
            Hint::Header.set_to(true)
        ));
    }
    Ok(())
}

impl Layout {
    fn find(table: &Table<'_>, sample: &[Row], draft: &mut Draft<'_>) -> Read<Option<Self>> {
        let wide: Vec<_> = sample.iter().filter(|row| row.filled().count() > 1).collect();
        let Some(first) = wide.first() else { return Ok(None) };
        let commented = commented_header(table, first);
        let named = commented
            .iter()
            .chain(wide.iter().copied())
            .take(20)
            .find_map(|row| Some((row, named_ends(row, draft.options.ends.as_ref())?)));
        if let (Some([from, to]), None) = (&draft.options.ends, named) {
            return Err(ReadError(format!(
                "no row near the top names the columns {} and {}; check {}",
                quote(from),
                quote(to),
                Hint::Ends
            )));
        }
        let (header, ends) = match (draft.options.header, named) {
            (Some(false), _) => (None, None),
            // A later row that only happens to read `start,end` has numbers beside it, or the same shape as those above.
            (_, Some((row, ends))) if !row.filled().any(is_number) && is_top_of_table(row, &wide) => {
                (Some(row), Some(ends))
            }
            // pandas numbers the columns that have no name.
            _ if first.cells[0].is_empty()
                && (0..).zip(&first.cells[1..]).all(|(at, name): (u32, _)| *name == at.to_string()) =>
            {
                (Some(*first), Some([1, 2]))
            }
            (Some(true), _) => (Some(*first), None),
            _ => (unnamed_header(&wide).or_else(|| header_of_words(&wide)), None),
        };
        let body: Vec<_> = wide.iter().filter(|row| header.is_none_or(|header| row.line > header.line)).collect();
        // Spreadsheets leave empty columns on the left, and pandas an unnamed index.
        let mut filled = (0..)
            .zip(&header.unwrap_or(first).cells)
            .filter(|(_, cell)| !cell.is_empty() && (header.is_none() || !is_row_number(cell)));
        if let (Some(header), None) = (header, ends) {
            check_first_column(header, &body)?;
            if draft.options.header.is_none() {
                draft.notes.push(format!(
                    "line {} is read as a header; pass {} if it is an edge",
                    header.line,
                    Hint::Header.set_to(false)
                ));
            }
        }
        let ends = ends.unwrap_or_else(|| [(); 2].map(|()| filled.next().map_or(0, |(at, _)| at)));
        let is_numbered = |row: &&&&Row| ends.iter().all(|&at| row.cells.get(at).is_some_and(|cell| is_number(cell)));
        let has_numbered_vertices = !body.is_empty() && 4 * body.iter().filter(is_numbered).count() >= 3 * body.len();

        let mut layout = Self {
            last_heading_line: 0,
            header: None,
            ends,
            values: Vec::new(),
            direction: None,
            has_numbered_vertices,
        };
        match header {
            Some(header) => layout.name_columns(header, &body, draft),
            None => {
                // KONECT's fourth column is a time.
                let amounts = if konect_format(table.text).is_some() { 1 } else { 2 };
                layout.values = [(ends[1] + 1, "weight"), (ends[1] + 2, "capacity")]
                    .into_iter()
                    .take(amounts)
                    .filter_map(|(at, name)| Some((at, draft.column(name)?)))
                    .collect();
                layout.read_size_line(table, first, draft)?;
            }
        }
        Ok(Some(layout))
    }

    fn name_columns(&mut self, header: &Row, body: &[&&Row], draft: &mut Draft<'_>) {
        let says_direction =
            |at: usize| body.iter().take(1).any(|row| row.cells.get(at).and_then(|cell| direction(cell)).is_some());
        self.direction = (0..header.cells.len()).find(|&at| !self.ends.contains(&at) && says_direction(at));
        for (at, name) in header.cells.iter().enumerate().filter(|(at, _)| !self.ends.contains(at)) {
            let is_repeat = header.cells[..at].contains(name) && !name.is_empty();
            self.values.extend(
                draft
                    .column(&if is_repeat { format!("{name} {}", at + 1) } else { name.clone() })
                    .map(|column| (at, column)),
            );
        }
        let names_parent = |at: usize| words(&header.cells[at]).split(' ').any(|word| PARENTS.contains(&word));
        draft.parent_end = self.ends.into_iter().position(names_parent);
        self.last_heading_line = header.line;
        self.header = Some(header.cells.clone());
    }

    /// Contest files and GT Bench start with the counts of vertices and edges.
    fn read_size_line(&mut self, table: &Table<'_>, first: &Row, draft: &mut Draft<'_>) -> Read {
        let numbers: Vec<usize> = first.cells.iter().map_while(|cell| cell.parse().ok()).collect();
        let (&[order, size], 2, None, None) = (&numbers[..], first.cells.len(), table.separator, draft.options.header)
        else {
            return Ok(());
        };
        let mut rows = 0;
        let mut lowest = usize::MAX;
        let mut highest = 0;
        table.scan(|line, cells| {
            for end in
                cells.iter().take(if line > first.line { 2 } else { 0 }).map(|end| end.parse().unwrap_or(usize::MAX))
            {
                lowest = lowest.min(end);
                highest = highest.max(end);
            }
            rows += usize::from(line > first.line);
            Ok(highest <= order)
        })?;
        let numbering = lowest.min(1)..lowest.min(1).saturating_add(order);
        if rows == size && size > 0 && numbering.contains(&highest) && order <= table.text.len().max(100_000) {
            for number in numbering {
                draft.declare(&number.to_string());
            }
            self.last_heading_line = first.line;
            draft.notes.push(format!(
                "line {} is read as the counts of vertices and edges; pass {} if it is an edge",
                first.line,
                Hint::Header.set_to(false)
            ));
        }
        Ok(())
    }

    /// Reads one row, and says whether it named a vertex alone.
    fn read_row(&self, cells: &Cells, line: usize, draft: &mut Draft<'_>) -> Read<bool> {
        let cell = |at: usize| cells.get(at).unwrap_or_default().trim();
        let arrow = ARROWS.iter().find(|(arrow, _)| self.header.is_none() && *arrow == cell(self.ends[1]));
        let shift = usize::from(arrow.is_some());
        let [from, to] = [cell(self.ends[0]), cell(self.ends[1] + shift)];
        if self.header.as_ref().is_some_and(|header| [from, to] == self.ends.map(|at| header[at].as_str())) {
            return Ok(false);
        }
        if from.is_empty() || to.is_empty() {
            return self.read_stub(cells, if from.is_empty() { to } else { from }, line, draft);
        }
        let is_prose = || {
            self.has_numbered_vertices
                && !is_number(from)
                && cells.iter().skip(2).any(|cell| cell.contains(char::is_alphabetic) && !is_number(cell))
        };
        if !from.as_bytes()[0].is_ascii_digit() && self.header.is_none() && is_prose() {
            draft.notes.push(format!("line {line} is skipped as a remark"));
            return Ok(false);
        }
        if arrow.is_some_and(|(arrow, _)| *arrow == cell(self.ends[1] + 2)) {
            return at_line(
                line,
                "this is a chain of edges; write one on each line, or put all inside `digraph { … }`",
            );
        }
        draft.edge([from, to], line)?;
        if let Some(is_directed) =
            arrow.map(|&(_, is_directed)| is_directed).or_else(|| direction(cell(self.direction?)))
        {
            draft.edge_is_directed(is_directed, line)?;
        }
        // The commas of networkx's dictionary may have been taken for separators.
        if self.header.is_none() && cell(self.ends[1] + shift + 1).starts_with('{') {
            read_dictionary(&cells.iter().skip(self.ends[1] + shift + 1).collect::<Vec<_>>().join(","), line, draft);
            return Ok(false);
        }
        let width = self.header.as_ref().map_or(self.ends[1] + 3 + shift, Vec::len);
        if let Some(extra) = cells.iter().skip(width).map(str::trim).find(|extra| !extra.is_empty()) {
            let cure = if self.header.is_some() {
                "quote any cell that holds the separator".into()
            } else {
                format!("add a header row, quote names that have spaces, or pass {}", Hint::Format.set_to("adjacency"))
            };
            return at_line(line, format_args!("{} is one cell too many; {cure}", quote(extra)));
        }
        for &(at, column) in &self.values {
            match cell(at + shift) {
                text if self.header.is_some() || text.is_empty() || is_number(text) || is_missing(text) => {
                    draft.set(column, text, line);
                }
                text => {
                    return at_line(
                        line,
                        format_args!(
                            "{} is not a number; name a header's columns with {}, add a header row, quote names that have spaces, or pass {}",
                            quote(text),
                            Hint::Ends,
                            Hint::Format.set_to("adjacency")
                        ),
                    );
                }
            }
        }
        Ok(false)
    }

    /// A row with one end or none: a vertex on its own, a title, a footer, or an edge that lost an end.
    fn read_stub(&self, cells: &Cells, name: &str, line: usize, draft: &mut Draft<'_>) -> Read<bool> {
        let is_total = cells.iter().any(is_total);
        let has_value = self
            .values
            .iter()
            .any(|&(at, _)| at > self.ends[0] && cells.get(at).is_some_and(|cell| is_number(cell.trim())));
        if has_value && !is_total {
            return at_line(line, "this edge lacks one of its ends; fill it in or delete the row");
        }
        let is_title = self.header.is_none() && draft.edges.is_empty() && name.contains(' ');
        let is_remark = name.is_empty()
            || name.contains(": ")
            || name.split(' ').count() > 3
            || (self.has_numbered_vertices && !is_number(name));
        if is_total || is_title || is_remark {
            draft.notes.push(format!("line {line} is skipped as a title, a total or a remark"));
            return Ok(false);
        }
        draft.declare(name);
        Ok(true)
    }
}

/// The comment above the first row, if it has a name for each cell, as SNAP's `# FromNodeId ToNodeId` has.
fn commented_header(table: &Table<'_>, first: &Row) -> Option<Row> {
    let line = first.line.checked_sub(1).filter(|&line| line > 0)?;
    let names = table.text.lines().nth(line - 1)?.strip_prefix(['#', '%'])?;
    let cells: Vec<String> = match table.separator {
        Some(separator) => names.split(char::from(separator)).map(|name| name.trim().into()).collect(),
        None => names.split_whitespace().map(String::from).collect(),
    };
    (cells.len() == first.cells.len()).then_some(Row { line, cells })
}

fn is_missing(cell: &str) -> bool {
    MISSING.iter().chain(&["?", "unknown", "tbd"]).any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// Refuses a table whose first column may be the edges' own names, and not one of their ends.
fn check_first_column(header: &Row, body: &[&&Row]) -> Read {
    let column = |at: usize| body.iter().filter_map(|row| row.cells.get(at)).collect::<foldhash::HashSet<_>>();
    let [first, second, third] = [0, 1, 2].map(column);
    let is_serial = || {
        [0, 1]
            .iter()
            .any(|&start| (start..).zip(body).all(|(number, row): (usize, _)| row.cells[0] == number.to_string()))
    };
    let names_edges = first.len() == body.len() && (first.is_disjoint(&second) || is_serial());
    match &header.cells[..] {
        [name, from, to, ..]
            if names_edges && !second.is_disjoint(&third) && !is_row_number(name) && !names_amounts(to) =>
        {
            at_line(
                header.line,
                format_args!(
                    "{} may name the edges or one of their ends; pass {} or {}",
                    quote(name),
                    Hint::Ends.set_to(format_args!("{from},{to}")),
                    Hint::Ends.set_to(format_args!("{name},{from}"))
                ),
            )
        }
        _ => Ok(()),
    }
}

fn direction(cell: &str) -> Option<bool> {
    [("directed", true), ("undirected", false)]
        .into_iter()
        .find(|(word, _)| cell.eq_ignore_ascii_case(word))
        .map(|(_, is_directed)| is_directed)
}

pub(super) fn is_total(cell: &str) -> bool {
    TOTALS.contains(&words(cell).as_str())
}

fn is_row_number(name: &str) -> bool {
    matches!(words(name).as_str(), "" | "id" | "index" | "no" | "row" | "edge" | "edge id" | "unnamed 0")
}

/// The places of the two ends, if this row names them.
pub(super) fn named_ends(row: &Row, chosen: Option<&[String; 2]>) -> Option<[usize; 2]> {
    let names: Vec<_> = row.cells.iter().take(256).map(|cell| words(cell)).collect();
    let find = |matches: &dyn Fn(&str, &str) -> bool, wanted: [&str; 2]| {
        let [from, to] = wanted.map(|wanted| names.iter().position(|name| matches(name, wanted)));
        Some([from?, to?]).filter(|[from, to]| from != to)
    };
    if let Some([from, to]) = chosen {
        return find(&|name, wanted| name == wanted, [&words(from), &words(to)]);
    }
    let as_word = |name: &str, wanted: &str| {
        wanted.len() > 1
            && name.split(' ').count() < 3
            && name.split(' ').any(|word| word.trim_end_matches("id").trim_end_matches("node") == wanted)
    };
    // `node1,node2` is a header, but only as a name for the kind of thing: `n1,n2` and `server1,server2` are edges.
    let numbered = |name: &str, mark: &str| {
        let stem = name
            .strip_suffix(mark)
            .or_else(|| name.strip_suffix(if mark == "1" { " a" } else { " b" }))
            .unwrap_or_default()
            .trim();
        matches!(stem, "node" | "vertex" | "id" | "city" | "person" | "user") && !row.filled().any(is_number)
    };
    let exact = || ENDS.iter().find_map(|&pair| find(&|name, wanted| name == wanted, pair));
    exact().or_else(|| ENDS.iter().find_map(|&pair| find(&as_word, pair))).or_else(|| find(&numbered, ["1", "2"]))
}

/// Whether a row that names two ends is a header, rather than an edge between vertices of those names.
fn is_top_of_table(row: &Row, rows: &[&Row]) -> bool {
    let others = rows.iter().filter(|other| other.cells != row.cells);
    let returns = others.flat_map(|other| other.filled()).any(|cell| row.filled().take(2).any(|name| name == cell));
    let edges_above = rows
        .iter()
        .take_while(|other| other.line < row.line)
        .filter(|other| other.cells.len() == row.cells.len())
        .count();
    row.filled().count() > 2 || (!returns && edges_above < 2)
}

/// The last row of words above rows that have numbers where it has none.
fn unnamed_header<'r>(rows: &[&'r Row]) -> Option<&'r Row> {
    let at = rows.iter().position(|row| {
        row.filled().skip(1).last().is_some_and(is_number)
            && row.filled().count() <= rows[rows.len() / 2].filled().count()
    })?;
    let header = rows.get(at.checked_sub(1)?)?;
    let below = &rows[at..];
    let is_numeric = |place: usize| {
        4 * below.iter().filter(|row| row.cells.get(place).is_some_and(|cell| is_number(cell))).count()
            >= 3 * below.len()
    };
    let heads_numbers = (0..header.cells.len()).any(|place| !header.cells[place].is_empty() && is_numeric(place));
    // In `Lyon,Dijon,n/a`, the last cell is a value that is not known.
    let returns =
        below.iter().flat_map(|row| row.filled().take(2)).any(|cell| header.filled().take(2).any(|name| name == cell));
    let is_edge = header.filled().skip(2).any(is_missing) || (returns && !header.filled().any(names_amounts));
    (heads_numbers
        && !is_edge
        && !header.filled().any(is_number)
        && header.cells.len() == below[0].cells.len()
        && at < 6)
        .then_some(header)
}

/// A first row of words that never return, if they name kinds of thing, as `Person,Friend` does.
fn header_of_words<'r>(rows: &[&'r Row]) -> Option<&'r Row> {
    let (header, below) = rows.split_first().filter(|(_, below)| !below.is_empty())?;
    let is_kind = |name: &str| words(name).split(' ').any(|word| KINDS.split(' ').any(|kind| kind == word));
    let is_rectangle = header.filled().count() > 2 && below.iter().all(|row| row.cells.len() <= header.cells.len());
    let has_digits = header
        .filled()
        .any(|name| name.contains(|c: char| c.is_ascii_digit()) || name.starts_with(['{', '-', '<', '→']));
    let returns = below.iter().flat_map(|row| row.filled()).any(|cell| header.filled().any(|name| name == cell));
    (!has_digits
        && !returns
        && header.filled().take(2).filter(|name| is_kind(name)).count() >= if is_rectangle { 1 } else { 2 })
    .then_some(header)
}

/// networkx's `{'weight': 3, 'capacity': 4}`.
fn read_dictionary(text: &str, line: usize, draft: &mut Draft<'_>) {
    for (key, value) in text.trim().trim_matches(['{', '}']).split(',').filter_map(|entry| entry.split_once(':')) {
        let value = value.trim();
        let bare = value
            .strip_prefix("np.")
            .and_then(|call| call.split_once('('))
            .map_or(value, |(_, inner)| inner.trim_end_matches(')'));
        draft.set_named(unquote(key.trim()), unquote(bare), line);
    }
}
