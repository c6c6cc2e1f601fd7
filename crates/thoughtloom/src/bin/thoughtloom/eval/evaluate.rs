//! `thoughtloom eval`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use thoughtloom::graph::Representation;
use thoughtloom::{Ending, Error, Evaluation, EvaluationOutcome, Loom, StrategySpec};

use super::data::{DATA_HELP, DataArgs};
use super::runner::RunnerArgs;
use crate::flags::set;
use crate::model_args::MODEL_HELP;
use crate::output::{self, shell_word};
use crate::process::Exit;

/// Find which strategy wins on a dataset, and at what cost
#[derive(Debug, Args)]
// The data is shown first, since --strategy takes every word after it.
#[command(override_usage = "thoughtloom eval <DATA>... --strategy <STRATEGY>... --out <RUN.db> [OPTIONS]")]
#[command(after_help = "The same command resumes a run, and takes more items, strategies and models.

Examples:
  thoughtloom eval questions.csv --strategy cot --strategy agot --equal-cost --out run.db
  thoughtloom eval tickets.csv --prompt @short.txt --prompt @long.txt --schema ticket.json --strategy cot --out run.db
  thoughtloom eval game24 --hardest 20 --strategy io,tot,agot --model ollama/qwen3 --out run.db
  thoughtloom eval gtbench --limit 440 --strategy cot,gta --as nl,am --out graphs.db")]
pub struct Eval {
    #[arg(required_unless_present = "strategy", value_name = "DATA", help = DATA_HELP)]
    sources: Vec<PathBuf>,

    /// Those that `strategies` lists, perhaps with settings, or workflows' files; may be repeated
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

    /// The model that says whether an answer in words means the same as the reference, or applies a rubric
    #[arg(long, value_name = "MODEL")]
    judge: Option<String>,

    #[command(flatten)]
    data: DataArgs,
    #[arg(short, long, env = "THOUGHTLOOM_MODEL", help = format!("{MODEL_HELP}; may be repeated"), help_heading = "Model")]
    model: Vec<String>,

    #[command(flatten)]
    runner: RunnerArgs,
}

impl Eval {
    pub fn run(mut self) -> Result<Exit, Error> {
        let loom = self.runner.common.calling.builder(None, self.runner.common.quiet)?.build_lazily()?;
        if self.sources.is_empty() {
            self.sources =
                self.strategy.extract_if(1.., |word| !names_strategy(word, &loom)).map(PathBuf::from).collect();
        }
        let evaluation = self.evaluation(&loom)?;
        let Some(path) = self.out.as_ref().filter(|_| !self.runner.common.dry_run) else {
            return self.runner.forecast(evaluation).map(|()| Exit::Done);
        };
        let evaluated = self.runner.run(evaluation, path)?;
        self.print(&evaluated)?;
        if !self.runner.common.quiet {
            output::status(format_args!(
                "For the plot and the traces: thoughtloom report {} -o report.html",
                shell_word(path)
            ));
        }
        let exit = self.runner.conclude(&evaluated);
        Ok(if exit == Exit::Done && evaluated.report.is_all_failures() { Exit::Failed } else { exit })
    }

    fn evaluation(&self, loom: &Loom) -> Result<Evaluation, Error> {
        let specs = self.strategy.iter().flat_map(|listed| specs(listed));
        let strategies: Vec<_> = specs.map(|spec| loom.strategy(&spec)).collect::<Result<_, _>>()?;
        let reader =
            strategies.iter().fold(loom.dataset_reader(), |reader, strategy| reader.exclude_training_of(strategy));
        let mut datasets = self.data.load(reader, &self.sources)?.into_iter();
        let no_dataset = || Error::input("there is no dataset; name a file or a benchmark, as in `eval questions.csv`");

        let mut evaluation = loom.evaluation(datasets.next().ok_or_else(no_dataset)?);
        evaluation = datasets.fold(evaluation, Evaluation::dataset);
        evaluation = strategies.into_iter().fold(evaluation, Evaluation::strategy);
        evaluation = self.model.iter().fold(evaluation, Evaluation::model);
        evaluation = self.representations.iter().copied().fold(evaluation, Evaluation::representation);
        evaluation = set(evaluation, self.judge.as_ref(), Evaluation::judge);
        self.data.add_scorers(evaluation.repeats(self.repeats).equal_cost(self.equal_cost))
    }

    fn print(&self, evaluated: &EvaluationOutcome) -> Result<(), Error> {
        if self.runner.common.json {
            let mut summary = evaluated.report.json();
            summary["finished"] = json!(evaluated.is_complete());
            summary["spent"] = json!(evaluated.spent);
            output::json(&summary)?;
        } else if evaluated.results > 0 || evaluated.ending != Ending::Detached {
            output::result(&evaluated.report)?;
        }
        Ok(())
    }
}

fn names_strategy(word: &str, loom: &Loom) -> bool {
    let name = word.split([':', ',']).next().unwrap_or_default();
    name.parse().is_ok_and(|spec: StrategySpec| spec.is_workflow())
        || loom.registry().names().any(|known| known.eq_ignore_ascii_case(name.trim()))
}

/// Splits `io,agot:max_depth=2,max_nodes=2,cot` into its three strategies.
fn specs(listed: &str) -> Vec<String> {
    let pieces: Vec<_> = listed.split(',').filter(|piece| !piece.trim().is_empty() || listed.len() <= 1).collect();
    pieces.chunk_by(|_, next| next.contains('=') && !next.contains(':')).map(|spec| spec.join(",")).collect()
}
