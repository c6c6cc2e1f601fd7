//! `thoughtloom items` and `thoughtloom score`: questions for a model elsewhere, and marks for its replies.

use std::path::PathBuf;

use clap::Args;
use thoughtloom::{Builder, Error, Evaluation, files};

use super::data::{DATA_HELP, DataArgs};
use crate::flags::set;
use crate::model_args::{ModelArgs, configured};
use crate::output;
use crate::process::block_on;

/// Mark replies that were made elsewhere, or a stored run again
#[derive(Debug, Args)]
#[command(
    after_help = "`thoughtloom items DATA` prints the questions with their ids. An item with no reply counts as failed.

Examples:
  thoughtloom score questions.csv --replies replies.jsonl
  thoughtloom score questions.csv --replies run.db --scorer tolerance:1% --out rescored.db"
)]
pub struct Score {
    #[arg(value_name = "DATA", help = DATA_HELP)]
    source: PathBuf,

    /// JSON Lines, JSON or CSV of `id` and `reply`; or a run file
    #[arg(long, value_name = "FILE")]
    replies: PathBuf,

    /// Save the run file's results with their new marks, as a new run file
    #[arg(short, long, alias = "output", value_name = "RUN.db")]
    out: Option<PathBuf>,

    /// The model that says whether an answer in words means the same as the reference, or applies a rubric
    #[arg(long, value_name = "MODEL")]
    judge: Option<String>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    data: DataArgs,

    #[command(flatten)]
    calling: ModelArgs,
}

impl Score {
    pub fn run(self) -> Result<(), Error> {
        let loom = self.calling.builder(None, false)?.build_lazily()?;
        let dataset = self.data.load_one(loom.dataset_reader(), &self.source)?;
        let evaluation = set(loom.evaluation(dataset).cache(loom.is_cached()), self.judge, Evaluation::judge);
        let evaluation = self.data.add_scorers(evaluation)?;
        let report = match (files::is_run_file(&self.replies), &self.out) {
            (true, copy) => block_on(evaluation.rescore(&self.replies, copy.as_deref()))?,
            (false, None) => block_on(evaluation.score_replies(&self.replies))?,
            (false, Some(_)) => return Err(Error::input("--out is for a run file's new marks; leave it out")),
        };
        if self.json { output::json(&report.json()) } else { output::result(report) }
    }
}

/// Print a dataset's questions as JSON Lines: id, task, representation, prompt and a right answer
#[derive(Debug, Args)]
#[command(after_help = "Example:
  thoughtloom items questions.csv > prompts.jsonl")]
pub struct Items {
    #[arg(value_name = "DATA", help = DATA_HELP)]
    source: PathBuf,

    /// Seeds the sample and the order of options; give `score` the same
    #[arg(long, env = "THOUGHTLOOM_SEED", value_name = "N")]
    seed: Option<u64>,

    /// The TOML configuration, which may set the seed
    #[arg(long, env = "THOUGHTLOOM_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    data: DataArgs,
}

impl Items {
    pub fn run(self) -> Result<(), Error> {
        let loom = set(configured(self.config.as_ref()), self.seed, Builder::seed).build_lazily()?;
        for prompt in self.data.load_one(loom.dataset_reader(), &self.source)?.prompts() {
            output::json(&prompt?)?;
        }
        Ok(())
    }
}
