//! Final answers, and how a model is asked for one.

use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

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
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Worked {
    /// The reasoning, which may be empty.
    pub reasoning: String,
    /// The answer.
    pub answer: Answer,
}

/// The answer alone.
impl fmt::Display for Worked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.answer.fmt(f)
    }
}

/// A worked answer, and whether it was worth the work.
#[derive(Debug)]
pub struct Triaged {
    /// The answer.
    pub draft: Worked,
    /// False only if the model was asked whether the request needs working out, and said no.
    pub is_complex: bool,
}

impl Triaged {
    /// With what a reply holds beside its answer.
    pub(crate) fn new(answer: Answer, reply: &Value) -> Self {
        let reasoning = reply["reasoning"].as_str().unwrap_or_default().trim().into();
        Self { draft: Worked { reasoning, answer }, is_complex: reply["complex"] != false }
    }
}

/// The answer alone.
impl fmt::Display for Triaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.draft.fmt(f)
    }
}

/// Whether a reply works towards its answer first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Working {
    Shown,
    Omitted,
    /// Shown, and followed by whether it was needed.
    Triaged,
}

/// The schema of a reply that carries an answer. Providers want an object at the root, whatever the answer is.
pub(crate) fn envelope(answer: Option<&Schema>, working: Working) -> Schema {
    static TEXT: LazyLock<Schema> = LazyLock::new(|| Schema::trusted(json!({"type": "string", "minLength": 1})));
    let answer = answer.unwrap_or(&TEXT);
    answer
        .envelope(working)
        .get_or_init(|| {
            let mut properties = serde_json::Map::new();
            if working != Working::Omitted {
                properties.insert("reasoning".into(), json!({"type": "string"}));
            }
            properties.insert("answer".into(), answer.relocated("/properties/answer"));
            if working == Working::Triaged {
                properties.insert("complex".into(), json!({"type": "boolean"}));
            }
            let required: Vec<_> = properties.keys().cloned().collect();
            Schema::trusted(json!({
                "type": "object", "properties": properties, "required": required, "additionalProperties": false,
            }))
        })
        .clone()
}

/// Takes the answer out of a reply, or says what is wrong with it.
pub(crate) fn open_envelope(reply: &Value, schema: Option<&Schema>) -> Result<Answer, String> {
    let enclosed = reply.get("answer").ok_or_else(|| String::from("it had no `answer` field"));
    let Some(schema) = schema else {
        let text =
            enclosed.map(|value| if value.is_null() { String::new() } else { Answer(value.clone()).to_string() })?;
        return if text.trim().is_empty() { Err("its answer was empty".into()) } else { Ok(text.trim().into()) };
    };
    // Models often leave the envelope out. A lax schema fits any object, so the reply must look like an answer too.
    let declares = |name: &str| schema.as_json()["properties"].get(name).is_some();
    let mut names = reply.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    let is_envelope = names.clone().any(|name| matches!(name, "answer" | "reasoning") && !declares(name));
    let is_bare = !is_envelope && (schema.as_json().get("properties").is_none() || names.any(declares));
    let bare = || is_bare.then(|| schema.conform(reply).ok()).flatten();
    enclosed.and_then(|answer| schema.conform(answer)).or_else(|problem| bare().ok_or(problem)).map(Answer)
}
