//! Reports on run files.

use std::fmt;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use thoughtloom_core::text::excerpt;
use thoughtloom_eval::prompt_version;
use thoughtloom_files::{Mebibytes, is_same_file, write_with};
use thoughtloom_runner::{PromptVersions, RunFile};

use crate::config::{Config, NamedModel};
use crate::error::{Error, IntoError};
use crate::files::{self, check_replaceable, read_text_within};
use crate::trace::Trace;

/// Scores, differences, costs and a verdict, for each dataset of some run files. It displays as text for a terminal.
///
/// ```no_run
/// let report = thoughtloom::Report::open(["run.db"])?.margin(2.0);
/// println!("{report}");
/// report.save("report.html")?;
/// report.winner(None)?.save_configuration("best.toml", "winner")?;
/// # Ok::<(), thoughtloom::Error>(())
/// ```
#[derive(Debug)]
pub struct Report(pub(crate) thoughtloom_eval::Report);

impl Report {
    /// Reads run files, even while an evaluation writes them. Arms are compared wherever they answered the same questions.
    pub fn open(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Self, Error> {
        let mut files = Vec::<RunFile>::new();
        for path in paths.into_iter().map(Into::into) {
            if !files.iter().any(|file| is_same_file(file.path(), &path)) {
                files.push(RunFile::open(&path).map_err(IntoError::into_error)?);
            }
        }
        let built_in = thoughtloom_strategies::built_in();
        Self::of(files, &|name| prompt_version(name, &[], &built_in))
    }

    pub(super) fn of(files: Vec<RunFile>, prompt_versions: &PromptVersions<'_>) -> Result<Self, Error> {
        thoughtloom_eval::Report::new(files, prompt_versions).map(Self).map_err(IntoError::into_error)
    }

    /// Recommends a cheaper arm only if it is shown to be within this many points of the best. The default is 5.
    #[must_use]
    pub fn margin(self, points: f64) -> Self {
        Self(self.0.margin(points / 100.0))
    }

    /// Adds scores for each value in a column of your table.
    pub fn by(self, column: &str) -> Result<Self, Error> {
        self.0.by(column).map(Self).map_err(IntoError::into_error)
    }

    /// Compares each arm with its counterpart in an earlier run file, item by item.
    pub fn baseline(self, run_file: impl AsRef<Path>) -> Result<Self, Error> {
        let compared = RunFile::open(run_file.as_ref()).and_then(|baseline| self.0.baseline(&baseline));
        compared.map(Self).map_err(IntoError::into_error)
    }

    /// Whether an arm's score has dropped from its [baseline](Self::baseline)'s by more than chance explains.
    pub fn has_regression(&self) -> bool {
        self.0.has_regression()
    }

    /// Whether every planned result is there, and none met an outage.
    pub fn is_complete(&self) -> bool {
        self.0.is_complete()
    }

    /// Every figure, with the fields that the manual lists.
    pub fn json(&self) -> serde_json::Value {
        self.0.json()
    }

    /// As Markdown.
    pub fn markdown(&self) -> String {
        self.0.markdown()
    }

    /// As one page that works offline, with every trace.
    pub fn html(&self) -> Result<String, Error> {
        let mut page = Vec::new();
        self.0.html(&mut page).map_err(Error::system)?;
        String::from_utf8(page).map_err(Error::system)
    }

    /// As CSV, with a row for each arm.
    pub fn csv(&self) -> String {
        self.0.csv()
    }

    /// Whether there are results, and every one of them failed.
    pub fn is_all_failures(&self) -> bool {
        self.0.is_all_failures()
    }

    /// Writes a page with every trace, a table, a document or JUnit XML, as the path ends in `.html`, `.csv`, `.md` or `.xml`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        if self.0.files().iter().any(|file| is_same_file(file.path(), path)) {
            return Err(Error::in_file(path, "this is a run file; name another file to write"));
        }
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "html" | "htm" => write_with(path, |file| self.0.html(BufWriter::new(file)))
                .map_err(|error| Error::unwritable(path, &error)),
            "csv" => {
                check_replaceable(path, "a table of results", || is_table_of_results(path))?;
                files::write(path, &self.0.csv())
            }
            "md" | "markdown" => files::write(path, &self.0.markdown()),
            "xml" => files::write(path, &self.0.junit().map_err(IntoError::into_error)?),
            _ => Err(Error::in_file(path, "its extension names no format; end it in .html, .csv, .md or .xml")),
        }
    }

    /// The arm that the verdict on a dataset recommends. The dataset need not be named if there is only one.
    pub fn winner(&self, dataset: Option<&str>) -> Result<Winner, Error> {
        self.0.winner(dataset).map(Winner).map_err(IntoError::into_error)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.text().trim_end())
    }
}

fn is_table_of_results(path: &Path) -> bool {
    read_text_within(path, Mebibytes(16)).is_ok_and(|text| text.starts_with("dataset,strategy,model,"))
}

/// The strategy and the model that a verdict recommends.
#[derive(Debug)]
pub struct Winner(thoughtloom_eval::Winner);

impl Winner {
    /// Its strategy's spec.
    pub fn strategy(&self) -> &str {
        &self.0.strategy
    }

    /// The verdict, in words.
    pub fn verdict(&self) -> &str {
        &self.0.verdict
    }

    /// A configuration in TOML, in which its model and strategy are the default and go by `name`.
    pub fn configuration(&self, name: &str) -> Result<String, Error> {
        let winner = &self.0;
        let mut config: Config = toml::from_str(&winner.configuration)
            .map_err(|_| Error::input("the run file's record of the model is damaged"))?;
        let former = config.defaults.model.replace(name.into()).unwrap_or_default();
        let settings = config.models.remove(&former).unwrap_or_default();
        // Under its own name, the winner's agents reach no other model that the same file is used for.
        let mut agents = std::mem::take(&mut config.agents);
        for agent in agents.values_mut() {
            agent.model.take_if(|model| *model == former);
        }
        config.models.insert(name.into(), NamedModel { strategy: Some(winner.strategy.clone()), agents, ..settings });
        let verdict = excerpt(&winner.verdict, usize::MAX).replace(". ", ".\n# ");
        Ok(format!("# {verdict}\n\n{}", toml::to_string(&config).map_err(Error::system)?))
    }

    /// Writes that to a new file. One that exists is refused, since it may hold much that the user wrote.
    pub fn save_configuration(&self, path: impl AsRef<Path>, name: &str) -> Result<(), Error> {
        let path = path.as_ref();
        if path.symlink_metadata().is_ok() {
            return Err(Error::in_file(
                path,
                "it exists; name a new file, or leave the name out and copy what is printed",
            ));
        }
        files::write(path, &self.configuration(name)?)
    }
}

impl Trace {
    /// Reads the trace of a result in a run file, by the number that its report gives it.
    pub fn from_run_file(path: impl AsRef<Path>, result: i64) -> Result<Self, Error> {
        let trace = RunFile::open(path.as_ref()).and_then(|file| file.trace(result));
        trace.map(Self::new).map_err(IntoError::into_error)
    }
}
