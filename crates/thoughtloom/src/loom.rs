//! Asking questions.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use thoughtloom_core::RunSettings;

use crate::{Answer, Builder, Error, Question, Schema, Stop, Strategy, Trace, Usage};

/// A model and a budget, ready for questions.
///
/// Clones share the model, its cache and its limit on calls in flight, and can ask at the same time.
#[derive(Debug, Clone)]
pub struct Loom {
    pub(crate) run: RunSettings,
}

/// An answer, and how it came about.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Solved<T = Answer> {
    /// The answer.
    pub answer: T,
    /// [`Stop::Answered`], or what cut the method short.
    pub stop: Stop,
    /// What it used, with replayed calls at their recorded usage.
    pub usage: Usage,
    /// Every thought and call.
    pub trace: Trace,
}

impl Loom {
    /// Starts setting one up.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Answers a question. A spent budget gives the best answer so far; only a run with no answer is an error.
    ///
    /// Dropping the future cancels the calls in flight.
    pub async fn ask(&self, strategy: &impl Strategy, question: impl Into<Question>) -> Result<Solved, Error> {
        let trace = Trace::new(self.run.solve(strategy, &question.into()).await);
        match trace.answer().cloned() {
            Some(answer) => Ok(Solved { answer, stop: trace.stop(), usage: trace.usage(), trace }),
            None => Err(Error::unanswered(trace.reason().unwrap_or_default(), trace.clone())),
        }
    }

    /// Answers a question with a value of type `T`, whose schema the final answer is held to.
    pub async fn ask_as<T: DeserializeOwned + JsonSchema + 'static>(
        &self,
        strategy: &impl Strategy,
        question: impl Into<Question>,
    ) -> Result<Solved<T>, Error> {
        let Solved { answer, stop, usage, trace } =
            self.ask(strategy, question.into().answer_schema(Schema::of::<T>())).await?;
        match T::deserialize(answer.as_json()) {
            Ok(answer) => Ok(Solved { answer, stop, usage, trace }),
            Err(error) => {
                Err(Error::unanswered(format_args!("the answer fits its schema but not its type: {error}"), trace))
            }
        }
    }
}
