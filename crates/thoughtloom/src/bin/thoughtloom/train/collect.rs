//! `thoughtloom train collect`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use thoughtloom::graph::Representation;
use thoughtloom::text::plural;
use thoughtloom::unstable::IntoError;
use thoughtloom::unstable::collecting::{self, DECOMPOSITION_SAMPLER, RunFile, TrainingExamples, TrainingSource};
use thoughtloom::{
    AnyStrategy, Dataset, DatasetReader, Ending, Error, Evaluation, EvaluationOutcome, Loom, Strategy, StrategySpec,
    files,
};

use crate::eval::RunnerArgs;
use crate::gtbench::BenchmarkArgs;
use crate::model_args::MODEL_HELP;
use crate::output;
use crate::process::{Exit, block_on};

/// With fewer, a tenth that is held out says next to nothing.
const ENOUGH_PAIRS: usize = 100;

/// Mixed into the seed, so that an evaluation's own instances are not used up.
const TRAINING_SEED: u64 = u64::from_be_bytes(*b"training");

/// Run a strategy on graph problems to make training data, in TRL's formats
#[derive(Debug, Args)]
#[command(after_help = "The same command resumes a collection, and takes a higher --limit.

Examples:
  thoughtloom train collect selector --model ollama/qwen3 --out data
  thoughtloom train collect decomposer --model ollama/qwen3 --teacher anthropic/NAME --out data
  thoughtloom train collect decomposer --model ollama/qwen3 --strategy gta:decomposer=decomposer-sft --out data
  thoughtloom train collect graphwiz --model local/./graphwiz-sft --samples 20 --out samples")]
pub struct Collect {
    /// What the data is for
    part: Part,

    /// A graph benchmark, as `eval` takes it
    #[arg(default_value = "gtbench", value_name = "DATA")]
    source: PathBuf,

    /// The folder for the run file and the JSON Lines
    #[arg(short, long, alias = "output", value_name = "FOLDER", required_unless_present = "dry_run")]
    out: Option<PathBuf>,

    /// The instances to run
    #[arg(long, default_value = "1000", value_name = "N")]
    limit: NonZeroUsize,

    /// The strategy, with its settings [default: gta, graphwiz:temperature=0.9 or graphteam]
    #[arg(short, long, value_name = "NAME:SETTINGS")]
    strategy: Option<String>,

    /// For the decomposer or graphwiz: have this model write examples, instead of sampling pairs
    #[arg(long, value_name = "MODEL")]
    teacher: Option<String>,

    /// The samples of each instance [default: 4 for the decomposer, 20 for graphwiz]
    #[arg(long, value_name = "N", conflicts_with = "teacher", value_parser = clap::value_parser!(u8).range(2..=64))]
    samples: Option<u8>,

    /// Only these tasks, separated by commas
    #[arg(long, alias = "tasks", value_delimiter = ',')]
    task: Vec<String>,

    #[command(flatten)]
    generated: BenchmarkArgs,

    #[arg(short, long, env = "THOUGHTLOOM_MODEL", help = MODEL_HELP, help_heading = "Model")]
    model: Option<String>,

    #[command(flatten)]
    runner: RunnerArgs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// The pipeline in all four representations gives examples and pairs
    Selector,
    /// A teacher gives examples, and the decomposer's own samples give pairs
    Decomposer,
    /// A teacher's right replies give examples, and the model's own samples give examples and pairs
    Graphwiz,
    /// The programs that are right become experiences
    Graphteam,
}

