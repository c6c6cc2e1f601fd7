//! Telling which dataset a file or a folder holds.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use thoughtloom_runner::{Result, RunError};

use super::{DatasetKind, bbh, file, gracore, nlgraph};

/// Enough for the first record of any benchmark.
const HEAD_BYTES: u64 = 1 << 20;

/// The kind, and the file or folder that its loader takes.
pub(super) fn locate(path: &Path, kind: Option<DatasetKind>) -> Result<(DatasetKind, PathBuf)> {
    let whole = match kind {
        Some(DatasetKind::NlGraph | DatasetKind::GraCoRe | DatasetKind::Bbh) => kind,
        None if path.is_dir() && !nlgraph::files(path).is_empty() => Some(DatasetKind::NlGraph),
        None if path.is_dir() && !gracore::files(path).is_empty() => Some(DatasetKind::GraCoRe),
        None if path.is_dir() && !bbh::files(path).is_empty() => Some(DatasetKind::Bbh),
        _ => None,
    };
    let path = if path.is_dir() && whole.is_none() { only_file(path)? } else { path.into() };
    // A pipe can be read only once.
    let kind =
        whole.or(kind).map_or_else(|| if path.is_file() { by_content(&path) } else { Ok(DatasetKind::Custom) }, Ok)?;
    Ok((kind, path))
}

fn only_file(folder: &Path) -> Result<PathBuf> {
    let is_data = |path: &PathBuf| {
        path.extension().is_some_and(|extension| {
            ["json", "jsonl", "csv", "tsv", "xlsx", "ods", "parquet"].iter().any(|known| extension == *known)
        })
    };
    let entries = folder.read_dir().map_err(|error| RunError::in_file(folder, error))?;
    let mut files: Vec<_> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(is_data)
        .filter(|path| !file::name(path).ends_with("_reference.json"))
        .collect();
    files.sort();
    match &files[..] {
        [only] => Ok(only.clone()),
        [] => Err(RunError::in_file(folder, "this folder holds no dataset; name a file of questions")),
        _ => {
            let names: Vec<_> = files.iter().take(8).map(|path| file::name(path)).collect();
            Err(RunError::in_file(
                folder,
                format_args!("this folder holds several files; name one, such as {}", names.join(", ")),
            ))
        }
    }
}

fn by_content(path: &Path) -> Result<DatasetKind> {
    let mut head = Vec::new();
    file::stream(path)?.take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| RunError::in_file(path, error))?;
    let head = String::from_utf8_lossy(&head);
    let is_json = head.trim_start().starts_with(['{', '[']);
    let has = |fields: &[&str]| is_json && fields.iter().all(|field| head.contains(&format!("\"{field}\"")));
    let header = head.lines().take(20).collect::<Vec<_>>().join("\n").to_lowercase().replace('_', " ");
    let has_columns = |names: &[&str]| names.iter().all(|name| header.contains(name));
    let is_nlgraph = has(&["difficulty"]) && head.contains("\\nA:\"") && head.contains("\\nQ: ");
    let signs = [
        (DatasetKind::GtBench, has(&["graph_type", "edges", "vertices"]) || has(&["graph_type", "graph_output"])),
        (DatasetKind::GraCoRe, has(&["graph_name", "specail_qa"])),
        (DatasetKind::MoreHopQa, has(&["_id", "context", "answer_type"])),
        (DatasetKind::HotpotQa, has(&["_id", "context", "supporting_facts"])),
        (DatasetKind::Bbh, has(&["canary", "examples", "target"])),
        (DatasetKind::Gsm8k, is_gsm8k(&head)),
        (DatasetKind::HybridQa, has(&["question_id", "table_id"])),
        (DatasetKind::NlGraph, is_nlgraph),
        (DatasetKind::Crosswords, head.chars().filter(|c| !c.is_whitespace()).take(4).eq("[[[\"".chars())),
        (DatasetKind::Gpqa, has_columns(&["incorrect answer 3"])),
        (DatasetKind::Game24, has_columns(&["rank", "puzzles", "solved rate"])),
    ];
    Ok(signs.into_iter().find(|&(_, is_there)| is_there).map_or(DatasetKind::Custom, |(kind, _)| kind))
}

/// Its solutions mark calculations as `<<2*3=6>>`. A file with any other column is the user's own, and keeps that column.
fn is_gsm8k(head: &str) -> bool {
    let first = head.lines().next().and_then(|line| serde_json::from_str::<HashMap<String, String>>(line).ok());
    first.is_some_and(|fields| {
        fields.len() == 2
            && fields.contains_key("question")
            && fields.get("answer").is_some_and(|answer| answer.contains("\n#### "))
    }) && head.contains("<<")
}
