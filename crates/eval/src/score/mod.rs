//! Marking replies. Nothing here calls a model but `judge`, and a reply that gives no answer never scores.

mod brackets;
mod choice;
mod crossword;
mod game24;
mod graph;
pub(crate) mod judge;
mod overlap;

use serde::{Deserialize, Serialize};
use thoughtloom_answers::{Mark, Reference, StatedAnswer};

pub(crate) use self::choice::Choices;
pub(crate) use self::game24::solve as solve_24;
pub(crate) use self::graph::{Goal, Validator, is_breadth_first};
pub(crate) use self::overlap::Rules;

/// Raise it with any change to how a reply is marked. Run files record it with each result.
pub(crate) const VERSION: u32 = 5;

/// How an answer was graded. Why its run stopped is another matter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    /// It is right.
    Correct,
    /// It is an answer, and not a right one.
    Wrong,
    /// The reply holds no answer.
    Unparsed,
    /// Replies kept running into the output cap.
    Truncated,
    /// There is no reply.
    Failed,
}

impl Grade {
    pub(crate) const ALL: [Self; 5] = [Self::Correct, Self::Wrong, Self::Unparsed, Self::Truncated, Self::Failed];

    /// Its name in results.
    pub fn name(self) -> &'static str {
        ["correct", "wrong", "unparsed", "truncated", "failed"][self as usize]
    }
}

/// What a reply earned.
#[derive(Debug, Clone, PartialEq)]
pub struct Score {
    /// Its grade.
    pub grade: Grade,
    /// The answer that was found in it.
    pub extracted: Option<String>,
    /// Scores from 0 to 1 that give partial credit. Any other metric is 1 for a correct answer, and otherwise 0.
    pub partial: Vec<(&'static str, f64)>,
}

impl Score {
    pub(crate) fn none(grade: Grade) -> Self {
        Self { grade, extracted: None, partial: Vec::new() }
    }

    fn of(extracted: impl ToString, is_right: bool) -> Self {
        Self {
            extracted: Some(extracted.to_string()),
            ..Self::none(if is_right { Grade::Correct } else { Grade::Wrong })
        }
    }

    /// One metric's score.
    pub fn metric(&self, name: &str) -> f64 {
        let partial = self.partial.iter().find(|(metric, _)| *metric == name);
        partial.map_or(f64::from(self.grade == Grade::Correct), |&(_, score)| score)
    }
}

impl From<Mark> for Score {
    fn from(Mark { answer, is_right, fields }: Mark) -> Self {
        Self { partial: Vec::from_iter(fields.map(|share| ("f1", share))), ..Self::of(answer, is_right) }
    }
}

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
            Self::YesNo(is_yes) => Reference::new(is_yes).mark(question, reply).map(Score::from),
            Self::Value(reference) => reference.mark(question, reply).map(Score::from),
            Self::Overlap(references, rules) => overlap::mark(reply, &stated(), references, *rules),
            Self::Choice(choices) => choices.mark(&stated()),
            Self::Brackets(reference) => brackets::mark(reply, reference),
            Self::Game24(numbers) => anywhere(&|found| game24::mark(found, *numbers)),
            Self::Crossword(letters) => anywhere(&|found| crossword::mark(found, letters)),
            Self::Graph(validator) => anywhere(&|found| validator.mark(found)),
        };
        marks.unwrap_or(Score::none(Grade::Unparsed))
    }

    /// Whether one reply could be right for many items, so that guessing it means something.
    pub fn can_be_guessed(&self) -> bool {
        !matches!(self, Self::Game24(_) | Self::Crossword(_) | Self::Graph(_))
    }
}
