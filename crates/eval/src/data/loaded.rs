//! What a loader found.

use crate::item::Item;

#[derive(Default)]
pub(super) struct LoadedItems {
    pub items: Vec<Item>,
    pub notes: Vec<String>,
}

impl From<Vec<Item>> for LoadedItems {
    fn from(items: Vec<Item>) -> Self {
        Self { items, notes: Vec::new() }
    }
}
