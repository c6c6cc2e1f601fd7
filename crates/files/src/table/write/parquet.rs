//! Writing Parquet. A column whose cells are of several types is text.

use std::io::Write;

use chrono::NaiveTime;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::typed::{Column, FLOAT_DIGITS, TypedValue};
use crate::table::Cell;

/// The cells of a column that are not null.
enum Values {
    Booleans(Vec<bool>),
    Integers(Vec<i64>),
    Floats(Vec<f64>),
    Days(Vec<i32>),
    Microseconds(Vec<i64>),
    Texts,
    Nulls,
}

pub(super) fn write(output: impl Write + Send, columns: &[Column]) -> Result<()> {
    let values: Vec<_> = columns.iter().map(|column| Values::of(&column.cells)).collect();
    let fields = columns.iter().zip(&values).map(|(column, values)| values.field(&column.name).map(Into::into));
    let schema = Type::group_type_builder("table").with_fields(fields.collect::<Result<_>>()?).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file = SerializedFileWriter::new(output, schema.into(), properties.into())?;
    let mut group = file.next_row_group()?;
    for (Column { cells, .. }, values) in columns.iter().zip(values) {
        let writer = group.next_column()?.expect("the schema has a field for each column");
        match values {
            Values::Booleans(values) => write_column::<BoolType>(writer, &values, cells),
            Values::Integers(values) | Values::Microseconds(values) => {
                write_column::<Int64Type>(writer, &values, cells)
            }
            Values::Floats(values) => write_column::<DoubleType>(writer, &values, cells),
            Values::Days(values) => write_column::<Int32Type>(writer, &values, cells),
            Values::Nulls => write_column::<Int32Type>(writer, &[], cells),
            Values::Texts => {
                let texts = cells.iter().filter(|cell| **cell != Cell::Null).map(|cell| ByteArray::from(cell.text()));
                write_column::<ByteArrayType>(writer, &texts.collect::<Vec<_>>(), cells)
            }
        }?;
    }
    group.close()?;
    file.close().map(drop)
}

fn write_column<T: DataType>(mut writer: SerializedColumnWriter<'_>, values: &[T::T], cells: &[Cell]) -> Result<()> {
    let is_present: Vec<i16> = cells.iter().map(|cell| i16::from(*cell != Cell::Null)).collect();
    writer.typed::<T>().write_batch(values, Some(&is_present), None)?;
    writer.close()
}

impl Values {
    /// In the narrowest type that holds them all.
    fn of(cells: &[Cell]) -> Self {
        use TypedValue::{Boolean, Date, Float, Integer, Time};

        fn all<T>(cells: &[Cell], convert: fn(TypedValue) -> Option<T>) -> Option<Vec<T>> {
            cells.iter().filter_map(TypedValue::of).map(convert).collect()
        }
        if cells.iter().all(|cell| *cell == Cell::Null) {
            return Self::Nulls;
        }
        let boolean = |value: TypedValue| if let Boolean(value) = value { Some(value) } else { None };
        let integer = |value: TypedValue| if let Integer(value) = value { Some(value) } else { None };
        let float = |value: TypedValue| match value {
            Integer(value) if value.unsigned_abs() < 10_u64.pow(FLOAT_DIGITS) => Some(value as f64),
            Float(value) => Some(value),
            _ => None,
        };
        let day = |value: TypedValue| if let Date(date) = value { Some(date.to_epoch_days()) } else { None };
        let microsecond = |value: TypedValue| match value {
            Date(date) => Some(date.and_time(NaiveTime::MIN).and_utc().timestamp_micros()),
            Time(time) => Some(time.and_utc().timestamp_micros()),
            _ => None,
        };
        (all(cells, boolean).map(Self::Booleans))
            .or_else(|| all(cells, integer).map(Self::Integers))
            .or_else(|| all(cells, float).map(Self::Floats))
            .or_else(|| all(cells, day).map(Self::Days))
            .or_else(|| all(cells, microsecond).map(Self::Microseconds))
            .unwrap_or(Self::Texts)
    }

    fn field(&self, name: &str) -> Result<Type> {
        let (physical, logical) = match self {
            Self::Booleans(_) => (Physical::BOOLEAN, None),
            Self::Integers(_) => (Physical::INT64, None),
            Self::Floats(_) => (Physical::DOUBLE, None),
            Self::Days(_) => (Physical::INT32, Some(LogicalType::Date)),
            Self::Microseconds(_) => (Physical::INT64, Some(LogicalType::timestamp(false, TimeUnit::MICROS))),
            Self::Nulls => (Physical::INT32, Some(LogicalType::Unknown)),
            Self::Texts => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::OPTIONAL).build()
    }
}
