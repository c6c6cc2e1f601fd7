//! Tables in Parquet.

use std::path::Path;

use bytes::Bytes;
use chrono::{DateTime, NaiveTime, TimeDelta};
use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::{Cell, LIMIT, MOST_CELLS, MOST_COLUMNS, Row, Source, Table, too_many_cells, words};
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

        let mut text_bytes = 0;
        for (line, record) in (1..).zip(reader.get_row_iter(None).map_err(damaged)?) {
            let fields = record.map_err(damaged)?.into_columns().into_iter().zip(columns);
            let cells = fields.map(|((_, field), column)| cell(field, column.get_basic_info().logical_type_ref()));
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

/// The crate gives a time in nanoseconds, which is what pandas writes, as a plain integer.
fn cell(field: Field, logical: Option<&LogicalType>) -> Cell {
    let is_utc = matches!(logical, Some(LogicalType::Timestamp(stamp)) if stamp.is_adjusted_to_u_t_c);
    let time = match (&field, logical) {
        (&Field::Date(days), _) => DateTime::from_timestamp(i64::from(days) * 86_400, 0),
        (&Field::TimestampMillis(count), _) => DateTime::from_timestamp_millis(count),
        (&Field::TimestampMicros(count), _) => DateTime::from_timestamp_micros(count),
        (&Field::Long(count), Some(LogicalType::Timestamp(stamp))) => match stamp.unit {
            TimeUnit::MILLIS => DateTime::from_timestamp_millis(count),
            TimeUnit::MICROS => DateTime::from_timestamp_micros(count),
            TimeUnit::NANOS => Some(DateTime::from_timestamp_nanos(count)),
        },
        _ => None,
    };
    if let Some(time) = time {
        return if is_utc { Cell::of_text(time) } else { Cell::date(time.naive_utc()) };
    }
    let time_of_day = |since_midnight| Cell::of_text(NaiveTime::MIN + since_midnight);
    match (field, logical) {
        (Field::TimeMillis(count), _) => time_of_day(TimeDelta::milliseconds(count.into())),
        (Field::TimeMicros(count), _) => time_of_day(TimeDelta::microseconds(count)),
        (Field::Long(count), Some(LogicalType::Time(time))) => time_of_day(match time.unit {
            TimeUnit::MILLIS => TimeDelta::milliseconds(count),
            TimeUnit::MICROS => TimeDelta::microseconds(count),
            TimeUnit::NANOS => TimeDelta::nanoseconds(count),
        }),
        // Widened to 64 bits, 0.1 would gain digits.
        (Field::Float(number), _) if number.is_finite() => Cell::Json(number.to_string().into()),
        (Field::Float(number), _) if number.is_infinite() => Cell::of_text(number),
        (Field::Double(number), _) if number.is_infinite() => Cell::of_text(number),
        (Field::Bytes(bytes), Some(LogicalType::Uuid)) => Cell::of_text(uuid(bytes.data())),
        // Some writers do not mark their strings as text.
        (Field::Bytes(bytes), _) if bytes.as_utf8().is_ok() => Cell::of_text(String::from_utf8_lossy(bytes.data())),
        (field @ Field::Decimal(_), _) => Cell::Json(field.to_string().trim_end_matches('.').into()),
        (field, _) => field.to_json_value().into(),
    }
}

fn uuid(bytes: &[u8]) -> String {
    let hyphen = |at| if matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" };
    bytes.iter().enumerate().map(|(at, byte)| format!("{}{byte:02x}", hyphen(at))).collect()
}
