//! An expression, known by its values at a few fixed points. Two that agree at all of them are taken to be the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::number::Number;
use super::parser::evaluate;
use super::tokens::{Token, tokens};

/// In bytes. Anything longer is compared as text.
const LONGEST: usize = 400;
const POINTS: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct Expression {
    /// One for each point, or a single one if it has no variables.
    values: Vec<Number>,
}

impl Expression {
    pub fn parse(text: &str) -> Option<Self> {
        let tokens = (text.len() <= LONGEST).then(|| tokens(text)).flatten()?;
        let points = if tokens.iter().any(|token| matches!(token, Token::Variable(_))) { POINTS } else { 1 };
        let values = (0..points).map(|point| evaluate(&tokens, &|name| coordinate(name, point)));
        let values: Vec<_> = values.collect::<Option<_>>()?;
        values.iter().any(Number::is_defined).then_some(Self { values })
    }

    pub(super) fn constant(value: Number) -> Self {
        Self { values: vec![value] }
    }

    pub fn is_constant(&self) -> bool {
        self.values.len() == 1
    }

    /// Its value, if that is one real number.
    pub fn to_f64(&self) -> Option<f64> {
        Some(self.values[0].float()).filter(|value| self.is_constant() && value.im == 0.0).map(|value| value.re)
    }

    pub fn scaled(&self, (numerator, denominator): (i64, i64)) -> Self {
        Self { values: self.values.iter().map(|value| value.clone() * Number::ratio(numerator, denominator)).collect() }
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self { values: self.beside(other).map(|(one, other)| one.clone() - other.clone()).collect() }
    }

    pub fn equals(&self, other: &Self) -> bool {
        let mut defined = self.beside(other).filter(|(one, other)| one.is_defined() && other.is_defined()).peekable();
        defined.peek().is_some() && defined.all(|(one, other)| one.equals(other))
    }

    /// The constant by which it is a multiple of the other, if there is one but zero.
    pub fn ratio_to(&self, other: &Self) -> Option<f64> {
        let ratios = self.beside(other).map(|(one, other)| one.clone() / other.clone());
        let ratios: Vec<_> = ratios.filter(Number::is_defined).collect();
        let is_constant = ratios.len() > 1 && ratios.iter().all(|ratio| ratio.equals(&ratios[0]));
        is_constant.then(|| ratios[0].float().re).filter(|&ratio| ratio != 0.0)
    }

    fn beside<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Number, &'a Number)> {
        let points = self.values.len().max(other.values.len());
        self.values.iter().cycle().zip(other.values.iter().cycle()).take(points)
    }
}

/// A variable's value at a point. Whole numbers give `n!` a value, and negative ones tell `|x|` from `x`.
fn coordinate(name: &str, point: usize) -> Number {
    let mut hasher = DefaultHasher::new();
    (name, point).hash(&mut hasher);
    let random = (hasher.finish() >> 1) as i64;
    match point {
        0..3 => Number::ratio(5 + random % 30, 1),
        3 => Number::ratio(1 + random % 997, 211),
        4 => Number::ratio(-1 - random % 997, 211),
        _ => Number::ratio(random % 1999 - 999, 211),
    }
}