impl Collect {
    pub fn run(self) -> Result<Exit, Error> {
        let mut builder = self.runner.common.calling.builder(self.model.as_deref(), self.runner.common.quiet)?;
        if let (Part::Decomposer, Some(teacher)) = (self.part, &self.teacher) {
            builder = builder.agent_model("decomposer", teacher);
        }
        let loom = builder.registry(collecting::registry()?).build_lazily()?;
        let strategy = self.strategy(&loom)?;
        let dataset = self.dataset(&loom)?;
        let answerer = self.teacher.as_deref().filter(|_| self.part == Part::Graphwiz).unwrap_or(loom.model());
        let source = TrainingSource { strategy: strategy.name(), model: answerer.into() };
        let evaluation = loom.evaluation(dataset.clone()).strategy(strategy);
        let evaluation = match (self.part, &self.teacher) {
            (Part::Selector, _) => Representation::EACH.into_iter().fold(evaluation, Evaluation::representation),
            (Part::Decomposer, _) => evaluation,
            (Part::Graphwiz, Some(teacher)) => evaluation.model(teacher),
            (Part::Graphwiz, None) => evaluation.repeats(self.samples.unwrap_or(20).into()),
            (Part::Graphteam, _) => evaluation.representation(Representation::Nl),
        };
        let Some(folder) = self.out.as_ref().filter(|_| !self.runner.common.dry_run) else {
            return self.runner.forecast(evaluation).map(|()| Exit::Done);
        };

        let run_file = folder.join("collect.db");
        let evaluated = self.runner.run(evaluation, &run_file)?;
        let file = RunFile::open(&run_file).map_err(IntoError::into_error)?;
        let is_detached = evaluated.ending == Ending::Detached;
        if self.part == Part::Graphteam {
            let experiences = collecting::experiences(&file, collecting::items_of(&dataset), &source);
            let experiences = experiences.map_err(IntoError::into_error)?;
            let mut written = Vec::new();
            if !is_detached {
                written.push((folder.join("experience.json"), plural(experiences.count() as u64, "experience")));
                files::write(&written[0].0, &experiences.to_json())?;
            }
            self.show(&TrainingExamples { instances: evaluated.results, ..Default::default() }, &written, &evaluated)?;
            return Ok(self.runner.conclude(&evaluated));
        }
        let collected = self.gather(&file, &dataset, &source)?;
        let written = if is_detached { Vec::new() } else { self.write(&collected, folder)? };
        self.show(&collected, &written, &evaluated)?;
        if self.teacher.is_none() && collected.pairs.len() < ENOUGH_PAIRS && !is_detached {
            warn_of_few_pairs(&collected);
        }
        Ok(self.runner.conclude(&evaluated))
    }

    fn dataset(&self, loom: &Loom) -> Result<Dataset, Error> {
        let mut reader = loom.dataset_reader().seed(loom.seed().unwrap_or(0) ^ TRAINING_SEED).limit(self.limit.get());
        reader = self.task.iter().fold(reader, DatasetReader::task);
        let dataset = block_on(self.generated.apply(reader).load(&self.source))?;
        if !dataset.has_graphs() {
            return Err(Error::in_file(&self.source, "this is no graph benchmark; leave it out to use gtbench"));
        }
        output::notes(dataset.notes());
        Ok(dataset)
    }

    fn strategy(&self, loom: &Loom) -> Result<AnyStrategy, Error> {
        let usual = match self.part {
            Part::Selector | Part::Decomposer => "gta",
            Part::Graphwiz => "graphwiz:temperature=0.9",
            Part::Graphteam => "graphteam",
        };
        let given = loom.strategy(self.strategy.as_deref().unwrap_or(usual))?;
        let (mut spec, usual): (StrategySpec, StrategySpec) = (given.name().parse()?, usual.parse()?);
        if spec.name() != usual.name() {
            return Err(Error::input(format_args!("--strategy must be {}, perhaps with settings", usual.name())));
        }
        let problem = match (self.part, spec.get("selector"), spec.get("decomposer")) {
            (Part::Selector | Part::Graphteam, ..) if self.teacher.is_some() || self.samples.is_some() => {
                "--teacher and --samples are for the decomposer and graphwiz; leave them out"
            }
            (Part::Graphwiz | Part::Graphteam, ..) => return Ok(given),
            (Part::Selector, None | Some("none"), _) => {
                spec.set("selector", "none");
                return loom.registry().build(&spec);
            }
            (Part::Selector, ..) => "every representation is tried, so leave the selector out of --strategy",
            (Part::Decomposer, Some("none"), _) => "each instance is run once, so --strategy needs a selector",
            (Part::Decomposer, _, Some("off")) => "--strategy needs its decomposer; leave decomposer=off out",
            (Part::Decomposer, _, Some(_)) if self.teacher.is_some() => {
                "the teacher is the decomposer, so leave the decomposer out of --strategy"
            }
            (Part::Decomposer, ..) => {
                let mut sampler = StrategySpec::new(DECOMPOSITION_SAMPLER);
                sampler.set("samples", if self.teacher.is_some() { 1 } else { self.samples.unwrap_or(4) });
                for (key, value) in spec.arguments() {
                    sampler.set(key, value);
                }
                return loom.registry().build(&sampler);
            }
        };
        Err(Error::input(problem))
    }

