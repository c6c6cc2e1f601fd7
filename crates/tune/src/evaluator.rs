//! What a search needs from outside: scored answers, and a proposer's replies.

use thoughtloom_core::Usage;
use thoughtloom_runner::{Ending, RunError};
use thoughtloom_strategies::workflow::WorkflowFile;

use crate::candidate::Candidate;

/// One of the three parts of the data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    /// The only items that a proposer sees.
    Training,
    /// Those that choose among candidates.
    Validation,
    /// Those that score the winner, once.
    Test,
}

/// A training item, as a proposer may see it.
#[derive(Debug, Clone)]
pub struct Example {
    /// The words of the question.
    pub question: String,
    /// It is empty if only a scorer knows what is right.
    pub reference: String,
}

/// One workflow's scored answer to one item.
#[derive(Debug, Clone, Default)]
pub struct Rollout {
    /// From 0 to 1.
    pub score: f64,
    /// `None` if it gave none.
    pub answer: Option<String>,
    /// What the scorer said.
    pub feedback: Option<String>,
    /// Why the run ended early.
    pub reason: Option<String>,
    /// The workflow's calls.
    pub usage: Usage,
    /// The scorer's.
    pub judge_usage: Usage,
    /// Each call, if the item is for training.
    pub exchanges: Vec<Exchange>,
}

/// One call of a rollout.
#[derive(Debug, Clone)]
pub struct Exchange {
    /// The agent that made it.
    pub agent: String,
    /// The paragraphs of its prompt.
    pub prompt: Vec<String>,
    /// The model's reply.
    pub reply: String,
}

/// Why a search cannot go on.
#[derive(Debug)]
pub enum Halt {
    /// Its budget is spent, so it is time to choose.
    BudgetSpent,
    /// It was stopped, and can be resumed.
    Ended(Ending),
    /// A file or a setting is wrong.
    Failed(RunError),
}

impl From<RunError> for Halt {
    fn from(error: RunError) -> Self {
        Self::Failed(error)
    }
}

/// Runs workflows and asks the proposer. An outage is a [`Halt`], and never a score.
pub trait Evaluator: Send {
    /// A rollout for each workflow and position of an item. No two are the same.
    fn run(
        &mut self,
        part: Part,
        tries: &[(&WorkflowFile, usize)],
    ) -> impl Future<Output = Result<Vec<Rollout>, Halt>> + Send;

    /// The proposer's reply as a rollout's answer. Equal prompts get independent replies.
    fn propose(&mut self, prompt: &str) -> impl Future<Output = Result<Rollout, Halt>> + Send;

    /// Hears of the candidates whenever one is added, which is the last.
    fn keep(&mut self, candidates: &[Candidate]) -> Result<(), Halt>;
}
