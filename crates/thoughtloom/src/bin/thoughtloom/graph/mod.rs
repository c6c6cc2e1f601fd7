//! `thoughtloom graph`.

mod ask;
mod file;
mod solve;

use clap::{Args, Subcommand};
use thoughtloom::Error;
use thoughtloom::graph::{Representation, Task};

use self::file::GraphFile;
use crate::output;
use crate::process::Exit;

/// Solve, write out or ask about a graph of your own
#[derive(Debug, Subcommand)]
pub enum GraphCommand {
    Solve(solve::Solve),
    Render(Render),
    Ask(Box<ask::Ask>),
    /// List the tasks
    #[command(after_help = "Example:
  thoughtloom graph tasks")]
    Tasks,
}

/// Write a graph as text for a model
#[derive(Debug, Args)]
#[command(after_help = "Example:
  thoughtloom graph render roads.csv --as al")]
pub struct Render {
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
                output::result(file.load(false)?.render(representation)?)?;
            }
            Self::Tasks => {
                for task in Task::ALL {
                    output::result(format_args!("{:26}{}", task.name(), task.summary()))?;
                }
            }
        }
        Ok(Exit::Done)
    }
}
