//! Answering every row of a table, with no right answers: the rows as items, and the answers as new columns.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};
use thoughtloom_core::{Schema, hash_texts};
use thoughtloom_files::table::{Cell, Table, TableFormat, TableWriter, WantedColumns};
use thoughtloom_runner::{Result, RunError, RunFile};

use crate::data::Dataset;
use crate::framing::Framing;
use crate::item::Item;
use crate::score::AnswerKey;
use crate::template::Template;

/// The dataset's name in the run file. It is not the input's, so that renaming that costs no calls.
const DATASET: &str = "rows";

/// The columns that follow the answer's.
const RUN_COLUMNS: [&str; 5] = ["stop", "reason", "cost", "confidence", "result"];

/// A table whose rows are each to be asked.
#[derive(Debug)]
pub struct Batch {
    table: Table,
    /// Each row's item. `None` if every cell that the template names is empty.
    ids: Vec<Option<String>>,
    /// The schema's, if it is that of an object.
    fields: Vec<String>,
    /// The output's columns.
    names: Vec<String>,
    /// What a user might not expect of the input or the output.
    pub notes: Vec<String>,
}

/// What became of a table's rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct RowCounts {
    /// Those with an answer.
    pub answered: u64,
    /// Those that were asked, and got none.
    pub failed: u64,
    /// Those that are still to be asked, or met an outage.
    pub pending: u64,
    /// Those with nothing to ask.
    pub skipped: u64,
}

/// A result's answer as JSON, stop, reason, cost, confidence and number.
type StoredResult = (Option<String>, Option<String>, Option<String>, Option<f64>, Option<f64>, i64);

impl Batch {
    /// Reads the first `limit` rows, and gives their questions as a dataset.
    pub fn read(
        path: &Path,
        sheet: Option<&str>,
        template: &Template,
        system: Option<String>,
        schema: Option<Schema>,
        limit: Option<usize>,
    ) -> Result<(Self, Dataset)> {
        let wanted = |columns: &[String]| {
            format!("one column {:?}, which the prompt names", template.places(columns).err().unwrap_or_default())
        };
        let mut table = Table::read_or_say(path, sheet, wanted, template)?;
        table.rows.truncate(limit.unwrap_or(usize::MAX));
        let fields = schema.iter().filter_map(|schema| schema.as_json()["properties"].as_object()).flatten();
        let fields: Vec<_> = fields.map(|(name, _)| name.clone()).collect();
        let framing = Framing::unnamed(system, schema);
        let (ids, items) = items_of(&table, template, &framing);
        if items.is_empty() {
            return Err(RunError::in_file(
                path,
                "no row has anything in the columns that the prompt names; check the file",
            ));
        }
        let mut notes = std::mem::take(&mut table.notes);
        let names = output_names(&table.spellings, &fields, &mut notes);
        Ok((Self { table, ids, fields, names, notes }, Dataset::unscored(DATASET, items, framing)))
    }

    /// How many rows there are.
    pub fn row_count(&self) -> usize {
        self.table.rows.len()
    }

    /// Writes every row in its order, with what the arm of this strategy and model has answered. There may be a note.
    pub fn write(
        &self,
        file: &RunFile,
        [strategy, model]: [&str; 2],
        format: TableFormat,
        output: impl Write + Send,
    ) -> Result<(RowCounts, Option<String>), std::io::Error> {
        let query = "SELECT trace -> 'answer', stop, reason, cost, confidence, outcomes.id
            FROM datasets JOIN arms ON arms.dataset = datasets.id JOIN questions ON questions.dataset = datasets.id
            CROSS JOIN outcomes ON (arm, question) = (arms.id, questions.id) JOIN traces ON outcome = outcomes.id
            WHERE (datasets.name, strategy, model, questions.name) = (?1, ?2, ?3, ?4)";
        let originals = self.table.spellings.len();
        let verbatim = if self.table.separator.is_some() { originals } else { 0 };
        let mut writer = TableWriter::new(output, format, &self.names, verbatim)?;
        let mut counts = RowCounts::default();
        for (row, id) in self.table.rows.iter().zip(&self.ids) {
            let stored =
                id.as_deref().map(|id| file.rows::<StoredResult, Vec<_>>(query, [DATASET, strategy, model, id]));
            let stored = stored.transpose().map_err(std::io::Error::other)?.and_then(|mut found| found.pop());
            let new_cells = self.new_cells(id.is_some(), stored, &mut counts);
            writer.write((0..originals).map(|column| row.cell(column)).chain(&new_cells))?;
        }
        writer.finish().map(|note| (counts, note))
    }

