//! Strategies by name.

use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, FileContent, NamedFile, Question, Settings, SpecError, Strategy,
    StrategyInfo, StrategySpec,
};
use thoughtloom_files::{Mebibytes, read_text};

use crate::error::Error;

/// The strategies that can be named: in a configuration, by a server's clients, or by a run that reaches a worker.
///
/// ```
/// use thoughtloom::{Cot, Registry, Strategy};
///
/// let registry = Registry::built_in().register("wild", |settings| Ok(Cot::default().temperature(settings.temperature(1.5)?)))?;
/// assert_eq!(registry.build(&"wild:temperature=2".parse()?)?.name(), "wild:temperature=2");
/// assert!(registry.build(&"wild:heat=2".parse()?).is_err());
/// # Ok::<(), thoughtloom::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Registry(pub(crate) thoughtloom_core::Registry);

impl Registry {
    /// Every built-in strategy.
    pub fn built_in() -> Self {
        Self(thoughtloom_strategies::built_in())
    }

    /// No strategy at all, for a server that is to offer only your own.
    pub fn empty() -> Self {
        Self(thoughtloom_core::Registry::default())
    }

    /// Adds a way to build a strategy from its [`Settings`]. The strategy then goes by this name and those settings.
    pub fn register<S: Strategy + 'static>(
        mut self,
        name: &str,
        build: impl Fn(&mut Settings<'_>) -> Result<S, SpecError> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        self.0.register(name, build)?;
        Ok(self)
    }

    /// The names, in the order they were registered.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.names()
    }

    /// Builds a strategy. Its settings may name files, so a stranger's spec goes to
    /// [`build_without_files`](Self::build_without_files).
    pub fn build(&self, spec: &StrategySpec) -> Result<AnyStrategy, Error> {
        Ok(self.0.build_opening(spec, &open)?)
    }

    /// Builds a strategy, and refuses any setting that names a file.
    pub fn build_without_files(&self, spec: &StrategySpec) -> Result<AnyStrategy, Error> {
        Ok(self.0.build(spec)?)
    }

    /// Each strategy with its default settings.
    pub fn defaults(&self) -> Result<Vec<AnyStrategy>, Error> {
        self.names().map(|name| self.build(&StrategySpec::new(name))).collect()
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::built_in()
    }
}

fn open(path: &str) -> Result<FileContent, String> {
    let path = Path::new(path);
    if path.join("adapter_config.json").exists() {
        return Ok(FileContent::Adapter);
    }
    if path.is_dir() {
        return Err(format!("{} has no adapter_config.json", path.display()));
    }
    if !path.exists() {
        return Err(format!("there is nothing at {path:?}"));
    }
    let text = read_text(path, Mebibytes(64)).map_err(|error| error.to_string())?;
    Ok(FileContent::Text(text.into()))
}

/// An adapter's name as a model.
pub(crate) fn adapter_model(adapter: &NamedFile) -> String {
    format!("local/{}", adapter.path)
}

/// Any built-in strategy, from its name and settings. It is shorthand for [`Registry::built_in`]. Cloning is cheap.
///
/// ```
/// use thoughtloom::{BuiltIn, Strategy};
///
/// let vote: BuiltIn = "self-consistency:samples=9".parse()?;
/// assert_eq!(vote.calls(), Some(5..=9));
/// # Ok::<(), thoughtloom::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct BuiltIn(AnyStrategy);

impl FromStr for BuiltIn {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self, Error> {
        Registry::built_in().build(&spec.parse()?).map(Self)
    }
}

impl Strategy for BuiltIn {
    fn name(&self) -> String {
        self.0.name()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        self.0.solve(question, cx).await
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        self.0.calls()
    }

    fn info(&self) -> StrategyInfo {
        self.0.info()
    }
}
