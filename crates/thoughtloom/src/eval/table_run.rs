//! Answering every row of a table.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use thoughtloom_core::{AnyStrategy, Schema, Strategy, Usage};
use thoughtloom_eval::{Batch, RowCounts, Template};
use thoughtloom_files::table::{Table, TableFormat};
use thoughtloom_files::{is_same_file, write_with};
use thoughtloom_runner::{Ending, RunFile};

use super::builder::Evaluation;
use super::dataset::Dataset;
use super::forecast::EvaluationForecast;
#[cfg(feature = "cluster")]
use super::workers::ClusterOptions;
use crate::error::{Error, IntoError};
use crate::files::check_replaceable;
use crate::loom::Loom;
use crate::progress::Progress;

/// Answers a prompt for every row of a table, and writes the table again with the answers in new columns.
///
/// ```no_run
/// # async fn triage(loom: thoughtloom::Loom) -> Result<(), thoughtloom::Error> {
/// let run = loom.table_run("tickets.csv", "Which team should take this? {{ text }}", thoughtloom::Cot::default());
/// println!("{} rows are answered", run.limit(100).run("teams.csv").await?.rows.answered);
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct TableRun {
    loom: Loom,
    table: PathBuf,
    sheet: Option<String>,
    run_file: Option<PathBuf>,
    template: String,
    strategy: AnyStrategy,
    system: Option<String>,
    schema: Option<Schema>,
    limit: Option<usize>,
    retries_failed: bool,
    is_cached: bool,
    max_run_cost: Option<f64>,
    rate_limit: Option<NonZeroU32>,
    #[cfg(feature = "cluster")]
    workers: Option<ClusterOptions>,
}

/// A run over a table that is over for now. The output has every row, whether or not it has been answered.
#[derive(Debug)]
#[non_exhaustive]
pub struct TableOutcome {
    /// What became of the rows.
    pub rows: RowCounts,
    /// Why it ended. If any row is pending, running it again goes on from here.
    pub ending: Ending,
    /// The calls that this run newly made.
    pub spent: Usage,
    /// Dollars for all that the run file holds, where prices are known.
    pub cost: f64,
    /// The file that holds the replies and traces.
    pub run_file: PathBuf,
}

impl Loom {
    /// Starts a run over a table. In the prompt, `{{ column }}` stands for a cell.
    pub fn table_run(
        &self,
        table: impl Into<PathBuf>,
        prompt: impl Into<String>,
        strategy: impl Strategy + 'static,
    ) -> TableRun {
        TableRun {
            loom: self.clone(),
            table: table.into(),
            sheet: None,
            run_file: None,
            template: prompt.into(),
            strategy: AnyStrategy::new(strategy),
            system: None,
            schema: None,
            limit: None,
            retries_failed: false,
            is_cached: false,
            max_run_cost: None,
            rate_limit: None,
            #[cfg(feature = "cluster")]
            workers: None,
        }
    }
}

impl TableRun {
    /// Sets standing instructions, which every call sees.
    pub fn system(self, text: impl Into<String>) -> Self {
        Self { system: Some(text.into()), ..self }
    }

    /// Requires answers to fit a schema. Each field of an object gets a column.
    pub fn schema(self, schema: Schema) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// Names the sheet of a workbook. The default is the first that has the prompt's columns.
    pub fn sheet(self, name: impl Into<String>) -> Self {
        Self { sheet: Some(name.into()), ..self }
    }

    /// Keeps the replies and traces in this file. By default its name is the output's, with `.db` added.
    pub fn run_file(self, path: impl Into<PathBuf>) -> Self {
        Self { run_file: Some(path.into()), ..self }
    }

    /// Takes only the first rows.
    pub fn limit(self, rows: usize) -> Self {
        Self { limit: Some(rows), ..self }
    }

    /// Asks again the rows that got no reply. Those that met an outage always are.
    pub fn retry_failed(self, is_on: bool) -> Self {
        Self { retries_failed: is_on, ..self }
    }

    /// Also replays calls from the cache, and stores them there. The run file is enough for resuming.
    pub fn cache(self, is_on: bool) -> Self {
        Self { is_cached: is_on, ..self }
    }

