//! Answers that are nothing but brackets, which any other scorer would take for punctuation or Markdown.

use thoughtloom_core::pattern;

use super::result::Score;

/// Marks the brackets that a reply ends with. It is read as it came, since `>` also opens a quotation.
pub(super) fn mark(reply: &str, reference: &str) -> Option<Score> {
    let ending = pattern!(r#"([()\[\]{}<>][()\[\]{}<> ]*)[\s.`*"']*\z"#).captures(reply)?;
    let said = ending[1].trim();
    Some(Score::of(said, said.replace(' ', "") == reference.replace(' ', "")))
}
