//! `thoughtloom train collect`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use thoughtloom_core::text::plural;
use thoughtloom_eval::{Ending, TrainingExamples, TrainingSource};
use thoughtloom_graphs::Representation;
use thoughtloom_strategies::{BuiltIn, parse_rehearsal};

use crate::cli::eval::{DataArgs, Design, Ran, RunnerArgs};
use crate::cli::gtbench::BenchmarkArgs;
use crate::cli::model_args::MODEL_HELP;
use crate::cli::{Exit, output};
use crate::error::Internal;
use crate::files::write_whole;
use crate::{Error, Strategy, trained};

/// With fewer, a tenth that is held out says next to nothing.
const ENOUGH_PAIRS: usize = 100;

/// Mixed into the seed, so that an evaluation's own instances are not used up.
const TRAINING_SEED: u64 = u64::from_be_bytes(*b"training");

/// Run the Graph Theory Agent to make training data, in TRL's formats
#[derive(Debug, Args)]
#[command(after_help = "The same command resumes a collection, and takes a higher --limit.

Examples:
  thoughtloom train collect selector --model ollama/qwen3 --out data
  thoughtloom train collect decomposer --model ollama/qwen3 --teacher anthropic/NAME --out data
  thoughtloom train collect decomposer --model ollama/qwen3 --strategy gta:decomposer=decomposer-sft --out data")]
pub(in crate::cli) struct Collect {
    /// The agent that the data is for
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

    /// The pipeline's settings
    #[arg(short, long, default_value = "gta", value_name = "gta:SETTINGS")]
    strategy: String,

    /// For the decomposer: have this model write examples, instead of sampling pairs
    #[arg(long, value_name = "MODEL")]
    teacher: Option<String>,

    /// For the decomposer's pairs: the decompositions of each instance [default: 4]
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
}

impl Collect {
    pub fn run(mut self) -> Result<Exit, Error> {
        self.runner.calling =
            self.runner.calling.casting(self.teacher.clone().map(|model| ("decomposer", model)).into_iter());
        let strategy = Arc::new(self.strategy()?);
        let design = Design {
            strategies: vec![strategy.clone()],
            models: self.model.iter().cloned().collect(),
            representations: if self.part == Part::Selector { Representation::EACH.into() } else { Vec::new() },
            repeats: 1,
            judge: None,
            is_equal_cost: false,
        };
        let data = DataArgs::of_graphs(self.limit, self.task.clone(), self.generated.clone());
        let load = |seed: Option<u64>| {
            let datasets =
                data.load(std::slice::from_ref(&self.source), Some(seed.unwrap_or(0) ^ TRAINING_SEED), false, &[])?;
            let no_graphs = || Error::in_file(&self.source, "this is no graph benchmark; leave it out to use gtbench");
            if datasets[0].has_graphs() { Ok(datasets) } else { Err(no_graphs()) }
        };
        let planned = self.runner.plan(design, load)?;
        let Some(folder) = self.out.as_ref().filter(|_| !self.runner.dry_run) else {
            return self.runner.forecast(&planned).map(|()| Exit::Done);
        };
        let (dataset, source) = (
            planned.datasets[0].clone(),
            TrainingSource { strategy: strategy.name(), model: planned.model_plans.players[0].main.clone() },
        );
        let Some(ran) = self.runner.run(planned, &folder.join("collect.db"))? else { return Ok(Exit::Interrupted) };

        let (gather, [examples_file, pairs_file]): (fn(_, _, _) -> _, _) = match (self.part, &self.teacher) {
            (Part::Selector, _) => {
                (TrainingExamples::for_selector, [Some("selector-sft.jsonl"), Some("selector-dpo.jsonl")])
            }
            (Part::Decomposer, Some(_)) => (TrainingExamples::from_teacher, [Some("decomposer-sft.jsonl"), None]),
            (Part::Decomposer, None) => (TrainingExamples::from_samples, [None, Some("decomposer-dpo.jsonl")]),
        };
        let collected = gather(&ran.file, &dataset, &source).map_err(Internal::into_error)?;
        let mut files = Vec::new();
        for (name, lines, noun) in
            [(examples_file, &collected.examples, "example"), (pairs_file, &collected.pairs, "pair")]
        {
            let Some(path) = name.map(|name| folder.join(name)).filter(|_| ran.ending != Ending::Detached) else {
                continue;
            };
            if std::fs::read_to_string(&path).is_ok_and(|before| before.lines().count() > lines.len()) {
                let cure = "the earlier command writes them again, with no new calls";
                output::warning("note:", format_args!("{} had more lines before; {cure}", path.display()));
            }
            write_whole(&path, &lines.iter().map(|line| format!("{line}\n")).collect::<String>())?;
            files.push((path, plural(lines.len() as u64, noun)));
        }
        self.show(&collected, &files, &ran)?;
        if pairs_file.is_some() && collected.pairs.len() < ENOUGH_PAIRS && ran.ending != Ending::Detached {
            warn_of_few_pairs(&collected);
        }
        self.runner.conclude(&ran)
    }

