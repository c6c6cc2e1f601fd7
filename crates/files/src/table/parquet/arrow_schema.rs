//! Which columns are durations. Parquet has no type for one, so pandas and Polars say so in an Arrow schema beside its own.
//!
//! That is a FlatBuffer. Arrow's crates would read it, but take minutes to build for the sake of this one field.

use base64::prelude::{BASE64_STANDARD, Engine};

// The numbers of fields and types, from Arrow's Message.fbs and Schema.fbs.
const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_TYPE_TAG: usize = 2;
const FIELD_TYPE: usize = 3;
const FIELD_CHILDREN: usize = 5;
const DURATION_TAG: u8 = 18;
const DURATION_UNIT: usize = 0;

#[derive(Clone, Copy)]
pub(super) struct DurationUnit {
    pub nanoseconds: i128,
}

/// An entry for each leaf of the schema, in order. `None` if the schema cannot be read.
pub(super) fn duration_units(encoded: &str) -> Option<Vec<Option<DurationUnit>>> {
    let framed = BASE64_STANDARD.decode(encoded).ok()?;
    // A message starts with its length, and in all but the oldest files with a marker before that.
    let buffer = framed.strip_prefix(&[0xff; 4]).unwrap_or(&framed).get(4..)?;
    let schema = Place { buffer, at: 0 }.follow()?.field(MESSAGE_HEADER)?.follow()?;
    let mut pending = schema.tables_in(SCHEMA_FIELDS)?;
    pending.reverse();
    let mut units = Vec::new();
    // Each field takes some bytes, so a schema with more fields than bytes refers to itself.
    let mut fields_left = buffer.len();
    while let Some(field) = pending.pop() {
        let children = field.tables_in(FIELD_CHILDREN).unwrap_or_default();
        fields_left = fields_left.checked_sub(children.len())?;
        if children.is_empty() {
            units.push(duration_unit(field));
        }
        pending.extend(children.into_iter().rev());
    }
    Some(units)
}

fn duration_unit(field: Place<'_>) -> Option<DurationUnit> {
    field.field(FIELD_TYPE_TAG)?.bytes().filter(|tag| *tag == [DURATION_TAG])?;
    // Seconds are 0, and each further unit is a thousandth. The default, which is not stored, is milliseconds.
    let [unit] = field.field(FIELD_TYPE)?.follow()?.field(DURATION_UNIT).map_or(Some([1]), Place::bytes)?;
    Some(DurationUnit { nanoseconds: 1000_i128.pow(3_u32.checked_sub(unit.into())?) })
}

#[derive(Clone, Copy)]
struct Place<'b> {
    buffer: &'b [u8],
    at: usize,
}

impl Place<'_> {
    fn bytes<const N: usize>(self) -> Option<[u8; N]> {
        self.buffer.get(self.at..)?.first_chunk().copied()
    }

    fn plus(self, offset: usize) -> Self {
        Self { at: self.at.saturating_add(offset), ..self }
    }

    /// Where the offset that is here points.
    fn follow(self) -> Option<Self> {
        Some(self.plus(u32::from_le_bytes(self.bytes()?) as usize))
    }

    /// A field of the table that is here, unless it is left out.
    fn field(self, number: usize) -> Option<Self> {
        let back = i32::from_le_bytes(self.bytes()?).checked_neg()?;
        let offsets = Self { at: self.at.checked_add_signed(back as isize)?, ..self };
        let entry = |at| Some(usize::from(u16::from_le_bytes(offsets.plus(at).bytes()?)));
        let at = 4 + 2 * number;
        let offset = if at < entry(0)? { entry(at)? } else { 0 };
        (offset > 0).then(|| self.plus(offset))
    }

    /// The tables in a field that is a vector of them.
    fn tables_in(self, number: usize) -> Option<Vec<Self>> {
        let vector = self.field(number)?.follow()?;
        (1..=u32::from_le_bytes(vector.bytes()?) as usize).map(|at| vector.plus(4 * at).follow()).collect()
    }
}
