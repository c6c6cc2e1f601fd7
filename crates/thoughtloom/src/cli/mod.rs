//! The `thoughtloom` command: it parses, wires and prints. It is no part of the library's interface.

mod ask;
mod cache;
mod completions;
mod doctor;
#[cfg(feature = "eval")]
mod eval;
#[cfg(feature = "eval")]
mod fleet;
#[cfg(feature = "eval")]
mod gauge;
mod graph;
mod gtbench;
mod hints;
mod history;
mod input;
mod live;
mod model_args;
mod output;
mod preparing;
mod running;
#[cfg(feature = "serve")]
mod serve;
mod strategies;
#[cfg(feature = "eval")]
mod train;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{Error, ErrorKind};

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
enum Command {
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
    #[cfg(feature = "eval")]
    #[command(subcommand)]
    Train(Box<train::TrainCommand>),
    /// Do the work of evaluations that were sent to Temporal
    #[cfg(feature = "eval")]
    Worker(Box<fleet::Worker>),
    Strategies(strategies::Strategies),
    Cache(cache::CacheCommand),
    Doctor(Box<doctor::Doctor>),
    Completions(completions::Completions),
}

/// How the process ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Interrupted = 130,
}

/// Runs the command line.
pub fn main() -> ExitCode {
    let matches = without_empty_variables(Arguments::command()).get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let exit = run(arguments.command).unwrap_or_else(|error| {
        output::error(&error);
        if error.kind() == ErrorKind::Input { Exit::BadInput } else { Exit::Failed }
    });
    ExitCode::from(exit as u8)
}

/// An empty variable counts as unset: containers and CI pass on unset ones that way.
fn without_empty_variables(command: clap::Command) -> clap::Command {
    let is_empty = |flag: &clap::Arg| flag.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
    command
        .mut_args(|flag| if is_empty(&flag) { flag.env(None) } else { flag })
        .mut_subcommands(without_empty_variables)
}

fn run(command: Command) -> Result<Exit, Error> {
    match command {
        Command::Ask(ask) => ask.run(),
        Command::View(view) => view.run().map(|()| Exit::Done),
        Command::Graph(graph) => graph.run(),
        Command::Gtbench(gtbench) => gtbench.run().map(|()| Exit::Done),
        #[cfg(feature = "eval")]
        Command::Evaluating(command) => command.run(),
        #[cfg(feature = "serve")]
        Command::Serve(serve) => serve.run().map(|()| Exit::Done),
        #[cfg(feature = "eval")]
        Command::Train(command) => command.run(),
        #[cfg(feature = "eval")]
        Command::Worker(worker) => worker.run().map(|()| Exit::Done),
        Command::Strategies(strategies) => strategies.run().map(|()| Exit::Done),
        Command::Cache(cache) => cache.run().map(|()| Exit::Done),
        Command::Doctor(doctor) => doctor.run(),
        Command::Completions(completions) => completions.run().map(|()| Exit::Done),
    }
}

/// Runs async work. Blocking work that outlives it, such as an interrupted conversion, is not waited for long.
fn block_on<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let runtime = tokio::runtime::Runtime::new().map_err(Error::system)?;
    let result = runtime.block_on(work);
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    result
}

/// Completes on Ctrl-C or, on Unix, a request to terminate or a closed terminal.
async fn interruption() {
    #[cfg(unix)]
    {
        use std::io::IsTerminal;
        use std::task::Poll;

        use tokio::signal::unix::{SignalKind, signal};
        let kinds = [SignalKind::interrupt(), SignalKind::terminate()];
        // Listening for a hang-up would undo `nohup`, which also takes the terminal away.
        let kinds = kinds.into_iter().chain(std::io::stderr().is_terminal().then(SignalKind::hangup));
        if let Ok(mut signals) = kinds.map(signal).collect::<Result<Vec<_>, _>>() {
            let mut any = |cx: &mut std::task::Context<'_>| {
                signals.iter_mut().map(|signal| signal.poll_recv(cx)).find(Poll::is_ready)
            };

            std::future::poll_fn(|cx| any(cx).unwrap_or(Poll::Pending)).await;
            return;
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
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
}
