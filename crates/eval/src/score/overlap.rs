//! The benchmarks' own exact match and F1, over normalised words.

use serde::{Deserialize, Serialize};
use thoughtloom_answers::StatedAnswer;
use thoughtloom_core::pattern;

use super::result::Score;

/// Whose normalisation applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Rules {
    /// HotpotQA's and MoreHopQA's, where a wrong `yes`, `no` or `noanswer` gets no partial credit.
    Hotpot,
    /// HybridQA's, which are the same without that rule.
    Hybrid,
}

impl Rules {
    fn words(text: &str, keeps_articles: bool) -> Vec<String> {
        let text = text.to_lowercase().replace(|c: char| c.is_ascii_punctuation(), "");
        let text = if keeps_articles { text.into() } else { pattern!(r"\b(?:a|an|the)\b").replace_all(&text, " ") };
        text.split_whitespace().map(String::from).collect()
    }

    /// Exact match and F1.
    fn compare(self, answer: &str, reference: &str) -> (bool, f64) {
        // The official scripts reduce the reference `a` to nothing, which any other article then matches.
        let keeps_articles = Self::words(reference, false).is_empty();
        let [answer_words, mut wanted] = [answer, reference].map(|text| Self::words(text, keeps_articles));
        if answer_words == wanted {
            let is_same = !wanted.is_empty() || answer.trim() == reference.trim();
            return (is_same, is_same.into());
        }
        let is_verdict =
            |words: &[String]| matches!(words, [only] if ["yes", "no", "noanswer"].contains(&only.as_str()));
        if self == Self::Hotpot && (is_verdict(&answer_words) || is_verdict(&wanted)) {
            return (false, 0.0);
        }
        let total = answer_words.len() + wanted.len();
        let mut take =
            |word: &&String| wanted.iter().position(|other| other == *word).map(|at| wanted.swap_remove(at)).is_some();
        (false, 2.0 * answer_words.iter().filter(&mut take).count() as f64 / total as f64)
    }
}

pub(super) fn mark(reply: &str, stated: &StatedAnswer, references: &[String], rules: Rules) -> Option<Score> {
    // A reference may itself look like Markdown, a refusal or several lines.
    let is_verbatim = |text: &&str| references.iter().any(|reference| rules.compare(text, reference).0);
    let answer = [reply.trim(), &stated.text, stated.line()].into_iter().find(is_verbatim).or(stated.phrase());
    let answer = answer.filter(|answer| !answer.is_empty())?;
    let (is_exact, f1) = references
        .iter()
        .map(|reference| rules.compare(answer, reference))
        .max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))?;
    Some(Score::of(answer, is_exact).with_metric("f1", f1))
}
