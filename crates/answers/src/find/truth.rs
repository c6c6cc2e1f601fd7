//! Yes or no in a sentence. `No vertex is odd, so yes` says yes: the word counts only where it stands apart.

use super::candidates::candidates;
use super::stated::StatedAnswer;
use crate::pattern;

pub(crate) fn in_sentences(stated: &StatedAnswer) -> Option<bool> {
    let hedge = pattern!(r"(?i)\b(?:yes|no|true|false)\s*(?:or|and|/)\s*(?:yes|no|true|false)\b");
    let closing = pattern!(
        r#"(?i)(?:[:,;=—]|\b(?:is|so|say|thus|hence|therefore|evaluates to))\s*["'(]?(yes|no|true|false)["')]?[.!]*$"#
    );
    let opening = pattern!(
        r#"(?i)^(?:(?:so|thus|hence|therefore),?\s+)?[\s"'(\-]*(?:(yes|true|false)\b|(no)(?:\s*(?:$|[^\w\s])|\s+(?:it|there|the|this|they|because|since)\b))"#
    );
    let is_courtesy = pattern!(r"(?i)^yes,? (?:i (?:can|will)|i'd|i'll|of course|certainly|sure)\b");
    let says_either = |sentence: &&str| [hedge, closing, opening].iter().any(|form| form.is_match(sentence));
    let sentence = candidates(stated).filter(|sentence| !is_courtesy.is_match(sentence)).find(says_either)?;
    let said =
        closing.captures(sentence).or_else(|| opening.captures(sentence)).filter(|_| !hedge.is_match(sentence))?;
    Some(said.iter().skip(1).flatten().any(|word| word.as_str().starts_with(['y', 'Y', 't', 'T'])))
}

impl StatedAnswer {
    /// Whether it says yes or no.
    pub fn truth(&self) -> Option<bool> {
        in_sentences(self)
    }
}
