//! Rows with named columns, from CSV, TSV, JSON, JSON Lines, workbooks or Parquet as people save them.

mod json;
mod layout;
mod names;
mod parquet;
mod row;
mod separated;
mod workbook;
mod write;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use thoughtloom_hints::Hint;

pub use self::names::{place, words};
pub use self::row::{Cell, Row};
pub use self::write::{TableFormat, TableWriter, without_formula};
use crate::archive::{is_compound_file, is_zip};
use crate::read::{FileError, Mebibytes, read_bytes};
use crate::text::{decode, without_paste_marks};

const LIMIT: Mebibytes = Mebibytes(1024);
const MOST_COLUMNS: usize = 1000;
/// A compressed file can be small, and still hold more cells than memory does.
const MOST_CELLS: usize = 50_000_000;

/// The columns that a reader needs. Names are given as [`words`].
pub trait WantedColumns {
    /// Whether a row with these names is the header.
    fn are_in(&self, names: &[String]) -> bool;

    /// Whether a sentence that is alone in the first column is a row, and no remark under the table.
    fn first_can_stand_alone(&self, _names: &[String]) -> bool {
        false
    }
}

impl<IsHeader: Fn(&[String]) -> bool> WantedColumns for IsHeader {
    fn are_in(&self, names: &[String]) -> bool {
        self(names)
    }
}

/// Rows with named columns.
#[derive(Debug, Default)]
pub struct Table {
    path: PathBuf,
    source: Source,
    columns: Vec<String>,
    /// The columns' names, as the file has them.
    pub spellings: Vec<String>,
    /// The rows under the header.
    pub rows: Vec<Row>,
    /// `None` for any format but CSV and its like.
    pub separator: Option<u8>,
    /// Each row that was passed over, though it holds something.
    pub notes: Vec<String>,
}

/// What a row's number counts.
#[derive(Debug, Default)]
enum Source {
    #[default]
    Text,
    Sheet(String),
    Parquet,
}

impl Table {
    /// Reads a file whose header is the first row that `is_header` takes. `wanted` says what that row must name.
    pub fn read(path: &Path, wanted: &str, is_header: impl Fn(&[String]) -> bool) -> Result<Self, FileError> {
        Self::read_or_say(path, None, |_| wanted.into(), &is_header)
    }

    /// The same, where what the error says is wanted depends on the columns that were found. A workbook's `sheet` may be named.
    pub fn read_or_say(
        path: &Path,
        sheet: Option<&str>,
        describe: impl Fn(&[String]) -> String,
        wanted: &impl WantedColumns,
    ) -> Result<Self, FileError> {
        let bytes = read_bytes(path, LIMIT)?;
        let table = if is_zip(&bytes) || is_compound_file(&bytes) {
            Self::from_workbook(path, &bytes, sheet, wanted)?
        } else if sheet.is_some() {
            return Err(FileError::new(path, format_args!("this is no workbook; leave {} out", Hint::Sheet)));
        } else if bytes.starts_with(b"PAR1") && bytes.contains(&0) {
            Self::from_parquet(path, bytes)?
        } else {
            let text = decode(&bytes).map_err(|problem| FileError::new(path, problem))?;
            drop(bytes);
            Self::parse(path, &text, wanted)?
        };
        if !wanted.are_in(&table.columns) {
            let problem = format!("it needs {}; the columns found are {}", describe(&table.columns), table.listed());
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

    /// A problem with one of its lines, or rows.
    pub fn error(&self, line: usize, problem: impl Display) -> FileError {
        FileError::new(&self.path, format_args!("{}: {problem}", self.position(line)))
    }

    fn position(&self, line: usize) -> String {
        match &self.source {
            Source::Text => format!("line {line}"),
            Source::Sheet(name) => format!("sheet {name:?}, row {line}"),
            Source::Parquet => format!("row {line}"),
        }
    }

    fn parse(path: &Path, text: &str, wanted: &impl WantedColumns) -> Result<Self, FileError> {
        let text = &*without_paste_marks(text);
        let mut table = Self { path: path.into(), ..Self::default() };
        if json::looks_like_json(text) {
            table.read_json(text, wanted)?;
        } else {
            table.read_separated(text, wanted)?;
        }
        Ok(table)
    }
}

fn too_many_cells() -> String {
    format!(
        "a table may have {MOST_COLUMNS} columns and {} million cells; use a smaller part of it",
        MOST_CELLS / 1_000_000
    )
}
