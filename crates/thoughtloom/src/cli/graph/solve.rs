//! `thoughtloom graph solve`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde::Serialize;
use thoughtloom_graphs::{Graph, SearchLimit, Solution, SolveError, Task, draw, solve};

use super::file::{GraphFile, Vertices};
use crate::Error;
use crate::cli::output;
use crate::config::parse_duration;
use crate::files::write_whole;

pub(super) const TIME_LIMIT: Duration = Duration::from_secs(60);
/// A witness in text is cut to this many items; `--json` has them all.
const WITNESS_ITEMS: usize = 40;

/// Answer a task exactly, with no model
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom graph solve roads.csv --task shortest-path --source Lyon --target Nice
  thoughtloom graph solve friends.gml --task max-clique -o clique.svg")]
pub(in crate::cli) struct Solve {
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
struct Solved<Answer, Witness> {
    answer: Answer,
    witness: Option<Witness>,
    task: &'static str,
    notes: Vec<String>,
}

impl Solve {
    pub fn run(self) -> Result<(), Error> {
        let loaded = self.file.load(false)?;
        let graph = &loaded.graph;
        let query = self.vertices.query(self.task, graph).map_err(|problem| self.file.error(problem))?;
        let solution = solve(graph, &query, &SearchLimit::time(self.timeout.unwrap_or(TIME_LIMIT)))
            .map_err(|error| unsolved(&self.file, error))?;
        if self.json {
            let witness = solution.witness.as_ref().map(|witness| witness.named(graph));
            let notes = [loaded.notes.as_slice(), &solution.notes].concat();
            output::json(&Solved { answer: solution.value.named(graph), witness, task: self.task.name(), notes })?;
            output::notes(&solution.notes);
        } else {
            print(graph, &solution)?;
        }
        let Some(path) = &self.output else { return Ok(()) };
        write_whole(path, &draw(graph, &query, &solution).map_err(|problem| Error::in_file(path, problem))?)
    }
}

/// The answer on one line and its witness on the next.
pub(super) fn print(graph: &Graph, solution: &Solution) -> Result<(), Error> {
    output::notes(&solution.notes);
    // A vertex's name may hold a line break.
    let one_line = |text: String| text.lines().collect::<Vec<_>>().join(" ");
    output::result(one_line(solution.value.text(graph)))?;
    let witness = solution.witness.as_ref().map(|witness| one_line(witness.text(graph, WITNESS_ITEMS)));
    witness
        .filter(|witness| !witness.is_empty())
        .map_or(Ok(()), |witness| output::result(format_args!("Witness: {witness}")))
}

/// A question with no answer is bad input; a search that gave up is a run that failed.
pub(super) fn unsolved(file: &GraphFile, error: SolveError) -> Error {
    match error {
        SolveError::Undefined(problem) => file.error(problem),
        gave_up => Error::system(file.error(gave_up)),
    }
}
