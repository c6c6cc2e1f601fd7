//! Marking a reply against a right answer.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::question::{ListOrder, list_asked_for};
use crate::reader::Reader;
use crate::value::{Kind, Parser, TypedValue, Value, object_in};
use crate::{StatedAnswer, markup, pattern, without_thinking};

/// More members than this are alternatives.
const LONGEST_LIST: usize = 200;

/// A right answer, as its dataset writes it. Its type is told from its spelling.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    /// Any of these is right.
    accepted: Vec<String>,
    is_text: bool,
    is_day_first: Option<bool>,
    tolerance: Option<f64>,
}

/// The answer that a reply gave, and whether it is right.
#[derive(Debug, Clone, PartialEq)]
pub struct MarkedAnswer {
    /// The answer, without markup.
    pub answer: String,
    /// Whether it is right.
    pub is_right: bool,
    /// For a record, the share of its fields that are right.
    pub fields: Option<f64>,
}

impl Reference {
    /// One right answer.
    pub fn new(answer: impl ToString) -> Self {
        Self::any_of(vec![answer.to_string()])
    }

    /// Several answers, of which any is right.
    pub fn any_of(accepted: Vec<String>) -> Self {
        Self { accepted, ..Self::default() }
    }

    /// The one answer that some members make together, if the question asks for a list.
    ///
    /// `None` if they are alternatives: the question asks for one thing, or a member spells another or is a list itself.
    pub fn joined(question: &str, members: &[String]) -> Option<String> {
        let listing = list_asked_for(question).filter(|_| (2..=LONGEST_LIST).contains(&members.len()))?;
        let lower: Vec<_> = members.iter().map(|member| member.to_lowercase()).collect();
        let is_within = |part: &String, whole: &String| whole != part && whole.split(' ').any(|word| word == part);
        let has_spellings = lower.iter().all(|member| *member == lower[0])
            || lower.iter().any(|part| lower.iter().any(|whole| is_within(part, whole)));
        if has_spellings || lower.iter().any(|member| member.contains(", ") || member.contains(" and ")) {
            return None;
        }
        let list = members.join(", ");
        Some(if listing == ListOrder::AnyOrder { format!("{{{list}}}") } else { list })
    }

    /// Compares words alone, so that the code `007` is not 7. Records are still compared field by field.
    #[must_use]
    pub fn as_text(self) -> Self {
        Self { is_text: true, ..self }
    }

    /// Settles what `03/04/2024` means, here and in replies.
    #[must_use]
    pub fn day_first(self, is_day_first: Option<bool>) -> Self {
        Self { is_day_first, ..self }
    }

    /// Accepts a number that is this far from the right one.
    #[must_use]
    pub fn within(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Whether every right answer is one number, with or without a unit.
    pub fn is_number(&self) -> bool {
        self.values(Parser::default()).all(|value| value.to_f64().is_some())
    }

    /// The first right answer, if it is a number.
    pub fn number(&self) -> Option<f64> {
        self.values(Parser::default()).next()?.to_f64()
    }

    /// Whether every right answer is a JSON object.
    pub fn is_record(&self) -> bool {
        self.accepted.iter().all(|answer| record(answer).is_some())
    }

    /// The first right answer as `2024-12-31`, if it is a date.
    pub fn date(&self) -> Option<String> {
        let first = self.values(Parser::new(self.is_day_first, false)).next();
        first.filter(|value| value.kind() == Kind::Date).map(|date| date.to_string())
    }

    /// Marks a reply to a question. `None` if no answer can be read in it.
    pub fn mark(&self, question: &str, reply: &str) -> Option<MarkedAnswer> {
        let reader = Reader::new(question, self.is_day_first);
        let stated = StatedAnswer::in_reply(reply);
        let marks = self.values(reader.parser).filter_map(|reference| match &reference.typed {
            TypedValue::Record(_) => mark_record(&reference, reply, reader.parser),
            _ => self.mark_value(&reference, reply, &stated, &reader),
        });
        marks.reduce(
            |best, other| if !best.is_right && (other.is_right || other.fields > best.fields) { other } else { best },
        )
    }

    fn values(&self, parser: Parser) -> impl Iterator<Item = Value> {
        self.accepted.iter().map(move |answer| {
            if let Some(object) = record(answer) {
                return parser.json(&object);
            }
            let is_boxed = pattern!(r"\\(?:boxed|fbox)").is_match(answer);
            let value =
                parser.parse(&if is_boxed { StatedAnswer::in_reply(answer).text } else { markup::plain(answer) });
            // `E. coli` is no option.
            let is_name = matches!(value.typed, TypedValue::Option(_, Some(_))) && !answer.contains(')');
            if self.is_text || is_name { value.into_text() } else { value }
        })
    }

    fn mark_value(
        &self,
        reference: &Value,
        reply: &str,
        stated: &StatedAnswer,
        reader: &Reader,
    ) -> Option<MarkedAnswer> {
        let marked = |said: &Value, is_right| MarkedAnswer { answer: said.to_string(), is_right, fields: None };
        // A reference may itself look like Markdown, a refusal or several lines.
        let is_verbatim = |said: &Value| said.kind() == reference.kind() && said.text == reference.text;
        let mut readings = vec![reader.parser.parse(&markup::plain(reply)), reader.parser.parse(&stated.text)];
        if reference.kind() == Kind::Text || pattern!(r"\A\p{L}\z").is_match(&reference.text) {
            readings.push(reader.parser.parse(stated.line()));
            readings.extend(reader.phrases(stated));
            let is_same = |said: &&Value| said.has_words_of(reference) || (!self.is_text && said.matches(reference));
            if let Some(said) = readings.iter().find(is_same) {
                return Some(marked(&said.clone().into_text(), true));
            }
        } else if let Some(said) = readings.iter().find(|said| is_verbatim(said)) {
            return Some(marked(said, true));
        }
        let time = reference.time.and_then(|_| reader.time_of_day(stated));
        let said = time.or_else(|| reader.read(stated, reference.kind()))?;
        let distance = said.to_f64().zip(reference.to_f64()).map(|(said, right)| (said - right).abs());
        let is_near = self.tolerance.zip(distance).is_some_and(|(tolerance, distance)| distance <= tolerance);
        let is_echo = reader.asked.is_echoed_by(&said.text) && !reference.has_words_of(&said);
        let is_same = reference.matches_in(&said, reader.asked.unit.as_ref());
        Some(marked(&said, !self.is_text && (is_same || is_near) && !is_echo))
    }
}

fn record(text: &str) -> Option<Json> {
    serde_json::from_str(text).ok().filter(Json::is_object)
}

fn mark_record(reference: &Value, reply: &str, parser: Parser) -> Option<MarkedAnswer> {
    let object = object_in(without_thinking(reply))?;
    let enclosed = object.get("answer").filter(|answer| answer.is_object()).cloned();
    let mark = |object: Json| {
        let said = parser.json(&object);
        let (TypedValue::Record(ours), TypedValue::Record(theirs)) = (&reference.typed, &said.typed) else {
            return None;
        };
        Some(MarkedAnswer {
            answer: said.to_string(),
            is_right: ours.matches(theirs),
            fields: Some(ours.agreement(theirs)),
        })
    };
    let marks = [Json::Object(object)].into_iter().chain(enclosed).filter_map(mark);
    marks.reduce(|outer, inner| if inner.fields >= outer.fields { inner } else { outer })
}
