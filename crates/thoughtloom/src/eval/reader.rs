//! Choosing, reading and downloading datasets.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use thoughtloom_core::{Schema, Strategy};
use thoughtloom_eval::{DatasetKind, LoadOptions, Mirrors, ScoringRule, Template, download, is_downloadable};
use thoughtloom_files::Mebibytes;
use thoughtloom_graphs::Task;
use thoughtloom_graphs::bench::{Benchmark, Profile, SIZES};
use thoughtloom_hints::Hint;

use super::dataset::Dataset;
use crate::error::{Error, IntoError};
use crate::files::read_text_within;
use crate::home::Home;
use crate::loom::Loom;
use crate::models::hub_token;
use crate::progress::{Listener, Progress};
use crate::training::trained_instances;

/// A download of many files is reported after each this many.
const FILES_BETWEEN_NEWS: usize = 200;

/// Says which questions to take, and how to read and compare them. Whatever is not set is worked out.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), thoughtloom::Error> {
/// let loom = thoughtloom::Loom::builder().seed(7).build_lazily()?;
/// let bridges = loom.dataset_reader().task("bridge-count").per_setting(5).limit(8).load("gtbench").await?;
/// assert_eq!(bridges.items().len(), 8);
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct DatasetReader {
    options: LoadOptions,
    /// Each with its name.
    templates: Vec<(String, String)>,
    id_files: Vec<PathBuf>,
    trained: Vec<PathBuf>,
    gt_bench: Benchmark,
    home: Option<PathBuf>,
    listener: Listener,
}

impl Dataset {
    /// Reads a table of questions and answers, or a benchmark's own file or folder. [`Loom::dataset_reader`] has options.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        DatasetReader::default().read(path)
    }
}

impl Loom {
    /// Starts saying how datasets are to be read. The reader has this loom's seed, home and listener.
    pub fn dataset_reader(&self) -> DatasetReader {
        let setup = &self.0;
        let reader = DatasetReader {
            home: setup.overrides.home.clone(),
            listener: setup.listener.clone(),
            ..DatasetReader::default()
        };
        reader.seed(self.seed().unwrap_or(0))
    }
}

impl DatasetReader {
    /// Sets the format.
    pub fn kind(mut self, kind: DatasetKind) -> Self {
        self.options.kind = Some(kind);
        self
    }

    /// Seeds the sample, the order of options, and GT Bench.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    /// Takes only a seeded sample. A larger sample holds every smaller one.
    pub fn limit(mut self, items: usize) -> Self {
        self.options.limit = Some(items);
        self
    }

    /// Takes only this task, and any others that are named.
    pub fn task(mut self, name: impl Into<String>) -> Self {
        self.options.tasks.push(name.into());
        self
    }

    /// Takes only the items whose ids are in this file, one on each line, or in any other that is named.
    pub fn only(mut self, ids: impl Into<PathBuf>) -> Self {
        self.id_files.push(ids.into());
        self
    }

    /// Leaves out the instances that this training data, adapter or fitted selector holds.
    pub fn exclude(mut self, trained: impl Into<PathBuf>) -> Self {
        self.trained.push(trained.into());
        self
    }

    /// Leaves out the instances that a strategy's adapters and selector have learnt from.
    pub fn exclude_training_of(mut self, strategy: &impl Strategy) -> Self {
        self.trained.extend(
            strategy.info().files.into_iter().filter(|file| !file.agent.is_empty()).map(|file| file.path.into()),
        );
        self
    }

    /// Takes only the Game of 24 puzzles that the fewest people solved.
    pub fn hardest(mut self, puzzles: usize) -> Self {
        self.options.hardest = Some(puzzles);
        self
    }

    /// Leaves the options of GPQA and GraCoRe in their files' order, with the right one first.
    pub fn unshuffled(mut self, is_unshuffled: bool) -> Self {
        self.options.is_unshuffled = is_unshuffled;
        self
    }

    /// Sets how answers to your own questions are compared.
    pub fn rule(mut self, rule: ScoringRule) -> Self {
        self.options.rule = Some(rule);
        self
    }

