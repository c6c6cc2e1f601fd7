//! Which of a reply's sentences may hold its answer.

use super::stated::StatedAnswer;
use crate::pattern;

/// A value further from the end of a reply is a step on the way, and no answer.
const MOST_CANDIDATES: usize = 3;

/// The sentences that may hold the answer, the likeliest first. A reply that gives up or breaks off has none.
pub(crate) fn candidates(stated: &StatedAnswer) -> impl Iterator<Item = &str> {
    let mut sentences: Vec<_> = split(&stated.text).filter(|sentence| !sentence.ends_with(['?', '？'])).collect();
    let last_paragraph = stated.text.rsplit("\n\n").next().unwrap_or_default();
    let breaks_off =
        pattern!(r"(?:[:,=(+]|\b(?:a|an|the|and|or|of|to|at|in|on|by|for|from|with|which|that|is|are|we|so|then))\z");
    match stated.is_marked {
        true => sentences = answer_or_its_conclusion(&stated.text, &sentences).into_iter().collect(),
        false if breaks_off.is_match(last_paragraph) && last_paragraph.contains(' ') => sentences.clear(),
        false if split(last_paragraph).any(declines) => sentences.clear(),
        false => sentences.reverse(),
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
fn answer_or_its_conclusion<'t>(text: &'t str, sentences: &[&'t str]) -> Option<&'t str> {
    let first = *sentences.first()?;
    let is_prose = pattern!(r"\A\p{Lu}\p{Ll}+ \S+ \S+ \S").is_match(first) && !is_verdict(first);
    let conclusion = || split(text.split("\n\n").next()?).filter(|sentence| concludes(sentence)).last();
    Some(is_prose.then(conclusion).flatten().unwrap_or(first))
}

pub(crate) fn concludes(sentence: &str) -> bool {
    pattern!(r"\A(?:So|Therefore|Thus|Hence|Finally|Actually|In total|In all)\b").is_match(sentence)
}

/// Whether words in bold are a value, and no heading such as `Step 2`.
fn is_value(bold: &str) -> bool {
    pattern!(r"\A(?:[-$€£]?\d+(?:[.,]\d+)*(?:[% ]|\z)|\(?[A-Z]\))").is_match(bold)
}

fn is_verdict(sentence: &str) -> bool {
    pattern!(r"\A(?:(?i:yes|no|true|false)(?:[,.!]|\z)|\([A-Z]\))").is_match(sentence)
}

pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    // An exclamation mark after a digit or a variable is a factorial.
    let boundaries = pattern!(r"(?:[.?]|\p{L}{2}!)\s+|[\n。！？]").find_iter(text);
    let is_abbreviation =
        pattern!(r"\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Mrs?|Ms|Dr|St|sq|vs|approx)\. \z");
    let ends = boundaries
        .map(|boundary| boundary.end())
        .filter(move |&end| !is_abbreviation.is_match(&text[text.floor_char_boundary(end.saturating_sub(10))..end]));
    let sentences =
        ends.chain([text.len()]).scan(0, |start, end| Some(text[std::mem::replace(start, end)..end].trim()));
    sentences.filter(|sentence| !sentence.is_empty())
}

/// Whether a sentence says that there is no answer to give.
pub fn declines(sentence: &str) -> bool {
    let refusal = pattern!(
        r"(?ix)\b(?:i|we)\s(?:cannot|can['’]t|can\snot|could\snot|couldn['’]t)\s(?:work|solve|help|provide|give|compute|calculate|do|be\ssure|know)\b
        | \bi\s(?:am\s(?:unable|not\s(?:sure|able))|do\snot\sknow|don['’]t\sknow|give\sup)\b
        | \bi['’]m\s(?:unable|not\s(?:sure|able))\b | ^(?:sorry|unable|unknown|unclear|not\ssure|no\sidea)\b
        | \b(?:cannot|can['’]t|impossible\sto|not\spossible\sto)\s(?:be\s)?(?:determin|answer|tell|say)
        | \b(?:not\senough|insufficient)\s(?:information|data)\b"
    );
    refusal.is_match(sentence)
}

/// The two sides of a plain statement such as `The capital is Paris`.
pub(crate) fn subject_and_complement(sentence: &str) -> Option<(&str, &str)> {
    let found = pattern!(r"\A(.+)(?: (?:is|are|was|were|would be):?|['’]s) (.+)").captures(sentence)?;
    let (_, [subject, complement]) = found.extract();
    let is_qualified = pattern!(r"(?i)\b(?:not|no|neither|nor|if|unless|wrong|incorrect|maybe|perhaps)\b|n['’]t\b");
    (!is_qualified.is_match(subject)).then_some((subject, complement))
}
