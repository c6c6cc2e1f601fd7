//! Multiple choice: the options of a question, and which of them a reply names.

use super::candidates::candidates;
use super::sentences::subject_and_complement;
use super::stated::StatedAnswer;
use crate::value::{Parser, Value};
use crate::{markup, pattern};

/// Options in the order that they are shown, from A.
#[derive(Debug, Clone)]
pub struct Options(Vec<Value>);

impl Options {
    /// The options run from A to Z.
    pub const MOST: usize = 26;

    /// The letter of the option at a position.
    pub fn letter(position: usize) -> char {
        char::from(b'A' + position as u8)
    }

    /// Takes the options' texts, which may hold markup.
    pub fn new<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        Self(texts.into_iter().take(Self::MOST).map(|text| Parser::default().parse(&markup::plain(text))).collect())
    }

    /// The options that a question lists on lines of their own, as `(A) text`.
    pub fn listed_in(question: &str) -> Option<Vec<&str>> {
        let labels: Vec<_> = pattern!(r"(?m)^[ \t]*\(?([A-Z])[).:][ \t]+").captures_iter(question).collect();
        let labels = &labels[labels.iter().rposition(|label| &label[1] == "A")?..];
        let is_lettered =
            labels.iter().enumerate().all(|(at, label)| at < Self::MOST && label[1].starts_with(Self::letter(at)));
        let ends = labels[1..].iter().map(|next| next.get_match().start()).chain([question.len()]);
        let first_paragraph = |(label, end): (&regex::Captures<'_>, usize)| {
            question[label.get_match().end()..end].split("\n\n").next().unwrap_or_default().trim()
        };
        (labels.len() > 1 && is_lettered).then(|| labels.iter().zip(ends).map(first_paragraph).collect())
    }

    /// The option that a letter or an option's own words name.
    pub fn named_by(&self, text: &str) -> Option<usize> {
        let text = markup::normalised(&markup::plain(text));
        self.by_bare_letter(&text).or_else(|| self.by_text(&text))
    }

    /// The option that a reply chooses.
    pub fn chosen_in(&self, stated: &StatedAnswer) -> Option<usize> {
        let line = markup::normalised(stated.line());
        if self.contradicts_itself(&line) {
            return None;
        }
        let in_sentence = |sentence: &str| {
            let sentence = markup::normalised(sentence);
            self.by_bare_letter(&sentence).map(Some).or_else(|| self.by_mention(&sentence))
        };
        self.by_bare_letter(&line)
            .or_else(|| self.by_text(&stated.text))
            .or_else(|| self.by_text(&line))
            .or_else(|| candidates(stated).find_map(in_sentence).flatten())
            .or_else(|| self.by_text(subject_and_complement(candidates(stated).next()?)?.1))
    }

    /// Whether it has one option's letter and another's words.
    fn contradicts_itself(&self, text: &str) -> bool {
        let Some(found) = pattern!(r"^\(?([A-Z])\)\s+(.+)").captures(text) else { return false };
        let names_another = |at| self.by_text(&found[2]).is_some_and(|named| named != at);
        self.by_text(text).is_none() && self.position(&found[1]).is_some_and(names_another)
    }

    fn position(&self, letter: &str) -> Option<usize> {
        letter.to_ascii_uppercase().bytes().next()?.checked_sub(b'A').map(usize::from).filter(|&at| at < self.0.len())
    }

    fn by_bare_letter(&self, text: &str) -> Option<usize> {
        let bare = pattern!(r#"^(?i:(?:option|choice) )?["'(\[]?([A-Za-z])["')\]]?(?:です)?[.!。]?$"#);
        self.position(&bare.captures(text)?[1])
    }

    /// An option's own words, perhaps after its letter, or else the same value in another spelling.
    fn by_text(&self, text: &str) -> Option<usize> {
        let lettered = || {
            let found = pattern!(r"(?s)^\(?([A-Z])[).:]\s+(.+)").captures(text)?;
            self.position(&found[1]).filter(|&at| self.0[at].matches(&Parser::default().parse(&found[2])))
        };
        let said = Parser::default().parse(text);
        let only = |is_it: &dyn Fn(&Value) -> bool| {
            let mut found = self.0.iter().enumerate().filter(|(_, option)| is_it(option));
            let (at, first) = found.next()?;
            found.all(|(_, other)| other.text == first.text).then_some(at)
        };
        lettered()
            .or_else(|| only(&|option| option.text == said.text))
            .or_else(|| only(&|option| option.matches(&said) && option.has_words_of(&said)))
            .or_else(|| only(&|option| option.matches(&said)))
            .filter(|_| !said.text.is_empty())
    }

    /// `None` if the sentence names no option, and `Some(None)` if it names several or rules one out.
    fn by_mention(&self, sentence: &str) -> Option<Option<usize>> {
        let reason = pattern!(r";|,? (?:because|since|but not|not|rather than) .");
        let sentence = reason.splitn(sentence, 2).next().unwrap_or_default();
        // `A` and `I` are words too, so a letter needs a bracket, a label or a stop.
        let mention = pattern!(
            r"\(([A-Z])\)|\b(?i:option|choice)\s+([A-Z])\b|^([B-HJ-Z])(?:$|[\s).,:;!/—])|(?:^|\b(?:is|be|choose|pick|select|with|or|and)\s+|[:,/]\s*)([A-Z])(?:\s*$|[).,:!]|\s+(?:is|or|and|[-–—(])|/)"
        );
        let letters = mention.captures_iter(sentence).filter_map(|found| found.iter().skip(1).flatten().next());
        let mut named: Vec<_> = letters.filter_map(|letter| self.position(letter.as_str())).collect();
        named.dedup();
        let is_hedged = pattern!(r"\b[A-Z]\)?(?:,| or| and|/) ?\(?[A-Z]\b").is_match(sentence);
        let is_denied = pattern!(
            r"\b(?i:wrong|incorrect)\b|\b(?:is|are|does|do|can|would)$|(?:\b(?i:not|cannot|never)|n't)(?: be)?(?: option)? \(?[A-Z]\b"
        ).is_match(sentence);
        named.first().map(|&first| (named.len() == 1 && !is_hedged && !is_denied).then_some(first))
    }
}
