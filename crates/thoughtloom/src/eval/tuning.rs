//! Searching for the prompts or the workflow that suit a dataset.

use std::path::{Path, PathBuf};
use std::pin::pin;

use thoughtloom_core::{FileContent, Forecast, Strategy, Usage};
use thoughtloom_eval::{GraphForm, percent};
use thoughtloom_files::is_same_file;
use thoughtloom_hints::Hint;
use thoughtloom_runner::{Ending, RunFile, RunLimits};
use thoughtloom_strategies::workflow::{Workflow, WorkflowFile};
use thoughtloom_tune::{Halt, News, Options, Part, RunFileEvaluator, Search, SearchMethod, Split, Verdict, page};

use super::builder::Evaluation;
use super::forecast::EvaluationForecast;
use crate::error::{Error, IntoError};
use crate::files::{self, check_replaceable};
use crate::progress::{Listener, Progress};

/// A search that starts from an evaluation's one strategy, and is guided by its scorers.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), thoughtloom::Error> {
/// use thoughtloom::{Cot, Loom, SearchMethod};
///
/// let loom = Loom::builder().model("ollama/qwen3").build_lazily()?;
/// let graphs = loom.dataset_reader().per_setting(1).limit(40).load("gtbench").await?;
/// let tuning = loom.evaluation(graphs).strategy(Cot::default()).tuning(SearchMethod::Gepa).budget(200);
/// assert!(tuning.forecast()?.results > 200);
/// // tuning.run("best.toml").await? makes the calls.
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Tuning {
    evaluation: Evaluation,
    options: Options,
    proposer: Option<String>,
    shares: [u32; 3],
    group_column: Option<String>,
    run_file: Option<PathBuf>,
    always_writes_winner: bool,
}

/// A search that is over for now.
#[derive(Debug)]
#[non_exhaustive]
pub struct TuningOutcome {
    /// `None` if it was stopped. Running it again goes on from there.
    pub verdict: Option<Verdict>,
    /// Why it ended.
    pub ending: Ending,
    /// How many were tried, with the starting point.
    pub candidates: usize,
    /// Every call of the search and its test, with those of earlier runs.
    pub usage: Usage,
    /// The calls that this run newly made.
    pub spent: Usage,
    /// Dollars for all that the run file holds, where prices are known.
    pub cost: f64,
    /// Where every answer, proposal and trace is kept.
    pub run_file: PathBuf,
    /// The HTML page of the candidates.
    pub page: PathBuf,
}

/// What a search starts from, once that has been checked.
struct Setup {
    start: WorkflowFile,
    form: GraphForm,
    split: Split,
    budget: usize,
}

impl Evaluation {
    /// Starts setting up a search for something better than its one strategy, on its one dataset and model.
    pub fn tuning(self, method: SearchMethod) -> Tuning {
        let options = Options { method, seed: self.loom.seed().unwrap_or_default(), ..Options::default() };
        Tuning {
            evaluation: self,
            options,
            proposer: None,
            shares: [1, 1, 2],
            group_column: None,
            run_file: None,
            always_writes_winner: false,
        }
    }
}

impl Tuning {
    /// Has another model write the candidates. By default it is the one that answers.
    pub fn proposer(self, model: impl Into<String>) -> Self {
        Self { proposer: Some(model.into()), ..self }
    }

    /// Limits the answers and proposals before the test. The default is enough for the method as it was published.
    pub fn budget(mut self, count: usize) -> Self {
        self.options.budget = Some(count);
        self
    }

    /// Sets the proportions of training, validation and test items. The default is 1, 1 and 2.
    pub fn split(self, shares: [u32; 3]) -> Self {
        Self { shares, ..self }
    }

    /// Keeps the rows that share a value in this column on one side of the split.
    pub fn group_by(self, column: impl Into<String>) -> Self {
        Self { group_column: Some(column.into()), ..self }
    }

    /// Sets the points of score that a doubling of cost must buy. The default is 1.
    pub fn cost_weight(mut self, points: f64) -> Self {
        self.options.cost_weight = points / 100.0;
        self
    }

    /// Sets how many training items the proposer is shown at once. The default is 3.
    pub fn minibatch(mut self, items: usize) -> Self {
        self.options.minibatch = items;
        self
    }

    /// Has GEPA also merge candidates that changed different prompts.
    pub fn merge(mut self, is_on: bool) -> Self {
        self.options.merges = is_on;
        self
    }

    /// Writes the winner out even if it is not shown to be better.
    pub fn write_winner(self, is_on: bool) -> Self {
        Self { always_writes_winner: is_on, ..self }
    }

    /// Sets where answers and proposals are kept. The default is the output's name with `.db` added.
    pub fn run_file(self, path: impl Into<PathBuf>) -> Self {
        Self { run_file: Some(path.into()), ..self }
    }

