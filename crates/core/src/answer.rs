//! Final answers, and reading one that must fit a schema.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Schema;

/// The answer to a question: text, or JSON that fits the question's schema.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Answer(Value);

impl Answer {
    /// The answer as JSON. Text is a JSON string.
    pub fn as_json(&self) -> &Value {
        &self.0
    }
}

impl From<Value> for Answer {
    fn from(value: Value) -> Self {
        Self(value)
    }
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl From<&str> for Answer {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

/// Text as it is; anything else as JSON.
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Value::String(text) => f.write_str(text),
            value => value.fmt(f),
        }
    }
}

/// An answer with the reasoning that led to it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Worked {
    /// The reasoning, which may be empty.
    pub reasoning: String,
    /// The answer.
    pub answer: Answer,
    /// The geometric mean of its tokens' probabilities, if the prompt [asked](crate::Prompt::with_confidence) and the model gives them.
    pub confidence: Option<f64>,
}

impl Worked {
    /// One with no confidence.
    pub fn new(reasoning: impl Into<String>, answer: impl Into<Answer>) -> Self {
        Self { reasoning: reasoning.into(), answer: answer.into(), confidence: None }
    }
}

/// The answer alone.
impl fmt::Display for Worked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.answer.fmt(f)
    }
}

/// A worked answer, and whether it was worth the work.
#[derive(Debug)]
pub struct ClassifiedDraft {
    /// The answer.
    pub draft: Worked,
    /// False if the model replied without marking an answer, as it would to a greeting.
    pub is_complex: bool,
}

/// The answer alone.
impl fmt::Display for ClassifiedDraft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.draft.fmt(f)
    }
}

/// Takes the answer out of a reply to [`Schema::envelope`], or says what is wrong with it.
pub(crate) fn open_envelope(reply: &Value, schema: &Schema) -> Result<Answer, String> {
    let problem = match reply.get("answer").map(|answer| schema.conform(answer)) {
        Some(Ok(answer)) => return Ok(Answer(answer)),
        Some(Err(problem)) => problem,
        None => "it had no `answer` field".into(),
    };
    // Models often leave the envelope out. A lax schema fits any object, so the reply must look like an answer too.
    let declares = |name: &str| schema.as_json()["properties"].get(name).is_some();
    let mut names = reply.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    let is_envelope = reply.get("answer").is_some() && !declares("answer");
    let looks_like_an_answer = schema.as_json().get("properties").is_none() || names.any(declares);
    if is_envelope || !looks_like_an_answer {
        return Err(problem);
    }
    schema.conform(reply).map(Answer).map_err(|_| problem)
}

/// The JSON that is all of a text, with or without a fence.
pub(crate) fn json_in(text: &str) -> Option<Value> {
    serde_json::from_str(text.trim_start_matches("```json").trim_matches('`')).ok()
}

/// The number, string or list that a text holds as JSON, if it fits.
pub(crate) fn bare_value(text: &str, schema: &Schema) -> Option<Answer> {
    let value = json_in(text).filter(|value| !value.is_object())?;
    schema.conform(&value).ok().map(Answer)
}

/// The value that an answer in prose plainly spells, if it fits. That saves the call that would restate it.
pub(crate) fn spelled_by(text: &str, schema: &Schema) -> Option<Answer> {
    let word = text.trim_end_matches('.');
    let spelled = match json_in(word) {
        Some(object) if object.is_object() => return open_envelope(&object, schema).ok(),
        // JSON would round an integer this long.
        Some(Value::Number(_)) if word.len() > 18 => return None,
        Some(value) => value,
        None if word.eq_ignore_ascii_case("yes") => true.into(),
        None if word.eq_ignore_ascii_case("no") => false.into(),
        None => Value::Null,
    };
    let mut choices = schema.as_json()["enum"].as_array().into_iter().flatten();
    let choice = || choices.find(|choice| choice.as_str() == Some(word)).cloned();
    Some(spelled)
        .filter(|value| !value.is_null())
        .and_then(|value| schema.conform(&value).ok())
        .or_else(choice)
        .map(Answer)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_plain_spelling_saves_the_call_that_restates_an_answer() {
        for (schema, text, expected) in [
            (json!({"type": "integer"}), "-42.", Some(json!(-42))),
            (json!({"type": "integer"}), "42 apples", None),
            (json!({"type": "number"}), "15511210043330985984000000", None),
            (json!({"type": "boolean"}), "No.", Some(json!(false))),
            (json!({"enum": ["yes", "no"]}), "no", Some(json!("no"))),
            (json!({"type": ["string", "null"]}), "It is Paris, I think", None),
            (json!({"type": "object", "required": ["a"]}), r#"{"a": 1}"#, Some(json!({"a": 1}))),
        ] {
            assert_eq!(spelled_by(text, &Schema::trusted(schema)), expected.map(Answer), "{text}");
        }
    }
}