    fn gather(&self, file: &RunFile, dataset: &Dataset, source: &TrainingSource) -> Result<TrainingExamples, Error> {
        let items = collecting::items_of(dataset);
        let collected = match (self.part, &self.teacher) {
            (Part::Selector, _) => TrainingExamples::for_selector(file, items, source),
            (Part::Decomposer, Some(_)) => TrainingExamples::from_teacher(file, items, source),
            (Part::Decomposer, None) => TrainingExamples::from_samples(file, items, source),
            _ => TrainingExamples::for_graphwiz(file, items, source),
        };
        collected.map_err(IntoError::into_error)
    }

    /// Gives each file's path, and what it holds in words.
    fn write(&self, collected: &TrainingExamples, folder: &Path) -> Result<Vec<(PathBuf, String)>, Error> {
        let TrainingExamples { examples, pairs, .. } = collected;
        let outputs = match (self.part, &self.teacher) {
            (Part::Selector, _) => {
                vec![("selector-sft.jsonl", examples, "example"), ("selector-dpo.jsonl", pairs, "pair")]
            }
            (Part::Decomposer, Some(_)) => vec![("decomposer-sft.jsonl", examples, "example")],
            (Part::Decomposer, None) => vec![("decomposer-dpo.jsonl", pairs, "pair")],
            (_, Some(_)) => vec![("graphwiz-sft.jsonl", examples, "example")],
            (_, None) => vec![("graphwiz-sft.jsonl", examples, "example"), ("graphwiz-dpo.jsonl", pairs, "pair")],
        };
        let mut written = Vec::new();
        for (name, lines, noun) in outputs {
            let path = folder.join(name);
            if std::fs::read_to_string(&path).is_ok_and(|before| before.lines().count() > lines.len()) {
                let cure = "the earlier command writes them again, with no new calls";
                output::warning("note:", format_args!("{} had more lines before; {cure}", path.display()));
            }
            files::write(&path, &lines.iter().map(|line| format!("{line}\n")).collect::<String>())?;
            written.push((path, plural(lines.len() as u64, noun)));
        }
        Ok(written)
    }

    fn show(
        &self,
        collected: &TrainingExamples,
        files: &[(PathBuf, String)],
        evaluated: &EvaluationOutcome,
    ) -> Result<(), Error> {
        if !self.runner.common.json {
            return files
                .iter()
                .try_for_each(|(path, count)| output::result(format_args!("{}: {count}", path.display())));
        }
        output::json(&json!({
            "instances": collected.instances, "examples": collected.examples.len(), "pairs": collected.pairs.len(),
            "files": files.iter().map(|(path, _)| path.to_string_lossy()).collect::<Value>(),
            "finished": evaluated.ending == Ending::Finished, "spent": evaluated.spent,
        }))
    }
}

fn warn_of_few_pairs(TrainingExamples { instances, all_right, all_wrong, pairs, .. }: &TrainingExamples) {
    let cure = if 2 * all_right > *instances {
        "raise --limit, or take harder instances with --sizes or --task"
    } else if 2 * all_wrong > *instances {
        "raise --limit, or take easier instances with --sizes or --task"
    } else {
        "raise --limit"
    };
    let problem = format!("{} came out, which is too few to train on", plural(pairs.len() as u64, "pair"));
    let reason = format!("of {instances} instances, every try was right on {all_right} and none on {all_wrong}");
    output::warning("note:", format_args!("{problem}: {reason}; {cure}"));
}