    /// Lets your own questions lack right answers, for scorers that need none.
    pub fn optional_answers(mut self, are_optional: bool) -> Self {
        self.options.are_answers_optional = are_optional;
        self
    }

    /// Adds a prompt, in which `{{ column }}` stands for a cell. Several are compared as strategies are, under these names.
    pub fn prompt(mut self, name: impl Into<String>, template: impl Into<String>) -> Self {
        self.templates.push((name.into(), template.into()));
        self
    }

    /// Adds standing instructions, which every call sees. Several are compared, each with every prompt.
    pub fn system(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.options.prompts.systems.push((name.into(), text.into()));
        self
    }

    /// Requires answers to fit a schema. Columns that are named after its fields are the right answers, field by field.
    pub fn schema(mut self, schema: Schema) -> Self {
        self.options.prompts.schema = Some(schema);
        self
    }

    /// Names the sheet of a workbook. The default is the first that has the columns.
    pub fn sheet(mut self, name: impl Into<String>) -> Self {
        self.options.sheet = Some(name.into());
        self
    }

    /// Names the column of questions.
    pub fn question_column(mut self, name: impl Into<String>) -> Self {
        self.options.columns.question = Some(name.into());
        self
    }

    /// Names the column of right answers.
    pub fn answer_column(mut self, name: impl Into<String>) -> Self {
        self.options.columns.answer = Some(name.into());
        self
    }

    /// Names the column of ids, or `none`.
    pub fn id_column(mut self, name: impl Into<String>) -> Self {
        self.options.columns.id = Some(name.into());
        self
    }

    /// Names the column of text to answer from, or `none`.
    pub fn context_column(mut self, name: impl Into<String>) -> Self {
        self.options.columns.context = Some(name.into());
        self
    }

    /// Names the column that lists the options, a column for each option, or `none`.
    pub fn choice_columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.columns.choices = names.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the decimal mark of numeric answers, which is `'.'` or `','`.
    pub fn decimal(mut self, mark: char) -> Self {
        self.options.columns.decimal = Some(mark);
        self
    }

    /// Sets the instances that GT Bench has in each setting. The default is 600.
    pub fn per_setting(mut self, instances: usize) -> Self {
        self.gt_bench.per_setting = instances;
        self
    }

