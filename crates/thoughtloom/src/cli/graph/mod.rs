//! `thoughtloom graph`.

mod ask;
mod file;
mod solve;
mod words;

use clap::{Args, Subcommand};
use thoughtloom_graphs::{Representation, Task, render};

use self::file::GraphFile;
use super::{Exit, output};
use crate::Error;

/// Solve, write out or ask about a graph of your own
#[derive(Debug, Subcommand)]
pub(super) enum GraphCommand {
    Solve(solve::Solve),
    Render(Render),
    Ask(Box<ask::Ask>),
    /// List the 24 tasks
    #[command(after_help = "Example:
  thoughtloom graph tasks")]
    Tasks,
}

/// Write a graph as text for a model
#[derive(Debug, Args)]
#[command(after_help = "Example:
  thoughtloom graph render roads.csv --as al")]
pub(super) struct Render {
    /// nl (sentences), sl (a table), al (an adjacency list), am (a matrix) or all
    #[arg(long = "as", value_name = "FORM")]
    representation: Representation,

    #[command(flatten)]
    file: GraphFile,
}

impl GraphCommand {
    pub fn run(self) -> Result<Exit, Error> {
        match self {
            Self::Solve(solve) => solve.run()?,
            Self::Ask(ask) => return ask.run(),
            Self::Render(Render { representation, file }) => {
                let graph = file.load(false)?.graph;
                output::result(render(&graph, representation).map_err(|error| file.error(error))?)?;
            }
            Self::Tasks => Task::ALL
                .iter()
                .try_for_each(|task| output::result(format_args!("{:26}{}", task.name(), task.summary())))?,
        }
        Ok(Exit::Done)
    }
}
