//! Numbers that are partly or wholly in words: `twenty-one`, `1.5 million`, `3 hundred and fifty`, `two thirds`.

use super::Expression;
use super::number::Number;
use super::numeral::numeral_at;
use crate::is_among;

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

/// Other languages' words are here so that `3 Millionen` is never 3.
#[rustfmt::skip]
const SCALES: [(&str, i64); 10] = [
    ("dozen", 12), ("hundred 百", 100), ("thousand mille mil tausend 千", 1_000), ("万 萬 만", 10_000),
    ("lakh lakhs", 100_000), ("million millions millionen millón millones milhão milhões milioni", 1_000_000),
    ("crore crores", 10_000_000), ("亿 億", 100_000_000),
    ("billion billions bn milliard milliards milliarde milliarden", 1_000_000_000), ("trillion", 1_000_000_000_000),
];

#[rustfmt::skip]
const PARTS: [(&str, i64); 12] = [
    ("half halves", 2), ("third thirds", 3), ("quarter quarters fourth fourths", 4), ("fifth fifths", 5),
    ("sixth sixths", 6), ("seventh sevenths", 7), ("eighth eighths", 8), ("ninth ninths", 9), ("tenth tenths", 10),
    ("hundredth hundredths", 100), ("thousandth thousandths", 1_000), ("millionth millionths", 1_000_000),
];

/// No number takes more words than this.
const MOST_WORDS: usize = 24;

/// A number, as far as its words have been read.
#[derive(Clone)]
struct PartialNumber {
    /// The thousands, millions and so on that are complete.
    total: Number,
    group: Option<Number>,
    /// Only a smaller number may be added to the group: five may follow twenty, but not twelve.
    room: i64,
    starts_with_digits: bool,
}

/// The number that some words start with, and how many of them it takes. Digits alone are not one.
pub(crate) fn number_in_words(words: &[&str]) -> Option<(Expression, usize)> {
    let words: Vec<_> = words.iter().take(MOST_WORDS).map(|word| word.to_lowercase()).collect();
    let is_negative = is_among(words.first()?, "negative minus");
    let mut used = usize::from(is_negative);
    let digits = words.get(used).and_then(|word| in_digits(word));
    let mut partial = PartialNumber {
        total: whole(0),
        room: if digits.is_some() { 0 } else { 100 },
        starts_with_digits: digits.is_some(),
        group: digits,
    };
    used += usize::from(partial.starts_with_digits);
    while let Some((longer, count)) = partial.extended(&words[used..]) {
        partial = longer;
        used += count;
    }
    let is_in_words = used > usize::from(is_negative || partial.starts_with_digits);
    let value = if is_negative { -partial.value() } else { partial.value() };
    is_in_words.then(|| (Expression::constant(value), used))
}

impl PartialNumber {
    fn value(&self) -> Number {
        self.total.clone() + self.group.clone().unwrap_or(whole(0))
    }

    fn extended(&self, words: &[String]) -> Option<(Self, usize)> {
        let has_begun = self.group.is_some();
        let with = |word: &str| word.split('-').try_fold(self.clone(), Self::with_word);
        match words {
            [and, a, half, ..] if has_begun && [and, a, half] == ["and", "a", "half"] => {
                // In `a million and a half`, it is half of what came last.
                let is_plain = self.total.equals(&whole(0));
                let group = self.group.clone().map(|group| group + Number::ratio(1, 2));
                is_plain.then(|| (Self { group, room: 0, ..self.clone() }, 3))
            }
            [and, word, ..] if and == "and" && has_begun && self.room == 100 => Some((with(word)?, 2)),
            [word, ..] => Some((with(word)?, 1)),
            [] => None,
        }
    }

    fn with_word(self, word: &str) -> Option<Self> {
        let position = |list: &str| list.split(' ').position(|listed| listed == word).map(|at| at as i64);
        let looked_up = |table: &[(&str, i64)]| table.iter().find(|(names, _)| is_among(word, names)).map(|row| row.1);
        if let Some(small) = position(UNITS).or_else(|| Some(20 + 10 * position(TENS)?)) {
            let group = Some(self.group.unwrap_or(whole(0)) + whole(small));
            return (small < self.room).then_some(Self { group, room: if small < 20 { 0 } else { 10 }, ..self });
        }
        let group = self.group.clone()?;
        match (looked_up(&SCALES), looked_up(&PARTS)) {
            (Some(scale @ ..1_000), _) => Some(Self { group: Some(group * whole(scale)), room: 100, ..self }),
            (Some(scale), _) => {
                let total =
                    if group.equals(&whole(0)) { self.total * whole(scale) } else { self.total + group * whole(scale) };
                Some(Self { total, group: Some(whole(0)), room: 100, ..self })
            }
            // `3 quarters` are coins, and `twenty-third` is no fraction.
            (_, Some(parts))
                if (parts >= 10 || !self.starts_with_digits) && (word.ends_with('s') || group.equals(&whole(1))) =>
            {
                Some(Self { group: Some(self.value() / whole(parts)), total: whole(0), room: 0, ..self })
            }
            _ => None,
        }
    }
}

fn in_digits(word: &str) -> Option<Number> {
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    let (number, _) = numeral_at(unsigned).filter(|&(_, length)| length == unsigned.len() && length < 40)?;
    Some(if unsigned == word { number } else { -number })
}

fn whole(number: i64) -> Number {
    Number::ratio(number, 1)
}