    /// Sets how GT Bench's answers are distributed. The default is balanced, so that guessing does badly.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.gt_bench.profile = profile;
        self
    }

    /// Sets the sizes of GT Bench's graphs. The default is each task's own.
    pub fn sizes(mut self, vertices: RangeInclusive<usize>) -> Self {
        self.gt_bench.sizes = Some(vertices);
        self
    }

    /// Reads a file, or a folder that holds a dataset.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Dataset, Error> {
        let (options, listed) = self.resolved_options()?;
        let dataset = thoughtloom_eval::Dataset::load(path.as_ref(), &options).map_err(IntoError::into_error)?;
        let dataset = Dataset(dataset);
        self.check_use(std::slice::from_ref(&dataset), &listed).map(|()| dataset)
    }

    /// Like [`read`](Self::read), but where there is no such file, `gtbench` is generated and a benchmark is downloaded once.
    pub async fn load(&self, source: impl AsRef<Path>) -> Result<Dataset, Error> {
        Ok(self.load_all(&[source.as_ref().to_owned()]).await?.remove(0))
    }

    /// Loads several. A setting or a listed id need only apply to one of them.
    pub async fn load_all(&self, sources: &[PathBuf]) -> Result<Vec<Dataset>, Error> {
        let (options, listed) = self.resolved_options()?;
        let mut datasets = Vec::new();
        for source in sources {
            let loaded = match source.to_str().filter(|_| !source.exists()) {
                Some("gtbench") => thoughtloom_eval::Dataset::generate(&self.benchmark()?, &options),
                Some(name) if is_downloadable(name) => {
                    thoughtloom_eval::Dataset::load(&self.download(name, &options).await?, &options)
                }
                _ => thoughtloom_eval::Dataset::load(source, &options),
            };
            datasets.push(Dataset(loaded.map_err(IntoError::into_error)?));
        }
        self.check_use(&datasets, &listed).map(|()| datasets)
    }

    /// The options with the files that they name read in, and the ids of each of those that list ids.
    fn resolved_options(&self) -> Result<(LoadOptions, Vec<Vec<String>>), Error> {
        if [self.options.limit, self.options.hardest].contains(&Some(0)) {
            return Err(Error::input("a limit of 0 leaves no questions; give 1 or more"));
        }
        let mut options = self.options.clone();
        for (name, text) in &self.templates {
            let template =
                Template::new(text).map_err(|problem| Error::input(format_args!("the prompt {name}: {problem}")))?;
            options.prompts.templates.push((name.clone(), template));
        }
        let listed: Vec<_> = self.id_files.iter().map(|path| read_ids(path)).collect::<Result<_, _>>()?;
        options.ids.extend(listed.iter().flatten().cloned());
        for path in &self.trained {
            let instances = trained_instances(path)?;
            if instances.is_empty() {
                let cure = format!("pass its training data as {}", Hint::Exclude);
                let note = format!("{} names no instances, so none are left out for it; {cure}", path.display());
                self.listener.tell(Progress::Note(&note));
            }
            options.excluded.extend(instances);
        }
        Ok((options, listed))
    }

    /// Refuses a setting or an id that applies to none of the datasets.
    fn check_use(&self, datasets: &[Dataset], listed: &[Vec<String>]) -> Result<(), Error> {
        for (path, ids) in self.id_files.iter().zip(listed) {
            if let Some(id) = ids.iter().find(|id| !datasets.iter().any(|dataset| dataset.0.has_id(id))) {
                let problem = format!("no question has the id {id:?}; `thoughtloom items` shows their ids");
                return Err(Error::in_file(path, problem));
            }
        }
        let has = |kind| datasets.iter().any(|dataset| dataset.kind() == kind);
        if self.options.hardest.is_some() && !has(DatasetKind::Game24) {
            return Err(Error::input(format_args!("{} is for the Game of 24; leave it out", Hint::Hardest)));
        }
        if self.options.rule.is_some_and(|rule| !matches!(rule, ScoringRule::Auto | ScoringRule::Judge))
            && !has(DatasetKind::Custom)
        {
            let problem = "is for your own questions, and a benchmark has its own";
            return Err(Error::input(format_args!("{} {problem}; leave it out", Hint::Rule)));
        }
        Ok(())
    }

    fn benchmark(&self) -> Result<Benchmark, Error> {
        let mut benchmark = Benchmark { seed: self.options.seed, ..self.gt_bench.clone() };
        let Some(sizes) = &benchmark.sizes else { return Ok(benchmark) };
        if sizes.is_empty() || !SIZES.contains(sizes.start()) || !SIZES.contains(sizes.end()) {
            return Err(Error::input(format_args!(
                "GT Bench's graphs have {} to {} vertices",
                SIZES.start(),
                SIZES.end()
            )));
        }
        // Sizes that one task can be solved at may be beyond another.
        let tasks: Vec<Task> = self.options.tasks.iter().filter_map(|task| task.parse().ok()).collect();
        benchmark.settings.retain(|setting| tasks.is_empty() || tasks.contains(&setting.task));
        Ok(benchmark)
    }

    async fn download(&self, name: &str, options: &LoadOptions) -> Result<PathBuf, Error> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let mirrors =
            Mirrors { all: variable("THOUGHTLOOM_DATA_MIRROR"), hub: variable("HF_ENDPOINT"), hub_token: hub_token() };
        let on_file = |done: usize, total| {
            if done.is_multiple_of(FILES_BETWEEN_NEWS) {
                let news = format!("Downloading {name}, which happens once: {done} of {total} files");
                self.listener.tell(Progress::Status(&news));
            }
        };
        let folder = Home::find(self.home.as_deref())?.datasets;
        download(name, &folder, options, &mirrors, &on_file).await.map_err(IntoError::into_error)
    }
}

fn read_ids(path: &Path) -> Result<Vec<String>, Error> {
    let text = read_text_within(path, Mebibytes(16))?;
    let ids: Vec<_> = text.lines().map(str::trim).filter(|id| !id.is_empty()).map(String::from).collect();
    if ids.is_empty() { Err(Error::in_file(path, "it lists no ids; write one on each line")) } else { Ok(ids) }
}
