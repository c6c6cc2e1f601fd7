//! What a loader found.

use crate::item::Item;

#[derive(Default)]
pub(super) struct LoadedItems {
    pub items: Vec<Item>,
    pub notes: Vec<String>,
    /// The table's columns, if templates name others than the question.
    pub template_columns: Option<Vec<String>>,
    /// Whether the right answers are records with a column for each field.
    pub has_field_columns: bool,
}

impl LoadedItems {
    pub fn new(items: Vec<Item>, notes: Vec<String>) -> Self {
        Self { items, notes, ..Self::default() }
    }
}

impl From<Vec<Item>> for LoadedItems {
    fn from(items: Vec<Item>) -> Self {
        Self::new(items, Vec::new())
    }
}
