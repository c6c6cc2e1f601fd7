//! Numbers, compared exactly however they are written.

use num_bigint::BigInt;
use num_rational::BigRational;
use serde::{Deserialize, Serialize};
use thoughtloom_core::extract::Final;
use thoughtloom_core::pattern;

use super::prose;

const WORDS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
    seventeen eighteen nineteen twenty";
const LONGEST: usize = 400;

/// A reference number, and how far an answer may be from it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Number {
    value: BigRational,
    tolerance: BigRational,
}

impl Number {
    pub fn whole(value: i64) -> Self {
        Self { value: BigRational::from_integer(value.into()), tolerance: BigRational::default() }
    }

    /// Reads `-1,234.5`, `3/4`, `1e-3`, `$5` or `12%`. One with decimals tolerates the noise of a float.
    pub fn parse(text: &str) -> Option<Self> {
        let value = parse(text)?;
        let noise = &value
            / BigInt::from(if text.contains('-') && value < BigRational::default() { -1 } else { 1 } * 10_i64.pow(12));
        Some(Self { tolerance: if value.is_integer() { BigRational::default() } else { noise }, value })
    }

    /// The same number, for which an answer that is rounded to one decimal will do.
    pub fn within_one_decimal(self) -> Self {
        Self { tolerance: BigRational::new(501.into(), 10_000.into()), ..self }
    }

    pub(super) fn accepts(&self, said: &str) -> bool {
        let is_near =
            |said: BigRational| said <= &self.value + &self.tolerance && said >= &self.value - &self.tolerance;
        let by_word =
            || WORDS.split(' ').position(|word| word.eq_ignore_ascii_case(said)).map(|at| BigInt::from(at).into());
        // A comma that cannot be grouping digits is a decimal mark.
        parse(said).or_else(|| parse(&said.replacen(',', ".", 1))).or_else(by_word).is_some_and(is_near)
    }
}

fn parse(text: &str) -> Option<BigRational> {
    let text = text.trim().replace(['−', '–'], "-").replace(['$', '€', '£', '¥'], "");
    let text = text.trim().trim_end_matches('%').trim_end();
    if let Some((above, below)) = text.split_once('/').filter(|(_, below)| !below.contains('/')) {
        return Some(parse(above)? / parse(below).filter(|below| *below != BigRational::default())?);
    }
    let form = pattern!(
        r"^([-+]?)([1-9][0-9]{0,2}(?:[, \u{a0}\u{202f}][0-9]{3})+|[0-9]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]{1,3}))?$"
    );
    let parts = form.captures(text).filter(|_| text.len() <= LONGEST)?;
    let part = |at| parts.get(at).map_or("", |part| part.as_str());
    let digits: String = part(2).chars().filter(char::is_ascii_digit).chain(part(3).chars()).collect();
    let power = part(4).parse().unwrap_or(0) - part(3).len() as i32;
    Some(
        BigRational::from_integer(format!("{}{digits}", part(1)).parse().ok()?)
            * BigRational::from_integer(10.into()).pow(power),
    )
}

/// The number that a reply gives as its answer.
pub(super) fn find(found: &Final) -> Option<String> {
    let as_word = |sentence: &'_ str| {
        let word = pattern!(r"^(?:.*\b(?:is|are|has) )?(\w+)(?: \w+s)?[.!]?$").captures(sentence)?.get(1)?;
        WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word.as_str())).then(|| word.range())
    };
    let sentence =
        prose::candidates(found).find(|sentence| numbers(sentence).next().is_some() || as_word(sentence).is_some())?;
    if numbers(sentence).next().is_none() {
        return Some(sentence[as_word(sentence)?].into());
    }
    // What is in brackets only explains, unless it is a fraction.
    let sentence = pattern!(r" \((?:\D|\d+[^/\d])")
        .split(sentence)
        .next()
        .filter(|before| numbers(before).next().is_some())
        .unwrap_or(sentence);
    let clause = clause(sentence, found.is_marked)?;
    let said = numbers(clause).next()?;
    let is_hedged = pattern!(r"^\s*(?:,?\s*or(?: maybe)?|to|and|[-–+×*^÷])\s*-?\d").is_match(&clause[said.end()..]);
    let is_denied = pattern!(r"(?i)(?:n['’]t|\b(?:not|never|than|between|at least|at most|step))\s*$")
        .is_match(&clause[..said.start()]);
    (!is_hedged && !is_denied).then(|| in_full(&clause[..said.start()], said.as_str(), &clause[said.end()..]))
}

