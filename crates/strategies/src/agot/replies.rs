//! The shapes of the replies that write layers and classify thoughts.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

/// The reply of `open`, `open-nested` and `extend`.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct Layer {
    #[serde(default)]
    pub strategy: String,
    /// Whether its thoughts are final, of which the first counts. It is asked for before the thoughts, so that a model that is done writes one.
    #[serde(default, rename = "final")]
    pub is_final: bool,
    #[serde(deserialize_with = "at_least_one")]
    pub thoughts: Vec<Proposal>,
}

/// A thought as a model writes it; also the reply of `conclude`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub(super) struct Proposal {
    pub title: String,
    /// Asked for as `question`, or small models write an answer here.
    #[serde(rename = "question", alias = "content")]
    pub content: String,
    #[serde(default)]
    pub parents: Vec<Parent>,
    #[serde(default, rename = "final")]
    pub is_final: bool,
    #[serde(default)]
    pub complex: bool,
}

impl Proposal {
    /// The final thought of a graph for which no model wrote one.
    pub fn plain_conclusion() -> Self {
        let content = "Give the answer, from whatever is known so far.";
        Self { title: "Answer".into(), content: content.into(), is_final: true, ..Self::default() }
    }
}

/// A reference to an earlier thought. The schema asks for a number, but `"thought 2"` is as clear.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub(super) struct Parent(Value);

impl Parent {
    pub fn number(&self) -> Option<usize> {
        match &self.0 {
            Value::String(text) => text.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok(),
            number => number.as_u64()?.try_into().ok(),
        }
    }
}

impl fmt::Display for Parent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The reply of `classify`.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct Classification {
    pub complex: bool,
}

pub(super) fn at_least_one<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Proposal>, D::Error> {
    let mut thoughts = Vec::<Proposal>::deserialize(from)?;
    thoughts.retain(|thought| !thought.title.trim().is_empty() || !thought.content.trim().is_empty());
    if thoughts.is_empty() { Err(serde::de::Error::custom("it had no thoughts")) } else { Ok(thoughts) }
}
