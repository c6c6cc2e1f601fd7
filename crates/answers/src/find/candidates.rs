//! Which of a reply's sentences may hold its answer.

use super::sentences::{concludes, declines, is_value, is_verdict, split};
use super::stated::StatedAnswer;
use crate::pattern;

/// A value further from the end of a reply is a step on the way, and no answer.
pub(super) const MOST_CANDIDATES: usize = 3;

/// The sentences that may hold the answer, the likeliest first. A reply that gives up or breaks off has none.
pub(crate) fn candidates(stated: &StatedAnswer) -> impl Iterator<Item = &str> {
    let mut sentences: Vec<_> = split(&stated.text).filter(|sentence| !sentence.ends_with(['?', '？'])).collect();
    let last_paragraph = stated.text.rsplit("\n\n").next().unwrap_or_default();
    let breaks_off =
        pattern!(r"(?:[:,=(+]|\b(?:a|an|the|and|or|of|to|at|in|on|by|for|from|with|which|that|is|are|we|so|then))\z");
    let is_cut_short = || breaks_off.is_match(last_paragraph) && last_paragraph.contains(' ');
    if stated.is_marked {
        sentences = answer_or_its_conclusion(&stated.text, &sentences).into_iter().collect();
    } else if is_cut_short() || split(last_paragraph).any(declines) {
        sentences.clear();
    } else {
        sentences.reverse();
    }
    // A reply may open with its answer, and then explain it at length.
    let opening = sentences.last().copied().filter(|first| sentences.len() > MOST_CANDIDATES && is_verdict(first));
    sentences.truncate(MOST_CANDIDATES);
    // What follows the answer in bold is a remark on it, and so is an aside at the end.
    let is_bold =
        |sentence: &&str| stated.emphasised.as_ref().is_some_and(|bold| is_value(bold) && sentence.contains(bold));
    let is_aside =
        |sentence: &&&str| pattern!(r"(?i)\A(?:\(\p{L}+ \p{L}.*\)\.?\z|(?:confidence|check):)").is_match(sentence);
    let remarks = sentences.iter().position(is_bold).unwrap_or_else(|| sentences.iter().take_while(is_aside).count());
    if remarks < sentences.len() && !sentences[..remarks].iter().copied().any(concludes) {
        sentences.drain(..remarks);
    }
    // A sentence about what is still to be done holds no result.
    let is_plan = pattern!(
        r"(?i)\bwhether\b|^(?:let me|let's|step \d+\W*$)|\b(?:need|have|going) to (?:check|find|count|see|look)\b"
    );
    let sentences = sentences.into_iter().take_while(|sentence| !declines(sentence));
    sentences.chain(opening).filter(|sentence| !is_plan.is_match(sentence))
}

/// The first sentence after a label, unless that is only the first step of a paragraph that goes on to conclude.
pub(super) fn answer_or_its_conclusion<'t>(text: &'t str, sentences: &[&'t str]) -> Option<&'t str> {
    let first = *sentences.first()?;
    let is_prose = pattern!(r"\A\p{Lu}\p{Ll}+ \S+ \S+ \S").is_match(first) && !is_verdict(first);
    let conclusion = || split(text.split("\n\n").next()?).filter(|sentence| concludes(sentence)).last();
    Some(is_prose.then(conclusion).flatten().unwrap_or(first))
}
