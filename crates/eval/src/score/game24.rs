//! The Game of 24, in exact arithmetic: each number once, and only the four operations.

use std::iter::Peekable;

use num_rational::Ratio;
use thoughtloom_answers::{StatedAnswer, declines};
use thoughtloom_core::pattern;

use super::result::Score;

type Value = Ratio<i128>;

/// Bounds the parser's depth.
const LONGEST: usize = 200;

pub(super) fn mark(found: &StatedAnswer, mut numbers: [u32; 4]) -> Option<Score> {
    let mut lines: Vec<_> = found.text.lines().collect();
    if !found.is_marked {
        lines.reverse();
    }
    let expressions: Vec<_> = lines.into_iter().take_while(|line| !declines(line)).filter_map(expression_in).collect();
    // The steps that check an expression have fewer numbers than it has.
    let is_whole =
        |(_, expression): &&(&str, String)| pattern!(r"[0-9.]+").find_iter(expression).count() >= numbers.len();
    let (side, expression) = expressions.iter().find(is_whole).or(expressions.first())?;
    let mut used: Vec<_> =
        pattern!(r"[0-9.]+").find_iter(expression).map(|number| number.as_str().parse::<u32>().ok()).collect();
    used.sort_unstable();
    numbers.sort_unstable();
    let has_other_operation = pattern!(r"[\^√%²³]|[\d)]!|sqrt|log|//|\*\*").is_match(side);
    let is_right = used == numbers.map(Some) && !has_other_operation && evaluate(expression) == Some(24.into());
    Some(Score::of(expression, is_right))
}

/// The side of a line's equation that has the most numbers, and its arithmetic in ASCII.
fn expression_in(line: &str) -> Option<(&str, String)> {
    let arithmetic = pattern!(r"[-−(\[{0-9](?:[-−–+*×·⋅/÷()\[\]{}0-9 ]|\.[0-9]|[xX] ?[0-9(])*");
    let has_operator = pattern!(r"[0-9)\]}] *[-−–+*×·⋅xX/÷(].*[0-9]");
    let found = line.split('=').flat_map(|side| arithmetic.find_iter(side).map(move |found| (side, found.as_str())));
    let (side, found) = found
        .filter(|(_, found)| has_operator.is_match(found))
        .max_by_key(|(_, found)| pattern!(r"[0-9]+").find_iter(found).count())?;
    let ascii = |c| match c {
        '−' | '–' => '-',
        '×' | '·' | '⋅' | 'x' | 'X' => '*',
        '÷' => '/',
        '[' | '{' => '(',
        ']' | '}' => ')',
        c => c,
    };
    // A bullet before it and the start of a remark after it are no part of it.
    let bare = found.strip_prefix("- ").unwrap_or(found).trim_end_matches([' ', '(', '-', '–']);
    Some((side, bare.chars().map(ascii).collect()))
}

fn evaluate(expression: &str) -> Option<Value> {
    let mut tokens = pattern!(r"[0-9]+|\S").find_iter(expression).map(|token| token.as_str()).peekable();
    (expression.len() <= LONGEST).then(|| sum(&mut tokens)).flatten().filter(|_| tokens.peek().is_none())
}

fn sum<'t>(tokens: &mut Peekable<impl Iterator<Item = &'t str>>) -> Option<Value> {
    let mut value = product(tokens)?;
    while let Some(sign) = tokens.next_if(|token| matches!(*token, "+" | "-")) {
        value += product(tokens)? * if sign == "+" { 1 } else { -1 };
    }
    Some(value)
}

fn product<'t>(tokens: &mut Peekable<impl Iterator<Item = &'t str>>) -> Option<Value> {
    let mut value = factor(tokens)?;
    loop {
        match tokens.next_if(|token| matches!(*token, "*" | "/")) {
            Some("/") => value /= factor(tokens).filter(|divisor| *divisor != 0.into())?,
            None if tokens.peek() != Some(&"(") => return Some(value),
            _ => value *= factor(tokens)?,
        }
    }
}

fn factor<'t>(tokens: &mut Peekable<impl Iterator<Item = &'t str>>) -> Option<Value> {
    match tokens.next()? {
        "-" => factor(tokens).map(|value| -value),
        "(" => sum(tokens).filter(|_| tokens.next() == Some(")")),
        number => number.parse::<i128>().ok().map(Value::from),
    }
}

/// An expression that makes 24, if there is one. The numbers must be below 10,000.
pub(crate) fn solve(numbers: [u32; 4]) -> Option<String> {
    let mut written: Vec<_> = numbers.map(|number| number.to_string()).into();
    for (first, second, operator) in steps(&numbers.map(f64::from))?.into_iter().rev() {
        let joined = format!("({} {operator} {})", written[first], written[second]);
        written = others(&written, first, second).chain([joined]).collect();
    }
    Some(written[0][1..written[0].len() - 1].into())
}

fn others<T: Clone>(items: &[T], first: usize, second: usize) -> impl Iterator<Item = T> {
    items.iter().enumerate().filter(move |(at, _)| ![first, second].contains(at)).map(|(_, item)| item.clone())
}

/// Which two values to join by which operation, the last step first.
fn steps(values: &[f64]) -> Option<Vec<(usize, usize, char)>> {
    if let [only] = values {
        return ((only - 24.0).abs() < 1e-9).then(Vec::new);
    }
    let pairs = (0..values.len()).flat_map(|first| (0..values.len()).map(move |second| (first, second)));
    pairs.filter(|(first, second)| first != second).find_map(|(first, second)| {
        let a = values[first];
        let b = values[second];
        [('+', a + b), ('*', a * b), ('-', a - b), ('/', a / b)]
            .into_iter()
            .filter(|(_, value)| value.is_finite())
            .find_map(|(operator, value)| {
                let mut later = steps(&others(values, first, second).chain([value]).collect::<Vec<_>>())?;
                later.push((first, second, operator));
                Some(later)
            })
    })
}
