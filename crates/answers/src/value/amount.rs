//! A number or an expression, with any unit.

use super::unit::{CURRENCIES, Unit};
use crate::math::{Expression, number_in_words};
use crate::{is_among, pattern};

/// Words that say which way an amount goes. Those of one entry mean the same.
const DIRECTIONS: [&str; 10] = [
    "increase rise gain profit growth",
    "decrease fall drop loss decline",
    "north",
    "south",
    "east",
    "west",
    "above",
    "below",
    "clockwise",
    "anticlockwise counterclockwise",
];
/// A decimal after `≈` rounds the value before it if it is within this share of it.
const NEAR: f64 = 0.05;

#[derive(Debug, Clone)]
pub(crate) struct Amount {
    pub expression: Expression,
    /// The value that the expression rounds, as in `1/3 ≈ 0.33`.
    exact: Option<Expression>,
    unit: Option<Unit>,
    /// `2m` may as well be twice `m`, so it is metres only beside another length.
    needs_unit: bool,
    direction: Option<&'static str>,
}

impl Amount {
    pub fn parse(text: &str) -> Option<Self> {
        let amount = Self::with_any_unit(text).or_else(|| Self::in_two_units(text))?;
        let direction = DIRECTIONS.into_iter().find(|words| text.split(' ').any(|word| is_among(word, words)));
        Some(Self { direction, ..amount })
    }

    fn new(expression: Expression) -> Self {
        Self { expression, exact: None, unit: None, needs_unit: false, direction: None }
    }

    /// Keeps the value before `≈` beside this one, if this one rounds it.
    pub fn round_from(&mut self, exact: &str) {
        let is_near = |exact: &Expression| {
            exact
                .to_f64()
                .zip(self.expression.to_f64())
                .is_some_and(|(exact, ours)| (ours - exact).abs() <= NEAR * exact.abs())
        };
        self.exact = expression(exact).filter(is_near);
    }

    /// `3 hours and 30 minutes`, in the larger unit.
    fn in_two_units(text: &str) -> Option<Self> {
        let form = pattern!(r"\A([0-9]+ ?\p{L}+),?(?: and)? ([0-9.]+ ?\p{L}+)\z");
        let [whole, part] = form.captures(text)?.extract::<2>().1.map(Self::with_trailing_unit);
        let whole = whole?;
        let part = part?;
        let [large, small] = whole.unit.as_ref()?.factors(part.unit.as_ref()?)?;
        let above = small.0.checked_mul(large.1)?;
        let below = small.1.checked_mul(large.0)?;
        let expression = whole.expression.minus(&part.expression.scaled((-above, below)));
        (above < below).then_some(Self { expression, needs_unit: false, ..whole })
    }

    fn with_any_unit(text: &str) -> Option<Self> {
        let Some(price) = pattern!(r"\A(-?)(?:US)?([$€£¥₹]) ?(.+)").captures(text) else {
            return Self::with_trailing_unit(text);
        };
        let amount = Self::with_trailing_unit(&format!("{}{}", &price[1], &price[3]))?;
        amount.expression.is_constant().then_some(Self { unit: Unit::parse(&price[2])?, ..amount })
    }

    fn with_trailing_unit(text: &str) -> Option<Self> {
        let text = &*pattern!(r"([0-9]) ?/ ?(\p{L}{4}|day)").replace(text, "$1 per $2");
        let words: Vec<_> = text.split(' ').collect();
        if let Some((expression, used)) = number_in_words(&words) {
            return Some(Self { unit: Unit::parse(&words[used..].join(" "))?, ..Self::new(expression) });
        }
        let bare = |text: &str| expression(text).map(Self::new);
        let measured = || {
            let found = pattern!(r"\A(.*?[0-9)π\u{305}])( ?)([%°¢$€£¥₹\p{L}--π].*)").captures(text)?;
            // The degrees of `cos 30°` belong to the 30.
            (!pattern!(r"(?:sin|cos|tan|cot|sec|csc).*°").is_match(text)).then_some(())?;
            let (_, [number, space, name]) = found.extract();
            let amount = bare(number).filter(|amount| amount.expression.is_constant())?;
            if pattern!(r"\A(?:st|nd|rd|th)\z").is_match(name) {
                return Some(amount);
            }
            let unit = Unit::parse(name)?;
            let is_attached = space.is_empty() && name.starts_with(|c: char| c.is_ascii_alphabetic());
            let is_known = matches!(unit, Some(Unit::Measure(..)));
            let needs_unit = is_attached && pattern!(r"\A[A-Za-z](?:\z|[\^/ ])").is_match(name);
            (is_known || !is_attached).then_some(Self { unit, needs_unit, ..amount })
        };
        measured().or_else(|| bare(text))
    }

    /// The same in `unit`, if it is a bare number and `other` has a unit of that kind.
    pub fn beside(&self, other: &Self, unit: &Unit) -> Option<Self> {
        let is_comparable = other.unit.as_ref()?.factors(unit).is_some() && !unit.is_percent();
        (self.unit.is_none() && is_comparable).then(|| Self { unit: Some(unit.clone()), ..self.clone() })
    }

    /// Whether it names what it counts, as `5 apples` does.
    pub fn is_counted(&self) -> bool {
        matches!(self.unit, Some(Unit::Count(_)))
    }

    /// A unit or a direction may be left out, but two that are given must agree.
    pub fn matches(&self, other: &Self) -> bool {
        let agrees = self.direction.zip(other.direction).is_none_or(|(ours, theirs)| ours == theirs);
        agrees && self.values().any(|ours| other.values().any(|theirs| self.is_same(ours, other, theirs)))
    }

    fn values(&self) -> impl Iterator<Item = &Expression> {
        [&self.expression].into_iter().chain(&self.exact)
    }

    /// Whether `ours` of this one's unit is `theirs` of the other's.
    fn is_same(&self, ours: &Expression, other: &Self, theirs: &Expression) -> bool {
        match (&self.unit, &other.unit) {
            (Some(our_unit), Some(their_unit)) => our_unit
                .factors(their_unit)
                .is_some_and(|[our_factor, their_factor]| ours.scaled(our_factor).equals(&theirs.scaled(their_factor))),
            (None, None) => ours.equals(theirs),
            (None, Some(_)) => other.is_same(theirs, self, ours),
            (Some(unit), None) if unit.is_percent() => {
                // 28% is 28 or 0.28, but 0.28% is not 0.28: a bare number below one is a share already.
                let is_share = theirs.to_f64().is_some_and(|bare| bare.abs() < 1.0);
                ours.scaled((1, 100)).equals(theirs) || (!is_share && ours.equals(theirs))
            }
            (Some(_), None) => !self.needs_unit && ours.equals(theirs),
        }
    }
}

/// An expression, unless the text is more likely a name, a code or a range.
fn expression(text: &str) -> Option<Expression> {
    let is_code = pattern!(r"\A(?:0[0-9]+|[0-9]+(?:-[0-9]+)+|[A-Z]-[0-9]{2,})\z|[A-Z]{2}").is_match(text);
    let has_word = pattern!(r"[A-Za-z]{2}|[A-Za-z] +[A-Za-z]").is_match(text);
    let has_mathematics = pattern!(r"[0-9+*^√π]|\b(?:sin|cos|tan|cot|sec|csc|ln|log|pi)\b").is_match(text);
    if is_code || (has_word && !has_mathematics) || text.contains(CURRENCIES) {
        return None;
    }
    Expression::parse(text)
}
