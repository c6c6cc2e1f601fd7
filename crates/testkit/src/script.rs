//! Replies made up from the schema or the form that was asked for.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};
use thoughtloom_core::{Message, Reply, Request};

/// How to fill in a schema. Each text is its field's name and a tag, which depends on the prompt and nothing else.
#[derive(Debug, Clone, Copy, Default)]
pub struct Script {
    /// The value of every `complex` field, and whether a request needs working out.
    pub complex: bool,
    /// The value of every `final` field, and whether a review finds nothing to change.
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
        let prompt: Vec<_> = request.messages.iter().map(Message::text).collect();
        Reply::new(self.reply(request.schema.as_ref().map(|schema| schema.as_json()), &prompt.join("\n")))
    }

    /// JSON that fits `schema`. Without one it is prose, which ends in an answer of the form that `prompt` asks for.
    pub fn reply(&self, schema: Option<&Value>, prompt: &str) -> String {
        let mut hasher = DefaultHasher::new();
        prompt.hash(&mut hasher);
        self.tagged_reply(schema, prompt, &format!("{:08x}", hasher.finish() >> 32))
    }

    /// The same, with one tag for every prompt.
    pub fn untagged_reply(&self, schema: Option<&Value>, prompt: &str) -> String {
        self.tagged_reply(schema, prompt, "0")
    }

    fn tagged_reply(&self, schema: Option<&Value>, prompt: &str, tag: &str) -> String {
        if let Some(schema) = schema {
            return self.fill(schema, "", tag).to_string();
        }
        let is_small_talk = prompt.contains("small talk") && !self.complex;
        let form = prompt.rsplit_once("The answer must be ").map_or("", |(_, form)| form);
        let answer = match form {
            _ if form.starts_with("yes or no") => {
                let is_review = prompt.contains("Review the latest attempt");
                if is_review && !self.early_final { "no".into() } else { "yes".into() }
            }
            _ if form.starts_with("a number from 0 to 10") => "10".into(),
            _ if form.starts_with("a number") || form.starts_with("a whole number") => "42".into(),
            _ => format!("answer {tag}{}", self.suffix),
        };
        if asks_for_reasoning(prompt) && !is_small_talk {
            format!("reasoning {tag}{}\nFinal answer: {answer}", self.suffix)
        } else {
            answer
        }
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

/// Whether a prompt asks for reasoning that ends in an answer.
pub fn asks_for_reasoning(prompt: &str) -> bool {
    prompt.contains("Final answer:") && !prompt.contains("Do not show any steps")
}

/// The names of the fields that a request asks for, which tell its agent.
pub fn fields(request: &Request) -> Vec<&str> {
    let properties = request.schema.as_ref().and_then(|schema| schema.as_json()["properties"].as_object());
    properties.into_iter().flatten().map(|(name, _)| name.as_str()).collect()
}
