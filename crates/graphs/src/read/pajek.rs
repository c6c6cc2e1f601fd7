//! Pajek's NET: numbered vertices with labels, and then sections of arcs, which run one way, and of edges.

use thoughtloom_files::rows::Cells;

use super::Draft;
use super::error::{Read, at_line, quote};
use super::numbers::is_number;
use super::table::split_words;

#[derive(Clone, Copy)]
enum Section {
    Title,
    Vertices,
    /// An edge on each line, with any weight.
    Pairs {
        is_directed: bool,
    },
    /// A vertex and its neighbours on each line.
    Lists {
        is_directed: bool,
    },
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('%'))
}

pub(super) fn starts(text: &str) -> bool {
    let first = lines(text).next().map(|(_, line)| line.to_lowercase()).unwrap_or_default();
    first.starts_with("*vertices") || first.starts_with("*network")
}

pub(super) fn read(text: &str, draft: &mut Draft<'_>) -> Read {
    let mut section = Section::Title;
    let mut words = Cells::new();
    let mut labels = Vec::new();
    let mut weights = Vec::new();
    for (line, content) in lines(text) {
        split_words(content, false, &mut words);
        let word = |at: usize| words.get(at).unwrap_or_default();
        match section {
            _ if content.starts_with('*') => section = open_section([word(0), word(1)], text.len(), line, draft)?,
            Section::Title => return at_line(line, "a Pajek file starts with *Vertices and their number"),
            Section::Vertices => {
                let vertex = draft.vertex(word(0), line)?;
                labels.extend(words.get(1).map(|label| (vertex, label.to_owned())));
            }
            Section::Pairs { is_directed } => {
                draft.edge([word(0), word(1)], line)?;
                draft.edge_is_directed(is_directed, line)?;
                weights.push((words.get(2).filter(|weight| is_number(weight)).map(String::from), line));
            }
            Section::Lists { is_directed } => {
                for neighbour in words.iter().skip(1) {
                    draft.edge([word(0), neighbour], line)?;
                    draft.edge_is_directed(is_directed, line)?;
                    weights.push((None, line));
                }
            }
        }
    }
    // A weight that is left out is 1.
    if weights.iter().any(|(weight, _)| weight.is_some()) {
        draft.set_column("weight", weights.iter().map(|(weight, line)| (weight.as_deref().unwrap_or("1"), *line)));
    }
    draft.name_serial_vertices(&labels);
    Ok(())
}

fn open_section([name, count]: [&str; 2], bytes: usize, line: usize, draft: &mut Draft<'_>) -> Read<Section> {
    Ok(match name.to_lowercase().as_str() {
        "*network" if draft.order() == 0 => Section::Title,
        "*vertices" if draft.order() == 0 => {
            draft.declare_numbered(count, bytes, line)?;
            Section::Vertices
        }
        "*arcs" => Section::Pairs { is_directed: true },
        "*edges" => Section::Pairs { is_directed: false },
        "*arcslist" => Section::Lists { is_directed: true },
        "*edgeslist" => Section::Lists { is_directed: false },
        _ => {
            let cure = "keep one network, with its *Vertices and its *Arcs or *Edges";
            return at_line(line, format_args!("{} cannot be read here; {cure}", quote(name)));
        }
    })
}
