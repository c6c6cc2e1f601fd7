//! Reading sentences: which of them may hold the answer, and whether one says yes or no.

use thoughtloom_core::extract::Final;
use thoughtloom_core::pattern;

/// The sentences that may hold the answer, the likeliest first. A reply that gives up or breaks off has none.
pub(super) fn candidates(found: &Final) -> impl Iterator<Item = &str> {
    let mut sentences: Vec<_> = split(&found.text).filter(|sentence| !sentence.ends_with('?')).collect();
    let last_paragraph = found.text.rsplit("\n\n").next().unwrap_or_default();
    let breaks_off =
        pattern!(r"(?:[:,=(+]|\b(?:a|an|the|and|or|of|to|at|in|on|by|for|from|with|which|that|is|are|we|so|then))\z");
    match found.is_marked {
        true => sentences.truncate(1),
        false if breaks_off.is_match(last_paragraph) || split(last_paragraph).any(declines) => sentences.clear(),
        false => sentences.reverse(),
    }
    // A sentence about what is still to be done holds no result.
    let is_plan = pattern!(
        r"(?i)\bwhether\b|^(?:let me|let's|step \d+\W*$)|\b(?:need|have|going) to (?:check|find|count|see|look)\b"
    );
    sentences.into_iter().take_while(|sentence| !declines(sentence)).filter(|sentence| !is_plan.is_match(sentence))
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    let ends = pattern!(r"[.!?]\s+|\n").find_iter(text).map(|end| end.end()).chain([text.len()]);
    ends.scan(0, |start, end| Some(text[std::mem::replace(start, end)..end].trim()))
        .filter(|sentence| !sentence.is_empty())
}

/// Whether a sentence says that there is no answer to give.
pub(super) fn declines(sentence: &str) -> bool {
    let refusal = pattern!(
        r"(?ix)\b(?:i|we)\s(?:cannot|can['’]t|can\snot|could\snot|couldn['’]t)\s(?:work|solve|help|provide|give|compute|calculate|do|be\ssure|know)\b
        | \bi\s(?:am\s(?:unable|not\s(?:sure|able))|do\snot\sknow|don['’]t\sknow|give\sup)\b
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
    let is_courtesy = pattern!(r"(?i)^yes,? (?:i (?:can|will)|i'd|i'll|of course|certainly|sure)\b");
    let says_either = |sentence: &&str| [hedge, closing, opening].iter().any(|form| form.is_match(sentence));
    let sentence = candidates(found).filter(|sentence| !is_courtesy.is_match(sentence)).find(says_either)?;
    let said =
        closing.captures(sentence).or_else(|| opening.captures(sentence)).filter(|_| !hedge.is_match(sentence))?;
    Some(said.iter().skip(1).flatten().any(|word| word.as_str().starts_with(['y', 'Y', 't', 'T'])))
}
