//! `thoughtloom eval`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;
use thoughtloom_eval::{Ending, Report};
use thoughtloom_graphs::Representation;
use thoughtloom_strategies::STRATEGIES;

use super::data::{DATA_HELP, DataArgs};
use super::{Design, RunnerArgs, distinct};
use crate::cli::model_args::MODEL_HELP;
use crate::cli::{Exit, output};
use crate::error::Internal;
use crate::{Error, Strategy, trained};

/// Find which strategy wins on a dataset, and at what cost
#[derive(Debug, Args)]
// The data is shown first, since --strategy takes every word after it.
#[command(override_usage = "thoughtloom eval <DATA>... --strategy <STRATEGY>... --out <RUN.db> [OPTIONS]")]
#[command(after_help = "The same command resumes a run, and takes more items, strategies and models.

Examples:
  thoughtloom eval questions.csv --strategy cot --strategy agot --equal-cost --out run.db
  thoughtloom eval game24 --hardest 20 --strategy io,tot,agot --model ollama/qwen3 --out run.db
  thoughtloom eval gtbench --limit 440 --strategy cot,gta --as nl,am --out graphs.db")]
pub(in crate::cli) struct Eval {
    #[arg(required_unless_present = "strategy", value_name = "DATA", help = DATA_HELP)]
    sources: Vec<PathBuf>,

    /// Those that `strategies` lists, perhaps with settings; may be repeated
    #[arg(short, long, required = true, num_args = 1..)]
    strategy: Vec<String>,

    /// The run file, which holds the settings, results and traces
    #[arg(short, long, alias = "output", value_name = "RUN.db", required_unless_present = "dry_run")]
    out: Option<PathBuf>,

    /// Show graphs in these representations, separated by commas: nl, sl, al, am or all [default: each that the dataset has]
    #[arg(long = "as", alias = "representation", value_delimiter = ',', value_name = "FORM")]
    representations: Vec<Representation>,

    /// Answer each item this many times
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    repeats: u32,

    /// Also run self-consistency at each strategy's measured spend, and cot to measure a sample
    #[arg(long)]
    equal_cost: bool,

    /// The model that says whether an answer in words means the same as the reference
    #[arg(long, value_name = "MODEL")]
    judge: Option<String>,

    #[arg(short, long, env = "THOUGHTLOOM_MODEL", help = format!("{MODEL_HELP}; may be repeated"), help_heading = "Model")]
    model: Vec<String>,

    #[command(flatten)]
    runner: RunnerArgs,

    #[command(flatten)]
    data: DataArgs,
}

impl Eval {
    pub fn run(mut self) -> Result<Exit, Error> {
        if self.sources.is_empty() {
            self.sources = self.strategy.extract_if(1.., |word| !names_strategy(word)).map(PathBuf::from).collect();
        }
        if self.sources.is_empty() {
            return Err(Error::input("there is no dataset; name a file or a benchmark, as in `eval questions.csv`"));
        }
        let strategies =
            self.strategy.iter().flat_map(|listed| specs(listed)).map(|spec| trained::parse(&spec).map(Arc::new));
        let design = Design {
            strategies: distinct(strategies.collect::<Result<_, _>>()?, |strategy| strategy.name()),
            models: distinct(self.model, Clone::clone),
            representations: distinct(self.representations, |&each| each),
            repeats: self.repeats,
            judge: self.judge,
            is_equal_cost: self.equal_cost,
        };
        let parts = design.strategies.iter().flat_map(|strategy| strategy.trained());
        let trained: Vec<PathBuf> = parts.map(|part| part.path.clone().into()).collect();
        let has_judge = design.judge.is_some();
        let planned = self.runner.plan(design, |seed| self.data.load(&self.sources, seed, has_judge, &trained))?;
        let Some(path) = self.out.as_ref().filter(|_| !self.runner.dry_run) else {
            return self.runner.forecast(&planned).map(|()| Exit::Done);
        };
        let Some(ran) = self.runner.run(planned, path)? else { return Ok(Exit::Interrupted) };

        let files = [&*ran.file];
        let report = Report::new(&files).map_err(Internal::into_error)?;
        if self.runner.json {
            let mut summary = report.json();
            (summary["finished"], summary["spent"]) = (
                json!(ran.ending == Ending::Finished && ran.file.outages().map_err(Internal::into_error)? == 0),
                json!(ran.progress.spent),
            );
            output::json(&summary)?;
        } else if ran.progress.done > 0 || ran.ending != Ending::Detached {
            output::result(report.text().trim_end())?;
        }
        if !self.runner.quiet {
            output::status(format_args!(
                "For the plot and the traces: thoughtloom report {} -o report.html",
                path.display()
            ));
        }
        let exit = self.runner.conclude(&ran)?;
        Ok(if exit == Exit::Done && report.is_all_failures() { Exit::Failed } else { exit })
    }
}

fn names_strategy(word: &str) -> bool {
    let name = word.split([':', ',']).next().unwrap_or_default();
    STRATEGIES.iter().any(|entry| entry.name.eq_ignore_ascii_case(name.trim()))
}

/// Splits `io,agot:max_depth=2,max_nodes=2,cot` into its three strategies.
fn specs(listed: &str) -> Vec<String> {
    let pieces: Vec<_> = listed.split(',').filter(|piece| !piece.trim().is_empty() || listed.len() <= 1).collect();
    pieces.chunk_by(|_, next| next.contains('=') && !next.contains(':')).map(|spec| spec.join(",")).collect()
}