    fn new_cells(&self, has_question: bool, stored: Option<StoredResult>, counts: &mut RowCounts) -> Vec<Cell> {
        let (answer, about) = match stored {
            Some((answer, stop, reason, cost, confidence, result)) => {
                let answer: Value = answer.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
                match stop.as_deref() {
                    Some("outage") => counts.pending += 1,
                    Some("answered") => counts.answered += 1,
                    _ if answer.is_null() => counts.failed += 1,
                    _ => counts.answered += 1,
                }
                (answer, json!([stop, reason, cost, confidence, result]))
            }
            None if has_question => {
                counts.pending += 1;
                (Value::Null, json!(["pending"]))
            }
            None => {
                counts.skipped += 1;
                (Value::Null, json!(["skipped", "the cells that the prompt names are empty"]))
            }
        };
        let answers = if self.fields.is_empty() {
            vec![&answer]
        } else {
            self.fields.iter().map(|field| &answer[field]).collect()
        };
        answers.into_iter().chain((0..RUN_COLUMNS.len()).map(|at| &about[at])).cloned().map(Cell::from).collect()
    }
}

impl WantedColumns for Template {
    fn are_in(&self, names: &[String]) -> bool {
        self.places(names).is_ok()
    }

    fn first_can_stand_alone(&self, names: &[String]) -> bool {
        self.places(names).is_ok_and(|places| places.contains(&0))
    }
}

/// Items are named by all that is asked. So after an edit to the table or the prompt, only what has changed is asked again.
fn items_of(table: &Table, template: &Template, framing: &Framing) -> (Vec<Option<String>>, Vec<Item>) {
    let places = template.places(table.columns()).unwrap_or_default();
    let framing = framing.hash();
    let mut copies = HashMap::<u64, u32>::new();
    let mut items = Vec::new();
    let mut ids = Vec::new();
    for row in &table.rows {
        let cells = places.iter().map(|&column| row.get(column));
        if cells.clone().all(str::is_empty) {
            ids.push(None);
            continue;
        }
        let mut item = Item::new(template.fill(cells), AnswerKey::Missing, "");
        let hash = hash_texts([&item.words, &framing]);
        item.id = format!("{hash:016x}-{}", copies.entry(hash).and_modify(|copy| *copy += 1).or_insert(1));
        ids.push(Some(item.id.clone()));
        items.push(item);
    }
    (ids, items)
}

/// The original columns, and then the new ones. A name that is taken gets a number.
fn output_names(originals: &[String], fields: &[String], notes: &mut Vec<String>) -> Vec<String> {
    let answer = fields.is_empty().then_some("answer");
    let wanted = originals.iter().chain(fields).map(String::as_str).chain(answer).chain(RUN_COLUMNS);
    let mut names = Vec::<String>::new();
    for name in wanted {
        let is_free = |name: &String| names.iter().all(|taken| !taken.eq_ignore_ascii_case(name));
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let free = [name.to_owned()].into_iter().chain(numbered).find(is_free).expect("numbers never run out");
        if free != name && !name.is_empty() {
            notes.push(format!("there is already a column {name:?}, so the next of that name is {free:?}"));
        }
        names.push(free);
    }
    names
}
