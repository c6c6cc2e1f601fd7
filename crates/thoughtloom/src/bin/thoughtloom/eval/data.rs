//! The flags that say which questions to take, and how to read and mark them.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use thoughtloom::{BuiltInScorer, Dataset, DatasetKind, DatasetReader, Error, Evaluation, files};

use super::texts::{NamedText, scorer};
use crate::flags::{DecimalMark, set};
use crate::gtbench::BenchmarkArgs;
use crate::output;
use crate::process::block_on;

pub const DATA_HELP: &str = "A file or a folder; gtbench, which is generated; or one of gsm8k, bbh, nlgraph, gracore, gpqa, hotpotqa, \
    morehopqa, hybridqa, game24, crosswords and gtbench-published, which are downloaded once";

#[derive(Debug, Args)]
pub struct DataArgs {
    #[command(flatten)]
    asking: AskingArgs,
    #[command(flatten)]
    own: CustomDatasetArgs,
    #[command(flatten)]
    chosen: ChoiceArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Prompts and scorers")]
struct AskingArgs {
    /// A prompt in which {{ column }} stands for a cell, or @FILE; repeat it to compare prompts
    #[arg(long, value_name = "TEMPLATE")]
    prompt: Vec<String>,

    /// Standing instructions, or @FILE; repeat it to compare them
    #[arg(long, value_name = "TEXT")]
    system: Vec<String>,

    /// A JSON Schema that answers must fit; columns named after its fields are the right answers
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,

    /// auto, match, exact, f1, number, set, fields, judge, tolerance:N, regex:PATTERN, rubric:TEXT or exec:COMMAND; may be repeated, and the first gives the grade
    #[arg(long, value_name = "[NAME=]SCORER")]
    scorer: Vec<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Choosing questions")]
struct ChoiceArgs {
    /// gsm8k, bbh, gtbench, nlgraph, gracore, gpqa, hotpotqa, morehopqa, hybridqa, game24, crosswords or custom [default: detected]
    #[arg(long, value_name = "KIND")]
    dataset: Option<DatasetKind>,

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
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Your own questions (all are worked out unless given)")]
struct CustomDatasetArgs {
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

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
    /// Loads the datasets, and shows their notes.
    pub fn load(&self, reader: DatasetReader, sources: &[PathBuf]) -> Result<Vec<Dataset>, Error> {
        let reader = self.own.apply(self.chosen.apply(self.asking.apply(reader)?));
        let datasets = block_on(reader.load_all(sources))?;
        for dataset in &datasets {
            for note in dataset.notes() {
                output::warning("note:", format_args!("{}: {note}", dataset.name()));
            }
        }
        Ok(datasets)
    }

    pub fn load_one(&self, reader: DatasetReader, source: &Path) -> Result<Dataset, Error> {
        Ok(self.load(reader, &[source.into()])?.remove(0))
    }

    /// Gives an evaluation of these datasets its scorers. A rule alone is the datasets' own, and needs none.
    pub fn add_scorers(&self, evaluation: Evaluation) -> Result<Evaluation, Error> {
        let mut scorers = self.asking.scorers()?;
        if matches!(&scorers[..], [only] if only.rule().is_some()) {
            scorers.clear();
        }
        Ok(scorers.into_iter().fold(evaluation, Evaluation::scorer))
    }
}

impl AskingArgs {
    fn apply(&self, mut reader: DatasetReader) -> Result<DatasetReader, Error> {
        for NamedText { name, text } in NamedText::read_all(&self.prompt)? {
            reader = reader.prompt(name, text);
        }
        for NamedText { name, text } in NamedText::read_all(&self.system)? {
            reader = reader.system(name, text);
        }
        reader = set(reader, self.schema.as_ref().map(files::read_schema).transpose()?, DatasetReader::schema);

        let scorers = self.scorers()?;
        let mut rules = scorers.iter().filter_map(BuiltInScorer::rule);
        reader = set(reader, rules.next(), DatasetReader::rule);
        if rules.next().is_some() {
            return Err(Error::input(
                "--scorer takes only one of auto, match, exact, f1, number, set and judge; keep one",
            ));
        }
        Ok(reader.optional_answers(!scorers.is_empty() && !scorers.iter().any(BuiltInScorer::needs_reference)))
    }

    fn scorers(&self) -> Result<Vec<BuiltInScorer>, Error> {
        self.scorer.iter().map(|spec| scorer(spec)).collect()
    }
}

impl ChoiceArgs {
    fn apply(&self, mut reader: DatasetReader) -> DatasetReader {
        reader = set(reader, self.dataset, DatasetReader::kind);
        reader = set(reader, self.limit.map(NonZeroUsize::get), DatasetReader::limit);
        reader = set(reader, self.hardest.map(NonZeroUsize::get), DatasetReader::hardest);
        reader = self.task.iter().fold(reader, DatasetReader::task);
        reader = self.only.iter().fold(reader, DatasetReader::only);
        reader = self.exclude.iter().fold(reader, DatasetReader::exclude);
        self.generated.apply(reader.unshuffled(self.unshuffled))
    }
}

impl CustomDatasetArgs {
    fn apply(&self, mut reader: DatasetReader) -> DatasetReader {
        reader = set(reader, self.sheet.as_ref(), DatasetReader::sheet);
        reader = set(reader, self.question_column.as_ref(), DatasetReader::question_column);
        reader = set(reader, self.answer_column.as_ref(), DatasetReader::answer_column);
        reader = set(reader, self.id_column.as_ref(), DatasetReader::id_column);
        reader = set(reader, self.context_column.as_ref(), DatasetReader::context_column);
        reader = set(reader, self.decimal.map(DecimalMark::symbol), DatasetReader::decimal);
        reader.choice_columns(&self.choice_columns)
    }
}
