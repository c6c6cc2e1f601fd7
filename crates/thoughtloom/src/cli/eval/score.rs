//! `thoughtloom items` and `thoughtloom score`: questions for a model elsewhere, and marks for its replies.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use thoughtloom_eval::{Report, score_replies};

use super::data::{DATA_HELP, DataArgs};
use super::models;
use crate::Error;
use crate::cli::model_args::{ModelArgs, read_config};
use crate::cli::{block_on, output};
use crate::error::Internal;
use crate::home::Home;

/// Mark replies that were made elsewhere
#[derive(Debug, Args)]
#[command(
    after_help = "`thoughtloom items DATA` prints the questions with their ids. An item with no reply counts as failed.

Example:
  thoughtloom score questions.csv --replies replies.jsonl"
)]
pub(in crate::cli) struct Score {
    #[arg(value_name = "DATA", help = DATA_HELP)]
    source: PathBuf,

    /// JSON Lines of `id` and `reply`
    #[arg(long, value_name = "FILE")]
    replies: PathBuf,

    /// The model that says whether an answer in words means the same as the reference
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
        let config = self.calling.read_config(&Home::find(None)?)?;
        let judge = self.judge.as_ref().map(|judge| models::plan_aside(judge, &self.calling, &config)).transpose()?;
        let datasets =
            self.data.load(&[self.source], self.calling.seed.or(config.defaults.seed), judge.is_some(), &[])?;
        let (file, notes) = block_on(async {
            let judge = match judge {
                Some(plan) => Some(models::start(plan, &Default::default(), false).await?),
                None => None,
            };
            score_replies(&datasets[0], &self.replies, judge.as_ref()).await.map_err(Internal::into_error)
        })?;
        output::notes(&notes);
        let files = [&file];
        let report = Report::new(&files).map_err(Internal::into_error)?;
        if self.json { output::json(&report.json()) } else { output::result(report.text().trim_end()) }
    }
}

/// Print a dataset's questions as JSON Lines: id, task, representation, prompt and a right answer
#[derive(Debug, Args)]
#[command(after_help = "Example:
  thoughtloom items questions.csv > prompts.jsonl")]
pub(in crate::cli) struct Items {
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
        let seed = self.seed.or(read_config(self.config.as_ref(), &Home::find(None)?)?.defaults.seed);
        for item in self.data.load(&[self.source], seed, false, &[])?.iter().flat_map(|dataset| &dataset.items) {
            for form in item.forms() {
                let (id, prompt) = (item.id_in(form), item.prompt(form).map_err(Error::input)?);
                output::json(
                    &json!({"id": id, "task": item.task, "representation": form.name(), "prompt": prompt, "answer": item.reference}),
                )?;
            }
        }
        Ok(())
    }
}