/// A number with what around it changes its value. If that is beyond us, the result is no number and matches none.
fn in_full(before: &str, number: &str, after: &str) -> String {
    let sign = if pattern!(r"(?i)\b(?:negative|minus) $").is_match(before) { "-" } else { "" };
    let powers = [("hundred", 2), ("thousand", 3), ("million", 6), ("billion", 9), ("trillion", 12)];
    let power = powers.into_iter().find(|(word, _)| after.trim_start().starts_with(word));
    let mixed = || {
        let fraction = pattern!(r"^ \(?(\d{1,9}/\d{1,9})").captures(after)?;
        Some(parse(number)? + parse(&fraction[1])? * BigInt::from(if number.starts_with('-') { -1 } else { 1 }))
    };
    let is_inside = pattern!(r"(?:\\[a-z]+|sqrt|√|\^)[{(]?$").is_match(before)
        || pattern!(r"^(?: ?(?:\\[a-z]|[√π²³])|:\d|\^|[ixk]\b)").is_match(after);
    match (power, mixed()) {
        _ if is_inside => format!("{before}{number}{after}").trim().into(),
        (Some((_, power)), _) => format!("{sign}{number}e{power}"),
        (_, Some(sum)) => format!("{sign}{sum}"),
        _ => format!("{sign}{number}"),
    }
}

/// The part of a sentence whose first number is the answer, rather than a vertex or a step on the way.
fn clause(sentence: &str, is_marked: bool) -> Option<&str> {
    let after = |link: &regex::Regex| {
        let rests = link.find_iter(sentence).map(|link| &sentence[link.end()..]);
        rests.filter(|rest| numbers(rest).next().is_some()).last()
    };
    let opens_with_number = numbers(sentence).next().is_some_and(|first| first.start() <= 1);
    let is_sum = pattern!(r"^[^=,a-z]*=").is_match(sentence);
    if opens_with_number && !is_sum && (is_marked || pattern!(r"^\S+(?:[,.]|$)").is_match(sentence)) {
        return Some(sentence);
    }
    // A reason that follows the answer has numbers of its own.
    let reason = pattern!(r",? (?:because|since|which|as there|namely)\b").find(sentence);
    if let Some(before) =
        reason.map(|reason| &sentence[..reason.start()]).filter(|before| numbers(before).next().is_some())
    {
        return clause(before, is_marked);
    }
    let sentence = pattern!(r"(?i)^step \d+[:.]").find(sentence).map_or(sentence, |label| &sentence[label.end()..]);
    let link = pattern!(
        r"(?i)[=≈]|: |\b(?:is|are|was|were|be|equals?|has|have|contains?|gives?|gets?|makes?|needs?|costs?|takes?|(?:weight|length|total|cost|value|size|distance|flow|diameter) of)\b"
    );
    let is_bare = numbers(sentence).count() == 1 && (is_marked || sentence.split(' ').count() <= 4);
    after(link).or((is_bare || opens_with_number).then_some(sentence))
}

fn numbers(text: &str) -> impl Iterator<Item = regex::Match<'_>> {
    let number = pattern!(
        r"(?x)(?:^|[^\w.])
        ([-−–]?[$€£¥]?(?:[1-9][0-9]{0,2}(?:[,\u{a0}\u{202f}][0-9]{3})+\b|[0-9]+(?:,[0-9]+)?|\.[0-9]+)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?(?:/[0-9]+)?)"
    );
    number.captures_iter(text).filter_map(|found| found.get(1))
}
