//! Equations and inequalities.

use super::collection::{Collection, Form};
use super::{Parser, TypedValue, Value, brackets};
use crate::math::Expression;
use crate::pattern;

/// A relation between an expression and zero.
#[derive(Debug, Clone)]
pub(crate) struct Relation {
    /// One of `=`, `≠`, `<` and `≤`.
    sign: char,
    expression: Expression,
}

impl Relation {
    fn between(left: &str, sign: char, right: &str) -> Option<Self> {
        let expression = Expression::parse(left)?.minus(&Expression::parse(right)?);
        (!expression.is_constant()).then_some(Self { sign, expression })
    }

    /// The equation that `y = 2x` is, as well as a value for `y`.
    pub(super) fn of_named(name: &str, value: &Value) -> Option<Self> {
        Self::between(name, '=', &value.text)
    }

    /// Both sides may have been multiplied by a constant, which for an inequality must be positive.
    pub fn matches(&self, other: &Self) -> bool {
        let ratio = self.expression.ratio_to(&other.expression);
        self.sign == other.sign && ratio.is_some_and(|ratio| ratio > 0.0 || matches!(self.sign, '=' | '≠'))
    }
}

/// Reads text that has signs of relation in it. Bounds on one variable become an interval.
pub(super) fn parse(text: &str, parser: Parser) -> Option<TypedValue> {
    let found = brackets::outside(text, pattern!("[=≈∈≠<>≤≥]"));
    let mut sides = brackets::split(text, &found);
    let mut signs: Vec<char> = found.iter().flat_map(|sign| sign.as_str().chars()).collect();
    if signs.is_empty() {
        return None;
    }
    if signs.iter().all(|sign| "=≈∈".contains(*sign)) {
        let exact = signs.ends_with(&['≈']).then(|| sides[signs.len() - 1]);
        return equation(sides[0], exact, sides[signs.len()], parser);
    }
    if signs.iter().all(|sign| ">≥".contains(*sign)) {
        sides.reverse();
        signs = signs.iter().rev().map(|&sign| if sign == '>' { '<' } else { '≤' }).collect();
    }
    let is_bound = |side: &str| Expression::parse(side).is_some_and(|bound| bound.is_constant());
    let interval = |name: &str, [low, high]: [&str; 2], [below, above]: [char; 2]| {
        let form = Form::Tuple([if below == '<' { '(' } else { '[' }, if above == '<' { ')' } else { ']' }]);
        let typed = TypedValue::Collection(Collection { form, items: vec![parser.inner(low)?, parser.inner(high)?] });
        Some(TypedValue::Named(name.into(), Value::new(text, typed).into()))
    };
    match (&sides[..], &signs[..]) {
        (&[low, name, high], &[below @ ('<' | '≤'), above @ ('<' | '≤')]) if is_name(name) => {
            interval(name, [low, high], [below, above])
        }
        (&[name, high], &[sign @ ('<' | '≤')]) if is_name(name) && is_bound(high) => {
            interval(name, ["-∞", high], ['<', sign])
        }
        (&[low, name], &[sign @ ('<' | '≤')]) if is_name(name) && is_bound(low) => {
            interval(name, [low, "∞"], [sign, '<'])
        }
        (&[left, right], &[sign]) => Relation::between(left, sign, right).map(TypedValue::Relation),
        _ => None,
    }
}

/// `x = 3` names a value, `x + y = 3` relates two, and `1 + 2 = 3` only shows the way to one.
fn equation(first: &str, exact: Option<&str>, last: &str, parser: Parser) -> Option<TypedValue> {
    let mut value = parser.inner(last).filter(|value| !value.has_words())?;
    if let (TypedValue::Amount(amount), Some(exact)) = (&mut value.typed, exact) {
        amount.round_from(exact);
    }
    if is_name(first) {
        return Some(TypedValue::Named(first.replace(' ', ""), value.into()));
    }
    let has_words = pattern!(r"\p{L}{4}").is_match(first);
    Relation::between(first, '=', last).map(TypedValue::Relation).or_else(|| (!has_words).then_some(value.typed))
}

/// A variable, a function such as `f(x)`, or a tuple of variables.
fn is_name(text: &str) -> bool {
    pattern!(r"\A(?:\p{L}(?:_\w+)?(?:\(\p{L}\))?|\(\p{L}(?:, ?\p{L})+\))\z").is_match(text)
}
