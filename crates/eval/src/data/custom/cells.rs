//! Cells that hold a list or an object, as JSON or as Python prints one.

use serde_json::Value;
use thoughtloom_core::pattern;

use thoughtloom_files::table::Row;

/// A cell that was a JSON array of strings, or SQuAD's object with one under `text`.
pub(super) fn strings(row: &Row, column: usize) -> Option<Vec<String>> {
    let value: Value = row.is_nested(column).then(|| serde_json::from_str(row.get(column)).ok())??;
    serde_json::from_value(value.get("text").cloned().unwrap_or(value)).ok()
}

/// The strings of a cell that is a list of them and nothing else, as Python, NumPy or JSON prints one.
pub(super) fn python_list(cell: &str) -> Option<Vec<String>> {
    if let Ok(strings) = serde_json::from_str(cell) {
        return Some(strings);
    }
    let quoted = pattern!(r#"'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*""#);
    let is_list =
        pattern!(r"^(?:array\()?\[(?:S,?\s*)+\](?:,\s*dtype=\w+\))?$").is_match(&quoted.replace_all(cell, "S"));
    let unquoted =
        |found: regex::Match<'_>| cell[found.start() + 1..found.end() - 1].replace("\\'", "'").replace("\\\\", "\\");
    (is_list && quoted.is_match(cell)).then(|| quoted.find_iter(cell).map(unquoted).collect())
}

/// The strings under the key `text`, in a dictionary or a list of them as Python prints it.
pub(super) fn python_texts(cell: &str) -> Option<Vec<String>> {
    let field = pattern!(
        r#"'text': (?:(?:array\()?\[((?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[,\s])*)\]|('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"))"#
    );
    let strings = field.captures_iter(cell).filter_map(|found| found.get(1).or(found.get(2)));
    let strings: Vec<_> = strings.map(|found| found.as_str()).collect();
    python_list(&format!("[{}]", strings.join(", "))).filter(|texts| !texts.is_empty() && cell.starts_with(['{', '[']))
}

pub(super) fn as_text(value: &Value) -> String {
    let value = value.get("text").unwrap_or(value);
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into())
}
