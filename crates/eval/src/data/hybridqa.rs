//! HybridQA (Chen et al., 2020): questions about a table and the passages that its cells link to.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::file;
use super::multihop::BRIEFLY;
use crate::error::Result;
use crate::score::{Key, Rules};
use crate::{EvalError, Item, digest};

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
struct Reference {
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

/// The files of the tables that some questions are about, by their names in [`FOLDERS`].
pub(super) fn table_files(questions: &Path) -> Result<Vec<String>> {
    let records: Vec<Record> = file::records(questions, WHAT)?;
    records.iter().map(|record| file_of(&record.table_id, questions)).collect()
}

fn file_of(table: &str, questions: &Path) -> Result<String> {
    match table.contains(['/', '\\']) {
        true => Err(EvalError::in_file(questions, format_args!("the table id {table:?} is no file's name; mend it"))),
        false => Ok(format!("{table}.json")),
    }
}

pub(super) fn load(path: &Path) -> Result<Vec<Item>> {
    let beside =
        path.with_file_name(format!("{}_reference.json", path.file_stem().unwrap_or_default().to_string_lossy()));
    let reference: Reference = if beside.exists() { file::json(&beside, WHAT)? } else { Reference::default() };
    let places = [("table", &reference.table), ("passage", &reference.passage)];
    let places: HashMap<_, _> = places.iter().flat_map(|&(place, ids)| ids.iter().map(move |id| (id, place))).collect();
    let (tables, mut documents) = (tables_folder(path)?, HashMap::new());
    let item = |record: Record| {
        if !documents.contains_key(&record.table_id) {
            documents.insert(record.table_id.clone(), read_table(&tables, &file_of(&record.table_id, path)?)?);
        }
        let key = Key::Overlap(vec![record.answer.clone()], Rules::Hybrid);
        Ok(Item {
            task: places.get(&record.question_id).copied(),
            id: record.question_id,
            cluster: Some(digest([&record.table_id])),
            documents: documents[&record.table_id].clone(),
            ..Item::new(format!("{}\n\n{BRIEFLY}", record.question), key, record.answer)
        })
    };
    file::records(path, WHAT)?.into_iter().map(item).collect()
}

/// Beside the questions, or where the authors' instructions clone the tables.
fn tables_folder(questions: &Path) -> Result<PathBuf> {
    let places = ["", "WikiTables-WithLinks", "..", "../WikiTables-WithLinks"]
        .map(|place| questions.with_file_name("").join(place));
    let found = places.into_iter().find(|place| place.join(FOLDERS[0]).is_dir());
    found.ok_or_else(|| {
        EvalError::in_file(questions, "its tables are missing; put the folders tables_tok and request_tok beside it")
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
