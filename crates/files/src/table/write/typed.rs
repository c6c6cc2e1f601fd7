//! Cells as the formats that have types take them.

use chrono::{NaiveDate, NaiveDateTime};

use crate::table::Cell;

/// A 64-bit float holds any number of this many digits.
pub(super) const FLOAT_DIGITS: u32 = 15;

#[derive(Debug)]
pub(super) struct TypedTable {
    columns: Vec<Column>,
    /// How many of them came from CSV, where a number is text too.
    untyped_columns: usize,
}

#[derive(Debug)]
pub(super) struct Column {
    pub name: String,
    pub cells: Vec<Cell>,
}

/// What a cell holds. Any number that a type would round is text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum TypedValue {
    Text,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Date(NaiveDate),
    Time(NaiveDateTime),
}

impl TypedTable {
    pub fn new(names: &[String], untyped_columns: usize) -> Self {
        let columns = names.iter().map(|name| Column { name: name.clone(), cells: Vec::new() }).collect();
        Self { columns, untyped_columns }
    }

    pub fn push<'c>(&mut self, cells: impl Iterator<Item = &'c Cell>) {
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            column.cells.push(cell.clone());
        }
    }

    /// A column from CSV holds numbers if each would be written back as it is. So `007` and `1.10` keep theirs text.
    pub fn into_columns(mut self) -> Vec<Column> {
        let is_number =
            |text: &str| text.parse().is_ok_and(|number: f64| number.is_finite() && number.to_string() == text);
        for Column { cells, .. } in self.columns.iter_mut().take(self.untyped_columns) {
            let are_numbers = cells.iter().map(Cell::text).all(|text| text.is_empty() || is_number(text));
            for cell in cells {
                if cell.text().is_empty() {
                    *cell = Cell::Null;
                } else if are_numbers {
                    *cell = Cell::Json(cell.text().into());
                }
            }
        }
        self.columns
    }
}

impl TypedValue {
    pub fn of(cell: &Cell) -> Option<Self> {
        let typed = match cell {
            Cell::Null => return None,
            Cell::Text(_) => None,
            Cell::Json(json) => json
                .parse()
                .map(Self::Boolean)
                .or_else(|_| json.parse().map(Self::Integer))
                .ok()
                .or_else(|| float(json)),
            Cell::Date(text) => {
                let time = || NaiveDateTime::parse_from_str(text, "%F %T%.f").map(Self::Time);
                text.parse().map(Self::Date).or_else(|_| time()).ok()
            }
        };
        typed.or(Some(Self::Text))
    }
}

fn float(json: &str) -> Option<TypedValue> {
    let number: f64 = json.parse().ok().filter(|number: &f64| number.is_finite())?;
    let digits = |text: &str| {
        text.split(['e', 'E']).next().unwrap_or_default().replace(['-', '.'], "").trim_matches('0').to_owned()
    };
    (digits(json) == digits(&format!("{number:e}"))).then_some(TypedValue::Float(number))
}
