//! Replies made up from the schema that was asked for.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};
use thoughtloom_core::{Reply, Request};

/// How to fill in a schema. Each text is its field's name and a tag, which depends on the prompt and nothing else.
#[derive(Debug, Clone, Copy, Default)]
pub struct Script {
    /// The value of every `complex` field.
    pub complex: bool,
    /// The value of every `final` field.
    pub early_final: bool,
    /// Text to append to every string.
    pub suffix: &'static str,
}

impl Script {
    /// Nothing is complex and nothing is final early.
    pub const SIMPLE: Self = Self { complex: false, early_final: false, suffix: "" };
    /// Everything is complex and nothing is final early.
    pub const COMPLEX: Self = Self { complex: true, ..Self::SIMPLE };

    /// A reply to a request.
    pub fn reply_to(&self, request: &Request) -> Reply {
        Reply::new(self.reply(request.schema.as_ref().map(|schema| schema.as_json()), &request.messages))
    }

    /// JSON that fits `schema`, or plain text without one.
    pub fn reply(&self, schema: Option<&Value>, prompt: &impl Hash) -> String {
        let mut hasher = DefaultHasher::new();
        prompt.hash(&mut hasher);
        let tag = format!("{:08x}", hasher.finish() >> 32);
        schema.map_or_else(|| format!("answer {tag}"), |schema| self.fill(schema, "", &tag).to_string())
    }

    fn fill(&self, schema: &Value, name: &str, tag: &str) -> Value {
        if let Some(choice) = schema["enum"].get(0) {
            return choice.clone();
        }
        match (name, schema["type"].as_str()) {
            ("complex", _) => self.complex.into(),
            ("final", _) => self.early_final.into(),
            ("parents", _) => json!([1, 3]),
            (_, Some("object")) => {
                let properties = schema["properties"].as_object().into_iter().flatten();
                Value::Object(properties.map(|(name, field)| (name.clone(), self.fill(field, name, tag))).collect())
            }
            (_, Some("array")) => {
                (1..=3).map(|item| self.fill(&schema["items"], name, &format!("{tag}-{item}"))).collect()
            }
            (_, Some("integer" | "number")) => 42.into(),
            (_, Some("boolean")) => true.into(),
            _ => format!("{name} {tag}{}", self.suffix).into(),
        }
    }
}

/// The names of the fields that a request asks for, which tell its agent.
pub fn fields(request: &Request) -> Vec<&str> {
    let properties = request.schema.as_ref().and_then(|schema| schema.as_json()["properties"].as_object());
    properties.into_iter().flatten().map(|(name, _)| name.as_str()).collect()
}
