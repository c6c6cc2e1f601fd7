//! The evaluator that calls real models. Every answer and proposal is a job in a run file, with its trace.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};
use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, Prompt, Question, Registry, Strategy, Trace, Usage, short_hash,
};
use thoughtloom_eval::{Dataset, EvalModels, GraphForm, ModelSetup, Trial, TrialSet};
use thoughtloom_hints::Hint;
use thoughtloom_runner::{Ending, Registrar, Result, RunError, RunFile, RunLimits, Scope, Setting, run_plan};
use thoughtloom_strategies::workflow::{Workflow, WorkflowFile};

use crate::candidate::Candidate;
use crate::evaluator::{Evaluator, Exchange, Halt, Part, Rollout};
use crate::options::Options;
use crate::split::Split;

/// Raise it with any change to what a method draws or asks. A search is never resumed across versions.
const VERSION: u32 = 2;

/// The names of a search's own rows among a run file's settings.
const CANDIDATES: &str = "candidates";
const TESTED_AT_BUDGET: &str = "tested_at_budget";
const WRITTEN: &str = "written";

/// How a search is getting on.
#[derive(Debug, Clone, Copy)]
pub enum News<'a> {
    /// So many answers and proposals are done. They include the test's.
    Progress {
        /// With those of earlier runs.
        done: usize,
        /// Dollars for all that the run file holds.
        cost: f64,
        /// The calls that were newly made.
        spent: Usage,
    },
    /// A candidate has been scored or dropped. It comes with its number.
    Candidate(usize, &'a Candidate),
}

/// Runs a search's jobs in a run file, or reads them from there.
pub struct RunFileEvaluator {
    /// The calls that were newly made.
    pub spent: Usage,
    file: Arc<RunFile>,
    /// By [`Part`].
    parts: Vec<TrialSet>,
    proposer: Arc<ModelSetup>,
    times_asked: HashMap<String, u32>,
    registry: Registry,
    limits: RunLimits,
    budget: usize,
    done: usize,
    listen: Box<dyn Fn(News<'_>) + Send + Sync>,
}

impl RunFileEvaluator {
    /// Enters the parts of a dataset, which the first of the models answers. The last of them proposes.
    pub fn new(
        file: RunFile,
        (dataset, form, split): (&Dataset, GraphForm, &Split),
        models: EvalModels,
        registry: Registry,
        limits: RunLimits,
        listen: impl Fn(News<'_>) + Send + Sync + 'static,
    ) -> Result<Self> {
        let (file, models) = (Arc::new(file), Arc::new(models));
        let mut ids = Vec::new();
        let mut datasets = Vec::new();
        for part in [Part::Training, Part::Validation, Part::Test] {
            let own = dataset.part(format!("{} {part}", dataset.name), split.of_part(part));
            ids.extend(own.items.iter().map(|item| item.id.clone()).chain([own.name.clone()]));
            datasets.push(own);
        }
        pin(&file, Setting::SearchHash, "data, or its split,", short_hash(ids).into())?;
        let enter = |dataset| TrialSet::new(file.clone(), dataset, form, models.clone());
        let parts = datasets.into_iter().map(enter).collect::<Result<_>>()?;
        let proposer = models.answering.last().expect("there is a model").clone();
        let (spent, times_asked, listen) = (Usage::default(), HashMap::new(), Box::new(listen));
        Ok(Self { spent, file, parts, proposer, times_asked, registry, limits, budget: 0, done: 0, listen })
    }

    /// Refuses a change to whatever decides a search's course. Its budget may grow until the test items are used.
    pub fn begin(&mut self, start: &WorkflowFile, options: &Options, budget: usize) -> Result {
        let proposer = self.proposer.settings.models.main.info();
        for (name, value) in [
            ("version", json!(VERSION)),
            ("method", json!(options.method)),
            ("weight of cost", json!(100.0 * options.cost_weight)),
            ("minibatch", json!(options.minibatch)),
            ("merging", json!(options.merges)),
            ("proposer", json!(proposer.name)),
        ] {
            pin(&self.file, Setting::Search, name, value)?;
        }
        pin(&self.file, Setting::SearchHash, "starting point", short_hash([start.to_string()]).into())?;
        self.budget = budget;
        match read(&self.file, TESTED_AT_BUDGET)? {
            Some(earlier) if earlier != budget => {
                let problem = format!(
                    "its test items have been used, at a budget of {earlier}, and a second winner's score on them would not be \
                     an honest one; pass {} to see that result, or start again with another {}",
                    Hint::Budget.set_to(&earlier),
                    Hint::Run
                );
                Err(RunError::in_file(self.file.path(), problem))
            }
            _ => Ok(()),
        }
    }

    /// Whether this is the text that the search last wrote out.
    pub fn has_written(file: &RunFile, text: &str) -> Result<bool> {
        Ok(read(file, WRITTEN)? == Some(short_hash([text]).into()))
    }

    /// Records what it writes out.
    pub fn record_written(&self, text: &str) -> Result {
        write(&self.file, WRITTEN, &short_hash([text]).into())
    }

    /// Dollars for all that the run file holds.
    pub fn cost(&self) -> Result<f64> {
        self.file.cost()
    }

    /// A bare strategy goes by its spec, and any other workflow by its hash.
    fn strategy_of(&self, file: &WorkflowFile) -> Result<AnyStrategy> {
        let bare = file.strategy.clone().filter(|spec| *file == WorkflowFile::of_strategy(spec));
        let name = bare.unwrap_or_else(|| format!("workflow-{}", short_hash([file.to_string()])));
        Workflow::new(&name, file.clone(), &self.registry).map(AnyStrategy::new).map_err(RunError::Input)
    }

    /// The jobs' results, and the calls that were newly made for them.
    async fn finish(
        &self,
        set: &TrialSet,
        tries: &[(&AnyStrategy, usize)],
        repeat: u32,
    ) -> Result<(Result<Vec<Trial>, Halt>, Usage)> {
        let (jobs, plan) = set.plan(tries, repeat)?;
        let tell = |progress: &thoughtloom_runner::Progress| {
            let mut spent = self.spent;
            spent += progress.spent;
            let done = self.done + jobs.len() - (progress.total - progress.done);
            (self.listen)(News::Progress { done, cost: progress.cost, spent });
        };
        let (ending, progress) = run_plan(plan, self.file.clone(), self.limits, tell, std::future::pending()).await?;
        let trials = jobs.iter().map(|&job| set.result(job)).collect::<Result<Option<Vec<_>>>>()?;
        let halt = |ending| match ending {
            Ending::Finished => Ending::Stopped(format!(
                "an item met an outage, and the same command goes on from there: {}",
                self.outage().unwrap_or_default()
            )),
            other => other,
        };
        Ok((trials.ok_or_else(|| Halt::Ended(halt(ending))), progress.spent))
    }

    fn outage(&self) -> Option<String> {
        let query = format!("SELECT reason FROM outcomes WHERE {} LIMIT 1", thoughtloom_runner::MET_OUTAGE);
        self.file.rows::<(Option<String>,), Vec<_>>(&query, []).ok()?.pop()?.0
    }

    fn count(&mut self, (trials, spent): (Result<Vec<Trial>, Halt>, Usage)) -> Result<Vec<Trial>, Halt> {
        self.spent += spent;
        trials.inspect(|trials| self.done += trials.len())
    }
}

impl Evaluator for RunFileEvaluator {
    async fn run(&mut self, part: Part, tries: &[(&WorkflowFile, usize)]) -> Result<Vec<Rollout>, Halt> {
        if part == Part::Test {
            write(&self.file, TESTED_AT_BUDGET, &self.budget.into())?;
        }
        let mut built = Vec::new();
        for of_one in tries.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let strategy = self.strategy_of(of_one[0].0)?;
            built.extend(of_one.iter().map(|&(_, item)| (strategy.clone(), item)));
        }
        let tries: Vec<_> = built.iter().map(|(strategy, item)| (strategy, *item)).collect();
        let finished = self.finish(&self.parts[part as usize], &tries, 0).await?;
        let mut rollouts = Vec::new();
        for trial in self.count(finished)? {
            let exchanges =
                if part == Part::Training { exchanges(&self.file.trace(trial.result)?) } else { Vec::new() };
            rollouts.push(Rollout { exchanges, ..rollout(trial) });
        }
        Ok(rollouts)
    }

