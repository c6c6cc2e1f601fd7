//! Rows and their cells.

use chrono::{NaiveDateTime, NaiveTime};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One row of a table.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Row {
    /// The line of the file that it starts on.
    pub line: usize,
    pub(super) cells: Vec<Cell>,
}

/// What one cell holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cell {
    /// JSON's null, or nothing.
    #[default]
    Null,
    /// Any cell of CSV, or a string of JSON.
    Text(Box<str>),
    /// Any other value, as it is written, so that a number keeps every digit.
    Json(Box<str>),
    /// A date, perhaps with a time of day, from a format that has a type for those.
    Date(Box<str>),
}

impl Row {
    /// A cell. One past the end is null.
    pub fn cell(&self, column: usize) -> &Cell {
        self.cells.get(column).unwrap_or(&Cell::Null)
    }

    /// A cell's text, without the space around it.
    pub fn get(&self, column: usize) -> &str {
        self.cell(column).text().trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
    }

    /// Whether a cell was an array or an object.
    pub fn is_nested(&self, column: usize) -> bool {
        matches!(self.cell(column), Cell::Json(json) if json.starts_with(['[', '{']))
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.get(column))
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.texts().filter(|cell| !cell.is_empty())
    }
}

impl Cell {
    /// Midnight stands for the day.
    pub(super) fn date(time: NaiveDateTime) -> Self {
        let text = if time.time() == NaiveTime::MIN { time.date().to_string() } else { time.to_string() };
        Self::Date(text.into())
    }

    /// As a spreadsheet shows one, such as `26:30:00`, with any fraction of a second.
    pub(super) fn duration(nanoseconds: i128) -> Self {
        let sign = if nanoseconds < 0 { "-" } else { "" };
        let (seconds, fraction) = (nanoseconds.abs() / 1_000_000_000, nanoseconds.abs() % 1_000_000_000);
        let fraction = format!(".{fraction:09}");
        let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
        Self::of_text(format_args!(
            "{sign}{:02}:{:02}:{:02}{fraction}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        ))
    }

    pub(super) fn of_text(text: impl ToString) -> Self {
        Self::Text(text.to_string().into())
    }

    /// As it is written. Null is empty.
    pub fn text(&self) -> &str {
        match self {
            Self::Null => "",
            Self::Text(text) | Self::Json(text) | Self::Date(text) => text,
        }
    }

    /// As a JSON value.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Text(text) | Self::Date(text) => (**text).into(),
            Self::Json(json) => serde_json::from_str(json).unwrap_or_else(|_| (**json).into()),
        }
    }
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::String(text) => Self::Text(text.into()),
            other => Self::Json(other.to_string().into()),
        }
    }
}
