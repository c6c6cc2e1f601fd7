//! Splitting a reply into sentences, and telling what kind each is.

use crate::pattern;

pub(crate) fn concludes(sentence: &str) -> bool {
    pattern!(r"\A(?:So|Therefore|Thus|Hence|Finally|Actually|In total|In all)\b").is_match(sentence)
}

/// Whether words in bold are a value, and no heading such as `Step 2`.
pub(super) fn is_value(bold: &str) -> bool {
    pattern!(r"\A(?:[-$€£]?\d+(?:[.,]\d+)*(?:[% ]|\z)|\(?[A-Z]\))").is_match(bold)
}

pub(super) fn is_verdict(sentence: &str) -> bool {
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
