//! The flags that say which questions to take, and how to read and mark them.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use thoughtloom_eval::{Columns, Dataset, Kind, LoadOptions, Mirrors, Scorer, download, is_downloadable};

use crate::cli::gtbench::BenchmarkArgs;
use crate::cli::input::DecimalMark;
use crate::cli::{block_on, output};
use crate::error::Internal;
use crate::files::{Mebibytes, read_text};
use crate::home::Home;
use crate::{Error, trained};

pub(super) const DATA_HELP: &str = "A file or a folder; gtbench, which is generated; or one of gsm8k, bbh, nlgraph, gracore, gpqa, hotpotqa, \
    morehopqa, hybridqa, game24, crosswords and gtbench-published, which are downloaded once";

#[derive(Debug, Args)]
#[command(next_help_heading = "Questions")]
pub(in crate::cli) struct DataArgs {
    /// gsm8k, bbh, gtbench, nlgraph, gracore, gpqa, hotpotqa, morehopqa, hybridqa, game24, crosswords or custom [default: detected]
    #[arg(long, value_name = "KIND")]
    dataset: Option<Kind>,

    /// Only a seeded sample of this many questions from each dataset
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,

    /// Only these tasks, separated by commas
    #[arg(long, alias = "tasks", value_delimiter = ',')]
    task: Vec<String>,

    /// Only the questions whose ids this file lists, one on each line; may be repeated
    #[arg(long, value_name = "FILE")]
    only: Vec<PathBuf>,

    /// Leave out the instances that this training data, adapter or selector holds; may be repeated
    #[arg(long, value_name = "PATH")]
    exclude: Vec<PathBuf>,

    /// Only the Game of 24 puzzles that the fewest people solved
    #[arg(long, value_name = "N")]
    hardest: Option<NonZeroUsize>,

    /// Leave the options of GPQA and GraCoRe in their files' order, with the right one first
    #[arg(long, alias = "no-shuffle")]
    unshuffled: bool,

    #[command(flatten)]
    generated: BenchmarkArgs,

    #[command(flatten)]
    own: OwnArgs,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Your own questions (all are worked out unless given)")]
struct OwnArgs {
    /// auto, match, exact, f1, number, or laas with --judge
    #[arg(long)]
    scorer: Option<Scorer>,

    /// The column of questions
    #[arg(long, value_name = "NAME")]
    question_column: Option<String>,

    /// The column of right answers
    #[arg(long, value_name = "NAME")]
    answer_column: Option<String>,

    /// The column of ids, or none
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,

    /// The column of text to answer from, or none
    #[arg(long, value_name = "NAME")]
    context_column: Option<String>,

    /// The column that lists the options, a column for each separated by commas, or none
    #[arg(long, alias = "choices-column", value_name = "NAME", value_delimiter = ',')]
    choice_columns: Vec<String>,

    /// The decimal mark of numeric answers
    #[arg(long)]
    decimal: Option<DecimalMark>,
}

impl DataArgs {
    pub fn of_graphs(limit: NonZeroUsize, task: Vec<String>, generated: BenchmarkArgs) -> Self {
        let (dataset, only, exclude, hardest, unshuffled, own) = Default::default();
        Self { dataset, limit: Some(limit), task, only, exclude, hardest, unshuffled, generated, own }
    }

