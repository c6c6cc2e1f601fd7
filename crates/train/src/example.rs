//! One example, as tokens.

use thoughtloom_local::Tokenized;

/// A prompt with its reply or, for DPO, with the chosen reply and then the rejected one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Example {
    /// The prompt with each reply.
    pub sequences: Vec<Tokenized>,
    /// Examples of one group are never split between training and validation.
    pub(crate) group: String,
}

impl Example {
    pub(crate) fn fingerprint(&self) -> String {
        let sequences: Vec<_> = self.sequences.iter().map(|each| (&each.tokens, each.reply_start)).collect();
        serde_json::json!([self.group, sequences]).to_string()
    }
}
