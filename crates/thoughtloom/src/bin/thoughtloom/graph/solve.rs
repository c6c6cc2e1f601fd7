//! `thoughtloom graph solve`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde::Serialize;
use serde_json::value::RawValue;
use thoughtloom::graph::{Solution, Task};
use thoughtloom::text::parse_duration;
use thoughtloom::{Error, files};

use super::file::{GraphFile, Vertices};
use crate::hints::all_as_flags;
use crate::output;

/// A witness in text is cut to this many items; `--json` has them all.
const WITNESS_ITEMS: usize = 40;

/// Answer a task exactly, with no model
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom graph solve roads.csv --task shortest-path --source Lyon --target Nice
  thoughtloom graph solve friends.gml --task max-clique -o clique.svg")]
pub struct Solve {
    /// One of those that `graph tasks` lists
    #[arg(short, long)]
    task: Task,

    #[command(flatten)]
    vertices: Vertices,

    /// Give a search up after this long [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,

    /// Also draw the graph, with the witness marked
    #[arg(short, long, alias = "out", value_name = "FILE.svg", value_parser = svg_path)]
    output: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    file: GraphFile,
}

fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    text.to_lowercase().ends_with(".svg").then(|| text.into()).ok_or("the picture is SVG, so end its name in .svg")
}

#[derive(Serialize)]
struct Solved {
    answer: Box<RawValue>,
    witness: Option<Box<RawValue>>,
    task: &'static str,
    notes: Vec<String>,
}

impl Solve {
    pub fn run(self) -> Result<(), Error> {
        let graph = self.file.load(false)?;
        let solution = graph.solve(&self.vertices.query(self.task, self.timeout))?;
        if self.json {
            output::json(&Solved {
                answer: solution.answer_json(),
                witness: solution.witness_json(),
                task: self.task.name(),
                notes: all_as_flags(graph.notes().iter().chain(solution.notes())),
            })?;
            output::notes(solution.notes());
        } else {
            print(&solution)?;
        }
        match &self.output {
            Some(path) => files::write(path, &solution.svg()?),
            None => Ok(()),
        }
    }
}

/// The answer on one line and its witness on the next.
pub fn print(solution: &Solution) -> Result<(), Error> {
    output::notes(solution.notes());
    // A vertex's name may hold a line break.
    let one_line = |text: String| text.lines().collect::<Vec<_>>().join(" ");
    output::result(one_line(solution.answer()))?;
    match solution.witness(WITNESS_ITEMS) {
        Some(witness) => output::result(format_args!("Witness: {}", one_line(witness))),
        None => Ok(()),
    }
}
