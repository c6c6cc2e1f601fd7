//! Multiple choice.

use serde::{Deserialize, Serialize};
use thoughtloom_core::extract::{Final, final_answer};
use thoughtloom_core::pattern;

use super::{Marks, Rules, prose};
use crate::digest;

/// Options in the order that they are shown, each with whether it is right.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Choices(pub Vec<(String, bool)>);

fn letter(position: usize) -> char {
    char::from(b'A' + position as u8)
}

impl Choices {
    /// The options run from A to Z.
    pub const MOST: usize = 26;

    /// The options that a question lists on lines of its own, as `(A) text`, if the reference names one of them.
    pub fn in_question(question: &str, reference: &str) -> Option<Self> {
        let labels: Vec<_> = pattern!(r"(?m)^[ \t]*\(?([A-Z])[).:][ \t]+").captures_iter(question).collect();
        let labels = &labels[labels.iter().rposition(|label| &label[1] == "A")?..];
        let is_lettered =
            labels.iter().enumerate().all(|(at, label)| at < Self::MOST && label[1].starts_with(letter(at)));
        if labels.len() < 2 || !is_lettered {
            return None;
        }
        let ends = labels[1..].iter().map(|next| next.get_match().start()).chain([question.len()]);
        let option = |(label, end): (&regex::Captures<'_>, usize)| {
            let first_paragraph = question[label.get_match().end()..end].split("\n\n").next().unwrap_or_default();
            (first_paragraph.trim().to_owned(), false)
        };
        let mut choices = Self(labels.iter().zip(ends).map(option).collect());
        let right = choices.by_bare_letter(reference).or_else(|| choices.by_text(&final_answer(reference).whole))?;
        choices.0[right].1 = true;
        Some(choices)
    }

    /// In an order that depends on the seed and the question alone.
    pub fn shuffled(self, seed: u64, question: &str) -> Self {
        let mut options: Vec<_> = (0..).zip(self.0).collect();
        options.sort_by_cached_key(|(at, _): &(u8, _)| digest([&seed.to_le_bytes(), question.as_bytes(), &[*at]]));
        Self(options.into_iter().map(|(_, option)| option).collect())
    }

    /// The question with its options under it.
    pub fn pose(&self, question: &str) -> String {
        let options: String =
            self.0.iter().enumerate().map(|(at, (text, _))| format!("\n{}. {text}", letter(at))).collect();
        format!("{question}\n{options}\n\nAnswer with the letter of the right option.")
    }

    pub fn right_letter(&self) -> String {
        self.0.iter().position(|(_, is_right)| *is_right).map(letter).into_iter().collect()
    }

    pub(super) fn mark(&self, found: &Final) -> Option<Marks> {
        let line = found.line();
        let chosen = self.by_bare_letter(line).or_else(|| self.by_text(&found.text)).or_else(|| self.by_text(line));
        let in_sentence =
            |sentence: &str| self.by_bare_letter(sentence).map(Some).or_else(|| self.by_mention(sentence));
        let chosen = chosen.or_else(|| prose::candidates(found).find_map(in_sentence).flatten());
        let chosen = chosen.or_else(|| self.by_ending(prose::candidates(found).next()?))?;
        Some(Marks::of(letter(chosen), self.0[chosen].1))
    }

    fn position(&self, letter: &str) -> Option<usize> {
        letter.to_ascii_uppercase().bytes().next()?.checked_sub(b'A').map(usize::from).filter(|&at| at < self.0.len())
    }

    fn by_bare_letter(&self, text: &str) -> Option<usize> {
        self.position(&pattern!(r#"^(?i:(?:option|choice) )?["'(\[]?([A-Za-z])["')\]]?[.!]?$"#).captures(text)?[1])
    }

    /// An option's own words, perhaps after its letter.
    fn by_text(&self, text: &str) -> Option<usize> {
        let is_option = |at: usize, text: &str| {
            let words = Rules::Plain.words(text);
            // A reply has lost its LaTeX and Markdown by now, so the option must too.
            !words.is_empty() && words == Rules::Plain.words(&final_answer(&self.0[at].0).whole)
        };
        let lettered = || {
            let found = pattern!(r"(?s)^\(?([A-Z])[).:]\s+(.+)").captures(text)?;
            self.position(&found[1]).filter(|&at| is_option(at, &found[2]))
        };
        lettered().or_else(|| (0..self.0.len()).find(|&at| is_option(at, text)))
    }

    /// The option whose words end a sentence such as `The argument is invalid`.
    fn by_ending(&self, sentence: &str) -> Option<usize> {
        let (subject, complement) =
            pattern!(r"^(.+) (?:is|are|was|were):? (.+)").captures(sentence)?.extract::<2>().1.into();
        let is_plain = !pattern!(r"(?i)\b(?:not|no|neither|if|wrong|incorrect)\b").is_match(subject);
        self.by_text(complement).filter(|_| is_plain)
    }

    /// `None` if the sentence names no option, and `Some(None)` if it names several or rules one out.
    fn by_mention(&self, sentence: &str) -> Option<Option<usize>> {
        let sentence = pattern!(r";.+|,? (?:because|since|but not|not|rather than)\b.+")
            .splitn(sentence, 2)
            .next()
            .unwrap_or_default();
        // `A` and `I` are words too, so a letter needs a bracket, a label or a stop.
        let mention = pattern!(
            r"\(([A-Z])\)|\b(?i:option|choice)\s+([A-Z])\b|^([B-HJ-Z])\b|(?:^|\b(?:is|be|choose|pick|select|with|or|and)\s+|[:,/]\s*)([A-Z])(?:\s*$|[).,:!]|\s+(?:is|or|and|[-–—(])|/)"
        );
        let named = mention
            .captures_iter(sentence)
            .filter_map(|found| self.position(found.iter().skip(1).flatten().next()?.as_str()));
        let mut named: Vec<_> = named.collect();
        named.dedup();
        let is_hedged = pattern!(r"\b[A-Z]\)?(?:,| or| and|/) ?\(?[A-Z]\b").is_match(sentence);
        let is_denied = pattern!(r"(?i)\b(?:wrong|incorrect)\b|\bis$").is_match(sentence);
        named.first().map(|&first| (named.len() == 1 && !is_hedged && !is_denied).then_some(first))
    }
}
