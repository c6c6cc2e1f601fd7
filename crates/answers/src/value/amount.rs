//! A number or an expression, with any unit.

use super::unit::{CURRENCIES, Unit};
use crate::math::{Expression, number_in_words};
use crate::pattern;

#[derive(Debug, Clone)]
pub(crate) struct Amount {
    pub expression: Expression,
    unit: Option<Unit>,
    /// `2m` may as well be twice `m`, so it is metres only beside another length.
    needs_unit: bool,
}

impl Amount {
    pub fn parse(text: &str) -> Option<Self> {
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
            return Some(Self { expression, unit: Unit::parse(&words[used..].join(" "))?, needs_unit: false });
        }
        let bare = |text: &str| expression(text).map(|expression| Self { expression, unit: None, needs_unit: false });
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

    /// Whether it names what it counts, as `5 apples` does.
    pub fn is_counted(&self) -> bool {
        matches!(self.unit, Some(Unit::Count(_)))
    }

    /// A unit may be left out, but two that are given must agree.
    pub fn matches(&self, other: &Self) -> bool {
        match (&self.unit, &other.unit) {
            (Some(ours), Some(theirs)) => ours
                .factors(theirs)
                .is_some_and(|[ours, theirs]| self.expression.scaled(ours).equals(&other.expression.scaled(theirs))),
            (None, None) => self.expression.equals(&other.expression),
            (None, Some(_)) => other.matches(self),
            (Some(unit), None) if unit.is_percent() => {
                // 28% is 28 or 0.28, but 0.28% is not 0.28: a bare number below one is a share already.
                let is_share = other.expression.to_f64().is_some_and(|bare| bare.abs() < 1.0);
                self.expression.scaled((1, 100)).equals(&other.expression)
                    || (!is_share && self.expression.equals(&other.expression))
            }
            (Some(_), None) => !self.needs_unit && self.expression.equals(&other.expression),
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
