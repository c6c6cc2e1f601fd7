//! Multiple choice.

use serde::{Deserialize, Serialize};
use thoughtloom_answers::{Options, StatedAnswer};
use thoughtloom_core::hash_texts;

use super::result::Score;

/// Options in the order that they are shown, each with whether it is right.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Choices(pub Vec<(String, bool)>);

impl Choices {
    /// The options that a question lists on lines of its own, as `(A) text`, if the reference names one of them.
    pub fn in_question(question: &str, reference: &str) -> Option<Self> {
        let texts = Options::listed_in(question)?;
        let right = Options::new(texts.iter().copied()).named_by(reference)?;
        Some(Self(texts.into_iter().enumerate().map(|(at, text)| (text.into(), at == right)).collect()))
    }

    /// In an order that depends on the seed and the question alone.
    pub fn shuffled(self, seed: u64, question: &str) -> Self {
        let mut options: Vec<_> = (0..).zip(self.0).collect();
        options.sort_by_cached_key(|(at, _): &(u8, _)| hash_texts([&seed.to_le_bytes(), question.as_bytes(), &[*at]]));
        Self(options.into_iter().map(|(_, option)| option).collect())
    }

    /// The question with its options under it.
    pub fn pose(&self, question: &str) -> String {
        let options: String =
            self.0.iter().enumerate().map(|(at, (text, _))| format!("\n{}. {text}", Options::letter(at))).collect();
        format!("{question}\n{options}\n\nAnswer with the letter of the right option.")
    }

    pub fn right_letter(&self) -> String {
        self.0.iter().position(|(_, is_right)| *is_right).map(Options::letter).into_iter().collect()
    }

    pub(super) fn mark(&self, stated: &StatedAnswer) -> Option<Score> {
        let chosen = Options::new(self.0.iter().map(|(text, _)| text.as_str())).chosen_in(stated)?;
        Some(Score::of(Options::letter(chosen), self.0[chosen].1))
    }
}
