//! Runs over a table, evaluations and their reports.

use std::num::NonZeroU32;
use std::path::PathBuf;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use thoughtloom::{AnyStrategy, BuiltInScorer, DatasetReader, Ending, Evaluation, TableRun};

use crate::asking::schema;
use crate::functions::{Function, FunctionScorer, from_python};
use crate::loom::Loom;
use crate::runtime::{Error, InputError, Raised, as_arguments, block_on, exception};
use crate::set;
use crate::strategy::StrategyArgument;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct RunOptions {
    table: PathBuf,
    sheet: Option<String>,
    prompt: String,
    system: Option<String>,
    schema: Option<Value>,
    limit: Option<usize>,
    output: PathBuf,
    run_file: Option<PathBuf>,
    retry_failed: bool,
    max_run_cost: Option<f64>,
    rate_limit: Option<NonZeroU32>,
}

/// Gives a warning if some rows have no answer.
#[pyfunction]
pub fn run(
    loom: &Loom,
    strategy: StrategyArgument,
    options: &Bound<'_, PyAny>,
    check: &Bound<'_, PyAny>,
) -> PyResult<Option<String>> {
    let options: RunOptions = from_python(options)?;
    let raised = Raised::default();
    let mut run = loom.0.table_run(options.table, options.prompt, strategy.build(&loom.0, &raised)?);
    // Without a run file, only the cache saves an interrupted run's calls.
    run = run.cache(options.run_file.is_none() && loom.0.is_cached()).retry_failed(options.retry_failed);
    run = set(run, options.run_file, TableRun::run_file);
    run = set(run, options.sheet, TableRun::sheet);
    run = set(run, options.system, TableRun::system);
    run = set(run, options.schema.map(schema).transpose()?, TableRun::schema);
    run = set(run, options.limit, TableRun::limit);
    run = set(run, options.max_run_cost, TableRun::max_run_cost);
    run = set(run, options.rate_limit, TableRun::rate_limit);
    let outcome = block_on(check, &raised, async |interrupt| run.run_until(options.output, interrupt).await)?;
    let unanswered = outcome.rows.failed + outcome.rows.pending;
    let warning = (unanswered > 0)
        .then(|| format!("no answer for {unanswered} of the rows; the columns stop and reason say why"));
    Ok(warning_on(&outcome.ending)?.or(warning))
}

/// A run that was stopped is an error, but one that met its cap still has results to give.
fn warning_on(ending: &Ending) -> PyResult<Option<String>> {
    let words = as_arguments(&ending.to_string());
    match ending {
        Ending::Finished => Ok(None),
        Ending::CapReached => Ok(Some(words)),
        _ => Err(Error::new_err(words)),
    }
}

#[derive(Debug, FromPyObject)]
pub enum ScorerArgument {
    Spec(String),
    Function(Function),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct EvaluateOptions {
    data: PathBuf,
    sheet: Option<String>,
    prompts: Vec<(String, String)>,
    system: Option<String>,
    schema: Option<Value>,
    question_column: Option<String>,
    answer_column: Option<String>,
    id_column: Option<String>,
    context_column: Option<String>,
    choice_columns: Vec<String>,
    limit: Option<usize>,
    repeats: u32,
    equal_cost: bool,
    judge: Option<String>,
    run_file: PathBuf,
    retry_failed: bool,
    max_run_cost: Option<f64>,
    rate_limit: Option<NonZeroU32>,
}

/// Gives the warnings that there are, on the data and on the run.
#[pyfunction]
pub fn evaluate(
    loom: &Loom,
    strategies: Vec<StrategyArgument>,
    scorers: Vec<ScorerArgument>,
    options: &Bound<'_, PyAny>,
    check: &Bound<'_, PyAny>,
) -> PyResult<Vec<String>> {
    let options: EvaluateOptions = from_python(options)?;
    let raised = Raised::default();
    let strategies: Vec<AnyStrategy> =
        strategies.into_iter().map(|strategy| strategy.build(&loom.0, &raised)).collect::<PyResult<_>>()?;
    let scorers: Vec<_> =
        scorers.into_iter().map(|scorer| ChosenScorer::new(scorer, &raised)).collect::<PyResult<_>>()?;
    let reader = strategies.iter().fold(options.reader(loom, &scorers)?, DatasetReader::exclude_training_of);

    let (mut warnings, outcome) = block_on(check, &raised, async |mut interrupt| {
        let dataset = tokio::select! {
            dataset = reader.load(&options.data) => dataset?,
            () = &mut interrupt => return Err(thoughtloom::Error::system("interrupted")),
        };
        let notes: Vec<_> = dataset.notes().iter().map(|note| as_arguments(note)).collect();
        let mut evaluation = strategies.into_iter().fold(loom.0.evaluation(dataset), Evaluation::strategy);
        // A rule alone is the dataset's own, and needs no scorer.
        if !matches!(&scorers[..], [ChosenScorer::BuiltIn(only)] if only.rule().is_some()) {
            evaluation = scorers.into_iter().fold(evaluation, ChosenScorer::add_to);
        }
        evaluation =
            evaluation.repeats(options.repeats).equal_cost(options.equal_cost).retry_failed(options.retry_failed);
        evaluation = set(evaluation, options.judge, Evaluation::judge);
        evaluation = set(evaluation, options.max_run_cost, Evaluation::max_run_cost);
        evaluation = set(evaluation, options.rate_limit, Evaluation::rate_limit);
        Ok((notes, evaluation.run_until(&options.run_file, interrupt).await?))
    })?;
    warnings.extend(warning_on(&outcome.ending)?);
    warnings.extend(outcome.first_failure.map(|failure| format!("the first item to fail: {}", as_arguments(&failure))));
    Ok(warnings)
}

enum ChosenScorer {
    BuiltIn(BuiltInScorer),
    Function(FunctionScorer),
}

impl ChosenScorer {
    fn new(argument: ScorerArgument, raised: &Raised) -> PyResult<Self> {
        match argument {
            ScorerArgument::Spec(spec) => spec.parse().map(Self::BuiltIn).map_err(InputError::new_err),
            ScorerArgument::Function(function) => {
                Ok(Self::Function(FunctionScorer { function, raised: raised.clone() }))
            }
        }
    }