    /// Caps the cost of all that the run file holds. The model needs a price.
    pub fn max_run_cost(self, dollars: f64) -> Self {
        Self { max_run_cost: Some(dollars), ..self }
    }

    /// Limits the calls to hosted models, retries included.
    pub fn rate_limit(self, calls_a_minute: NonZeroU32) -> Self {
        Self { rate_limit: Some(calls_a_minute), ..self }
    }

    /// Has workers make the calls.
    #[cfg(feature = "cluster")]
    pub fn workers(self, workers: ClusterOptions) -> Self {
        Self { workers: Some(workers), ..self }
    }

    /// Checks the run and works out its range of calls and cost, without a call.
    pub fn forecast(self) -> Result<EvaluationForecast, Error> {
        self.read()?.1.forecast()
    }

    /// Asks the rows that have no answer yet, and writes `output` as CSV, TSV, JSON Lines, `.xlsx` or Parquet, by its extension.
    ///
    /// Replies are kept in a [run file](Self::run_file), so a kill loses only the calls in flight.
    pub async fn run(self, output: impl AsRef<Path>) -> Result<TableOutcome, Error> {
        self.run_until(output, std::future::pending()).await
    }

    /// Like [`run`](Self::run), but stops and writes the answers so far when `interrupt` completes.
    pub async fn run_until(
        self,
        output: impl AsRef<Path>,
        interrupt: impl Future<Output = ()>,
    ) -> Result<TableOutcome, Error> {
        let output = output.as_ref();
        let format = TableFormat::of(output).map_err(Error::input)?;
        let usual_run_file = output.with_added_extension("db");
        let run_file = self.run_file.clone().unwrap_or_else(|| usual_run_file.clone());
        if run_file == output || is_same_file(output, &run_file) {
            return Err(Error::in_file(output, "this is the run file too; name another file to write"));
        }
        if is_same_file(output, &self.table) {
            return Err(Error::in_file(output, "this is the table itself; name another file to write"));
        }
        check_replaceable(output, "the output of an earlier run", || {
            usual_run_file.exists() || has_our_columns(output)
        })?;

        let arm = [self.strategy.name(), self.loom.model().into()];
        let listener = self.loom.0.listener.clone();
        let (batch, evaluation) = self.read()?;
        if batch.row_count() > format.most_rows() {
            return Err(Error::in_file(output, "the table has more rows than a sheet holds; write CSV or Parquet"));
        }
        let plans = evaluation.check()?;
        let (ending, progress) = evaluation.run_anywhere(plans, &run_file, interrupt).await?;
        let file = RunFile::open(&run_file).map_err(IntoError::into_error)?;
        let written = write_with(output, |written| batch.write(&file, [&arm[0], &arm[1]], format, written));
        let (rows, note) = written.map_err(|error| Error::unwritable(output, &error))?;
        if let Some(note) = note {
            listener.tell(Progress::Note(&format!("{}: {note}", output.display())));
        }
        Ok(TableOutcome { rows, ending, spent: progress.spent, cost: progress.cost, run_file })
    }

    fn read(self) -> Result<(Batch, Evaluation), Error> {
        let template =
            Template::new(&self.template).map_err(|problem| Error::input(format_args!("the prompt: {problem}")))?;
        let (batch, dataset) =
            Batch::read(&self.table, self.sheet.as_deref(), &template, self.system, self.schema, self.limit)
                .map_err(IntoError::into_error)?;
        for note in &batch.notes {
            self.loom.0.listener.tell(Progress::Note(&format!("{}: {note}", self.table.display())));
        }
        let evaluation = Evaluation {
            strategies: vec![self.strategy],
            retries_failed: self.retries_failed,
            is_cached: self.is_cached,
            max_run_cost: self.max_run_cost,
            rate_limit: self.rate_limit,
            #[cfg(feature = "cluster")]
            workers: self.workers,
            ..self.loom.evaluation(Dataset(dataset))
        };
        Ok((batch, evaluation))
    }
}

/// Whether it is a table with the columns that end every output.
fn has_our_columns(path: &Path) -> bool {
    let has = |columns: &[String], name: &str| columns.iter().any(|column| column.starts_with(name));
    Table::read(path, "", |columns| ["stop", "reason", "confidence", "result"].iter().all(|name| has(columns, name)))
        .is_ok()
}
