//! Text without what does not change its meaning: case, spacing, quotes, stops and articles.
//!
//! Signs stay, since they tell `C++` from `C` and `x-1` from `x+1`.

use crate::pattern;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let text = &pattern!(r"([0-9]) ?: ?([0-9])").replace_all(text, "$1:$2");
        let unquoted = text.replace(['"', '\'', '‘', '“', '”', '«', '»', '。'], "");
        // After a digit, an exclamation mark is a factorial.
        let unpunctuated = pattern!(r"(?:[.,;:?]+|([^0-9)])!+)(?:\s|\z)").replace_all(&unquoted, "$1 ");
        let words: Vec<_> =
            unpunctuated.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty()).collect();
        let mut joined = String::new();
        for (at, word) in words.iter().enumerate().filter(|&(at, _)| !is_article(&words, at)) {
            // Spaces matter only between digits.
            if at > 0 && joined.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
                joined.push(' ');
            }
            joined += &word.to_lowercase();
        }
        Self(if joined.is_empty() { text.trim().to_lowercase() } else { joined })
    }
}

/// `A` is also a name, an option and a key, so it is an article only before an ordinary word.
fn is_article(words: &[&str], at: usize) -> bool {
    let Some(next) = words.get(at + 1) else { return false };
    let is_noun = || {
        pattern!(r"\A\p{L}{3}").is_match(next) && !pattern!(r"(?i)\A(?:and|minor|major|flat|sharp)\z").is_match(next)
    };
    match words[at] {
        "a" => is_noun(),
        "A" => at == 0 && is_noun(),
        word => word.eq_ignore_ascii_case("the") || word.eq_ignore_ascii_case("an"),
    }
}
