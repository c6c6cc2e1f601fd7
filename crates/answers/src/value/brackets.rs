//! Splitting text only where it is outside all brackets.

use regex::{Match, Regex};

const OPENING: [char; 3] = ['(', '[', '{'];
const CLOSING: [char; 3] = [')', ']', '}'];

/// The separators that are outside all brackets. Any kind closes any other, since `(2, 5]` is an interval.
pub(super) fn outside<'t>(text: &'t str, separator: &Regex) -> Vec<Match<'t>> {
    let mut depth = 0;
    let mut counted = 0;
    let is_outside = |found: &Match<'_>| {
        depth += depth_after(&text[counted..found.start()]);
        counted = found.start();
        depth == 0
    };
    separator.find_iter(text).filter(is_outside).collect()
}

/// The pieces between some separators.
pub(super) fn split<'t>(text: &'t str, separators: &[Match<'_>]) -> Vec<&'t str> {
    let starts = [0].into_iter().chain(separators.iter().map(Match::end));
    let ends = separators.iter().map(Match::start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| text[start..end].trim()).collect()
}

/// The brackets round all of the text, and what is between them.
pub(super) fn enclosed(text: &str) -> Option<([char; 2], &str)> {
    let inside = text.strip_prefix(OPENING)?.strip_suffix(CLOSING)?;
    let mut depth = 0;
    let stays_open = inside.chars().all(|character| {
        depth += step(character);
        depth >= 0
    });
    stays_open.then_some(([text.chars().next()?, text.chars().next_back()?], inside.trim()))
}

/// How many more brackets the text opens than it closes.
pub(crate) fn depth_after(text: &str) -> isize {
    text.chars().map(step).sum()
}

fn step(character: char) -> isize {
    isize::from(OPENING.contains(&character)) - isize::from(CLOSING.contains(&character))
}
