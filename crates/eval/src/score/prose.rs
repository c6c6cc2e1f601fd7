//! Reading sentences: which of them may hold the answer, and whether one says yes or no.

use thoughtloom_core::extract::Final;
use thoughtloom_core::pattern;

/// The sentences that may hold the answer, the likeliest first. They stop at one that declines to answer.
pub(super) fn candidates(found: &Final) -> impl Iterator<Item = &str> {
    let mut sentences: Vec<_> = split(&found.text).filter(|sentence| !sentence.ends_with('?')).collect();
    match found.is_marked {
        true => sentences.truncate(1),
        false => sentences.reverse(),
    }
    sentences.into_iter().take_while(|sentence| !declines(sentence))
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    let ends = pattern!(r"[.!?]\s+|\n").find_iter(text).map(|end| end.end()).chain([text.len()]);
    ends.scan(0, |start, end| Some(text[std::mem::replace(start, end)..end].trim()))
        .filter(|sentence| !sentence.is_empty())
}

/// Whether a sentence says that there is no answer to give.
pub(super) fn declines(sentence: &str) -> bool {
    let refusal = pattern!(
        r"(?ix)\b(?:i|we)\s(?:cannot|can['’]t|can\snot|could\snot|couldn['’]t|(?:am|are)\s(?:unable|not\s(?:sure|able))|do\snot\sknow|don['’]t\sknow)\b
        | \bi['’]m\s(?:unable|not\s(?:sure|able))\b | ^(?:sorry|unable|unknown|unclear|not\ssure|no\sidea)\b
        | \b(?:cannot|can['’]t|impossible\sto|not\spossible\sto)\s(?:be\s)?(?:determin|answer|tell|say)
        | \b(?:not\senough|insufficient)\s(?:information|data)\b"
    );
    refusal.is_match(sentence)
}

/// `No vertex is odd, so yes` says yes: the word counts only where it stands apart.
pub(super) fn yes_or_no(found: &Final) -> Option<bool> {
    let hedge = pattern!(r"(?i)\b(?:yes|no|true|false)\s*(?:or|and|/)\s*(?:yes|no|true|false)\b");
    let closing =
        pattern!(r#"(?i)(?:[:,;=—]|\b(?:is|so|say|thus|hence|therefore))\s*["'(]?(yes|no|true|false)["')]?[.!]*$"#);
    let opening = pattern!(
        r#"(?i)^(?:(?:so|thus|hence|therefore),?\s+)?[\s"'(\-]*(?:(yes|true|false)\b|(no)(?:\s*(?:$|[^\w\s])|\s+(?:it|there|the|this|they|because|since)\b))"#
    );
    let sentence =
        candidates(found).find(|sentence| [hedge, closing, opening].iter().any(|form| form.is_match(sentence)))?;
    let said =
        closing.captures(sentence).or_else(|| opening.captures(sentence)).filter(|_| !hedge.is_match(sentence))?;
    Some(said.iter().skip(1).flatten().any(|word| word.as_str().starts_with(['y', 'Y', 't', 'T'])))
}
