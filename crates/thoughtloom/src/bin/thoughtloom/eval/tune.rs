//! `thoughtloom tune`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use thoughtloom::graph::Representation;
use thoughtloom::text::plural;
use thoughtloom::{Error, Evaluation, SearchMethod, Tuning, TuningOutcome};

use super::data::{DATA_HELP, DataArgs};
use super::runner::CommonRunnerArgs;
use crate::flags::set;
use crate::model_args::MODEL_HELP;
use crate::output::{self, shell_word};
use crate::process::{Exit, block_on, interruption};
use crate::running::show_forecast;

/// Search for better prompts or a better workflow, and test the winner on items that the search never saw
#[derive(Debug, Args)]
#[command(after_help = "The same command resumes a search.

Examples:
  thoughtloom tune tickets.csv --prompt @triage.txt --schema ticket.json --strategy io -o triage.toml
  thoughtloom tune questions.csv --method aflow --model ollama/qwen3 --proposer anthropic/NAME -o best.toml")]
pub struct Tune {
    #[arg(value_name = "DATA", help = DATA_HELP)]
    source: PathBuf,

    /// gepa rewrites prompts; aflow and adas write workflows; maas learns which operators suit each question
    #[arg(long, default_value = "gepa", value_parser = method())]
    method: SearchMethod,

    /// What to start from: a strategy, or a workflow's file [default: the configured one, or else cot]
    #[arg(short, long, env = "THOUGHTLOOM_STRATEGY")]
    strategy: Option<String>,

    /// The workflow to write; its page is OUT.toml.html
    #[arg(short, long, alias = "out", value_name = "OUT.toml", required_unless_present = "dry_run")]
    output: Option<PathBuf>,

    /// Write the winner even if the test items do not show it to be better
    #[arg(long)]
    write_winner: bool,

    /// Where answers, proposals and traces are kept [default: OUT.toml.db]
    #[arg(long, value_name = "RUN.db")]
    run_file: Option<PathBuf>,

    /// The model that writes candidates [default: the one that answers]
    #[arg(long, value_name = "MODEL")]
    proposer: Option<String>,

    /// The most answers and proposals before the test [default: enough for the method as it was published]
    #[arg(long, value_name = "N")]
    budget: Option<usize>,

    /// The proportions of training, validation and test items
    #[arg(long, default_value = "1,1,2", value_name = "N,N,N", value_parser = shares)]
    split: [u32; 3],

    /// Keep the rows that share a value in this column on one side of the split
    #[arg(long, value_name = "COLUMN")]
    group_by: Option<String>,

    /// The points of score that a doubling of cost must buy
    #[arg(long, default_value_t = 1.0, value_name = "POINTS")]
    cost_weight: f64,

    /// The training items that the proposer is shown at once
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    minibatch: u16,

    /// Have gepa also merge candidates that changed different prompts
    #[arg(long)]
    merge: bool,

    /// Show graphs in this representation: nl, sl, al, am or all [default: the dataset's first]
    #[arg(long = "as", alias = "representation", value_name = "FORM")]
    representation: Option<Representation>,

    /// The model that says whether an answer in words means the same as the reference, or applies a rubric
    #[arg(long, value_name = "MODEL")]
    judge: Option<String>,

    #[command(flatten)]
    data: DataArgs,

    #[arg(short, long, env = "THOUGHTLOOM_MODEL", help = MODEL_HELP, help_heading = "Model")]
    model: Option<String>,

    #[command(flatten)]
    runner: CommonRunnerArgs,
}

fn method() -> impl TypedValueParser<Value = SearchMethod> {
    PossibleValuesParser::new(["gepa", "aflow", "adas", "maas"]).try_map(|name| name.parse::<SearchMethod>())
}

fn shares(text: &str) -> Result<[u32; 3], &'static str> {
    let numbers: Option<Vec<u32>> = text.split([',', ':']).map(|share| share.trim().parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or("give three whole numbers, as in 30,20,50")
}

impl Tune {
    pub fn run(self) -> Result<Exit, Error> {
        let tuning = self.tuning()?;
        let Some(path) = self.output.as_ref().filter(|_| !self.runner.dry_run) else {
            let forecast = tuning.forecast()?;
            let answers = plural(forecast.results, "answer");
            let heading =
                format!("At most {answers} with the test, not counting the proposer, a judge or a vote's samples");
            return show_forecast(&heading, &forecast.total, self.runner.json).map(|()| Exit::Done);
        };
        let outcome = block_on(tuning.run_until(path, interruption()))?;
        let TuningOutcome { verdict, ending, candidates, usage, spent, cost, run_file, page, .. } = &outcome;
        if self.runner.json {
            let unfinished = || json!({"improved": false, "baseline": null, "winner": null});
            let mut summary = verdict.as_ref().map_or_else(unfinished, |verdict| json!(verdict));
            let more = json!({
                "method": self.method, "candidates": candidates, "usage": usage, "spent": spent, "finished": verdict.is_some(),
                "output": path.to_string_lossy(), "page": page.to_string_lossy(), "run_file": run_file.to_string_lossy(),
            });
            for (name, value) in more.as_object().into_iter().flatten() {
                summary[name] = value.clone();
            }
            output::json(&summary)?;
        } else if let Some(verdict) = verdict {
            output::result(verdict.sentences.join("\n"))?;
        }
        if let Some(verdict) = verdict.as_ref().filter(|_| !self.runner.quiet) {
            let what = if verdict.improved || self.write_winner { "winner" } else { "starting point" };
            let (path, page) = (shell_word(path), page.display());
            output::status(format_args!("The {what} is in {path}, for --strategy. All candidates are in {page}"));
        }
        Ok(self.runner.report_ending(ending, spent, *cost))
    }

    fn tuning(&self) -> Result<Tuning, Error> {
        let loom = self.runner.calling.builder(self.model.as_deref(), self.runner.quiet)?.build_lazily()?;
        let configured = loom.configured_strategy();
        let strategy = loom.strategy(self.strategy.as_deref().or(configured.as_deref()).unwrap_or("cot"))?;
        let mut evaluation =
            loom.evaluation(self.data.load_one(loom.dataset_reader(), &self.source)?).strategy(strategy);
        evaluation = set(evaluation, self.representation, Evaluation::representation);
        evaluation = set(evaluation, self.judge.as_ref(), Evaluation::judge);

        let mut tuning = self.runner.apply(self.data.add_scorers(evaluation)?).tuning(self.method);
        tuning = set(tuning, self.proposer.as_ref(), Tuning::proposer);
        tuning = set(tuning, self.budget, Tuning::budget);
        tuning = set(tuning, self.group_by.as_ref(), Tuning::group_by);
        tuning = set(tuning, self.run_file.as_ref(), Tuning::run_file).write_winner(self.write_winner);
        Ok(tuning.split(self.split).cost_weight(self.cost_weight).minibatch(self.minibatch.into()).merge(self.merge))
    }
}
