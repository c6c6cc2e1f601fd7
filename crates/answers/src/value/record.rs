//! JSON objects, which are compared field by field.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use super::collection::{Collection, Form};
use super::{Parser, TypedValue, Value};
use crate::markup;

#[derive(Debug, Clone)]
pub(crate) struct Record(BTreeMap<String, Value>);

impl Record {
    pub fn matches(&self, other: &Self) -> bool {
        self.agreement(other) == 1.0
    }

    /// The share of the fields of either that are the same in both.
    pub fn agreement(&self, other: &Self) -> f64 {
        let shared: Vec<_> = self.0.iter().filter_map(|(name, ours)| Some((ours, other.0.get(name)?))).collect();
        let agreeing = shared.iter().filter(|(ours, theirs)| ours.matches(theirs)).count();
        match self.0.len() + other.0.len() - shared.len() {
            0 => 1.0,
            fields => agreeing as f64 / fields as f64,
        }
    }
}

impl Parser {
    /// A string in JSON is read as any answer is, so `"12.50"` is the number.
    pub fn json(self, json: &Json) -> Value {
        let typed = match json {
            Json::String(text) => {
                let is_quoted = crate::pattern!(r"\A[0-9]+\.[0-9]+\z").is_match(text);
                return Value { is_quoted, ..self.parse(&markup::plain(text)) };
            }
            Json::Array(items) => TypedValue::Collection(Collection {
                form: Form::List,
                items: items.iter().map(|item| self.json(item)).collect(),
            }),
            Json::Object(fields) => TypedValue::Record(Record(
                fields.iter().map(|(name, field)| (name.clone(), self.json(field))).collect(),
            )),
            scalar => return self.parse(&scalar.to_string()),
        };
        Value::new(&json.to_string(), typed)
    }
}

/// The object that a text ends with: in its last fenced block, or else between its outermost braces.
pub fn object_in(text: &str) -> Option<Map<String, Json>> {
    let between_braces = |text: &str| serde_json::from_str(text.get(text.find('{')?..=text.rfind('}')?)?).ok();
    let after_label = || crate::pattern!(r"(?i)answer\W{0,3}:").split(text).last();
    between_braces(text)
        .or_else(|| between_braces(text.rsplit("```").nth(1)?))
        .or_else(|| between_braces(after_label()?))
}
