//! Tables in Parquet.

mod arrow_schema;
mod cells;

use std::path::Path;

use bytes::Bytes;
use parquet::file::reader::{FileReader, SerializedFileReader};

use self::cells::ColumnType;
use super::{LIMIT, MOST_CELLS, MOST_COLUMNS, Row, Source, Table, too_many_cells, words};
use crate::archive::damaged;
use crate::panics;
use crate::read::FileError;

impl Table {
    pub(super) fn from_parquet(path: &Path, bytes: Vec<u8>) -> Result<Self, FileError> {
        let mut table = Self { path: path.into(), source: Source::Parquet, ..Self::default() };
        let read = panics::catch(|| table.read_parquet(bytes.into()));
        let unreadable =
            || Err("it is damaged, or has a column of a type that cannot be read; export it as CSV".into());
        read.unwrap_or_else(unreadable).map(|()| table).map_err(|problem| FileError::new(path, problem))
    }

    fn read_parquet(&mut self, bytes: Bytes) -> Result<(), String> {
        let reader = SerializedFileReader::new(bytes).map_err(damaged)?;
        let about = reader.metadata().file_metadata();
        let columns = about.schema().get_fields();
        if columns.len() > MOST_COLUMNS || (about.num_rows() as usize).saturating_mul(columns.len()) > MOST_CELLS {
            return Err(too_many_cells());
        }
        self.spellings = columns.iter().map(|column| column.name().into()).collect();
        self.columns = self.spellings.iter().map(|name| words(name)).collect();

        let arrow = about.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "ARROW:schema");
        let units = arrow.and_then(|entry| arrow_schema::duration_units(entry.value.as_ref()?));
        let mut units = units.unwrap_or_default().into_iter();
        let types: Vec<_> = columns.iter().map(|column| ColumnType::of(column, &mut units)).collect();

        let mut text_bytes = 0;
        for (line, record) in (1..).zip(reader.get_row_iter(None).map_err(damaged)?) {
            let record = record.map_err(damaged)?;
            let cells = record.get_column_iter().zip(&types).map(|((_, field), column)| column.cell(field));
            let row = Row { line, cells: cells.collect() };
            text_bytes += row.cells.iter().map(|cell| cell.text().len() as u64).sum::<u64>();
            if text_bytes > LIMIT.0 << 20 {
                return Err(format!("unpacked, {}", LIMIT.exceeded()));
            }
            self.rows.push(row);
        }
        Ok(())
    }
}