    /// Checks the search, and works out the range of the answering model's calls and cost, without a call.
    pub fn forecast(mut self) -> Result<EvaluationForecast, Error> {
        let Setup { start, split, budget, .. } = self.check()?;
        let results = most_results(budget, &split);
        let dearest = match self.options.method {
            SearchMethod::Gepa => start.clone(),
            _ => WorkflowFile::of_script("result = None", &[]),
        };
        let [least, most] = [(start, split.of_part(Part::Validation).len()), (dearest, results)].map(|(file, runs)| {
            let workflow = Workflow::new("", file, &self.evaluation.loom.registry().0).map_err(Error::input)?;
            let whole =
                Evaluation { strategies: Vec::new(), ..self.evaluation.clone() }.strategy(workflow).forecast()?;
            Ok::<_, Error>((whole.total, runs as f64 / whole.results as f64))
        });
        let ((least, fewest_runs), (most, most_runs)) = (least?, most?);
        let mut total = Forecast::FREE;
        total.min_calls = (least.min_calls as f64 * fewest_runs) as u64;
        total.max_calls = (most.max_calls as f64 * most_runs) as u64;
        total.min_cost = least.min_cost.map(|cost| cost * fewest_runs);
        total.max_cost = most.max_cost.map(|cost| cost * most_runs);
        Ok(EvaluationForecast { results: results as u64, total })
    }

    /// Searches, tests the winner, and writes it to `output` if it is shown to be better, or else the starting point.
    ///
    /// A kill loses only the calls in flight.
    pub async fn run(self, output: impl AsRef<Path>) -> Result<TuningOutcome, Error> {
        self.run_until(output, std::future::pending()).await
    }

    /// Like [`run`](Self::run), but stops when `interrupt` completes.
    pub async fn run_until(
        mut self,
        output: impl AsRef<Path>,
        interrupt: impl Future<Output = ()>,
    ) -> Result<TuningOutcome, Error> {
        let output = output.as_ref();
        let run_file = self.run_file.clone().unwrap_or_else(|| output.with_added_extension("db"));
        let setup = self.check()?;
        check_output(output, &run_file)?;
        let mut interrupt = pin!(interrupt);
        let mut search = tokio::select! {
            biased;
            () = &mut interrupt => return Err(Error::interrupted()),
            started = self.start(&setup, &run_file) => started?,
        };
        let ended = tokio::select! {
            biased;
            () = interrupt => Err(Halt::Ended(Ending::Interrupted)),
            ended = search.run(setup.start) => ended,
        };
        let (verdict, ending) = match ended {
            Ok(verdict) => (Some(verdict), Ending::Finished),
            Err(Halt::Ended(ending)) => (None, ending),
            Err(Halt::Failed(error)) => return Err(error.into_error()),
            Err(Halt::BudgetSpent) => unreachable!("the budget was checked to pay for the starting point"),
        };
        if let Some(verdict) = &verdict {
            let text = output_text(verdict, verdict.improved || self.always_writes_winner);
            search.evaluator.record_written(&text).map_err(IntoError::into_error)?;
            files::write(output, &text)?;
        }
        let page_path = output.with_added_extension("html");
        files::write(&page_path, &page(&search, verdict.as_ref()))?;
        Ok(TuningOutcome {
            verdict,
            ending,
            candidates: search.candidates.len(),
            usage: search.usage,
            spent: search.evaluator.spent,
            cost: search.evaluator.cost().map_err(IntoError::into_error)?,
            run_file,
            page: page_path,
        })
    }

    fn check(&mut self) -> Result<Setup, Error> {
        self.evaluation.assign_scorers()?;
        let evaluation = &self.evaluation;
        let ([dataset], [strategy], ..=1) =
            (&evaluation.datasets[..], &evaluation.strategies[..], evaluation.models.len())
        else {
            return Err(Error::input("a search takes one dataset, one strategy to start from, and one model"));
        };
        #[cfg(feature = "cluster")]
        if evaluation.workers.is_some() {
            return Err(Error::input(format_args!("a search runs on this machine; leave {} out", Hint::Workers)));
        }
        if self.options.merges && self.options.method != SearchMethod::Gepa {
            return Err(Error::input("only gepa merges candidates; leave merging out"));
        }
        if evaluation.repeats != 1 {
            return Err(Error::input("a search answers each item once; leave the repeats out"));
        }
        if dataset.prompt_count() > 1 {
            return Err(Error::input("a search starts from one prompt; leave the others out"));
        }
        if self.shares.contains(&0) || self.options.minibatch == 0 || !(0.0..=1.0).contains(&self.options.cost_weight) {
            return Err(Error::input(
                "each share and the minibatch must be 1 or more, and the weight of cost from 0 to 100",
            ));
        }
        evaluation.check()?;
        let start = starting_file(strategy)?;
        Workflow::new("", start.clone(), &evaluation.loom.registry().0).map_err(|problem| {
            Error::input(format_args!("a workflow cannot run {}, so it cannot be tuned: {problem}", strategy.name()))
        })?;
        let form = dataset.forms_for(&strategy.info(), &evaluation.representations)[0];
        let split = Split::of(dataset, form, self.group_column.as_deref(), self.shares, self.options.seed);
        let split = split.map_err(Error::input)?;
        let [training, validation] = [Part::Training, Part::Validation].map(|part| split.of_part(part).len());
        let budget = self.options.budget_for(training, validation);
        let least = 2 * (validation + self.options.minibatch) + 1;
        if budget < least {
            let cure = Hint::Budget.set_to(least);
            return Err(Error::input(format_args!("the budget does not pay for one candidate; pass {cure} or more")));
        }
        Ok(Setup { start, form, split, budget })
    }

