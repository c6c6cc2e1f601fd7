//! The runs of mathematics in a sentence. Each is as long as it can be, so none is part of a larger value.

use std::ops::Range;

use crate::math::{is_function, number_in_words};
use crate::value::{Date, depth_after};
use crate::{is_among, pattern};

/// A sentence, split at its spaces.
pub(super) struct Sentence<'t> {
    pub words: Vec<&'t str>,
}

/// Some words of a sentence that spell one value.
#[derive(Debug, Clone)]
pub(super) struct Span {
    pub words: Range<usize>,
    /// Whether it starts with a word, such as `one`, that may be no number at all.
    pub is_spelt_out: bool,
}

impl<'t> Sentence<'t> {
    /// Scripts that use no spaces are parted from digits.
    pub fn new(text: &'t str) -> Self {
        let word = pattern!(
            r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー。]+|[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー。]+"
        );
        Self { words: word.find_iter(text).map(|word| word.as_str()).collect() }
    }

    /// A word in lower case and without punctuation. Past either end it is empty.
    pub fn word(&self, at: usize) -> String {
        self.words.get(at).map_or("", |word| unpunctuated(word)).to_lowercase()
    }

    pub fn text(&self, words: Range<usize>) -> String {
        let text = self.words[words].join(" ");
        let text = text
            .trim_end_matches(['.', ',', ';', ':', '!', '"', '\''])
            .trim_start_matches(['"', '\'', '=', '≈', '~', ' ']);
        // The bracket of a remark is no part of the value.
        match depth_after(text) {
            0 => text,
            1.. => text.trim_start_matches('('),
            _ => text.trim_end_matches(')'),
        }
        .into()
    }

    /// Whether punctuation follows the word.
    pub fn pauses_after(&self, at: usize) -> bool {
        self.words.get(at).is_none_or(|word| word.ends_with(['.', ',', ';', ':']))
    }

    /// The runs of mathematics. If `joins_lists`, one goes on through `and` and `or`.
    pub fn amounts(&self, joins_lists: bool) -> Vec<Span> {
        let mut spans = Vec::new();
        let mut start = 0;
        while start < self.words.len() {
            let in_words = self.number_in_words(start);
            let end = in_words.or_else(|| self.end_of_mathematics(start, joins_lists));
            if let Some(end) = end {
                let is_spelt_out = in_words.is_some() && !self.words[start..end].iter().any(|word| has_digit(word));
                spans.extend(self.trimmed(start..end, in_words.is_some()).map(|words| Span { words, is_spelt_out }));
            }
            start = end.unwrap_or(start + 1);
        }
        spans
    }

    pub fn dates(&self) -> Vec<Span> {
        let text = self.words.join(" ");
        let starts: Vec<_> =
            self.words.iter().scan(0, |at, word| Some(std::mem::replace(at, *at + word.len() + 1))).collect();
        let word_at = |offset| starts.partition_point(|&start| start < offset);
        let span = |date: regex::Match<'_>| Span {
            words: word_at(date.start() + 1) - 1..word_at(date.end()),
            is_spelt_out: false,
        };
        Date::pattern().find_iter(&text).map(span).collect()
    }

    fn number_in_words(&self, start: usize) -> Option<usize> {
        // Between two numbers, `minus` is no sign.
        if self.word(start) == "minus" && start > 0 && has_digit(self.words[start - 1]) {
            return None;
        }
        let phrase = (start..self.words.len()).take(24).take_while(|&at| at == start || !self.pauses_after(at - 1));
        let phrase: Vec<_> =
            phrase.map(|at| unpunctuated(self.words[at]).trim_start_matches(['$', '€', '£'])).collect();
        number_in_words(&phrase).map(|(_, used)| start + used)
    }

    fn end_of_mathematics(&self, start: usize, joins_lists: bool) -> Option<usize> {
        let is_operator =
            |word: &&str| word.starts_with(['+', '*', '/', '^', '=', '<', '>', '≤', '≥', '∈', '±']) || *word == "-";
        let opens = is_mathematics(self.words[start])
            || (is_variable(self.words[start]) && self.words.get(start + 1).is_some_and(is_operator));
        opens.then_some(())?;
        let mut end = start + 1;
        let mut depth = depth_after(self.words[start]);
        while let Some(&next) = self.words.get(end) {
            let last = self.words[end - 1];
            let is_linked = joins_lists
                && is_among(next, "and or")
                && self.words.get(end + 1).is_some_and(|word| is_mathematics(word) || is_variable(word));
            let opens_remark = next.starts_with('(')
                && last.ends_with(|c: char| c.is_alphanumeric() || c == '%')
                && !is_function(last)
                && !pattern!(r"\A\([0-9]+/[0-9]+\)").is_match(next);
            let goes_on = match last.chars().next_back() {
                Some(',') => {
                    is_linked
                        || (is_mathematics(next) && (depth > 0 || !last.contains('=')))
                        || (depth > 0 && is_variable(next))
                }
                Some('.' | ';' | ':') if last.len() > 1 => false,
                _ => (is_mathematics(next) || is_variable(next) || is_linked) && !opens_remark,
            };
            // `= 2 million` is one amount, and so starts a span of its own.
            if !goes_on || (last == "=" && self.number_in_words(end).is_some()) {
                break;
            }
            depth += depth_after(next);
            end += 1;
        }
        Some(end)
    }

    /// Without the dashes and arrows that only punctuate. `None` if no number is left.
    fn trimmed(&self, mut words: Range<usize>, is_in_words: bool) -> Option<Range<usize>> {
        let is_punctuation = |at: usize| is_among(self.words[at], "- — → : *");
        while words.len() > 1 && is_punctuation(words.start) {
            words.start += 1;
        }
        while words.len() > 1 && is_punctuation(words.end - 1) {
            words.end -= 1;
        }
        let is_value = |word: &&str| has_digit(word) || word.contains(['π', '∞', '^', '√']);
        (is_in_words || self.words[words.clone()].iter().any(is_value)).then_some(words)
    }
}

fn unpunctuated(word: &str) -> &str {
    word.trim_matches(['.', ',', ';', ':', '!', '"', '\'', '(', ')'])
}

fn has_digit(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
}

/// A word with digits or signs in it, unless it is a name such as `v3`, or an adjective such as `24-hour`.
fn is_mathematics(word: &str) -> bool {
    let is_name = pattern!(r"\A\(?\p{L}+[_-]?[0-9]+\W*\z|\A\(?[0-9.$]+-\p{L}{3}").is_match(word);
    let has_sign =
        word.contains(['\\', '+', '*', '^', '=', '<', '>', '≤', '≥', '≈', '±', '√', 'π', '∞', '∈', '∪', '|']);
    (has_digit(word) && !is_name) || has_sign || is_function(word) || is_among(word, "- / ( ) [ ] { } $ % € £ : →")
}

fn is_variable(word: &str) -> bool {
    pattern!(r"\A\(*[b-zB-HJ-Z\p{Greek}][).,]*\z").is_match(word)
}