    fn built_in(&self) -> Option<&BuiltInScorer> {
        if let Self::BuiltIn(scorer) = self { Some(scorer) } else { None }
    }

    fn add_to(evaluation: Evaluation, scorer: Self) -> Evaluation {
        match scorer {
            Self::BuiltIn(scorer) => evaluation.scorer(scorer),
            Self::Function(scorer) => evaluation.scorer(scorer),
        }
    }
}

impl EvaluateOptions {
    fn reader(&self, loom: &Loom, scorers: &[ChosenScorer]) -> PyResult<DatasetReader> {
        let built_in = || scorers.iter().filter_map(ChosenScorer::built_in);
        let mut rules = built_in().filter_map(BuiltInScorer::rule);
        let mut reader = set(loom.0.dataset_reader(), rules.next(), DatasetReader::rule);
        if rules.next().is_some() {
            return Err(InputError::new_err("scorers takes only one of auto, match, exact, f1, number, set and judge"));
        }
        reader = reader.optional_answers(!scorers.is_empty() && !built_in().any(BuiltInScorer::needs_reference));
        reader = self.prompts.iter().fold(reader, |reader, (name, text)| reader.prompt(name, text));
        reader = set(reader, self.system.as_ref(), |reader, text| reader.system("system", text));
        reader = set(reader, self.schema.clone().map(schema).transpose()?, DatasetReader::schema);
        reader = set(reader, self.sheet.as_ref(), DatasetReader::sheet);
        reader = set(reader, self.question_column.as_ref(), DatasetReader::question_column);
        reader = set(reader, self.answer_column.as_ref(), DatasetReader::answer_column);
        reader = set(reader, self.id_column.as_ref(), DatasetReader::id_column);
        reader = set(reader, self.context_column.as_ref(), DatasetReader::context_column);
        Ok(set(reader, self.limit, DatasetReader::limit).choice_columns(&self.choice_columns))
    }
}

#[pyclass(module = "thoughtloom._native")]
#[derive(Debug)]
pub struct Report(std::sync::Mutex<thoughtloom::Report>);

#[pymethods]
impl Report {
    #[new]
    fn new(run_file: PathBuf, baseline: Option<PathBuf>, by: Vec<String>) -> PyResult<Self> {
        let open = || {
            let report =
                by.iter().try_fold(thoughtloom::Report::open([run_file])?, |report, column| report.by(column))?;
            baseline.into_iter().try_fold(report, thoughtloom::Report::baseline)
        };
        open().map(|report| Self(report.into())).map_err(exception)
    }

    fn text(&self) -> String {
        as_arguments(&self.lock().to_string())
    }

    fn json(&self) -> String {
        self.lock().json().to_string()
    }

    fn html(&self) -> PyResult<String> {
        self.lock().html().map_err(exception)
    }

    fn is_complete(&self) -> bool {
        self.lock().is_complete()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.lock().save(path).map_err(exception)
    }
}

impl Report {
    fn lock(&self) -> std::sync::MutexGuard<'_, thoughtloom::Report> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}
