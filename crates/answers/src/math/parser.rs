//! Evaluating an expression's tokens by recursive descent.

use std::f64::consts::PI;

use super::number::Number;
use super::tokens::{Token, function};

const DEEPEST: usize = 32;

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    value_of: &'a dyn Fn(&str) -> Number,
    depth: usize,
    /// Inside `|…|`, the next bar closes it.
    is_between_bars: bool,
}

/// `None` if the tokens are not one whole expression.
pub(super) fn evaluate(tokens: &[Token<'_>], value_of: &dyn Fn(&str) -> Number) -> Option<Number> {
    let mut parser = Parser { tokens, value_of, depth: 0, is_between_bars: false };
    parser.sum().filter(|_| parser.tokens.is_empty())
}

impl Parser<'_> {
    fn take(&mut self, symbol: char) -> bool {
        let is_next = matches!(self.tokens.first(), Some(&Token::Symbol(next)) if next == symbol);
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    fn sum_until(&mut self, closing: char) -> Option<Number> {
        let outer = std::mem::replace(&mut self.is_between_bars, closing == '|');
        let value = self.sum().filter(|_| self.take(closing));
        self.is_between_bars = outer;
        value
    }

    fn sum(&mut self) -> Option<Number> {
        let mut value = self.product()?;
        // The sign is left for the next term to take.
        while matches!(self.tokens.first(), Some(Token::Symbol('+' | '-'))) {
            value = value + self.product()?;
        }
        Some(value)
    }

    fn product(&mut self) -> Option<Number> {
        let mut value = self.signed()?;
        loop {
            value = if self.take('/') {
                value / self.signed()?
            } else if self.take('*') || self.is_at_factor() {
                value * self.signed()?
            } else {
                return Some(value);
            };
        }
    }

    /// Whether a factor follows with no sign of multiplication. Digits never do: `R2` and `3 4` are no products.
    fn is_at_factor(&self) -> bool {
        match self.tokens.first() {
            Some(Token::Symbol('|')) => !self.is_between_bars,
            Some(Token::Symbol(symbol)) => "(√⌊⌈".contains(*symbol),
            Some(Token::Numeral(_)) | None => false,
            Some(_) => true,
        }
    }

    fn signed(&mut self) -> Option<Number> {
        self.nested(|parser| {
            if parser.take('-') {
                parser.signed().map(|value| -value)
            } else if parser.take('+') {
                parser.signed()
            } else {
                parser.power()
            }
        })
    }

    fn power(&mut self) -> Option<Number> {
        let mut base = self.atom()?;
        if self.take('!') {
            base = base.factorial();
        } else if self.take('°') {
            base = base * Number::real(PI / 180.0);
        }
        Some(if self.take('^') { base.pow(self.signed()?) } else { base })
    }

    fn atom(&mut self) -> Option<Number> {
        match self.tokens.split_off_first()? {
            Token::Numeral(number) | Token::Constant(number) => Some(number.clone()),
            Token::Variable(name) => Some((self.value_of)(name)),
            Token::Function("root") => self.pair().map(|[degree, value]| value.root(degree)),
            Token::Function("binom") => self.pair().map(|[total, count]| total.choose(&count)),
            Token::Function(name) => self.call(name),
            Token::Symbol('(') => self.sum_until(')'),
            Token::Symbol('[') => self.sum_until(']'),
            Token::Symbol('|') => self.sum_until('|').map(|value| value.abs()),
            Token::Symbol('⌊') => self.sum_until('⌋').map(|value| value.floor()),
            Token::Symbol('⌈') => self.sum_until('⌉').map(|value| -(-value).floor()),
            Token::Symbol('√') => self.nested(Self::atom).map(|value| value.root(Number::ratio(2, 1))),
            Token::Symbol(_) => None,
        }
    }

    fn pair(&mut self) -> Option<[Number; 2]> {
        self.take('(').then_some(())?;
        Some([self.sum_until(',')?, self.sum_until(')')?])
    }

    /// A function with any base and power, as in `log_2 8` and `sin^2 x`, and its argument.
    fn call(&mut self, name: &str) -> Option<Number> {
        let base = if name == "log" && self.take('_') { Some(self.nested(Self::atom)?) } else { None };
        let power = if self.take('^') { self.nested(Self::atom)? } else { Number::ratio(1, 1) };
        let argument = self.argument()?;
        if power.equals(&Number::ratio(-1, 1)) {
            return Some(argument.map(function(&format!("arc{name}"))?));
        }
        let value = argument.map(function(name)?);
        Some(
            match base {
                Some(base) => value / base.map(function(name)?),
                None => value,
            }
            .pow(power),
        )
    }

    /// Without brackets it runs to the next sign or function: `sin 2x cos x`.
    fn argument(&mut self) -> Option<Number> {
        if self.take('(') {
            return self.sum_until(')');
        }
        let mut value = self.signed()?;
        while matches!(self.tokens.first(), Some(Token::Variable(_) | Token::Constant(_))) {
            value = value * self.signed()?;
        }
        Some(value)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Option<Number>) -> Option<Number> {
        self.depth += 1;
        let value = if self.depth <= DEEPEST { parse(self) } else { None };
        self.depth -= 1;
        value
    }
}
