//! Reading the stated answer as a value of the kind that is expected.

use crate::find::mention;
use crate::find::sentences::{candidates, subject_and_complement};
use crate::question::Asked;
use crate::value::{Kind, Parser, Typed, Value};
use crate::{Options, Stated, markup, pattern};

/// Reads the replies to one question.
#[derive(Debug)]
pub(crate) struct Reader {
    pub asked: Asked,
    pub parser: Parser,
}

impl Reader {
    pub fn new(question: &str, is_day_first: Option<bool>) -> Self {
        let asked = Asked::of(question);
        Self { parser: Parser::new(is_day_first, asked.takes_any_order), asked }
    }

    /// The value that a reply states. It may be of another kind, and is then a wrong answer.
    pub fn read(&self, stated: &Stated, kind: Kind) -> Option<Value> {
        match kind {
            Kind::Amount | Kind::Compound | Kind::Date => self.in_sentences(stated, kind),
            Kind::Truth => {
                let truth = || stated.truth().map(|is_yes| Value::new("", Typed::Truth(is_yes)));
                self.alone(stated, kind).or_else(truth)
            }
            Kind::Option => {
                // With no options listed, any letter may be one.
                let letter = || Options::new([""; Options::MOST]).chosen_in(stated).map(Options::letter);
                let lettered = || letter().map(|letter| Value::new("", Typed::Option(letter, None)));
                self.alone(stated, kind).or_else(lettered).or_else(|| self.phrases(stated).pop())
            }
            Kind::Record | Kind::Text => self.phrases(stated).pop(),
        }
    }

    /// Each way in which a reply may state an answer in words, the plainest last.
    pub fn phrases(&self, stated: &Stated) -> Vec<Value> {
        let Some(phrase) = stated.phrase() else { return Vec::new() };
        let sides = subject_and_complement(phrase);
        // In `Paris is the capital`, the rest only repeats the question.
        let repeats_question = |words: &str| {
            pattern!(r"\p{L}+")
                .find_iter(&words.to_lowercase())
                .all(|word| word.as_str() == "the" || self.asked.has_word(word.as_str()))
        };
        let subject = sides.filter(|(_, complement)| repeats_question(complement)).map(|(subject, _)| subject);
        let complement = sides.map(|(_, complement)| complement).filter(|_| subject.is_none());
        subject.into_iter().chain(complement).chain([phrase]).map(|text| self.parser.parse(text)).collect()
    }

    fn alone(&self, stated: &Stated, kind: Kind) -> Option<Value> {
        Some(self.parser.parse(stated.line())).filter(|value| value.kind() == kind)
    }

    fn in_sentences(&self, stated: &Stated, kind: Kind) -> Option<Value> {
        let in_sentence = |sentence: &str| {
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
