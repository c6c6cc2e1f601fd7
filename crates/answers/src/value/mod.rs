//! Typed values, and when two are the same. A text is parsed whole, or else it stays text.

mod amount;
mod brackets;
mod collection;
mod date;
mod record;
mod relation;
mod time;
mod unit;
mod words;

use std::fmt;

use self::amount::Amount;
pub(crate) use self::brackets::depth_after;
use self::collection::{Collection, Form};
pub(crate) use self::date::Date;
use self::record::Record;
pub use self::record::object_in;
use self::relation::Relation;
pub(crate) use self::time::TimeOfDay;
pub(crate) use self::unit::{Unit, singular};
pub(crate) use self::words::Words;
use crate::{is_among, markup, pattern};

/// Lists that are nested deeper stay text.
const DEEPEST: u8 = 6;
/// In bytes. Anything longer stays text.
const LONGEST: usize = 20_000;

#[derive(Debug, Clone)]
pub(crate) struct Value {
    /// As it was written, without markup.
    pub text: String,
    words: Words,
    pub typed: TypedValue,
    /// What else `3 pm` and `15:00` are, beside an amount and a ratio.
    pub time: Option<TimeOfDay>,
    /// Whether it is a decimal that JSON holds as a string.
    is_quoted: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum TypedValue {
    Amount(Amount),
    Truth(bool),
    Date(Date),
    /// An option's letter, and any words that came with it.
    Option(char, Option<Words>),
    Collection(Collection),
    /// The value of a variable, as in `x = 3`.
    Named(String, Box<Value>),
    Relation(Relation),
    Record(Record),
    Text,
}

/// How values are looked for in a sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Amount,
    /// A tuple, set, interval or relation of amounts.
    Compound,
    Truth,
    Date,
    Option,
    Record,
    Text,
}

/// What the spelling of a value leaves open, and its question or dataset settles.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Parser {
    pub is_day_first: Option<bool>,
    /// Whether a bare list is a set, as the roots of an equation are.
    pub takes_any_order: bool,
    depth: u8,
}

impl Parser {
    pub fn new(is_day_first: Option<bool>, takes_any_order: bool) -> Self {
        Self { is_day_first, takes_any_order, depth: 0 }
    }

    /// Parses text that has no markup.
    pub fn parse(self, text: &str) -> Value {
        let text = markup::normalised(text).split_whitespace().collect::<Vec<_>>().join(" ");
        self.inner(&text).unwrap_or_else(|| Value::new(&text, TypedValue::Text))
    }

    /// Parses normalised text, such as an item of a list. `None` if it is empty, too long or too deep.
    fn inner(self, text: &str) -> Option<Value> {
        if text.is_empty() || text.len() > LONGEST || self.depth > DEEPEST {
            return None;
        }
        let bare = text.trim_end_matches(['.', '。']).trim_matches(['"', '\'', '“', '”', ' ']);
        let bare = if bare == "+∞" { "∞" } else { bare };
        let typed = Self { depth: self.depth + 1, ..self }.typed(bare);
        Some(typed.map_or_else(
            || Value::new(if bare.is_empty() { text } else { bare }, TypedValue::Text),
            |typed| Value::new(bare, typed),
        ))
    }

    fn typed(self, text: &str) -> Option<TypedValue> {
        let redundant_brackets = || {
            let (_, inside) = brackets::enclosed(text).filter(|(ends, _)| *ends != ['{', '}'])?;
            self.inner(inside).map(|value| value.typed).filter(|typed| !matches!(typed, TypedValue::Text))
        };
        truth(text)
            .or_else(|| option(text))
            .or_else(|| Date::parse(text, self.is_day_first).map(TypedValue::Date))
            // In brackets, the comma of `(1,250)` parts two numbers.
            .or_else(|| {
                brackets::enclosed(text).and_then(|_| Collection::parse(text, self)).map(TypedValue::Collection)
            })
            .or_else(|| Amount::parse(text).map(TypedValue::Amount))
            .or_else(|| Collection::parse(text, self).map(TypedValue::Collection))
            .or_else(|| relation::parse(text, self))
            .or_else(|| Collection::plus_or_minus(text, self).map(TypedValue::Collection))
            .or_else(redundant_brackets)
    }
}

fn truth(text: &str) -> Option<TypedValue> {
    let word = text.trim_end_matches('!').to_lowercase();
    let is_yes = is_among(&word, "yes true oui ja sí sì да 是 はい");
    (is_yes || is_among(&word, "no false non nein não нет 否 不是 いいえ")).then_some(TypedValue::Truth(is_yes))
}

