//! `thoughtloom report`.

use std::path::{Path, PathBuf};

use clap::Args;
use thoughtloom::{Error, Report};

use crate::output;
use crate::process::Exit;

/// Report on evaluations: scores, differences, costs and a verdict
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom report run.db -o report.html
  thoughtloom report new.db --baseline old.db --fail-on-regression -o junit.xml
  thoughtloom report run.db --emit-config best.toml && thoughtloom ask \"…\" --config best.toml")]
pub struct ReportCommand {
    /// Run files; their strategies are compared wherever they answered the same questions
    #[arg(required = true, value_name = "RUN.db")]
    files: Vec<PathBuf>,

    /// Write a page, a table, a document or JUnit XML; may be repeated
    #[arg(short, long, alias = "out", value_name = "FILE.html|.csv|.md|.xml")]
    output: Vec<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Give scores for each value in this column of your table; may be repeated
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,

    /// Show what has changed since an earlier run
    #[arg(long, value_name = "OLD.db")]
    baseline: Option<PathBuf>,

    /// Exit with 3 if a score has dropped from the baseline's by more than chance explains
    #[arg(long, requires = "baseline")]
    fail_on_regression: bool,

    /// Recommend a cheaper strategy only if it is shown to be within this many points of the best
    #[arg(long, value_name = "POINTS", default_value_t = 5.0, value_parser = points)]
    margin: f64,

    /// Write the recommended strategy and model as a configuration, to a new file or else to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    emit_config: Option<PathBuf>,

    /// The name that the configuration gives them
    #[arg(long, default_value = "winner", requires = "emit_config")]
    name: String,

    /// The dataset whose winner it is, if there are several
    #[arg(long, value_name = "NAME", requires = "emit_config")]
    dataset: Option<String>,
}

impl ReportCommand {
    pub fn run(self) -> Result<Exit, Error> {
        if self.json && self.emit_config.as_deref() == Some(Path::new("-")) {
            return Err(Error::input(
                "--json and --emit-config would share standard output; name a file for the latter",
            ));
        }
        let mut report = self.by.iter().try_fold(Report::open(&self.files)?, |report, column| report.by(column))?;
        if let Some(baseline) = &self.baseline {
            report = report.baseline(baseline)?;
        }
        let report = report.margin(self.margin);
        self.write(&report)?;
        Ok(if !self.fail_on_regression {
            Exit::Done
        } else if report.has_regression() {
            output::error("a score has dropped from the baseline's");
            Exit::Regression
        } else if !report.is_complete() {
            output::error("the run is incomplete, so a regression cannot be ruled out; run the same `eval` again");
            Exit::Failed
        } else {
            Exit::Done
        })
    }

    fn write(&self, report: &Report) -> Result<(), Error> {
        for path in &self.output {
            report.save(path)?;
        }
        if let Some(path) = &self.emit_config {
            let winner = report.winner(self.dataset.as_deref())?;
            if path == Path::new("-") {
                return output::result(winner.configuration(&self.name)?.trim_end());
            }
            winner.save_configuration(path, &self.name)?;
        }
        if self.json {
            output::json(&report.json())?;
        } else if self.output.is_empty() || self.baseline.is_some() {
            output::result(report)?;
        }
        Ok(())
    }
}

fn points(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|points| (0.0..=100.0).contains(points)).ok_or("give a number from 0 to 100")
}
