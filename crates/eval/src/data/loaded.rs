//! What a loader found.

use crate::item::Item;

#[derive(Default)]
pub(super) struct Loaded {
    pub items: Vec<Item>,
    pub notes: Vec<String>,
}

impl From<Vec<Item>> for Loaded {
    fn from(items: Vec<Item>) -> Self {
        Self { items, notes: Vec::new() }
    }
}