    fn strategy(&self) -> Result<BuiltIn, Error> {
        let given = trained::parse(&self.strategy)?;
        let name = given.name();
        let settings = name.split_once(':').map_or("", |(_, settings)| settings);
        let value =
            |key| given.settings().iter().find(|setting| setting.name == key).map_or("", |setting| &setting.value);
        let problem = match self.part {
            _ if !given.needs_graph() => "--strategy must be gta, perhaps with settings",
            Part::Selector if self.teacher.is_some() || self.samples.is_some() => {
                "--teacher and --samples are for the decomposer; leave them out"
            }
            Part::Selector if value("selector") == "none" => return Ok(given),
            Part::Selector if value("selector") == "heuristic" => {
                return trained::parse(&format!("gta:selector=none,{settings}"));
            }
            Part::Selector => "every representation is tried, so leave the selector out of --strategy",
            Part::Decomposer if value("selector") == "none" => {
                "each instance is run once, so --strategy needs a selector"
            }
            Part::Decomposer if value("decomposer") == "off" => {
                "--strategy needs its decomposer; leave decomposer=off out"
            }
            Part::Decomposer if self.teacher.is_some() && value("decomposer") != "on" => {
                "the teacher is the decomposer, so leave the decomposer out of --strategy"
            }
            Part::Decomposer => {
                let samples = if self.teacher.is_some() { 1 } else { self.samples.unwrap_or(4).into() };
                return parse_rehearsal(samples, settings, &trained::resolve).map_err(Internal::into_error);
            }
        };
        Err(Error::input(problem))
    }

    fn show(&self, collected: &TrainingExamples, files: &[(PathBuf, String)], ran: &Ran) -> Result<(), Error> {
        if !self.runner.json {
            return files
                .iter()
                .try_for_each(|(path, count)| output::result(format_args!("{}: {count}", path.display())));
        }
        output::json(&json!({
            "instances": collected.instances, "examples": collected.examples.len(), "pairs": collected.pairs.len(),
            "files": files.iter().map(|(path, _)| path.to_string_lossy()).collect::<Value>(),
            "finished": ran.ending == Ending::Finished, "spent": ran.progress.spent,
        }))
    }
}

fn warn_of_few_pairs(TrainingExamples { instances, all_right, all_wrong, pairs, .. }: &TrainingExamples) {
    let cure = match () {
        () if 2 * all_right > *instances => "raise --limit, or take harder instances with --sizes or --task",
        () if 2 * all_wrong > *instances => "raise --limit, or take easier instances with --sizes or --task",
        () => "raise --limit",
    };
    let problem = format!("{} came out, which is too few to train on", plural(pairs.len() as u64, "pair"));
    let reason = format!("of {instances} instances, every try was right on {all_right} and none on {all_wrong}");
    output::warning("note:", format_args!("{problem}: {reason}; {cure}"));
}