    /// Loads the datasets, shows their notes, and refuses a flag that applies to none of them.
    ///
    /// What the parts at `trained` have learnt from is left out.
    pub fn load(
        &self,
        sources: &[PathBuf],
        seed: Option<u64>,
        has_judge: bool,
        trained: &[PathBuf],
    ) -> Result<Vec<Dataset>, Error> {
        let own = &self.own;
        if own.scorer == Some(Scorer::Laas) && !has_judge {
            return Err(Error::input("--scorer laas needs a judge; name its model with --judge"));
        }
        let excluded = self.exclude.iter().chain(trained).map(|path| {
            let found = trained::instances(path)?;
            if found.is_empty() {
                let problem = "names no instances, so none are left out for it; pass its training data as --exclude";
                output::warning("note:", format_args!("{} {problem}", path.display()));
            }
            Ok::<_, Error>(found)
        });
        let listed = self.only.iter().map(|path| Ok((path, read_ids(path)?))).collect::<Result<Vec<_>, Error>>()?;
        let options = LoadOptions {
            ids: listed.iter().flat_map(|(_, ids)| ids.iter().cloned()).collect(),
            excluded: excluded.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect(),
            kind: self.dataset,
            seed: seed.unwrap_or(0),
            is_unshuffled: self.unshuffled,
            hardest: self.hardest.map(NonZeroUsize::get),
            tasks: self.task.clone(),
            limit: self.limit.map(NonZeroUsize::get),
            columns: Columns {
                question: own.question_column.clone(),
                answer: own.answer_column.clone(),
                id: own.id_column.clone(),
                context: own.context_column.clone(),
                choices: own.choice_columns.clone(),
                decimal: own.decimal.map(DecimalMark::symbol),
            },
            scorer: own.scorer,
            is_judged: has_judge,
        };
        let mut datasets = Vec::<Dataset>::new();
        for source in sources {
            let dataset = self.load_one(source, &options)?;
            if datasets.iter().any(|other| other.name == dataset.name) {
                return Err(Error::in_file(
                    source,
                    format_args!("another of the datasets is also called {}; give each its own run file", dataset.name),
                ));
            }
            dataset.notes.iter().for_each(|note| output::warning("note:", format_args!("{}: {note}", dataset.name)));
            datasets.push(dataset);
        }
        for (path, ids) in &listed {
            if let Some(id) = ids.iter().find(|id| !datasets.iter().any(|dataset| dataset.has_id(id))) {
                let problem = format!("no question has the id {id:?}; `thoughtloom items` shows their ids");
                return Err(Error::in_file(path, problem));
            }
        }
        let has = |kind| datasets.iter().any(|dataset| dataset.kind == kind);
        let misfits = [
            (self.hardest.is_some() && !has(Kind::Game24), "--hardest is for the Game of 24"),
            (
                own.scorer.is_some_and(|scorer| scorer != Scorer::Laas) && !has(Kind::Custom),
                "--scorer is for your own questions, and a benchmark has its own",
            ),
            (
                has_judge && !datasets.iter().any(Dataset::is_judged),
                "--judge is for answers in words, and these are checked exactly",
            ),
        ];
        match misfits.into_iter().find(|&(is_misfit, _)| is_misfit) {
            Some((_, problem)) => Err(Error::input(format_args!("{problem}; leave it out"))),
            None => Ok(datasets),
        }
    }

    /// A file beats a benchmark of the same name.
    fn load_one(&self, source: &Path, options: &LoadOptions) -> Result<Dataset, Error> {
        let loaded = match source.to_str().filter(|_| !source.exists()) {
            Some("gtbench") => {
                // Sizes that one task can be solved at may be beyond another.
                let tasks = self
                    .task
                    .iter()
                    .filter(|_| self.generated.has_sizes())
                    .flat_map(|task| task.parse())
                    .collect::<Vec<_>>();
                Dataset::generate(&self.generated.benchmark(&tasks, options.seed), options)
            }
            Some(name) if is_downloadable(name) => Dataset::load(&fetch(name, options)?, options),
            _ => Dataset::load(source, options),
        };
        loaded.map_err(Internal::into_error)
    }
}

fn read_ids(path: &Path) -> Result<Vec<String>, Error> {
    let text = read_text(path, Mebibytes(16))?;
    let ids: Vec<_> = text.lines().map(str::trim).filter(|id| !id.is_empty()).map(String::from).collect();
    if ids.is_empty() { Err(Error::in_file(path, "it lists no ids; write one on each line")) } else { Ok(ids) }
}

fn fetch(name: &str, options: &LoadOptions) -> Result<PathBuf, Error> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let mirrors = Mirrors {
        all: variable("THOUGHTLOOM_DATA_MIRROR"),
        hub: variable("HF_ENDPOINT"),
        hub_token: crate::models::hub_token(),
    };
    let show = |done: usize, total| {
        if done.is_multiple_of(200) {
            output::status(format_args!("Downloading {name}, which happens once: {done} of {total} files"));
        }
    };
    let folder = Home::find(None)?.datasets;
    block_on(async { download(name, &folder, options, &mirrors, &show).await.map_err(Internal::into_error) })
}
