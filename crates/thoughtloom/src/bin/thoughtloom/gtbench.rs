//! `thoughtloom gtbench`.

use std::io::{BufWriter, ErrorKind};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use thoughtloom::Error;
use thoughtloom::graph::{Profile, Representation, Task};
use thoughtloom::text::plural;
use thoughtloom::unstable::bench::{BenchError, Benchmark, SIZES, Setting};
use thoughtloom::unstable::write_with;

use crate::output;

/// GT Bench: graph problems with exact answers
#[derive(Debug, Subcommand)]
pub enum GtBench {
    Generate(Generate),
}

/// Write the benchmark as JSON Lines
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom gtbench generate -o gtbench.jsonl
  thoughtloom gtbench generate --task mst,bridge-count --sizes 20-60 --per-setting 50 --as al -o small.jsonl")]
pub struct Generate {
    /// The file to write, or - for standard output
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    shape: BenchmarkArgs,

    /// The same seed gives the same bytes
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,

    /// Only these tasks, separated by commas [default: all 24]
    #[arg(long, alias = "tasks", value_delimiter = ',', value_parser = task_of_the_benchmark)]
    task: Vec<Task>,

    /// Representations, separated by commas: nl, sl, al, am, or all for the four joined
    #[arg(long = "as", value_delimiter = ',', default_value = "nl,sl,al,am", value_name = "FORM")]
    representations: Vec<Representation>,
}

/// The flags that shape a generated benchmark.
#[derive(Debug, Clone, Args)]
pub struct BenchmarkArgs {
    /// Instances in each setting of GT Bench
    #[arg(long, default_value_t = 600, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    per_setting: u32,

    /// balanced, in which guessing does badly, or paper, the authors' distribution
    #[arg(long, default_value = "balanced")]
    profile: Profile,

    /// Vertex counts, as 20 or 20-60 [default: each task's own]
    #[arg(long, value_parser = sizes, value_name = "N[-M]")]
    sizes: Option<RangeInclusive<usize>>,
}

impl BenchmarkArgs {
    #[cfg(feature = "eval")]
    pub fn apply(&self, reader: thoughtloom::DatasetReader) -> thoughtloom::DatasetReader {
        let reader = reader.per_setting(self.per_setting as usize).profile(self.profile);
        crate::flags::set(reader, self.sizes.clone(), thoughtloom::DatasetReader::sizes)
    }

    /// With these tasks, or with all if there are none.
    fn benchmark(&self, tasks: &[Task], seed: u64) -> Benchmark {
        Benchmark {
            settings: Setting::all().filter(|setting| tasks.is_empty() || tasks.contains(&setting.task)).collect(),
            per_setting: self.per_setting as usize,
            sizes: self.sizes.clone(),
            profile: self.profile,
            seed,
            ..Benchmark::default()
        }
    }
}

fn sizes(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    let [least, most] = [least, most].map(|size| size.trim().parse().ok().filter(|size| SIZES.contains(size)));
    let sizes = least.zip(most).map(|(least, most)| least..=most).filter(|sizes| !sizes.is_empty());
    sizes.ok_or_else(|| format!("give a count or a range from {} to {}, such as 20-60", SIZES.start(), SIZES.end()))
}

fn task_of_the_benchmark(name: &str) -> Result<Task, String> {
    let names: Vec<_> = Task::GT_BENCH.iter().map(|task| task.name()).collect();
    name.parse()
        .ok()
        .filter(|task| Task::GT_BENCH.contains(task))
        .ok_or_else(|| format!("choose one of {}", names.join(", ")))
}

impl GtBench {
    pub fn run(self) -> Result<(), Error> {
        let Self::Generate(flags) = self;
        let mut representations = flags.representations;
        representations.sort_by_key(|&representation| representation as usize);
        representations.dedup();
        let benchmark = Benchmark { representations, ..flags.shape.benchmark(&flags.task, flags.seed) };
        let written = if flags.output == Path::new("-") {
            benchmark.write(BufWriter::new(std::io::stdout()))
        } else {
            write_with(&flags.output, |file| benchmark.write(BufWriter::with_capacity(1 << 20, file)))
        };
        match written {
            Ok(count) => output::status(format_args!(
                "Wrote {} in {}",
                plural(count as u64, "example"),
                plural(benchmark.settings.len() as u64, "setting")
            )),
            Err(BenchError::Io(error)) if error.kind() == ErrorKind::BrokenPipe => {}
            Err(BenchError::Io(error)) => {
                return Err(Error::system(format_args!("{} could not be written: {error}", flags.output.display())));
            }
            Err(unreachable) => return Err(Error::input(unreachable)),
        }
        Ok(())
    }
}
