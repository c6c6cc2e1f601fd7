//! Writing a table, row by row.

mod parquet;
mod typed;
mod xlsx;

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde_json::Value;

use self::typed::TypedTable;
use super::Cell;
use crate::read::FileError;

/// A format that a table can be written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableFormat {
    /// CSV or TSV, with this separator.
    Separated(u8),
    /// An object on each line.
    JsonLines,
    /// An Excel workbook of one sheet.
    Xlsx,
    /// Parquet, with a type for each column.
    Parquet,
}

impl TableFormat {
    /// The one that a file's extension names.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "csv" => Ok(Self::Separated(b',')),
            "tsv" => Ok(Self::Separated(b'\t')),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "xlsx" => Ok(Self::Xlsx),
            "parquet" => Ok(Self::Parquet),
            _ => Err(FileError::new(
                path,
                "its extension names no format; end it in .csv, .tsv, .jsonl, .xlsx or .parquet",
            )),
        }
    }

    /// The rows that fit under the header.
    pub fn most_rows(self) -> usize {
        if self == Self::Xlsx { xlsx::MOST_ROWS } else { usize::MAX }
    }
}

/// Text that a spreadsheet will not run. One that starts like a formula gets an apostrophe, unless it is a plain number.
pub fn without_formula(text: &str) -> Cow<'_, str> {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let starts_like_one = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_like_one && !is_number { format!("'{text}").into() } else { text.into() }
}

/// Writes a table. Text formats are in UTF-8.
#[derive(Debug)]
pub struct TableWriter<W: Write>(Output<W>);

#[derive(Debug)]
enum Output<W: Write> {
    Separated { writer: Box<csv::Writer<W>>, verbatim_columns: usize },
    JsonLines { writer: BufWriter<W>, keys: Vec<String> },
    // A column's type depends on all its cells, so these two hold the rows until the end.
    Xlsx(W, TypedTable),
    Parquet(W, TypedTable),
}

impl<W: Write + Send> TableWriter<W> {
    /// The first `verbatim_columns` came from CSV, and go back as they were. In any other, text is kept from being a formula.
    pub fn new(output: W, format: TableFormat, names: &[String], verbatim_columns: usize) -> io::Result<Self> {
        let separator = match format {
            TableFormat::Separated(separator) => separator,
            TableFormat::JsonLines => {
                let keys = names.iter().map(|name| Value::from(name.as_str()).to_string()).collect();
                return Ok(Self(Output::JsonLines { writer: BufWriter::new(output), keys }));
            }
            TableFormat::Xlsx => return Ok(Self(Output::Xlsx(output, TypedTable::new(names, verbatim_columns)))),
            TableFormat::Parquet => return Ok(Self(Output::Parquet(output, TypedTable::new(names, verbatim_columns)))),
        };
        let writer = csv::WriterBuilder::new().delimiter(separator).from_writer(output).into();
        let mut table = Self(Output::Separated { writer, verbatim_columns });
        table.write(&names.iter().map(|name| Cell::Text(name.as_str().into())).collect::<Vec<_>>())?;
        Ok(table)
    }

    /// Writes a row, with a cell for each name.
    pub fn write<'c>(&mut self, cells: impl IntoIterator<Item = &'c Cell>) -> io::Result<()> {
        let cells = cells.into_iter();
        match &mut self.0 {
            Output::Separated { writer, verbatim_columns } => {
                for (column, cell) in cells.enumerate() {
                    let is_verbatim = column < *verbatim_columns;
                    writer.write_field(&*if is_verbatim {
                        cell.text().into()
                    } else {
                        without_formula(cell.text())
                    })?;
                }
                Ok(writer.write_record(None::<&[u8]>)?)
            }
            Output::JsonLines { writer, keys } => {
                for (column, cell) in cells.enumerate() {
                    write!(writer, "{}{}:", if column == 0 { '{' } else { ',' }, keys[column])?;
                    match cell {
                        // A line break in JSON is never within a string.
                        Cell::Json(json) => write!(writer, "{}", json.replace('\n', " "))?,
                        other => write!(writer, "{}", other.to_json())?,
                    }
                }
                writeln!(writer, "}}")
            }
            Output::Xlsx(_, table) | Output::Parquet(_, table) => {
                table.push(cells);
                Ok(())
            }
        }
    }

    /// Writes what is still held. Gives a note if the format could not hold everything.
    pub fn finish(self) -> io::Result<Option<String>> {
        match self.0 {
            Output::Separated { mut writer, .. } => writer.flush().map(|()| None),
            Output::JsonLines { mut writer, .. } => writer.flush().map(|()| None),
            Output::Xlsx(output, table) => xlsx::write(output, &table.into_columns()).map_err(io::Error::other),
            Output::Parquet(output, table) => Ok(parquet::write(output, &table.into_columns()).map(|()| None)?),
        }
    }
}
