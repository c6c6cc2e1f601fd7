//! What makes an answer right.

use serde::{Deserialize, Serialize};
use thoughtloom_answers::{Reference, StatedAnswer};
use thoughtloom_runner::Grade;

use super::choice::Choices;
use super::graph::Validator;
use super::overlap::Rules;
use super::result::Score;
use super::{brackets, crossword, game24, overlap, set};

/// What makes an answer right.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum AnswerKey {
    YesNo(bool),
    /// A value of any type.
    Value(Reference),
    /// Any of these, by a benchmark's own exact match and F1.
    Overlap(Vec<String>, Rules),
    Choice(Choices),
    Brackets(String),
    Game24([u32; 4]),
    /// The 25 letters, row by row.
    Crossword(Vec<char>),
    Graph(Validator),
    /// All of these, in any order.
    Set(Vec<String>),
    /// There is no right answer.
    Missing,
}

impl AnswerKey {
    pub fn value(answer: impl ToString) -> Self {
        Self::Value(Reference::new(answer))
    }

    pub fn mark(&self, question: &str, reply: &str) -> Score {
        let stated = || StatedAnswer::in_reply(reply);
        // A reply may give a path or a grid, and then announce only its total or that there is one.
        let anywhere = |mark: &dyn Fn(&StatedAnswer) -> Option<Score>| {
            let stated = stated();
            mark(&stated)
                .or_else(|| (stated.is_marked && !stated.declines()).then(|| mark(&stated.unmarked())).flatten())
        };
        let marks = match self {
            Self::YesNo(is_yes) => Reference::new(is_yes).mark(question, reply).map(Score::from_mark),
            Self::Value(reference) => reference.mark(question, reply).map(Score::from_mark),
            Self::Overlap(references, rules) => overlap::mark(reply, &stated(), references, *rules),
            Self::Choice(choices) => choices.mark(&stated()),
            Self::Brackets(reference) => brackets::mark(reply, reference),
            Self::Game24(numbers) => anywhere(&|found| game24::mark(found, *numbers)),
            Self::Crossword(letters) => anywhere(&|found| crossword::mark(found, letters)),
            Self::Graph(validator) => anywhere(&|found| validator.mark(found)),
            Self::Set(members) => set::mark(reply, members),
            Self::Missing => Some(Score::graded(Grade::Unscored)),
        };
        marks.unwrap_or_else(Score::unparsed)
    }

    /// Whether one reply could be right for many items, so that guessing it means something.
    pub fn can_be_guessed(&self) -> bool {
        !matches!(self, Self::Game24(_) | Self::Crossword(_) | Self::Graph(_) | Self::Missing)
    }
}
