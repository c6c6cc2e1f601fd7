//! Scoring each reply that a schema allows, where there are only a few.

use serde_json::Value;

const MOST_CHOICES: usize = 8;

/// Every reply, spelled as constrained decoding would, if the schema is one field with a few possible values.
pub(crate) fn replies(schema: &Value) -> Option<Vec<String>> {
    let fields = schema["properties"].as_object().filter(|fields| fields.len() == 1)?;
    let (name, field) = fields.iter().next()?;
    let values = field["enum"].as_array().filter(|values| (1..=MOST_CHOICES).contains(&values.len()))?;
    Some(values.iter().map(|value| format!("{{{}: {value}}}", Value::from(name.as_str()))).collect())
}

pub(crate) fn log_probability(logits: &[f32], token: usize) -> f32 {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let total: f32 = logits.iter().map(|logit| (logit - highest).exp()).sum();
    logits[token] - highest - total.ln()
}

/// What the model expected before one token of a reply that it was given.
#[derive(Debug, Clone)]
pub struct TokenPrediction {
    /// The token that came.
    pub token: u32,
    /// One for each token of the vocabulary.
    pub logits: Vec<f32>,
}

impl TokenPrediction {
    /// Of the token that came.
    pub fn log_probability(&self) -> f32 {
        log_probability(&self.logits, self.token as usize)
    }
}
