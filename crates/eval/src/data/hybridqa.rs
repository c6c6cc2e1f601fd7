//! HybridQA (Chen et al., 2020): questions about a table and the passages that its cells link to.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use thoughtloom_core::hash_texts;
use thoughtloom_runner::{Result, RunError};

use super::file;
use super::file::local_name;
use super::multihop::BRIEFLY;
use crate::Item;
use crate::score::{AnswerKey, Rules};

const WHAT: &str = "HybridQA";
pub(super) const FOLDERS: [&str; 2] = ["tables_tok", "request_tok"];

#[derive(Deserialize)]
struct Record {
    question_id: String,
    question: String,
    table_id: String,
    #[serde(rename = "answer-text")]
    answer: String,
}

/// Which questions have their answer in the table, and which in a passage.
#[derive(Default, Deserialize)]
struct AnswerLocations {
    table: Vec<String>,
    passage: Vec<String>,
}

/// A cell's text and its links.
type Cell = (String, Vec<String>);

#[derive(Deserialize)]
struct Table {
    title: String,
    #[serde(default)]
    section_title: String,
    #[serde(default)]
    intro: String,
    #[serde(default)]
    section_text: String,
    header: Vec<Cell>,
    data: Vec<Vec<Cell>>,
}

/// The questions, without their tables, which only the chosen ones need.
pub(super) fn load(path: &Path) -> Result<Vec<Item>> {
    let beside =
        path.with_file_name(format!("{}_reference.json", path.file_stem().unwrap_or_default().to_string_lossy()));
    let reference: AnswerLocations =
        if beside.exists() { file::json(&beside, WHAT)? } else { AnswerLocations::default() };
    let places = [("table", &reference.table), ("passage", &reference.passage)];
    let places: HashMap<_, _> = places.iter().flat_map(|&(place, ids)| ids.iter().map(move |id| (id, place))).collect();
    let item = |record: Record| {
        if record.question_id.is_empty() {
            return Err(RunError::in_file(path, format_args!("{:?} has no question_id; give it one", record.question)));
        }
        let key = AnswerKey::Overlap(vec![record.answer.clone()], Rules::Hybrid);
        Ok(Item {
            task: places.get(&record.question_id).copied(),
            id: record.question_id,
            cluster: Some(hash_texts([&record.table_id])),
            ..Item::new(format!("{}\n\n{BRIEFLY}", record.question), key, record.answer)
        })
    };
    file::records(path, WHAT)?.into_iter().map(item).collect()
}

/// The table of each of these items from `questions`, by its file's name in [`FOLDERS`].
pub(super) fn table_files(questions: &Path, items: &[Item]) -> Result<Vec<String>> {
    let records: Vec<Record> = file::records(questions, WHAT)?;
    let tables: HashMap<_, _> = records.iter().map(|record| (&record.question_id, &record.table_id)).collect();
    let file_of = |item: &Item| match tables.get(&item.id) {
        Some(table) if !table.contains(['/', '\\']) => Ok(format!("{table}.json")),
        _ => Err(RunError::in_file(questions, format_args!("the table_id of {:?} names no file; mend it", item.id))),
    };
    items.iter().map(file_of).collect()
}

/// Gives each of these items from `questions` its table and passages.
pub(super) fn attach_tables(questions: &Path, items: &mut [Item]) -> Result {
    let folder = tables_folder(questions)?;
    let files = table_files(questions, items)?;
    let mut documents = HashMap::new();
    for (item, file) in items.iter_mut().zip(&files) {
        if !documents.contains_key(file) {
            documents.insert(file, read_table(&folder, &local_name(file))?);
        }
        item.documents.clone_from(&documents[file]);
    }
    Ok(())
}

/// Beside the questions, or where the authors' instructions clone the tables.
fn tables_folder(questions: &Path) -> Result<PathBuf> {
    let places = ["", "WikiTables-WithLinks", "..", "../WikiTables-WithLinks"]
        .map(|place| questions.with_file_name("").join(place));
    let found = places.into_iter().find(|place| place.join(FOLDERS[0]).is_dir());
    found.ok_or_else(|| {
        RunError::in_file(questions, "its tables are missing; put the folders tables_tok and request_tok beside it")
    })
}

fn read_table(folder: &Path, name: &str) -> Result<Vec<(Box<str>, Arc<str>)>> {
    let table: Table = file::json(&folder.join(FOLDERS[0]).join(name), WHAT)?;
    let passages: BTreeMap<String, String> = file::json(&folder.join(FOLDERS[1]).join(name), WHAT)?;
    let row = |cells: &Vec<Cell>| cells.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>().join(" | ");
    let about =
        [table.title, table.section_title, table.intro, table.section_text].into_iter().filter(|text| !text.is_empty());
    let lines: Vec<_> = about.chain([&table.header].into_iter().chain(&table.data).map(row)).collect();
    // A passage is headed by the cell that links to it, whose text may be nothing like its title.
    let mut unshown = passages;
    let links = table
        .header
        .iter()
        .chain(table.data.iter().flatten())
        .flat_map(|(text, links)| links.iter().map(move |link| (text, link)));
    let passage = |(text, link): (&String, &String)| {
        Some(format!("{text} ({}): {}", link.trim_start_matches("/wiki/"), unshown.remove(link)?))
    };
    let passages: Vec<_> = links.filter_map(passage).collect();
    Ok(vec![("table".into(), lines.join("\n").into()), ("passages".into(), passages.join("\n\n").into())])
}
