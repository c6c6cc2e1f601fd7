//! A strategy's name and settings, as data.

use std::fmt::{self, Display};
use std::str::FromStr;

/// A strategy's name and the settings that are given for it. As text, it is `NAME`, `NAME:key=value,…` or the path
/// of a workflow, which ends in `.toml`.
///
/// ```
/// # use thoughtloom_core as thoughtloom;
/// let mut spec: thoughtloom::StrategySpec = "agot:max-depth=2".parse()?;
/// spec.set_if_absent("max_depth", 0);
/// spec.set("temperature", 0.5);
/// assert_eq!(spec.to_string(), "agot:max_depth=2,temperature=0.5");
/// # Ok::<(), thoughtloom::SpecError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StrategySpec {
    name: String,
    arguments: Vec<(String, String)>,
}

/// A strategy's name or settings are wrong.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(String);

impl SpecError {
    /// The message should say what is wrong, and what would be right.
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

impl StrategySpec {
    /// A name with no settings.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), arguments: Vec::new() }
    }

    /// The name, without settings.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether its name is the path of a workflow.
    pub fn is_workflow(&self) -> bool {
        self.name.to_ascii_lowercase().ends_with(".toml")
    }

    /// The settings that are given, as keys and values.
    pub fn arguments(&self) -> impl Iterator<Item = (&str, &str)> {
        self.arguments.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// The value that is given for a setting.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.arguments().find(|&(given, _)| given == key).map(|(_, value)| value)
    }

    /// Gives a setting, in place of any value that it had.
    pub fn set(&mut self, key: &str, value: impl Display) {
        self.arguments.retain(|(given, _)| given != key);
        self.arguments.push((key.into(), value.to_string()));
    }

    /// Gives a setting, unless it is given already.
    pub fn set_if_absent(&mut self, key: &str, value: impl Display) {
        if self.get(key).is_none() {
            self.set(key, value);
        }
    }
}

impl FromStr for StrategySpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        // A path may have a colon, as after a drive's letter.
        let is_path = Self::new(text.trim()).is_workflow() && !text.contains('=');
        let (name, arguments) = text.split_once(':').filter(|_| !is_path).unwrap_or((text, ""));
        let name = name.trim();
        let mut spec = Self::new(name);
        for argument in arguments.split(',').map(str::trim).filter(|argument| !argument.is_empty()) {
            let Some((key, value)) = argument.split_once('=') else {
                return Err(SpecError(format!("{argument:?} is not a setting; write {name}:key=value,key=value")));
            };
            let key = key.trim().replace('-', "_");
            if spec.get(&key).is_some() {
                return Err(SpecError(format!("{name}'s {} is set twice; keep one", key.escape_debug())));
            }
            spec.set(&key, value.trim());
        }
        Ok(spec)
    }
}

impl Display for StrategySpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for (position, (key, value)) in self.arguments().enumerate() {
            write!(f, "{}{key}={value}", if position == 0 { ':' } else { ',' })?;
        }
        Ok(())
    }
}
