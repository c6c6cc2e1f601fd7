//! Reading a strategy's settings from its spec.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::info::{FileContent, NamedFile, Setting};
use super::spec::{SpecError, StrategySpec};

/// Says what is at a path, or why it is of no use.
pub type OpenFile<'a> = dyn Fn(&str) -> Result<FileContent, String> + 'a;

/// The settings of a spec, which a strategy reads one by one while it is built.
///
/// Each read declares a setting, with its range and its default. A setting that is given but never read is refused.
pub struct Settings<'a> {
    strategy: &'a str,
    given: &'a StrategySpec,
    open: &'a OpenFile<'a>,
    declared: Vec<Setting>,
    files: Vec<NamedFile>,
}

impl<'a> Settings<'a> {
    /// The words for a switch.
    #[doc(hidden)]
    pub const SWITCH: [(&'static str, bool); 5] =
        [("on", true), ("off", false), ("true", true), ("false", false), ("none", false)];

    pub(super) fn new(strategy: &'a str, given: &'a StrategySpec, open: &'a OpenFile<'a>) -> Self {
        Self { strategy, given, open, declared: Vec::new(), files: Vec::new() }
    }

    /// Reads a whole number.
    pub fn count(
        &mut self,
        key: &'static str,
        range: RangeInclusive<usize>,
        default: usize,
    ) -> Result<usize, SpecError> {
        self.within(key, "a whole number", range, default)
    }

    /// Reads any number.
    pub fn number(&mut self, key: &'static str, range: RangeInclusive<f64>, default: f64) -> Result<f64, SpecError> {
        self.within(key, "a number", range, default)
    }

    /// Reads `temperature`, which a server's clients can also set in their requests.
    pub fn temperature(&mut self, default: f64) -> Result<f64, SpecError> {
        self.number("temperature", 0.0..=2.0, default)
    }

    /// Reads `on` or `off`.
    pub fn switch(&mut self, key: &'static str, default: bool) -> Result<bool, SpecError> {
        self.choice(key, &Self::SWITCH, default)
    }

    /// Reads one of some names. A value may have several, of which the first is the one that is shown.
    pub fn choice<T: Copy + PartialEq>(
        &mut self,
        key: &'static str,
        choices: &[(&'static str, T)],
        default: T,
    ) -> Result<T, SpecError> {
        let show = |value: &T| name_of(choices, *value).to_owned();
        self.read(key, one_of(choices), default, |text| chosen(choices, text), show)
    }

    /// Like [`choice`](Self::choice), but any other value is the path of what stands in for the agent `key`.
    #[doc(hidden)]
    pub fn choice_or_file<T: Copy + PartialEq>(
        &mut self,
        key: &'static str,
        choices: &[(&'static str, T)],
        default: T,
        from_file: impl FnOnce(&FileContent) -> Result<T, String>,
    ) -> Result<T, SpecError> {
        let values = format!("{}, or a path", one_of(choices));
        let Some(path) = self.given.get(key).filter(|text| chosen(choices, text).is_none()) else {
            return self.read(
                key,
                values,
                default,
                |text| chosen(choices, text),
                |value| name_of(choices, *value).into(),
            );
        };
        let refuse = |problem| SpecError::new(format_args!("{}'s {key} must be {values}; {problem}", self.strategy));
        let content = (self.open)(path).map_err(refuse)?;
        let value = from_file(&content).map_err(|problem| refuse(format!("{path}: {problem}")))?;
        self.files.push(NamedFile { agent: key, path: path.into(), content });
        self.declared.push(Setting {
            name: key,
            default: name_of(choices, default).into(),
            values,
            value: path.into(),
        });
        Ok(value)
    }

    /// The strategy's name, with those of the settings read so far that differ from their defaults.
    pub fn spec(&self) -> StrategySpec {
        let mut spec = StrategySpec::new(self.strategy);
        for setting in self.declared.iter().filter(|setting| setting.value != setting.default) {
            spec.set(setting.name, &setting.value);
        }
        spec
    }

    pub(super) fn finish(self) -> Result<(Vec<Setting>, Vec<NamedFile>), SpecError> {
        let names: Vec<_> = self.declared.iter().map(|setting| setting.name).collect();
        if let Some((key, _)) = self.given.arguments().find(|(key, _)| !names.contains(key)) {
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(SpecError::new(format_args!("{} has no setting {key:?}; it has {known}", self.strategy)));
        }
        Ok((self.declared, self.files))
    }

    fn within<T>(&mut self, key: &'static str, kind: &str, range: RangeInclusive<T>, default: T) -> Result<T, SpecError>
    where
        T: FromStr + PartialOrd + Display + Copy,
    {
        let parse = |text: &str| text.parse().ok().filter(|value| range.contains(value));
        self.read(key, format!("{kind} from {} to {}", range.start(), range.end()), default, parse, T::to_string)
    }

    fn read<T: Copy>(
        &mut self,
        name: &'static str,
        values: String,
        default: T,
        parse: impl Fn(&str) -> Option<T>,
        show: impl Fn(&T) -> String,
    ) -> Result<T, SpecError> {
        let refuse = |text| SpecError::new(format_args!("{}'s {name} must be {values}, not {text:?}", self.strategy));
        let value = match self.given.get(name) {
            Some(text) => parse(text).ok_or_else(|| refuse(text))?,
            None => default,
        };
        self.declared.push(Setting { name, default: show(&default), values, value: show(&value) });
        Ok(value)
    }
}

impl std::fmt::Debug for Settings<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Settings").field("given", self.given).finish_non_exhaustive()
    }
}

fn chosen<T: Copy>(choices: &[(&str, T)], text: &str) -> Option<T> {
    choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, value)| value)
}

fn name_of<T: PartialEq>(choices: &[(&'static str, T)], wanted: T) -> &'static str {
    choices.iter().find(|(_, value)| *value == wanted).map_or("", |&(name, _)| name)
}

fn one_of<T: Copy + PartialEq>(choices: &[(&'static str, T)]) -> String {
    let first_names = choices.iter().filter(|&&(name, value)| name_of(choices, value) == name);
    format!("one of {}", first_names.map(|&(name, _)| name).collect::<Vec<_>>().join(", "))
}
