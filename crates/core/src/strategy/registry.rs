//! Building strategies from their specs.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::info::{FileContent, NamedFile, Setting, StrategyInfo};
use super::method::{AnyStrategy, Strategy};
use super::settings::{OpenFile, Settings};
use super::spec::{SpecError, StrategySpec};
use crate::{Answer, Context, Failure, Question, pattern};

type Build = dyn Fn(&mut Settings<'_>) -> Result<AnyStrategy, SpecError> + Send + Sync;

/// Builds a workflow from its path and its text. The registry has the strategies that it may run.
type BuildWorkflow = fn(&str, &str, &Registry) -> Result<AnyStrategy, String>;

/// Ways to build strategies, by name. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Registry {
    entries: Vec<(String, Arc<Build>)>,
    build_workflow: Option<BuildWorkflow>,
}

impl Registry {
    /// One with no names yet, whose specs may be the paths of workflows.
    pub fn with_workflows(build: BuildWorkflow) -> Self {
        Self { entries: Vec::new(), build_workflow: Some(build) }
    }

    /// Adds a way to build a strategy, under a name that no other has.
    pub fn register<S: Strategy + 'static>(
        &mut self,
        name: &str,
        build: impl Fn(&mut Settings<'_>) -> Result<S, SpecError> + Send + Sync + 'static,
    ) -> Result<(), SpecError> {
        if !pattern!(r"\A[A-Za-z0-9_-]+\z").is_match(name) {
            return Err(SpecError::new(format_args!("{name:?} cannot name a strategy; use letters, digits, - and _")));
        }
        if self.contains(name) {
            return Err(SpecError::new(format_args!("there is a strategy {name:?} already; choose another name")));
        }
        self.entries.push((name.into(), Arc::new(move |settings| build(settings).map(AnyStrategy::new))));
        Ok(())
    }

    /// The names, in the order they were registered.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.entries.iter().map(|(name, _)| name.as_str())
    }

    /// Whether there is a strategy of this name, in any case.
    pub fn contains(&self, name: &str) -> bool {
        self.names().any(|known| known.eq_ignore_ascii_case(name))
    }

    /// Builds a strategy. A path in the spec is refused, so any client may have written it.
    pub fn build(&self, spec: &StrategySpec) -> Result<AnyStrategy, SpecError> {
        self.build_from_files(spec, &[])
    }

    /// Builds a strategy whose spec may name these files, and no others.
    pub fn build_from_files(&self, spec: &StrategySpec, files: &[NamedFile]) -> Result<AnyStrategy, SpecError> {
        self.build_opening(spec, &|path| match files.iter().find(|file| file.path == path) {
            Some(file) => Ok(file.content.clone()),
            None => Err(format!("{path:?} cannot be opened from here")),
        })
    }

    /// Builds a strategy whose spec may name any file that `open` gives.
    pub fn build_opening(&self, spec: &StrategySpec, open: &OpenFile<'_>) -> Result<AnyStrategy, SpecError> {
        if let Some(build) = self.build_workflow.filter(|_| spec.is_workflow()) {
            return self.workflow_at(spec, open, build).map_err(SpecError::new);
        }
        let Some((name, build)) = self.entries.iter().find(|(name, _)| name.eq_ignore_ascii_case(spec.name())) else {
            let known = self.names().collect::<Vec<_>>().join(", ");
            return Err(SpecError::new(format_args!("there is no strategy {:?}; choose one of {known}", spec.name())));
        };
        let mut settings = Settings::new(name, spec, open);
        let strategy = build(&mut settings)?;
        let name = settings.spec().to_string();
        let (settings, files) = settings.finish()?;
        Ok(AnyStrategy::new(Registered { strategy, name, settings, files }))
    }

    fn workflow_at(
        &self,
        spec: &StrategySpec,
        open: &OpenFile<'_>,
        build: BuildWorkflow,
    ) -> Result<AnyStrategy, String> {
        let path = spec.name();
        if let Some((key, _)) = spec.arguments().next() {
            return Err(format!("{path}: a workflow has no setting {key:?}; edit its file"));
        }
        let content = open(path)?;
        let FileContent::Text(text) = &content else { return Err(format!("{path}: this is a folder; name a file")) };
        let strategy = build(path, text, self).map_err(|problem| format!("{path}: {problem}"))?;
        let files = vec![NamedFile { agent: "", path: path.into(), content }];
        Ok(AnyStrategy::new(Registered { strategy, name: path.into(), settings: Vec::new(), files }))
    }
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

/// A strategy that goes by its spec, so that two settings of it never share a name in a run file.
struct Registered {
    strategy: AnyStrategy,
    name: String,
    settings: Vec<Setting>,
    files: Vec<NamedFile>,
}

impl Strategy for Registered {
    fn name(&self) -> String {
        self.name.clone()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        self.strategy.solve(question, cx).await
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        self.strategy.calls()
    }

    fn info(&self) -> StrategyInfo {
        StrategyInfo { settings: self.settings.clone(), files: self.files.clone(), ..self.strategy.info() }
    }
}
