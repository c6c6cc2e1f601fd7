//! The `key=value,…` part of a strategy's name.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::{Resolve, Trained, TrainedPart};

/// The AGoT paper's temperature, which the baselines share so that comparisons are fair.
pub(crate) const DEFAULT_TEMPERATURE: f64 = 0.3;

/// For strategies whose samples must differ.
pub(crate) const VARIED_TEMPERATURE: f64 = 0.7;

pub(crate) const SWITCH: [(&str, bool); 5] =
    [("on", true), ("off", false), ("true", true), ("false", false), ("none", false)];

/// One of a strategy's settings.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Setting {
    /// Its key.
    pub name: &'static str,
    /// What it is unless it is given.
    pub default: String,
    /// What it may be, in words.
    pub values: String,
    /// What it is.
    #[serde(skip)]
    pub value: String,
}

/// A strategy's name or settings are wrong.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(pub(crate) String);

/// Settings that a strategy takes out one by one; any left over are mistakes.
pub(crate) struct Settings<'a> {
    strategy: &'static str,
    given: Vec<(String, &'a str)>,
    known: Vec<Setting>,
    resolve: &'a Resolve<'a>,
    pub trained: Vec<TrainedPart>,
}

impl<'a> Settings<'a> {
    pub fn parse(strategy: &'static str, text: &'a str, resolve: &'a Resolve<'a>) -> Result<Self, SpecError> {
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
        Ok(Self { strategy, given, known: Vec::new(), resolve, trained: Vec::new() })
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
        self.choice(key, &SWITCH, default)
    }

    /// A value may have several names, of which the first is the one that is shown.
    pub fn choice<T: Copy + PartialEq>(
        &mut self,
        key: &'static str,
        choices: &[(&'static str, T)],
        default: T,
    ) -> Result<T, SpecError> {
        let name_of = |wanted: T| choices.iter().find(|(_, value)| *value == wanted).map_or("", |&(name, _)| name);
        let names: Vec<_> =
            choices.iter().filter(|&&(name, value)| name_of(value) == name).map(|&(name, _)| name).collect();
        let read =
            |text: &str| choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, value)| value);
        self.take(key, format!("one of {}", names.join(", ")), default, read, |&value| name_of(value).into())
    }

    /// Like [`choice`](Self::choice), but any other value is the path of what has been trained for the agent `key`.
    pub fn choice_or_trained<T: Copy + PartialEq>(
        &mut self,
        key: &'static str,
        choices: &[(&'static str, T)],
        default: T,
        take_up: impl FnOnce(&Trained) -> Result<T, String>,
    ) -> Result<T, SpecError> {
        let is_path = |value: &str| !choices.iter().any(|(name, _)| name.eq_ignore_ascii_case(value));
        let path = self.given.extract_if(.., |(given, value)| given == key && is_path(value)).next();
        let chosen = self.choice(key, choices, default)?;
        let setting = self.known.last_mut().expect("the choice was just recorded");
        setting.values += ", or a path";
        let Some((_, path)) = path else { return Ok(chosen) };
        setting.value = path.into();
        let refuse = |problem| SpecError(format!("{}'s {key} must be {}; {problem}", self.strategy, setting.values));
        let trained = (self.resolve)(path).map_err(refuse)?;
        let chosen = take_up(&trained).map_err(refuse)?;
        self.trained.push(TrainedPart { agent: key, path: path.into(), trained });
        Ok(chosen)
    }

    fn within<T>(&mut self, key: &'static str, kind: &str, range: RangeInclusive<T>, default: T) -> Result<T, SpecError>
    where
        T: FromStr + PartialOrd + Display + Copy,
    {
        let read = |text: &str| text.parse().ok().filter(|value| range.contains(value));
        self.take(key, format!("{kind} from {} to {}", range.start(), range.end()), default, read, T::to_string)
    }

    fn take<T: Copy>(
        &mut self,
        name: &'static str,
        values: String,
        default: T,
        read: impl Fn(&str) -> Option<T>,
        show: impl Fn(&T) -> String,
    ) -> Result<T, SpecError> {
        let text = self.given.iter().position(|(given, _)| given == name).map(|at| self.given.remove(at).1);
        let refuse = |text| SpecError(format!("{}'s {name} must be {values}, not {text:?}", self.strategy));
        let value = text.map_or(Ok(default), |text| read(text).ok_or_else(|| refuse(text)))?;
        self.known.push(Setting { name, default: show(&default), values, value: show(&value) });
        Ok(value)
    }

    /// The strategy's name, with those of the settings taken so far that differ from their defaults.
    pub fn spec(&self) -> String {
        let known: Vec<(_, &dyn Display, &dyn Display)> =
            self.known.iter().map(|known| (known.name, &known.value as _, &known.default as _)).collect();
        spec(self.strategy, &known)
    }

    pub fn finish(self) -> Result<Vec<Setting>, SpecError> {
        let Some((key, _)) = self.given.first() else { return Ok(self.known) };
        let names: Vec<_> = self.known.iter().map(|known| known.name).collect();
        Err(SpecError(format!("{} has no setting {key:?}; it has {}", self.strategy, names.join(", "))))
    }
}

/// A strategy's name with those (key, value, default) settings that differ from their defaults.
pub(crate) fn spec(name: &str, settings: &[(&str, &dyn Display, &dyn Display)]) -> String {
    let changed = settings.iter().filter(|(_, value, default)| value.to_string() != default.to_string());
    let changed: Vec<_> = changed.map(|(key, value, _)| format!("{key}={value}")).collect();
    if changed.is_empty() { name.into() } else { format!("{name}:{}", changed.join(",")) }
}
