//! Lists, sets, tuples and intervals.

use regex::Match;

use super::{Parser, TypedValue, Value, brackets};
use crate::pattern;

#[derive(Debug, Clone)]
pub(crate) struct Collection {
    pub form: Form,
    pub items: Vec<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// With commas alone, in an order that matters.
    List,
    /// In round or square brackets. With two items it may be an interval, so the brackets matter.
    Tuple([char; 2]),
    /// In braces, joined by `∪`, written with `±`, or listed for a question that takes any order.
    Set,
    /// Joined by `or`. It is a set of solutions, or a hedge where one answer was wanted.
    Alternatives,
}

impl Collection {
    pub(super) fn parse(text: &str, parser: Parser) -> Option<Self> {
        let of = |form, items: Vec<&str>| {
            let items = items.into_iter().map(|item| parser.inner(item)).collect::<Option<_>>()?;
            Some(Self { form, items })
        };
        let listed = if parser.takes_any_order { Form::Set } else { Form::List };
        if let Some((ends, inside)) = brackets::enclosed(text) {
            return match (ends, items(inside, true)) {
                (['{', '}'], items) => of(Form::Set, items),
                (['[', ']'], items) if items.len() > 2 => of(listed, items),
                (ends, items) if items.len() != 1 => of(Form::Tuple(ends), items),
                _ => None,
            };
        }
        let joined = |separator| brackets::split(text, &brackets::outside(text, separator));
        match (joined(pattern!("∪")), items(text, false)) {
            (parts, _) if parts.len() > 1 => of(Form::Set, parts),
            (_, items) if items.len() < 2 => None,
            (_, items) if joined(pattern!(" or ")).len() > 1 => of(Form::Alternatives, items),
            (_, items) => of(listed, items),
        }
    }

    /// The two values of an expression with `±` in it.
    pub(super) fn plus_or_minus(text: &str, parser: Parser) -> Option<Self> {
        text.contains('±').then_some(())?;
        let with = |(upper, lower)| parser.inner(&text.replace('±', upper).replace('∓', lower));
        Some(Self { form: Form::Set, items: [("+", "-"), ("-", "+")].into_iter().map(with).collect::<Option<_>>()? })
    }

    pub fn matches(&self, other: &Self) -> bool {
        if self.items.len() != other.items.len() {
            return false;
        }
        let in_order = || self.items.iter().zip(&other.items).all(|(ours, theirs)| ours.matches(theirs));
        let is_half_open = |ends| ends != ['(', ')'] && ends != ['[', ']'];
        let are_named = |items: &[Value]| items.iter().all(|item| matches!(item.typed, TypedValue::Named(..)));
        match (self.form, other.form) {
            (Form::Tuple(ours), Form::Tuple(theirs)) => (ours == theirs || self.items.len() != 2) && in_order(),
            (Form::Tuple(ends), _) | (_, Form::Tuple(ends)) => !is_half_open(ends) && in_order(),
            (Form::List, Form::List) if !(are_named(&self.items) && are_named(&other.items)) => in_order(),
            _ => self.has_items_of(other) && other.has_items_of(self),
        }
    }

    /// Whether each of its items can be paired with one of the other's.
    fn has_items_of(&self, other: &Self) -> bool {
        let mut unpaired: Vec<_> = other.items.iter().collect();
        self.items.iter().all(|item| {
            unpaired.iter().position(|theirs| item.matches(theirs)).map(|at| unpaired.swap_remove(at)).is_some()
        })
    }
}

fn items(text: &str, is_in_brackets: bool) -> Vec<&str> {
    let mut separators = brackets::outside(text, pattern!(r",? (?:and|or) |[,;] ?"));
    // A comma before three digits may group thousands, but not in `(1,250)` or `5,100,20`.
    let may_group = |found: &Match<'_>| pattern!(r"\A,[0-9]{3}(?:[^0-9]|\z)").is_match(&text[found.start()..]);
    if separators.iter().any(|found| found.len() > 1) || (!is_in_brackets && separators.iter().all(may_group)) {
        separators.retain(|found| !may_group(found));
    }
    if text.is_empty() { Vec::new() } else { brackets::split(text, &separators) }
}
