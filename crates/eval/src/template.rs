//! A user's prompt, in which `{{ column }}` stands for a cell.

use serde::{Deserialize, Serialize};
use thoughtloom_core::pattern;
use thoughtloom_files::table::{place, words};

/// Text with placeholders. A cell is put in as it is, and never searched for more of them.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Template(String);

fn placeholder() -> &'static regex::Regex {
    pattern!(r#"\{\{\s*([^{}"\n]*?[^{}"\s])\s*\}\}"#)
}

impl Template {
    /// One with no placeholder is refused, since it would ask every row the same.
    pub fn new(text: &str) -> Result<Self, String> {
        if !placeholder().is_match(text) {
            return Err("it names no column; write {{ NAME }} where a cell goes".into());
        }
        Ok(Self(text.trim().into()))
    }

    /// The columns that it names, as they are written.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        placeholder().captures_iter(&self.0).filter_map(|found| Some(found.get(1)?.as_str()))
    }

    /// The place among `columns` of each placeholder's, or else the first name that is not there.
    pub(crate) fn places(&self, columns: &[String]) -> Result<Vec<usize>, &str> {
        self.names().map(|name| place(columns, &words(name)).ok_or(name)).collect()
    }

    /// The text with a cell for each placeholder, in turn.
    pub(crate) fn fill<'c>(&self, cells: impl IntoIterator<Item = &'c str>) -> String {
        let mut cells = cells.into_iter();
        placeholder().replace_all(&self.0, |_: &regex::Captures<'_>| cells.next().unwrap_or_default()).into()
    }

    pub(crate) fn text(&self) -> &str {
        &self.0
    }
}
