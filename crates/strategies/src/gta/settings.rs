//! The stages that the agent has, and their settings.

use std::sync::Arc;

use thoughtloom_core::{FileContent, Settings, SpecError};

use super::fitted::{FittedSelector, Table};
use super::selector::Selector;

#[derive(Debug, Clone)]
pub(super) struct Gta {
    pub selector: Selector,
    /// Where it has a setting, it beats the heuristic.
    pub table: Option<Arc<Table>>,
    pub has_generator: bool,
    pub has_decomposer: bool,
    pub max_steps: usize,
    pub temperature: f64,
    pub name: String,
}

impl Gta {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self, SpecError> {
        let mut table = None;
        let as_selector = |content: &FileContent| {
            let FileContent::Text(json) = content else { return Ok(Selector::Prompted) };
            table = Some(FittedSelector::from_json(json)?.table.into());
            Ok(Selector::Heuristic)
        };
        let as_decomposer = |content: &FileContent| match content {
            FileContent::Adapter => Ok(true),
            FileContent::Text(_) => Err("this is a file, so name an adapter's folder".into()),
        };
        Ok(Self {
            selector: settings.choice_or_file("selector", &Selector::NAMES, Selector::Heuristic, as_selector)?,
            table,
            has_generator: settings.switch("generator", true)?,
            has_decomposer: settings.choice_or_file("decomposer", &Settings::SWITCH, true, as_decomposer)?,
            max_steps: settings.count("max_steps", 1..=32, 3)?,
            temperature: settings.temperature(0.01)?,
            name: settings.spec().to_string(),
        })
    }
}
