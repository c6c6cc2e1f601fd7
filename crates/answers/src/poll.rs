//! Majorities among answers that may be spelt differently.

use std::cmp::Reverse;

use serde_json::Value as Json;

use crate::reader::Reader;
use crate::value::{Kind, TypedValue, Value};
use crate::{Options, StatedAnswer};

/// Compares the answers to one question.
#[derive(Debug)]
pub struct AnswerComparer {
    reader: Reader,
    options: Option<Options>,
}

impl AnswerComparer {
    /// The question's words tell what its options are, and what is counted.
    pub fn new(question: &str) -> Self {
        Self { reader: Reader::new(question, None), options: Options::listed_in(question).map(Options::new) }
    }

    /// The answers' positions in groups that agree, the largest first. Of equal groups, the earlier leads.
    ///
    /// Each group starts with its commonest spelling.
    pub fn groups(&self, answers: &[&Json]) -> Vec<Vec<usize>> {
        let values = self.values(answers);
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (at, value) in values.iter().enumerate() {
            // `12` agrees with both `12 m` and `12 cm`, but must not join them.
            let agrees = |&member: &usize| answers[member] == answers[at] || values[member].matches(value);
            match groups.iter_mut().find(|group| group.iter().all(agrees)) {
                Some(group) => group.push(at),
                None => groups.push(vec![at]),
            }
        }
        groups.sort_by_key(|group| Reverse(group.len()));
        for group in &mut groups {
            let members = group.clone();
            group.sort_by_cached_key(|&at| {
                Reverse(members.iter().filter(|&&other| answers[other] == answers[at]).count())
            });
        }
        groups
    }

    /// An answer in a sentence is read as a value of the kind that the bare answers have.
    fn values(&self, answers: &[&Json]) -> Vec<Value> {
        let stated: Vec<_> = answers.iter().map(|answer| answer.as_str().map(StatedAnswer::in_reply)).collect();
        let whole = |(answer, stated): (&&Json, &Option<StatedAnswer>)| match stated {
            Some(stated) => self.chosen(stated).unwrap_or_else(|| self.reader.parser.parse(&stated.text)),
            None => self.reader.parser.json(answer),
        };
        let values: Vec<_> = answers.iter().zip(&stated).map(whole).collect();
        let count = |kind: &Kind| values.iter().filter(|value| value.kind() == *kind).count();
        let commonest = [Kind::Date, Kind::Truth, Kind::Compound, Kind::Amount].into_iter().max_by_key(count);
        let kind = commonest.filter(|kind| count(kind) > 0 || self.reader.asked.wants_amount);
        let reread = |(value, stated): (Value, &Option<StatedAnswer>)| {
            let Some(stated) = stated.as_ref().filter(|_| value.kind() == Kind::Text) else { return value };
            let is_one_line = !stated.text.contains('\n');
            let in_words = || self.reader.phrases(stated).into_iter().next().filter(|_| is_one_line);
            kind.and_then(|kind| self.reader.read(stated, kind)).or_else(in_words).unwrap_or(value)
        };
        values.iter().cloned().zip(&stated).map(reread).collect()
    }

    fn chosen(&self, stated: &StatedAnswer) -> Option<Value> {
        let letter = Options::letter(self.options.as_ref()?.chosen_in(stated)?);
        Some(Value::new(&letter.to_string(), TypedValue::Option(letter, None)))
    }
}
