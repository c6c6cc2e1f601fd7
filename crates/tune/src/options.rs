//! What a user chooses about a search.

use serde::Serialize;

/// A way to search.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum SearchMethod {
    /// GEPA rewrites prompts from feedback on a few items at a time.
    #[default]
    Gepa,
    /// AFlow makes one small change at a time to the best workflows.
    Aflow,
    /// ADAS writes new workflows in view of all the earlier ones.
    Adas,
    /// MaAS trains a controller that picks operators for each question.
    Maas,
}

/// The settings of a search.
#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// The method.
    pub method: SearchMethod,
    /// That of the split, and of every draw.
    pub seed: u64,
    /// The most answers and proposals before the test. `None` is enough for the method as it was published.
    pub budget: Option<usize>,
    /// The score, from 0 to 1, that a doubling of cost must buy.
    pub cost_weight: f64,
    /// The training items that a proposer is shown.
    pub minibatch: usize,
    /// Whether GEPA also merges candidates.
    pub merges: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { method: SearchMethod::Gepa, seed: 0, budget: None, cost_weight: 0.01, minibatch: 3, merges: false }
    }
}

impl Options {
    /// The budget, for this many training and validation items.
    pub fn budget_for(&self, training: usize, validation: usize) -> usize {
        self.budget.unwrap_or(match self.method {
            SearchMethod::Gepa => 10 * (validation + 10 * self.minibatch),
            SearchMethod::Aflow => 21 * (validation + 15),
            SearchMethod::Adas => 38 * (validation + 5),
            SearchMethod::Maas => 16 * training + 5 * validation,
        })
    }
}