    async fn start(&self, setup: &Setup, run_file: &Path) -> Result<Search<RunFileEvaluator>, Error> {
        let Self { evaluation, options, .. } = self;
        let Setup { start, form, split, budget } = setup;
        let (loom, dataset) = (&evaluation.loom, &evaluation.datasets[0]);
        let mut plans = evaluation.check()?;
        let limits = RunLimits { concurrency: plans.concurrency(), max_cost: evaluation.max_run_cost };
        plans
            .answering
            .push(evaluation.plan_proposer(self.proposer.as_deref().unwrap_or(evaluation.model_names()[0]))?);
        let listen = reporter(loom.0.listener.clone(), most_results(*budget, split), plans.is_priced());
        let file = RunFile::create(run_file).map_err(IntoError::into_error)?;
        let models = plans.start(loom, &evaluation.rate_limiter()).await?;

        let registry = loom.registry().0.clone();
        let mut evaluator =
            RunFileEvaluator::new(file, (dataset, *form, split), models, registry.clone(), limits, listen)
                .map_err(IntoError::into_error)?;
        evaluator.begin(start, options, *budget).map_err(IntoError::into_error)?;
        let [training, validation, test] =
            [Part::Training, Part::Validation, Part::Test].map(|it| split.of_part(it).len());
        let method = options.method;
        loom.0.listener.tell(Progress::Status(&format!(
            "{method}, with a budget of {budget}, on {training} training, {validation} validation and {test} test items"
        )));
        Ok(Search::new(evaluator, split.problem(dataset, *form).map_err(Error::input)?, *options, registry))
    }
}

/// The budget, and then the test of the starting point, the winner and a vote.
fn most_results(budget: usize, split: &Split) -> usize {
    budget.saturating_add(3 * split.of_part(Part::Test).len())
}

fn starting_file(strategy: &impl Strategy) -> Result<WorkflowFile, Error> {
    match strategy.info().files.into_iter().find(|file| file.agent.is_empty()).map(|file| file.content) {
        Some(FileContent::Text(text)) => text.parse().map_err(Error::input),
        _ => Ok(WorkflowFile::of_strategy(strategy.name())),
    }
}

/// Only what this very search wrote is replaced, since any other workflow may be a person's work.
fn check_output(output: &Path, run_file: &Path) -> Result<(), Error> {
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Err(Error::in_file(output, "a workflow's name ends in .toml; name another file to write"));
    }
    if run_file == output || is_same_file(output, run_file) {
        return Err(Error::in_file(output, "this is the run file too; name another file to write"));
    }
    check_replaceable(output, "what this search wrote", || {
        let stored = RunFile::open(run_file).ok().zip(std::fs::read_to_string(output).ok());
        stored.is_some_and(|(file, text)| RunFileEvaluator::has_written(&file, &text).unwrap_or(false))
    })
}

fn output_text(verdict: &Verdict, is_winner: bool) -> String {
    let (what, chosen) = if is_winner { ("winner", &verdict.winner) } else { ("starting point", &verdict.baseline) };
    let comments: String = verdict.sentences.iter().take(2).map(|sentence| format!("# {sentence}\n")).collect();
    format!("# The {what} of a search by `thoughtloom tune`.\n{comments}{}", chosen.workflow)
}

fn reporter(listener: Listener, total: usize, is_priced: bool) -> impl Fn(News<'_>) + Send + Sync + 'static {
    move |news| match news {
        News::Progress { done, cost, spent } => {
            let (total, cost) = (total.max(done), is_priced.then_some(cost));
            listener.tell(Progress::Evaluating { done, total, failed: 0, cost, spent, workers: None });
        }
        News::Candidate(number, candidate) => {
            let from = candidate.parents.first().map(|parent| format!(", from {parent},")).unwrap_or_default();
            let outcome = match &candidate.error {
                Some(error) => format!("is dropped: {}", thoughtloom_core::text::excerpt(error, 160)),
                None => format!("scores {} on validation", percent(candidate.score())),
            };
            listener.tell(Progress::Status(&format!("candidate {number}{from} {outcome}")));
        }
    }
}
