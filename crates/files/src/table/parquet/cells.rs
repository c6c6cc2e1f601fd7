//! Parquet's values as cells.

use chrono::{DateTime, NaiveTime, TimeDelta};
use parquet::basic::{LogicalType, TimeUnit};
use parquet::record::Field;
use parquet::schema::types::Type;
use serde_json::{Map, Value};

use super::arrow_schema::DurationUnit;
use crate::table::Cell;

/// What a column's values mean. A group of one, which is how a list is stored, has the type of what it holds.
pub(super) enum ColumnType {
    Plain(Option<LogicalType>),
    Duration(DurationUnit),
    Group(Vec<Self>),
}

impl ColumnType {
    /// `units` has an entry for each leaf of the schema, from this column's on.
    pub fn of(stored: &Type, units: &mut impl Iterator<Item = Option<DurationUnit>>) -> Self {
        if stored.is_primitive() {
            let plain = || Self::Plain(stored.get_basic_info().logical_type_ref().cloned());
            return units.next().flatten().map_or_else(plain, Self::Duration);
        }
        match stored.get_fields() {
            [only] => Self::of(only, units),
            parts => Self::Group(parts.iter().map(|part| Self::of(part, units)).collect()),
        }
    }

    pub fn cell(&self, field: &Field) -> Cell {
        match (field, self) {
            (Field::ListInternal(list), _) => {
                Value::from_iter(list.elements().iter().map(|element| self.cell(element).to_json())).into()
            }
            (Field::Group(row), _) => {
                let part = |at| if row.len() == 1 { self } else { self.part(at) };
                let parts = row.get_column_iter().enumerate();
                object(parts.map(|(at, (name, field))| (name.clone(), part(at).cell(field))))
            }
            (Field::MapInternal(map), _) => {
                let entries = map.entries().iter();
                object(entries.map(|(key, value)| (self.part(0).cell(key).text().into(), self.part(1).cell(value))))
            }
            (&Field::Long(count), Self::Duration(unit)) => Cell::duration(i128::from(count) * unit.nanoseconds),
            (_, Self::Plain(logical)) => plain_cell(field, logical.as_ref()),
            _ => plain_cell(field, None),
        }
    }

    fn part(&self, at: usize) -> &Self {
        if let Self::Group(parts) = self { parts.get(at).unwrap_or(self) } else { self }
    }
}

fn object(entries: impl Iterator<Item = (String, Cell)>) -> Cell {
    Value::from(entries.map(|(name, cell)| (name, cell.to_json())).collect::<Map<_, _>>()).into()
}

/// The crate gives a time in nanoseconds, which is what pandas writes, as a plain integer.
fn plain_cell(field: &Field, logical: Option<&LogicalType>) -> Cell {
    let is_utc = matches!(logical, Some(LogicalType::Timestamp(stamp)) if stamp.is_adjusted_to_u_t_c);
    let time = match (field, logical) {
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
        (&Field::TimeMillis(count), _) => time_of_day(TimeDelta::milliseconds(count.into())),
        (&Field::TimeMicros(count), _) => time_of_day(TimeDelta::microseconds(count)),
        (&Field::Long(count), Some(LogicalType::Time(time))) => time_of_day(match time.unit {
            TimeUnit::MILLIS => TimeDelta::milliseconds(count),
            TimeUnit::MICROS => TimeDelta::microseconds(count),
            TimeUnit::NANOS => TimeDelta::nanoseconds(count),
        }),
        // Widened to 64 bits, 0.1 would gain digits.
        (&Field::Float(number), _) if number.is_finite() => Cell::Json(number.to_string().into()),
        (&Field::Float(number), _) if number.is_infinite() => Cell::of_text(number),
        (&Field::Double(number), _) if number.is_infinite() => Cell::of_text(number),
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
