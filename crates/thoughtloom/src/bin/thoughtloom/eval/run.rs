//! `thoughtloom run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use thoughtloom::text::{plural, thousands};
use thoughtloom::{Ending, Error, RowCounts, TableOutcome, TableRun, files};

use super::runner::RunnerArgs;
use super::texts::NamedText;
use crate::flags::set;
use crate::model_args::MODEL_HELP;
use crate::output::{self, shell_word};
use crate::process::{Exit, block_on, interruption};
use crate::running::show_forecast;

/// Answer a prompt for every row of a table, and add the answers as columns
#[derive(Debug, Args)]
#[command(
    after_help = "The same command resumes a run. After an edit, it asks only the rows whose prompts have changed.

Examples:
  thoughtloom run reviews.csv --prompt \"Is this positive? {{ text }}\" --strategy io --limit 20 -o answers.csv
  thoughtloom run tickets.jsonl --prompt @triage.txt --schema ticket.json --model ollama/qwen3 -o triaged.jsonl"
)]
pub struct Run {
    /// The table: CSV, TSV, JSON, JSON Lines, .xlsx, .ods or Parquet
    #[arg(value_name = "DATA")]
    table: PathBuf,

    /// A prompt in which {{ column }} stands for a cell, or @FILE
    #[arg(long, value_name = "TEMPLATE")]
    prompt: String,

    /// Standing instructions, which every call sees, or @FILE
    #[arg(long, value_name = "TEXT")]
    system: Option<String>,

    /// A JSON Schema that answers must fit; each of its fields gets a column
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,

    /// One of those that `strategies` lists, perhaps with settings [default: the configured one, or else cot]
    #[arg(short, long, env = "THOUGHTLOOM_STRATEGY")]
    strategy: Option<String>,

    /// The table to write: .csv, .tsv, .jsonl, .xlsx or .parquet
    #[arg(short, long, alias = "out", value_name = "OUT", required_unless_present = "dry_run")]
    output: Option<PathBuf>,

    /// Where replies and traces are kept [default: OUT.db]
    #[arg(long, value_name = "RUN.db")]
    run_file: Option<PathBuf>,

    /// The sheet of a workbook [default: the first that has the prompt's columns]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// Only the first rows
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,

    #[arg(short, long, env = "THOUGHTLOOM_MODEL", help = MODEL_HELP, help_heading = "Model")]
    model: Option<String>,

    #[command(flatten)]
    runner: RunnerArgs,
}

impl Run {
    pub fn run(self) -> Result<Exit, Error> {
        let run = self.table_run()?;
        let Some(path) = self.output.as_ref().filter(|_| !self.runner.common.dry_run) else {
            let forecast = run.forecast()?;
            let heading = format!("{}, counting any that are already answered", plural(forecast.results, "row"));
            return show_forecast(&heading, &forecast.total, self.runner.common.json).map(|()| Exit::Done);
        };
        let outcome = block_on(run.run_until(path, interruption()))?;
        let TableOutcome { rows, ending, spent, cost, run_file, .. } = &outcome;
        let is_finished = *ending == Ending::Finished && rows.pending == 0;
        if self.runner.common.json {
            let (output, run_file) = (path.to_string_lossy(), run_file.to_string_lossy());
            output::json(
                &json!({"output": output, "run_file": run_file, "rows": rows, "finished": is_finished, "spent": spent}),
            )?;
        } else {
            output::result(format_args!("{}: {}", path.display(), summary(rows)))?;
        }
        if !self.runner.common.quiet {
            output::status(format_args!("A row's trace: thoughtloom view {} --result N", shell_word(run_file)));
        }
        if rows.failed > 0 {
            output::warning(
                "note:",
                "the columns stop and reason say why rows failed, and --retry-failed asks them again",
            );
        }
        let has_outages = *ending == Ending::Finished && !is_finished;
        if has_outages {
            output::warning("note:", "some rows met an outage, and the same command asks them again");
        }
        let exit = self.runner.report_ending(ending, spent, *cost);
        Ok(if exit == Exit::Done && (has_outages || (is_finished && rows.answered == 0)) { Exit::Failed } else { exit })
    }

    fn table_run(&self) -> Result<TableRun, Error> {
        let loom =
            self.runner.common.calling.builder(self.model.as_deref(), self.runner.common.quiet)?.build_lazily()?;
        // Over a whole table, `ask`'s default would be a costly surprise.
        let configured = loom.configured_strategy();
        let strategy = loom.strategy(self.strategy.as_deref().or(configured.as_deref()).unwrap_or("cot"))?;
        let mut run = loom.table_run(&self.table, NamedText::read(&self.prompt)?.text, strategy);
        run = set(run, self.sheet.as_ref(), TableRun::sheet);
        run = set(run, self.run_file.as_ref(), TableRun::run_file);
        let system = self.system.as_deref().map(NamedText::read).transpose()?;
        run = set(run, system.map(|system| system.text), TableRun::system);
        run = set(run, self.schema.as_ref().map(files::read_schema).transpose()?, TableRun::schema);
        self.runner.apply_to_table(set(run, self.limit.map(NonZeroUsize::get), TableRun::limit))
    }
}

fn summary(rows: &RowCounts) -> String {
    let others = [(rows.failed, "failed"), (rows.pending, "pending"), (rows.skipped, "skipped")];
    let others = others
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, state)| format!(", {} {state}", thousands(count)));
    format!("{} answered{}", plural(rows.answered, "row"), others.collect::<String>())
}