    async fn propose(&mut self, prompt: &str) -> Result<Rollout, Halt> {
        let set = self.parts[0].unscored("proposals", prompt, self.proposer.clone())?;
        let repeat = *self.times_asked.entry(short_hash([prompt])).and_modify(|times| *times += 1).or_default();
        let finished = self.finish(&set, &[(&AnyStrategy::new(Proposer), 0)], repeat).await?;
        Ok(rollout(self.count(finished)?.remove(0)))
    }

    fn keep(&mut self, candidates: &[Candidate]) -> Result<(), Halt> {
        (self.listen)(News::Candidate(candidates.len() - 1, &candidates[candidates.len() - 1]));
        Ok(write(&self.file, CANDIDATES, &json!(candidates))?)
    }
}

impl std::fmt::Debug for RunFileEvaluator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RunFileEvaluator").field("file", &self.file).finish_non_exhaustive()
    }
}

struct Proposer;

impl Strategy for Proposer {
    fn name(&self) -> String {
        "proposer".into()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        cx.text(Prompt::new("proposer", question, "").temperature(0.8)).await.map(Answer::from)
    }
}

fn rollout(Trial { score, answer, feedback, reason, usage, judge_usage, .. }: Trial) -> Rollout {
    Rollout { score, answer, feedback, reason, usage, judge_usage, exchanges: Vec::new() }
}

fn exchanges(trace: &Trace) -> Vec<Exchange> {
    let exchange = |call: &thoughtloom_core::trace::Call| {
        let parts = call.prompt.iter().flat_map(|turn| &turn.parts);
        let prompt = parts.filter_map(|&part| trace.parts[part].as_text()).map(String::from).collect();
        Some(Exchange { agent: call.agent.clone(), prompt, reply: call.reply.clone()? })
    };
    trace.calls.iter().filter_map(exchange).collect()
}

fn pin(file: &RunFile, setting: Setting, name: &str, value: Value) -> Result {
    Registrar { file, prompt_versions: &|_| None }.pin(setting, Scope { agent: name, ..Scope::default() }, &value)
}

fn read(file: &RunFile, name: &str) -> Result<Option<Value>> {
    let stored = file.rows::<(String,), Vec<_>>("SELECT json FROM settings WHERE name = ?1", [name])?.pop();
    Ok(stored.and_then(|(json,)| serde_json::from_str(&json).ok()))
}

fn write(file: &RunFile, name: &str, value: &Value) -> Result {
    let replace = "REPLACE INTO settings VALUES (?1, '', '', '', '', ?2)";
    file.with(|connection| connection.execute(replace, [name, &value.to_string()]).map(drop))
}
