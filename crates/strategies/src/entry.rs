//! What every built-in strategy has in common.

use std::fmt::Display;

use thoughtloom_core::{AnyStrategy, Settings, SpecError, StrategyInfo, StrategySpec};

/// Raise it with any change to what the built-in strategies send, or give one strategy a later version of its own.
/// Results under different versions are never mixed.
pub const PROMPT_VERSION: u32 = 2;

/// The AGoT paper's temperature, which the baselines share so that comparisons are fair.
pub(crate) const DEFAULT_TEMPERATURE: f64 = 0.3;
/// For strategies whose samples must differ.
pub(crate) const VARIED_TEMPERATURE: f64 = 0.7;

/// A kind of built-in strategy.
pub(crate) struct Entry {
    pub name: &'static str,
    pub summary: &'static str,
    pub agents: &'static [&'static str],
    pub build: fn(&mut Settings<'_>) -> Result<AnyStrategy, SpecError>,
}

impl Entry {
    pub fn info(&self) -> StrategyInfo {
        StrategyInfo::default().summary(self.summary).agents(self.agents.iter().copied()).prompt_version(PROMPT_VERSION)
    }

    /// Its name with those (key, value, default) settings that differ from their defaults, as a registry would give it.
    pub fn name_with(&self, settings: &[(&str, &dyn Display, &dyn Display)]) -> String {
        let mut spec = StrategySpec::new(self.name);
        for (key, value, default) in settings {
            if value.to_string() != default.to_string() {
                spec.set(key, value);
            }
        }
        spec.to_string()
    }
}
