//! `thoughtloom ask`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use thoughtloom::{Error, Question, files};

use crate::output;
use crate::process::Exit;
use crate::running::{AnswerJson, RunArgs};

/// Answer a question, and show the graph of thoughts as it grows
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom ask \"Which is larger, 2^10 or 10^3?\"
  thoughtloom ask \"What is owed?\" --context invoice.txt --schema amount.json --model ollama/qwen3
  thoughtloom ask - --strategy agot:max_depth=2 --max-calls 60 --json < question.txt")]
pub struct Ask {
    #[command(flatten)]
    question: QuestionArgs,

    /// One of those that `strategies` lists, perhaps with settings, as in agot:max_depth=2 [default: agot]
    #[arg(short, long, env = "THOUGHTLOOM_STRATEGY")]
    strategy: Option<String>,

    #[command(flatten)]
    run: RunArgs,
}

#[derive(Debug, Args)]
struct QuestionArgs {
    /// The question; with - or none, it is read from standard input
    question: Option<String>,

    /// A file to answer from: text, PDF, .docx, HTML or a picture; may be repeated
    #[arg(short, long, value_name = "FILE")]
    context: Vec<PathBuf>,

    /// Standing instructions, which every call sees
    #[arg(long, value_name = "TEXT")]
    system: Option<String>,

    /// A JSON Schema that the answer must fit
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
}

impl Ask {
    pub fn run(self) -> Result<Exit, Error> {
        let loom = self.run.loom()?;
        let strategy = match &self.strategy {
            Some(spec) => loom.strategy(spec)?,
            None => loom.default_strategy()?,
        };
        let question = self.question.read()?;
        let has_schema = question.schema().is_some();
        self.run.answer(loom.prepare(strategy, question)?, |trace, summary| match trace.answer() {
            answer if self.run.json => output::json(&AnswerJson { answer, rest: summary }),
            Some(answer) if has_schema => output::json(answer),
            Some(answer) => output::result(answer),
            None => Ok(()),
        })
    }
}

impl QuestionArgs {
    fn read(&self) -> Result<Question, Error> {
        let text = match self.question.as_deref() {
            None if std::io::stdin().is_terminal() => String::new(),
            None | Some("-") => files::read_stream(std::io::stdin().lock(), "standard input")?,
            Some(text) => text.into(),
        };
        if text.trim().is_empty() {
            return Err(Error::input("there is no question; give one as an argument or on standard input"));
        }
        let mut question = Question::new(text.trim());
        if let Some(system) = &self.system {
            question = question.system(system);
        }
        for path in &self.context {
            question = files::add_context(question, path)?;
        }
        if let Some(path) = &self.schema {
            question = question.answer_schema(files::read_schema(path)?);
        }
        Ok(question)
    }
}
