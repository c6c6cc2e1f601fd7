//! The `key=value,…` part of a strategy's name.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The AGoT paper's temperature, which the baselines share so that comparisons are fair.
pub(crate) const DEFAULT_TEMPERATURE: f64 = 0.3;

/// A strategy's name or settings are wrong.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(pub(crate) String);

/// Settings that a strategy takes out one by one; any left over are mistakes.
#[derive(Debug)]
pub(crate) struct Settings<'a> {
    strategy: &'static str,
    given: Vec<(String, &'a str)>,
    known: Vec<&'static str>,
}

impl<'a> Settings<'a> {
    pub fn parse(strategy: &'static str, text: &'a str) -> Result<Self, SpecError> {
        let mut given: Vec<(String, &str)> = Vec::new();
        for setting in text.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
            let Some((key, value)) = setting.split_once('=') else {
                return Err(SpecError(format!("{setting:?} is not a setting; write {strategy}:key=value,key=value")));
            };
            let key = key.trim().replace('-', "_");
            if given.iter().any(|(earlier, _)| *earlier == key) {
                return Err(SpecError(format!("{strategy}'s {} is set twice; keep one", key.escape_debug())));
            }
            given.push((key, value.trim()));
        }
        Ok(Self { strategy, given, known: Vec::new() })
    }

    pub fn count(
        &mut self,
        key: &'static str,
        range: RangeInclusive<usize>,
        default: usize,
    ) -> Result<usize, SpecError> {
        self.within(key, "a whole number", range, default)
    }

    pub fn temperature(&mut self, default: f64) -> Result<f64, SpecError> {
        self.within("temperature", "a number", 0.0..=2.0, default)
    }

    pub fn switch(&mut self, key: &'static str, default: bool) -> Result<bool, SpecError> {
        self.choice(key, &[("on", true), ("off", false), ("true", true), ("false", false), ("none", false)], default)
    }

    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)], default: T) -> Result<T, SpecError> {
        let Some(text) = self.take(key) else { return Ok(default) };
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            SpecError(format!("{}'s {key} must be one of {}, not {text:?}", self.strategy, names.join(", ")))
        })
    }

    fn within<T>(&mut self, key: &'static str, kind: &str, range: RangeInclusive<T>, default: T) -> Result<T, SpecError>
    where
        T: FromStr + PartialOrd + Display,
    {
        let Some(text) = self.take(key) else { return Ok(default) };
        text.parse().ok().filter(|value| range.contains(value)).ok_or_else(|| {
            let (least, most) = range.into_inner();
            SpecError(format!("{}'s {key} must be {kind} from {least} to {most}, not {text:?}", self.strategy))
        })
    }

    fn take(&mut self, key: &'static str) -> Option<&'a str> {
        self.known.push(key);
        let at = self.given.iter().position(|(given, _)| given == key)?;
        Some(self.given.remove(at).1)
    }

    pub fn finish(self) -> Result<(), SpecError> {
        let Some((key, _)) = self.given.first() else { return Ok(()) };
        Err(SpecError(format!("{} has no setting {key:?}; it has {}", self.strategy, self.known.join(", "))))
    }
}

/// A strategy's name with those (key, value, default) settings that differ from their defaults.
pub(crate) fn spec(name: &str, settings: &[(&str, &dyn Display, &dyn Display)]) -> String {
    let changed = settings.iter().filter(|(_, value, default)| value.to_string() != default.to_string());
    let changed: Vec<_> = changed.map(|(key, value, _)| format!("{key}={value}")).collect();
    if changed.is_empty() { name.into() } else { format!("{name}:{}", changed.join(",")) }
}