/// A small letter alone is a variable.
fn option(text: &str) -> Option<TypedValue> {
    let form = pattern!(r"\A(?:(?i:option|choice) )?(?:\(?([A-Za-z])\)|([A-Z]))\z|\A\(?([A-Z])[).:] (.+)");
    let found = form.captures(text)?;
    let letter = found.iter().skip(1).flatten().next()?.as_str().chars().next()?;
    let words = found.get(4).map(|words| words.as_str());
    let is_list = words.is_some_and(|words| pattern!(r"\A(?:or|and) |\([A-Z]\)").is_match(words));
    (!is_list).then(|| TypedValue::Option(letter.to_ascii_uppercase(), words.map(Words::of)))
}

impl Value {
    pub fn new(text: &str, typed: TypedValue) -> Self {
        Self { text: text.into(), words: Words::of(text), typed, time: TimeOfDay::parse(text), is_quoted: false }
    }

    /// The same words, with no type.
    pub fn into_text(self) -> Self {
        Self { typed: TypedValue::Text, ..self }
    }

    pub fn kind(&self) -> Kind {
        match &self.typed {
            TypedValue::Amount(_) => Kind::Amount,
            TypedValue::Truth(_) => Kind::Truth,
            TypedValue::Date(_) => Kind::Date,
            TypedValue::Option(..) => Kind::Option,
            TypedValue::Record(_) => Kind::Record,
            TypedValue::Named(_, value) => value.kind(),
            TypedValue::Collection(_) | TypedValue::Relation(_) if !self.has_words() => Kind::Compound,
            _ => Kind::Text,
        }
    }

    /// Whether it is text or a list with words in it, and so may be a sentence.
    pub fn has_words(&self) -> bool {
        let is_wordy =
            |item: &Self| item.has_words() || matches!(&item.typed, TypedValue::Amount(amount) if amount.is_counted());
        match &self.typed {
            TypedValue::Text => !self.text.ends_with('∞'),
            TypedValue::Collection(collection) => collection.items.iter().any(is_wordy),
            _ => false,
        }
    }

    pub fn is_hedge(&self) -> bool {
        matches!(&self.typed, TypedValue::Collection(collection) if collection.form == Form::Alternatives)
    }

    pub fn to_f64(&self) -> Option<f64> {
        match &self.typed {
            TypedValue::Amount(amount) => amount.expression.to_f64(),
            TypedValue::Named(_, value) => value.to_f64(),
            _ => None,
        }
    }

    /// Like [`matches`](Self::matches), but a bare number is in the unit that its question asks for.
    pub fn matches_in(&self, said: &Self, unit: Option<&Unit>) -> bool {
        if let (TypedValue::Amount(ours), TypedValue::Amount(theirs), Some(unit)) = (&self.typed, &said.typed, unit)
            && let Some(measured) = ours.beside(theirs, unit)
        {
            return measured.matches(theirs);
        }
        self.matches(said)
    }

    pub fn has_words_of(&self, other: &Self) -> bool {
        self.words == other.words
    }

    /// Whether they are the same answer. This is symmetric, but not transitive: `12` is both `12 m` and `12 cm`.
    pub fn matches(&self, other: &Self) -> bool {
        use TypedValue::*;
        if let Some((ours, theirs)) = self.time.zip(other.time).filter(|(ours, theirs)| ours.is_comparable(*theirs)) {
            return ours.matches(theirs);
        }
        // Quoted, `1.10` may be a version or a section.
        if self.is_quoted && other.is_quoted {
            return self.has_words_of(other);
        }
        match (&self.typed, &other.typed) {
            (Named(our_name, ours), Named(their_name, theirs)) => our_name == their_name && ours.matches(theirs),
            (Named(name, value), Relation(relation)) => {
                self::Relation::of_named(name, value).is_some_and(|equation| equation.matches(relation))
            }
            (Named(_, value), _) => value.matches(other),
            (_, Named(..)) => other.matches(self),
            (Amount(ours), Amount(theirs)) => ours.matches(theirs),
            (Truth(ours), Truth(theirs)) => ours == theirs,
            (Date(ours), Date(theirs)) => ours == theirs,
            (Option(our_letter, ours), Option(their_letter, theirs)) => {
                our_letter == their_letter && (ours == theirs || ours.is_none() || theirs.is_none())
            }
            (Collection(ours), Collection(theirs)) => ours.matches(theirs),
            (Relation(ours), Relation(theirs)) => ours.matches(theirs),
            (Record(ours), Record(theirs)) => ours.matches(theirs),
            // `1,200` and `1, 200` have the same words.
            (Amount(_), Collection(_)) | (Collection(_), Amount(_)) => false,
            _ => self.has_words_of(other),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.typed {
            TypedValue::Truth(is_yes) => f.write_str(if *is_yes { "yes" } else { "no" }),
            TypedValue::Date(date) => date.fmt(f),
            TypedValue::Option(letter, _) => letter.fmt(f),
            _ => f.write_str(&self.text),
        }
    }
}
