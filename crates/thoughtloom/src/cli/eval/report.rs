//! `thoughtloom report`.

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use clap::Args;
use thoughtloom_eval::{Report, RunFile};

use super::models::named_configuration;
use crate::Error;
use crate::cli::output;
use crate::error::Internal;
use crate::files::{Mebibytes, check_replaceable, is_same_file, read_text, write_whole, write_with};

/// Report on evaluations: scores, differences, costs and a verdict
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom report run.db -o report.html
  thoughtloom report run.db --emit-config best.toml && thoughtloom ask \"…\" --config best.toml")]
pub(in crate::cli) struct ReportCommand {
    /// Run files; their strategies are compared wherever they answered the same questions
    #[arg(required = true, value_name = "RUN.db")]
    files: Vec<PathBuf>,

    /// Write a page, a table or a document; may be repeated
    #[arg(short, long, alias = "out", value_name = "FILE.html|.csv|.md")]
    output: Vec<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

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
    pub fn run(self) -> Result<(), Error> {
        if self.json && self.emit_config.as_deref() == Some(Path::new("-")) {
            return Err(Error::input(
                "--json and --emit-config would share standard output; name a file for the latter",
            ));
        }
        let is_first =
            |&(at, path): &(usize, &PathBuf)| !self.files[..at].iter().any(|earlier| is_same_file(earlier, path));
        let files = self.files.iter().enumerate().filter(is_first).map(|(_, path)| RunFile::open(path));
        let files: Vec<_> = files.collect::<Result<_, _>>().map_err(Internal::into_error)?;
        let files: Vec<_> = files.iter().collect();
        let report = Report::new(&files).map_err(Internal::into_error)?.margin(self.margin / 100.0);
        self.output.iter().try_for_each(|path| self.write(&report, path))?;
        if let Some(path) = &self.emit_config {
            let text = named_configuration(
                &report.winner(self.dataset.as_deref()).map_err(Internal::into_error)?,
                &self.name,
            )?;
            if path == Path::new("-") {
                return output::result(text.trim_end());
            }
            write_new(path, &text)?;
        }
        match (self.json, self.output.is_empty()) {
            (true, _) => output::json(&report.json()),
            (false, true) => output::result(report.text().trim_end()),
            (false, false) => Ok(()),
        }
    }

    fn write(&self, report: &Report<'_>, path: &Path) -> Result<(), Error> {
        if self.files.iter().any(|file| is_same_file(file, path)) {
            return Err(Error::in_file(path, "this is a run file; name another file to write"));
        }
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "html" | "htm" => write_with(path, |file| report.html(BufWriter::new(file)))
                .map_err(|error| Error::unwritable(path, &error)),
            "csv" => {
                check_replaceable(path, "a table of results", || is_table_of_results(path))?;
                write_whole(path, &report.csv())
            }
            "md" | "markdown" => write_whole(path, &report.markdown()),
            _ => Err(Error::in_file(path, "its extension names no format; end it in .html, .csv or .md")),
        }
    }
}

fn points(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|points| (0.0..=100.0).contains(points)).ok_or("give a number from 0 to 100")
}

fn is_table_of_results(path: &Path) -> bool {
    read_text(path, Mebibytes(16)).is_ok_and(|text| text.starts_with("dataset,strategy,model,"))
}

/// A configuration that is there already may hold much that the user wrote.
fn write_new(path: &Path, text: &str) -> Result<(), Error> {
    if path.symlink_metadata().is_ok() {
        return Err(Error::in_file(path, "it exists; name a new file, or leave the name out and copy what is printed"));
    }
    write_whole(path, text)
}
