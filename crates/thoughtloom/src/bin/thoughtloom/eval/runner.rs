//! What `run`, `eval` and `train collect` share: planning a run, making it, and saying how it ended.

use std::num::NonZeroU32;
use std::path::Path;

use clap::Args;
use thoughtloom::text::{dollars, parse_dollars, plural};
use thoughtloom::{Ending, Error, Evaluation, EvaluationOutcome, TableRun, Usage};

use crate::flags::set;
use crate::model_args::ModelArgs;
use crate::output;
use crate::process::{Exit, block_on, interruption};
use crate::running::show_forecast;
use crate::workers::WorkersArgs;

#[derive(Debug, Args)]
pub struct RunnerArgs {
    /// Run again the items that failed; those that met an outage always are
    #[arg(long)]
    retry_failed: bool,

    #[command(flatten)]
    pub common: CommonRunnerArgs,

    #[command(flatten)]
    workers: WorkersArgs,
}

/// Those that `tune` has too.
#[derive(Debug, Args)]
pub struct CommonRunnerArgs {
    /// Replay calls from the cache, and store them; the results may then show the model as it was
    #[arg(long, conflicts_with = "no_cache")]
    cache: bool,

    /// Show the range of calls and cost, and call nothing
    #[arg(long)]
    pub dry_run: bool,

    /// Print one JSON object
    #[arg(long)]
    pub json: bool,

    /// Show no progress
    #[arg(short, long)]
    pub quiet: bool,

    #[command(flatten)]
    pub calling: ModelArgs,

    /// The most dollars for the whole run file; needs a configured price
    #[arg(long, value_name = "DOLLARS", value_parser = parse_dollars, help_heading = "Budget")]
    max_run_cost: Option<f64>,

    /// The most calls a minute to hosted models, retries included
    #[arg(long, value_name = "N", help_heading = "Budget")]
    rate_limit: Option<NonZeroU32>,
}

impl RunnerArgs {
    pub fn forecast(&self, evaluation: Evaluation) -> Result<(), Error> {
        let forecast = self.apply(evaluation).forecast()?;
        let heading = format!(
            "{}, not counting a judge, --equal-cost or what is already stored",
            plural(forecast.results, "result")
        );
        show_forecast(&heading, &forecast.total, self.common.json)
    }

    pub fn run(&self, evaluation: Evaluation, path: &Path) -> Result<EvaluationOutcome, Error> {
        let evaluation = self.workers.apply(self.apply(evaluation))?;
        block_on(evaluation.run_until(path, interruption()))
    }

    /// Says what was spent and what went wrong.
    pub fn conclude(&self, evaluated: &EvaluationOutcome) -> Exit {
        let EvaluationOutcome { ending, spent, cost, outages, first_failure, .. } = evaluated;
        if let Some(reason) = first_failure {
            let cure = match outages {
                0 => "some items failed, and --retry-failed runs them again",
                _ => "the run is incomplete, and the same command runs the items that met an outage again",
            };
            output::warning("note:", format_args!("{cure}. The first: {reason}"));
        }
        match self.report_ending(ending, spent, *cost) {
            Exit::Done if *ending == Ending::Finished && *outages > 0 => Exit::Failed,
            exit => exit,
        }
    }

    /// Says what was spent, and what stopped the run if anything did.
    pub fn report_ending(&self, ending: &Ending, spent: &Usage, cost: f64) -> Exit {
        let exit = self.common.report_ending(ending, spent, cost);
        if *ending == Ending::Detached && !self.workers.detach { Exit::Interrupted } else { exit }
    }

    pub fn apply_to_table(&self, mut run: TableRun) -> Result<TableRun, Error> {
        run = set(run, self.common.max_run_cost, TableRun::max_run_cost);
        run = set(run, self.common.rate_limit, TableRun::rate_limit);
        self.workers.apply_to_table(run.retry_failed(self.retry_failed).cache(self.common.cache))
    }

    fn apply(&self, evaluation: Evaluation) -> Evaluation {
        self.common.apply(evaluation).retry_failed(self.retry_failed)
    }
}

impl CommonRunnerArgs {
    /// Says what was spent, and what stopped the run if anything did.
    pub fn report_ending(&self, ending: &Ending, spent: &Usage, cost: f64) -> Exit {
        if !self.quiet {
            output::status(format_args!("Newly spent: {spent}"));
        }
        if let Some(over) = self.max_run_cost.map(|cap| cost - cap).filter(|&over| over > 1e-9 && spent.calls > 0) {
            let note = format!("the cap was passed by {}: the model counted more than was set aside", dollars(over));
            output::warning("note:", note);
        }
        match ending {
            Ending::Finished => {}
            Ending::Stopped(_) => output::error(ending),
            Ending::Detached => output::warning("detached:", ending),
            _ => output::warning("stopped:", ending),
        }
        match ending {
            Ending::Interrupted => Exit::Interrupted,
            Ending::Stopped(_) => Exit::Failed,
            _ => Exit::Done,
        }
    }

    pub fn apply(&self, mut evaluation: Evaluation) -> Evaluation {
        evaluation = set(evaluation, self.max_run_cost, Evaluation::max_run_cost);
        set(evaluation, self.rate_limit, Evaluation::rate_limit).cache(self.cache)
    }
}
