//! Strategies by name. A new one is a module and a line here.

use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Question, Strategy};

use crate::settings::{Setting, Settings, SpecError};
use crate::{
    Resolve, Trained, TrainedPart, agot, auto, cot, debate, got, gta, io, iot, self_consistency, self_refine, tot,
};

/// Every built-in strategy.
pub const STRATEGIES: &[Entry] = &[
    agot::ENTRY,
    agot::LEAN_ENTRY,
    auto::ENTRY,
    io::ENTRY,
    cot::ENTRY,
    self_consistency::ENTRY,
    self_refine::ENTRY,
    debate::ENTRY,
    iot::AUTONOMOUS,
    iot::GUIDED,
    tot::ENTRY,
    got::ENTRY,
    gta::ENTRY,
];

/// A kind of built-in strategy.
#[derive(Debug)]
pub struct Entry {
    /// What users call it.
    pub name: &'static str,
    /// One line that says what it does.
    pub summary: &'static str,
    /// The agents whose model and instruction can be overridden.
    pub agents: &'static [&'static str],
    pub(crate) build: fn(&mut Settings<'_>) -> Result<AnyStrategy, SpecError>,
}

/// The entry that `NAME` or `NAME:key=value,…` names.
fn find(spec: &str) -> Result<&'static Entry, SpecError> {
    let name = spec.split(':').next().unwrap_or_default().trim();
    STRATEGIES.iter().find(|entry| entry.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known: Vec<_> = STRATEGIES.iter().map(|entry| entry.name).collect();
        SpecError(format!("there is no strategy {name:?}; choose one of {}", known.join(", ")))
    })
}

/// The strategy that `NAME` or `NAME:key=value,…` describes. A path in it is refused, so any client may write it.
pub fn parse(spec: &str) -> Result<BuiltIn, SpecError> {
    parse_with(spec, &no_paths)
}

fn no_paths(path: &str) -> Result<Trained, String> {
    Err(format!("{path:?} cannot be opened from here"))
}

/// Like [`parse`], but `resolve` opens the paths of trained parts.
pub fn parse_with(spec: &str, resolve: &Resolve<'_>) -> Result<BuiltIn, SpecError> {
    build(find(spec)?, spec, resolve)
}

pub(crate) fn build(entry: &'static Entry, spec: &str, resolve: &Resolve<'_>) -> Result<BuiltIn, SpecError> {
    let mut settings = Settings::parse(entry.name, spec.split_once(':').map_or("", |(_, settings)| settings), resolve)?;
    let strategy = (entry.build)(&mut settings)?;
    Ok(BuiltIn { strategy, entry, trained: std::mem::take(&mut settings.trained), settings: settings.finish()? })
}

/// A built-in strategy with its settings.
#[derive(Debug)]
pub struct BuiltIn {
    strategy: AnyStrategy,
    entry: &'static Entry,
    settings: Vec<Setting>,
    trained: Vec<TrainedPart>,
}

impl BuiltIn {
    /// Its kind.
    pub fn entry(&self) -> &'static Entry {
        self.entry
    }

    /// All of its settings, whether or not they were given.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// Whoever runs it must give each of these as the model of its agent.
    pub fn adapters(&self) -> impl Iterator<Item = &TrainedPart> {
        self.trained.iter().filter(|part| matches!(part.trained, Trained::Adapter))
    }

    /// Its adapters and its fitted selector.
    pub fn trained(&self) -> &[TrainedPart] {
        &self.trained
    }

    /// Another strategy, which may name this one's trained parts and no other path.
    pub fn respecified(&self, spec: &str) -> Result<Self, SpecError> {
        let own = |path: &str| self.trained.iter().find(|part| part.path == path).map(|part| part.trained.clone());
        parse_with(spec, &|path| own(path).map_or_else(|| no_paths(path), Ok))
    }

    /// Whether it answers only questions about a graph.
    pub fn needs_graph(&self) -> bool {
        self.entry.agents == gta::ENTRY.agents
    }

    /// Whether it writes a graph out anew, so that how the question shows the graph does not matter.
    pub fn picks_representation(&self) -> bool {
        self.settings.iter().any(|setting| setting.name == "selector" && setting.value != "none")
    }
}

impl Strategy for BuiltIn {
    fn name(&self) -> String {
        self.strategy.name()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        self.strategy.solve(question, cx).await
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        self.strategy.calls()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(spec: &str, expected: Result<&str, &str>) {
        let outcome = parse(spec).map(|strategy| strategy.name()).map_err(|error| error.to_string());
        assert_eq!(outcome.as_deref().map_err(String::as_str), expected);
    }

    #[test]
    fn a_strategy_names_itself_by_the_settings_that_differ() {
        check("AGoT", Ok("agot"));
        check("agot: max-nodes = 2, max_depth=0,max_layers=3,", Ok("agot:max_depth=0,max_nodes=2"));
        check("cot:temperature=0", Ok("cot:temperature=0"));
    }

    #[test]
    fn a_bad_setting_is_refused_with_its_cure() {
        check(
            "agot:depth=2",
            Err("agot has no setting \"depth\"; it has max_depth, max_layers, max_nodes, temperature"),
        );
        check("agot:max_nodes=0", Err("agot's max_nodes must be a whole number from 1 to 32, not \"0\""));
        check("io:temperature=NaN", Err("io's temperature must be a number from 0 to 2, not \"NaN\""));
        check("agot:2", Err("\"2\" is not a setting; write agot:key=value,key=value"));
        check("agot:max_depth=1,max_depth=2", Err("agot's max_depth is set twice; keep one"));
    }
}
