//! Tables in JSON and JSON Lines.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::{Cell, MOST_COLUMNS, Row, Table, WantedColumns, words};
use crate::read::FileError;

type Fields<'t> = IndexMap<String, &'t RawValue>;

/// A line, and the fields of the object on it.
type Record<'t> = (usize, Option<Fields<'t>>);

/// JSON under a comment is still JSON, so that the error is about that line.
pub(super) fn looks_like_json(text: &str) -> bool {
    let mut start = text.trim_start();
    while let Some((_, rest)) = start.split_once('\n').filter(|_| start.starts_with('#') || start.starts_with("//")) {
        start = rest.trim_start();
    }
    start.strip_prefix('[').map_or(start, str::trim_start).starts_with(['{', ']'])
}

impl Table {
    /// An array of objects, objects one after another, one object that holds the array, or one with a column in each field.
    pub(super) fn read_json(&mut self, text: &str, wanted: &impl WantedColumns) -> Result<(), FileError> {
        let values: Result<Vec<&RawValue>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
        let values = values.map_err(|error| FileError::new(&self.path, format_args!("{error}; mend the JSON")))?;
        let names = |object| fields(object).iter().flat_map(Fields::keys).map(|name| words(name)).collect::<Vec<_>>();
        let objects = match values[..] {
            [only] if wanted.are_in(&names(only)) => {
                return self.read_records(by_columns(only).unwrap_or_else(|| vec![(1, fields(only))]));
            }
            [only] => elements(only).or_else(|| wrapped_records(only)).unwrap_or(values),
            _ => values,
        };
        let mut counted = 0;
        let mut line = 1;
        let with_line = |object: &'_ RawValue| {
            let offset = object.get().as_ptr().addr() - text.as_ptr().addr();
            line += text[std::mem::replace(&mut counted, offset)..offset].matches('\n').count();
            line
        };
        self.read_records(objects.iter().copied().map(with_line).zip(objects.iter().copied().map(fields)))
    }

    fn read_records<'t>(&mut self, records: impl IntoIterator<Item = Record<'t>>) -> Result<(), FileError> {
        let mut places = HashMap::<String, usize>::new();
        for (line, fields) in records {
            let fields = fields.ok_or_else(|| self.error(line, "each record must be an object; mend this one"))?;
            let mut row = Row { line, cells: vec![Cell::Null; self.columns.len()] };
            for (spelling, value) in &fields {
                let column = match places.get(spelling) {
                    Some(&known) => known,
                    None => self.column_for(spelling, &fields),
                };
                if column == MOST_COLUMNS {
                    let problem = format!("the records may have {MOST_COLUMNS} different fields; drop some");
                    return Err(self.error(line, problem));
                }
                places.entry(spelling.clone()).or_insert(column);
                row.cells.resize(self.columns.len(), Cell::Null);
                row.cells[column] = match serde_json::from_str(value.get()) {
                    Ok(Some(text)) => Cell::Text(text),
                    Ok(None) => Cell::Null,
                    Err(_) => Cell::Json(value.get().into()),
                };
            }
            self.rows.push(row);
        }
        Ok(())
    }

    /// Another spelling of a name is the same column, unless one record has both.
    fn column_for(&mut self, spelling: &str, record: &Fields<'_>) -> usize {
        let name = words(spelling);
        let is_same = |&at: &usize| self.columns[at] == name && !record.contains_key(&self.spellings[at]);
        (0..self.columns.len()).find(is_same).unwrap_or_else(|| {
            self.columns.push(name);
            self.spellings.push(spelling.into());
            self.columns.len() - 1
        })
    }
}

/// The one list of objects among an object's fields.
fn wrapped_records(object: &RawValue) -> Option<Vec<&RawValue>> {
    let lists = fields(object)?.into_values().filter_map(elements);
    let mut lists = lists.filter(|list| list.first().is_some_and(|first| fields(first).is_some()));
    lists.next().filter(|_| lists.next().is_none())
}

/// The rows of a table that pandas wrote column by column, each by its number.
fn by_columns(table: &RawValue) -> Option<Vec<Record<'_>>> {
    let mut rows = BTreeMap::<usize, Fields<'_>>::new();
    for (name, column) in fields(table)? {
        let numbered =
            || fields(column)?.into_iter().map(|(number, cell)| Some((number.parse().ok()?, cell))).collect();
        let cells: Vec<(usize, _)> =
            elements(column).map(|cells| cells.into_iter().enumerate().collect()).or_else(numbered)?;
        for (row, cell) in cells {
            rows.entry(row).or_default().insert(name.clone(), cell);
        }
    }
    Some((1..).zip(rows.into_values().map(Some)).collect())
}

fn fields(value: &RawValue) -> Option<Fields<'_>> {
    serde_json::from_str(value.get()).ok()
}

fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}
