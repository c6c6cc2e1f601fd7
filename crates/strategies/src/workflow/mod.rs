//! Workflows: strategies that are written in a file, as prompts and a short script that calls operators.

mod controller;
mod file;
mod operators;
mod outline;
mod script;

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::sync::Arc;

use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, Question, Registry, Strategy, StrategyInfo, hash_texts, pattern,
};

pub use self::controller::{Controller, Route};
pub use self::file::WorkflowFile;
use self::operators::{CHOOSER, Host};
use self::outline::Outline;
pub use self::script::SCRIPT_FAILED;
use crate::entry::PROMPT_VERSION;
use crate::program::{PROGRAMMER, PROGRAMMER_VERSION};

/// The limit on a script's calls, unless its file has one.
pub const USUAL_MAX_CALLS: NonZeroU64 = NonZeroU64::new(24).unwrap();

/// A workflow's file that has been checked, with the strategies that it runs.
#[derive(Debug, Clone)]
pub struct Workflow {
    name: String,
    file: WorkflowFile,
    /// By their specs, as the file writes them.
    strategies: BTreeMap<String, AnyStrategy>,
    /// The prompts that no operator is given, and so are for the agents of those strategies.
    standing: Arc<BTreeMap<String, String>>,
    info: StrategyInfo,
}

impl Workflow {
    /// Checks every name in a file. An error says what is wrong, and the cure.
    pub fn new(name: &str, file: WorkflowFile, registry: &Registry) -> Result<Self, String> {
        let workflow = Self::build(name, file, registry)?;
        match workflow.unused_prompts().first() {
            Some(unused) => Err(format!(
                "nothing uses the prompt {unused:?}; give it to an operator, delete it, or name it after one of the agents: {}",
                workflow.info.agents.join(", ")
            )),
            None => Ok(workflow),
        }
    }

    /// The file without the prompts that nothing uses, which a model tends to leave behind.
    pub fn pruned(mut file: WorkflowFile, registry: &Registry) -> Result<WorkflowFile, String> {
        let unused = Self::build("", file.clone(), registry)?.unused_prompts();
        file.prompts.retain(|name, _| !unused.contains(name));
        Ok(file)
    }

    fn build(name: &str, file: WorkflowFile, registry: &Registry) -> Result<Self, String> {
        if let Some(odd) = file.prompts.keys().find(|name| !pattern!(r"\A[A-Za-z0-9_-]{1,64}\z").is_match(name)) {
            return Err(format!("{odd:?} cannot name a prompt; use up to 64 letters, digits, - and _"));
        }
        let outline = match (&file.script, &file.strategy) {
            (Some(script), None) => Outline::of(script, &file)?,
            (None, Some(spec)) => Outline { strategies: [spec.clone()].into(), ..Outline::default() },
            _ => return Err("a workflow has either a `script` or a `strategy`; give it one of them".into()),
        };
        let mut strategies = BTreeMap::new();
        for spec in &outline.strategies {
            let built = spec.parse().and_then(|spec| registry.build(&spec));
            strategies.insert(spec.clone(), built.map_err(|error| error.to_string())?);
        }
        let mut standing = file.prompts.clone();
        standing.retain(|name, _| !outline.prompts.contains(name));
        let info = describe(&file, &outline, &strategies);
        Ok(Self { name: name.into(), file, strategies, standing: standing.into(), info })
    }

    fn unused_prompts(&self) -> Vec<String> {
        self.standing.keys().filter(|name| !self.info.may_have_agent(name)).cloned().collect()
    }

    fn max_calls(&self) -> Option<u64> {
        self.file.max_calls.or(self.file.script.as_ref().map(|_| USUAL_MAX_CALLS)).map(Into::into)
    }

    /// The strategy that is all of it, if it has no script.
    fn sole_strategy(&self) -> Option<&AnyStrategy> {
        self.strategies.get(self.file.strategy.as_ref()?)
    }
}

fn describe(file: &WorkflowFile, outline: &Outline, strategies: &BTreeMap<String, AnyStrategy>) -> StrategyInfo {
    let inner: Vec<_> = strategies.values().map(Strategy::info).collect();
    let of_operators = [CHOOSER, PROGRAMMER].into_iter().filter(|name| outline.operators.contains(*name));
    let mut agents: Vec<_> = outline.prompts.iter().cloned().chain(of_operators.map(String::from)).collect();
    agents.extend(inner.iter().flat_map(|info| info.agents.clone()));
    agents.sort();
    agents.dedup();
    // One strategy that declares no agents may have any.
    if inner.iter().any(|info| info.agents.is_empty()) {
        agents.clear();
    }
    let own_version = match file.script {
        // Without a script it uses no operator, and so none of their prompts.
        None => 0,
        Some(_) if outline.operators.contains(PROGRAMMER) => PROGRAMMER_VERSION,
        Some(_) => PROMPT_VERSION,
    };
    let version = own_version + inner.iter().map(|info| info.prompt_version).sum::<u32>();
    let mut info = StrategyInfo::default().summary("a workflow from a file").agents(agents).prompt_version(version);
    let code = inner.iter().filter_map(|info| info.code_hash).map(|hash| hash.to_string());
    info.code_hash = Some(hash_texts(code.chain([file.to_string()])) as u32);
    info.needs_graph = inner.iter().any(|info| info.needs_graph);
    info.picks_representation = file.script.is_none() && inner.iter().all(|info| info.picks_representation);
    info.uses_tools = outline.operators.contains(PROGRAMMER) || inner.iter().any(|info| info.uses_tools);
    info.uses_own_tools = inner.iter().any(|info| info.uses_own_tools);
    info
}

impl Strategy for Workflow {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        self.info.clone()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut cx = cx.instructing(self.standing.clone());
        if let Some(calls) = self.max_calls() {
            cx = cx.within_calls(calls);
        }
        match self.sole_strategy() {
            Some(strategy) => strategy.solve(question, &cx).await,
            None => script::run(self, Host::new(self, question, &cx), &cx).await,
        }
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let most = self.max_calls().unwrap_or(u64::MAX);
        let unlimited = self.sole_strategy().map_or(Some(1..=most), Strategy::calls)?;
        Some(most.min(*unlimited.start())..=most.min(*unlimited.end()))
    }
}
