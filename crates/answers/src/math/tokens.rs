//! Splitting an expression into tokens, and telling it from words.

use std::f64::consts::{E, PI};

use num_complex::{Complex, Complex64};

use super::number::Number;
use super::numeral::numeral_at;
use crate::pattern;

/// More letters side by side are a word, and not a product of variables.
const MOST_ADJACENT_VARIABLES: usize = 3;

pub(super) type Function = fn(Complex64) -> Complex64;

/// A name comes before any that it starts with.
#[rustfmt::skip]
const FUNCTIONS: [(&str, Function); 16] = [
    ("arcsin", Complex64::asin), ("arccos", Complex64::acos), ("arctan", Complex64::atan),
    ("sinh", Complex64::sinh), ("cosh", Complex64::cosh), ("tanh", Complex64::tanh),
    ("sin", Complex64::sin), ("cos", Complex64::cos), ("tan", Complex64::tan),
    ("csc", |x| x.sin().inv()), ("sec", |x| x.cos().inv()), ("cot", |x| x.cos() / x.sin()),
    ("exp", Complex64::exp), ("ln", Complex64::ln), ("log", Complex64::log10), ("sqrt", Complex64::sqrt),
];

#[derive(Debug, Clone)]
pub(super) enum Token<'t> {
    Numeral(Number),
    Constant(Number),
    Variable(&'t str),
    Function(&'static str),
    Symbol(char),
}

pub(super) fn function(name: &str) -> Option<Function> {
    FUNCTIONS.iter().find(|(known, _)| *known == name).map(|&(_, function)| function)
}

pub(crate) fn is_function(name: &str) -> bool {
    function(name).is_some()
}

/// `None` if the text has words in it.
pub(super) fn tokens(mut text: &str) -> Option<Vec<Token<'_>>> {
    // These words are short enough to pass for products, and `It is -5` for a difference.
    if pattern!(r"(?:\A| )(?:[Ii]t|[Ii]s|was|are|be|[Ww]e|get|got|has|had|[Tt]he|[Ss]o|of|to) ").is_match(text) {
        return None;
    }
    let mut tokens = Vec::new();
    let mut adjacent_variables = 0;
    while let Some(first) = text.chars().next() {
        let (token, length) = if first == ' ' {
            (None, 1)
        } else {
            token_at(text, first).map(|(token, length)| (Some(token), length))?
        };
        let is_letter = first.is_ascii_alphabetic() && !matches!(token, Some(Token::Function(_)));
        adjacent_variables = if is_letter { adjacent_variables + 1 } else { 0 };
        if adjacent_variables > MOST_ADJACENT_VARIABLES {
            return None;
        }
        tokens.extend(token);
        text = &text[length..];
    }
    Some(tokens)
}

fn token_at(text: &str, first: char) -> Option<(Token<'_>, usize)> {
    let mut names = FUNCTIONS.iter().map(|(name, _)| *name).chain(["root", "binom"]);
    if let Some(name) = names.find(|name| text.starts_with(name)) {
        return Some((Token::Function(name), name.len()));
    }
    if first.is_ascii_digit() || first == '.' {
        return numeral_at(text).map(|(number, length)| (Token::Numeral(number), length));
    }
    let Some(name) = pattern!(r"\A(?:pi\b|[A-Za-z\p{Greek}](?:_[0-9a-z]+)?)").find(text) else {
        return "+-*/^_!°√|,()[]⌊⌋⌈⌉".contains(first).then_some((Token::Symbol(first), first.len_utf8()));
    };
    let token = match name.as_str() {
        "π" | "pi" => Token::Constant(Number::real(PI)),
        "e" => Token::Constant(Number::real(E)),
        "i" => Token::Constant(Number::Exact(Complex::i())),
        variable => Token::Variable(variable),
    };
    Some((token, name.len()))
}
