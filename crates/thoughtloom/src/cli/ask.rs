//! `thoughtloom ask`.

use clap::Args;

use super::input::QuestionArgs;
use super::running::{Answered, RunArgs};
use super::{Exit, output};
use crate::Error;

/// Answer a question, and show the graph of thoughts as it grows
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom ask \"Which is larger, 2^10 or 10^3?\"
  thoughtloom ask \"What is owed?\" --context invoice.txt --schema amount.json --model ollama/qwen3
  thoughtloom ask - --strategy agot:max_depth=2 --max-calls 60 --json < question.txt")]
pub(super) struct Ask {
    #[command(flatten)]
    question: QuestionArgs,

    /// One of those that `strategies` lists, perhaps with settings, as in agot:max_depth=2 [default: agot]
    #[arg(short, long, env = "THOUGHTLOOM_STRATEGY")]
    strategy: Option<String>,

    #[command(flatten)]
    run: RunArgs,
}

impl Ask {
    pub fn run(self) -> Result<Exit, Error> {
        let as_json = self.run.json;
        let (runner, strategy) = self.run.prepare(self.strategy.as_deref(), &[])?;
        let question = self.question.read()?;
        runner.run(&strategy, &question, |finished| match &finished.trace.answer {
            answer if as_json => output::json(&Answered { answer, rest: finished.summary() }),
            Some(answer) if question.schema().is_some() => output::json(answer),
            Some(answer) => output::result(answer),
            None => Ok(()),
        })
    }
}
