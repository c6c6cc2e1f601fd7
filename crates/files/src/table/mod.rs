//! Rows with named columns, from CSV, TSV, JSON or JSON Lines as people save them.

mod json;
mod names;
mod row;
mod separated;
mod write;

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use self::names::{place, words};
pub use self::row::{Cell, Row};
pub use self::write::{TableFormat, TableWriter, without_formula};
use crate::read::{FileError, Mebibytes, read_text};
use crate::text::without_paste_marks;

const LIMIT: Mebibytes = Mebibytes(1024);
const MOST_COLUMNS: usize = 1000;

/// Whether some columns, as [`words`], are those that a reader needs.
type IsHeader<'a> = &'a dyn Fn(&[String]) -> bool;

/// Rows with named columns.
#[derive(Debug, Default)]
pub struct Table {
    path: PathBuf,
    columns: Vec<String>,
    /// The columns' names, as the file has them.
    pub spellings: Vec<String>,
    /// The rows under the header.
    pub rows: Vec<Row>,
    /// `None` for JSON.
    pub separator: Option<u8>,
    /// Each row that was passed over, though it holds something.
    pub notes: Vec<String>,
}

impl Table {
    /// Reads a file whose header is the first row that `is_header` takes. `wanted` says what that row must name.
    pub fn read(path: &Path, wanted: &str, is_header: impl Fn(&[String]) -> bool) -> Result<Self, FileError> {
        Self::read_or_say(path, |_| wanted.into(), is_header)
    }

    /// The same, where what is `wanted` depends on the columns that were found.
    pub fn read_or_say(
        path: &Path,
        wanted: impl Fn(&[String]) -> String,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Self, FileError> {
        let table = Self::parse(path, &read_text(path, LIMIT)?, &is_header)?;
        if !is_header(&table.columns) {
            let problem = format!("it needs {}; the columns found are {}", wanted(&table.columns), table.listed());
            return Err(FileError::new(path, problem));
        }
        Ok(table)
    }

    /// The table that a text is, if it is one.
    pub fn in_text(text: &str, is_header: impl Fn(&[String]) -> bool) -> Option<Self> {
        Self::parse(Path::new(""), text, &is_header).ok().filter(|table| is_header(&table.columns))
    }

    /// The columns' names, as [`words`].
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The columns' names, for a message.
    pub fn listed(&self) -> String {
        let names = self.spellings.iter().filter(|name| !name.is_empty()).map(String::as_str);
        let listed = names.collect::<Vec<_>>().join(", ");
        match listed.char_indices().nth(200) {
            Some((end, _)) => format!("{}…", &listed[..end]),
            None if listed.is_empty() => "none".into(),
            None => listed,
        }
    }

    /// A problem with one of its lines.
    pub fn error(&self, line: usize, problem: impl Display) -> FileError {
        FileError::new(&self.path, format_args!("line {line}: {problem}"))
    }

    fn parse(path: &Path, text: &str, is_header: IsHeader<'_>) -> Result<Self, FileError> {
        let text = &*without_paste_marks(text);
        let mut table = Self { path: path.into(), ..Self::default() };
        if json::looks_like_json(text) {
            table.read_json(text, is_header)?;
        } else {
            table.read_separated(text, is_header)?;
        }
        Ok(table)
    }
}
