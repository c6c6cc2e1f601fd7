//! An attached table, as a program gets it.

use std::collections::HashSet;

use serde_json::Value;
use thoughtloom_core::{Document, pattern};
use thoughtloom_files::table::{Row, Table};

pub(super) struct Records {
    /// An object for each row. A column of numbers holds numbers.
    pub rows: Vec<Value>,
    /// The lines that were passed over.
    pub notes: Vec<String>,
}

impl Records {
    /// Those of a CSV or TSV file, if it has a header and every row fits that.
    pub fn in_document(document: &Document) -> Option<Self> {
        let (_, extension) = document.name.rsplit_once('.')?;
        if !["csv", "tsv"].contains(&extension.to_lowercase().as_str()) {
            return None;
        }
        // A title leaves its row's other cells empty. pandas leaves the first so, above its index.
        let is_full = |names: &[String]| names.len() > 1 && names[1..].iter().all(|name| !name.is_empty());
        let text = document.text();
        let one_column = || Table::in_text(text, |names| names.len() == 1).filter(|_| !text.contains([',', ';', '|']));
        let table = Table::in_text(text, is_full).or_else(one_column)?;
        let names = &table.spellings;
        if table.rows.is_empty() || names.iter().collect::<HashSet<_>>().len() < names.len() {
            return None;
        }

        let readers: Vec<_> = (0..names.len()).map(|column| reader_of(&table, column)).collect();
        let record =
            |row: &Row| (0..names.len()).map(|at| (names[at].clone(), readers[at](row.get(at)))).collect::<Value>();
        Some(Self { rows: table.rows.iter().map(record).collect(), notes: table.notes.clone() })
    }
}

/// How a column's cells are read: as numbers or truth values if all are, and otherwise as text.
fn reader_of(table: &Table, column: usize) -> fn(&str) -> Value {
    let with_point: fn(&str) -> Value = |text| if text.is_empty() { Value::Null } else { typed(text) };
    let with_comma: fn(&str) -> Value =
        |text| if text.is_empty() { Value::Null } else { typed(&text.replace(',', ".")) };
    let cells = || table.rows.iter().map(|row| row.get(column)).filter(|cell| !cell.is_empty());
    // `1,234` alone could as well be a thousand.
    let has_decimal_comma = cells().any(|cell| pattern!(r",(?:\d\d?|\d{4,})$|^-?0,").is_match(cell))
        && cells().all(|cell| !cell.contains('.'));
    let number = if has_decimal_comma && table.separator != Some(b',') { with_comma } else { with_point };
    if cells().all(|cell| number(cell).is_number()) {
        number
    } else if cells().all(|cell| truth(cell).is_some()) {
        |text| truth(text).into()
    } else {
        |text| text.into()
    }
}

/// As text, `False` would count as true in a program's `if`.
pub(super) fn truth(text: &str) -> Option<bool> {
    text.to_ascii_lowercase().parse().ok()
}

/// A number if the text is plainly one, and otherwise the text. `007` and `1e5` may be codes.
pub(super) fn typed(text: &str) -> Value {
    let is_short_enough = text.len() <= 16 || text.contains('.');
    let is_plain = is_short_enough && (!text.contains(['e', 'E']) || text.contains(['.', '+', '-']));
    text.parse().ok().filter(|_| is_plain).map_or_else(|| text.into(), Value::Number)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use thoughtloom_core::Question;

    use super::*;

    fn rows(text: &str) -> Option<Value> {
        let question = Question::new("").context("a.csv", text);
        Records::in_document(&question.documents()[0]).map(|records| records.rows.into())
    }

    #[test]
    fn a_table_gives_the_same_rows_however_it_was_saved() {
        let expected = json!([{"item": "tea", "price": 2.5}, {"item": "jam", "price": 0.30000000000000004}]);
        for text in [
            "item,price\ntea,2.5\njam,0.30000000000000004",
            "sep=;\nitem;price\ntea;2,5\njam;0,30000000000000004",
            "Prices,\n,\nitem,price\n,(EUR)\ntea,2.50E+00\njam,0.30000000000000004\nTotal,2.8",
        ] {
            assert_eq!(rows(text).as_ref(), Some(&expected), "{text}");
        }
    }

    #[test]
    fn a_column_of_truth_values_holds_booleans() {
        let expected =
            json!([{"paid": true, "note": "true"}, {"paid": false, "note": "late"}, {"paid": null, "note": "new"}]);
        assert_eq!(rows("paid,note\nTRUE,true\nFalse,late\n,new"), Some(expected));
    }

    #[test]
    fn codes_and_doubtful_numbers_stay_text() {
        let expected = json!([{"a": "007", "b": "1e5", "c": "1,234"}]);
        assert_eq!(rows("a;b;c\n007;1e5;1,234"), Some(expected));
        assert_eq!(rows("a,b\n1,2,3"), None);
    }
}
