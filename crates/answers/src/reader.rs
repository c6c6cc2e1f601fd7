//! Reading the stated answer as a value of the kind that is expected.

use std::borrow::Cow;

use crate::find::candidates::candidates;
use crate::find::mention;
use crate::find::sentences::{split, subject_and_complement};
use crate::question::QuestionCues;
use crate::value::{Date, Kind, Parser, TimeOfDay, TypedValue, Value};
use crate::{Options, StatedAnswer, markup, pattern};

/// Reads the replies to one question.
#[derive(Debug)]
pub(crate) struct Reader {
    pub asked: QuestionCues,
    pub parser: Parser,
}

impl Reader {
    pub fn new(question: &str, is_day_first: Option<bool>) -> Self {
        let asked = QuestionCues::of(question);
        Self { parser: Parser::new(is_day_first, asked.takes_any_order), asked }
    }

    /// The value that a reply states. It may be of another kind, and is then a wrong answer.
    pub fn read(&self, stated: &StatedAnswer, kind: Kind) -> Option<Value> {
        match kind {
            Kind::Amount | Kind::Compound | Kind::Date => self.in_sentences(stated, kind),
            Kind::Truth => {
                let truth = || stated.truth().map(|is_yes| Value::new("", TypedValue::Truth(is_yes)));
                self.alone(stated, kind).or_else(truth)
            }
            Kind::Option => {
                // With no options listed, any letter may be one.
                let letter = || Options::new([""; Options::MOST]).chosen_in(stated).map(Options::letter);
                let lettered = || letter().map(|letter| Value::new("", TypedValue::Option(letter, None)));
                self.alone(stated, kind).or_else(lettered).or_else(|| self.phrases(stated).pop())
            }
            Kind::Record | Kind::Text => self.phrases(stated).pop(),
        }
    }

    /// The time of day that a reply states, if it states one alone.
    pub fn time_of_day(&self, stated: &StatedAnswer) -> Option<Value> {
        let sentence = candidates(stated).find(|sentence| TimeOfDay::pattern().is_match(sentence))?;
        let mut times = TimeOfDay::pattern().find_iter(sentence);
        let only = times.next().filter(|_| times.next().is_none())?;
        let is_qualified = pattern!(r"(?i)\b(?:not|before|after|until|or)\b|n't").is_match(sentence);
        (!is_qualified).then(|| self.parser.parse(only.as_str()))
    }

    /// Each way in which a reply may state an answer in words, the plainest last.
    pub fn phrases(&self, stated: &StatedAnswer) -> Vec<Value> {
        let Some(phrase) = stated.phrase() else { return Vec::new() };
        // The sentence that answers may have others after it.
        let restates_question = |sentence: &&str| {
            subject_and_complement(sentence).is_some_and(|(subject, _)| self.repeats_question(subject))
        };
        let sentence = split(phrase).filter(restates_question).last().unwrap_or(phrase);
        self.without_question(sentence).into_iter().chain([phrase]).map(|text| self.parser.parse(text)).collect()
    }

    /// What a plain statement adds to the question: `Paris`, of `Paris is the capital` or `Capital: Paris`.
    fn without_question<'t>(&self, sentence: &'t str) -> Option<&'t str> {
        if let Some((_, value)) = sentence.split_once(": ").filter(|(label, _)| self.repeats_question(label)) {
            return Some(value);
        }
        let (subject, complement) = subject_and_complement(sentence.split(", not ").next()?)?;
        let agent = pattern!(r"\A\p{Ll}+ by (.+)").captures(complement).and_then(|found| found.get(1));
        Some(if self.repeats_question(complement) { subject } else { agent.map_or(complement, |agent| agent.as_str()) })
    }

    fn repeats_question(&self, words: &str) -> bool {
        pattern!(r"\p{L}+")
            .find_iter(&words.to_lowercase())
            .all(|word| word.as_str() == "the" || self.asked.has_word(word.as_str()))
    }

    /// `July 20, 1969` answers `What year?`.
    fn with_years_for_dates<'t>(&self, sentence: &'t str, kind: Kind) -> Cow<'t, str> {
        if self.asked.wants_year && kind == Kind::Amount {
            Date::pattern().replace_all(sentence, "$y1$y2$y3$y4")
        } else {
            sentence.into()
        }
    }

    fn alone(&self, stated: &StatedAnswer, kind: Kind) -> Option<Value> {
        Some(self.parser.parse(stated.line())).filter(|value| value.kind() == kind)
    }

    fn in_sentences(&self, stated: &StatedAnswer, kind: Kind) -> Option<Value> {
        let in_sentence = |sentence: &str| {
            let sentence = &*self.with_years_for_dates(sentence, kind);
            let whole = self.parser.parse(sentence);
            let is_mathematics = matches!(whole.kind(), Kind::Amount | Kind::Compound);
            // Outside a box, `0,3` is a number, and a letter alone is more likely a word.
            let is_plain = stated.is_boxed
                || kind == Kind::Compound
                || !pattern!(r"\A-?[0-9]+,[0-9]+\W?\z").is_match(sentence)
                || whole.kind() == Kind::Amount;
            match kind {
                Kind::Date if whole.kind() == kind => Some(Some(whole)),
                Kind::Amount | Kind::Compound if is_mathematics && is_plain => Some(Some(whole)),
                _ => mention::in_sentence(&markup::normalised(sentence), kind, &self.asked, self.parser),
            }
        };
        let value = candidates(stated).find_map(in_sentence).flatten()?;
        match kind {
            Kind::Date => Some(value).filter(|value| value.kind() == kind),
            _ => Some(value).filter(|value| !(kind == Kind::Amount && value.is_hedge())),
        }
    }
}
