//! The list of commands.

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;
use thoughtloom::Error;

use crate::process::Exit;
#[cfg(feature = "serve")]
use crate::serve;
use crate::{ask, cache, doctor, graph, gtbench, mcp, output, strategies, view};
#[cfg(feature = "eval")]
use crate::{eval, train, workers};

/// Make a language model reason harder, and see how it got there and what it cost.
#[derive(Debug, Parser)]
#[command(name = "thoughtloom", version, max_term_width = 110)]
#[command(after_help = "Examples:
  thoughtloom ask \"Which is larger, 2^10 or 10^3?\"
  thoughtloom view
  thoughtloom help ask")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    Ask(Box<ask::Ask>),
    View(view::View),
    #[command(subcommand)]
    Graph(Box<graph::GraphCommand>),
    #[command(subcommand)]
    Gtbench(gtbench::GtBench),
    #[cfg(feature = "eval")]
    #[command(flatten)]
    Evaluating(Box<eval::EvalCommand>),
    #[cfg(feature = "serve")]
    Serve(Box<serve::Serve>),
    Mcp(Box<mcp::Mcp>),
    #[cfg(feature = "eval")]
    #[command(subcommand)]
    Train(Box<train::TrainCommand>),
    /// Do the work of evaluations that were sent to Temporal
    #[cfg(feature = "eval")]
    Worker(Box<workers::Worker>),
    Strategies(strategies::Strategies),
    Cache(cache::CacheCommand),
    Doctor(Box<doctor::Doctor>),
    Completions(Completions),
}

/// Print a script that completes commands and flags in a shell
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom completions bash > ~/.local/share/bash-completion/completions/thoughtloom
  thoughtloom completions zsh > ~/.zfunc/_thoughtloom
  thoughtloom completions fish > ~/.config/fish/completions/thoughtloom.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

/// Reads the command line, or exits with what is wrong with it.
pub fn parse() -> Command {
    let matches = without_empty_variables(Arguments::command()).get_matches();
    Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command
}

/// An empty variable counts as unset: containers and CI pass on unset ones that way.
fn without_empty_variables(command: clap::Command) -> clap::Command {
    let is_empty = |flag: &clap::Arg| flag.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
    command
        .mut_args(|flag| if is_empty(&flag) { flag.env(None) } else { flag })
        .mut_subcommands(without_empty_variables)
}

impl Command {
    pub fn run(self) -> Result<Exit, Error> {
        match self {
            Self::Ask(ask) => ask.run(),
            Self::View(view) => view.run().map(|()| Exit::Done),
            Self::Graph(graph) => graph.run(),
            Self::Gtbench(gtbench) => gtbench.run().map(|()| Exit::Done),
            #[cfg(feature = "eval")]
            Self::Evaluating(command) => command.run(),
            #[cfg(feature = "serve")]
            Self::Serve(serve) => serve.run().map(|()| Exit::Done),
            Self::Mcp(mcp) => mcp.run().map(|()| Exit::Done),
            #[cfg(feature = "eval")]
            Self::Train(command) => command.run(),
            #[cfg(feature = "eval")]
            Self::Worker(worker) => worker.run().map(|()| Exit::Done),
            Self::Strategies(strategies) => strategies.run().map(|()| Exit::Done),
            Self::Cache(cache) => cache.run().map(|()| Exit::Done),
            Self::Doctor(doctor) => doctor.run(),
            Self::Completions(completions) => completions.run().map(|()| Exit::Done),
        }
    }
}

impl Completions {
    pub fn run(self) -> Result<(), Error> {
        // The generator panics if it cannot write, as when its reader has left.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "thoughtloom", &mut script);
        output::exact(&String::from_utf8_lossy(&script))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each example in the help of a command and of those under it, as its words.
    fn examples(command: &clap::Command) -> Vec<Vec<String>> {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let lines =
            help.lines().filter(|line| line.starts_with("  ")).flat_map(|line| line.split("thoughtloom ").skip(1));
        let words = |line: &str| shlex::split(line.split(['|', '<', '>', '&']).next().unwrap()).unwrap();
        let mut all: Vec<_> = lines.map(words).collect();
        assert!(command.has_subcommands() || !all.is_empty(), "{} has no example", command.get_name());
        all.extend(command.get_subcommands().flat_map(examples));
        all
    }

    #[test]
    fn out_and_output_are_one_flag_everywhere() {
        let mut commands = vec![Arguments::command()];
        while let Some(command) = commands.pop() {
            for flag in command.get_arguments().filter(|flag| flag.get_short() == Some('o')) {
                let mut names: Vec<_> = flag.get_all_aliases().into_iter().flatten().chain(flag.get_long()).collect();
                names.sort_unstable();
                assert_eq!(names, ["out", "output"], "{}", command.get_name());
            }
            commands.extend(command.get_subcommands().cloned());
        }
    }

    #[test]
    fn every_command_has_an_example_and_every_example_parses() {
        for words in examples(&Arguments::command()) {
            if let Err(error) = Arguments::try_parse_from(["thoughtloom".to_owned()].iter().chain(&words)) {
                assert_eq!(error.kind(), clap::error::ErrorKind::DisplayHelp, "{words:?}: {error}");
            }
        }
    }

    #[test]
    fn every_hint_is_worded_as_flags_that_exist() {
        let mut flags = Vec::new();
        let mut commands = vec![Arguments::command()];
        while let Some(command) = commands.pop() {
            flags.extend(command.get_arguments().filter_map(|flag| flag.get_long()).map(|name| format!("--{name}")));
            commands.extend(command.get_subcommands().cloned());
        }
        for &hint in <thoughtloom::Hint as strum::VariantArray>::VARIANTS {
            let worded = crate::hints::flag(hint, None);
            let mut named = worded.split(' ').filter(|word| word.starts_with("--"));
            assert!(!cfg!(feature = "train") || named.all(|flag| flags.iter().any(|known| known == flag)), "{worded}");
        }
    }
}
