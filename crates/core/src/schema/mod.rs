//! JSON Schemas for replies and answers.

mod inline;
mod portable;
mod sketch;
mod validator;
mod words;

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

pub(crate) use self::sketch::outline;
use self::validator::{Validator, count_objects};
use crate::lock;

/// A JSON Schema that a reply or an answer must fit. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Schema(Arc<SchemaVariants>);

/// The schema as written, and what is worked out from it once.
#[derive(Debug)]
struct SchemaVariants {
    written: Value,
    /// Without references, which several servers get wrong; `None` for a recursive schema.
    inlined: Option<Value>,
    portable: OnceLock<Option<Value>>,
    sketch: OnceLock<Arc<str>>,
    validator: OnceLock<Result<Validator, SchemaError>>,
    envelope: OnceLock<Schema>,
}

/// JSON that is not a usable JSON Schema.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SchemaError(String);

impl Schema {
    /// Checks a schema. Its references must point inside it: nothing is fetched.
    ///
    /// It may hold 5,000 objects, or 500 if its references are recursive or nest more than 48 deep. All that its references
    /// name may come to 1 MiB.
    pub fn new(schema: Value) -> Result<Self, SchemaError> {
        if inline::refers_to_too_much(&schema) {
            return Err(SchemaError(
                "with its references written out, it is larger than the limit of 1 MiB; simplify it".into(),
            ));
        }
        let objects = count_objects(&schema);
        let schema = Self::trusted(schema);
        // The validator follows references on the stack.
        let limit = if schema.0.inlined.as_ref().is_some_and(inline::is_whole) { 5000 } else { 500 };
        if objects > limit {
            return Err(SchemaError(format!(
                "it holds {objects} objects, and the limit is 5,000, or 500 if it is recursive; simplify it"
            )));
        }
        schema.validator()?;
        Ok(schema)
    }

    /// The schema of a Rust type.
    pub fn of<T: JsonSchema + 'static>() -> Self {
        static KNOWN: LazyLock<Mutex<HashMap<TypeId, Schema>>> = LazyLock::new(Mutex::default);
        let generate = || Self::trusted(schemars::schema_for!(T).to_value());
        lock(&KNOWN).entry(TypeId::of::<T>()).or_insert_with(generate).clone()
    }

    /// The schema as JSON, with its references written out unless it is recursive.
    pub fn as_json(&self) -> &Value {
        self.0.inlined.as_ref().unwrap_or(&self.0.written)
    }

    pub(crate) fn portable(&self) -> Option<&Value> {
        self.0.portable.get_or_init(|| portable::of(self.0.inlined.as_ref()?)).as_ref()
    }

    pub(crate) fn trusted(written: Value) -> Self {
        Self(Arc::new(SchemaVariants {
            inlined: inline::references(&written),
            written,
            portable: OnceLock::new(),
            sketch: OnceLock::new(),
            validator: OnceLock::new(),
            envelope: OnceLock::new(),
        }))
    }

    /// A paragraph that tells a model this shape, since many servers enforce a schema without showing it.
    pub(crate) fn sketch(&self) -> Arc<str> {
        self.0.sketch.get_or_init(|| sketch::paragraph(self.as_json()).into()).clone()
    }

    /// A sentence that tells a model what an answer must hold, without a word of JSON.
    pub(crate) fn in_words(&self) -> Option<String> {
        words::sentence(self.as_json())
    }

    /// Whether its values can be written in a word or a number.
    pub(crate) fn is_scalar(&self) -> bool {
        let schema = self.as_json();
        schema["enum"].is_array() || matches!(schema["type"].as_str(), Some("integer" | "number" | "boolean"))
    }

    /// The schema of a reply that carries such an answer. Providers want an object at the root, whatever the answer is.
    pub(crate) fn envelope(&self) -> Self {
        let enclose = || {
            let answer =
                self.0.inlined.clone().unwrap_or_else(|| inline::rebased(&self.0.written, "/properties/answer"));
            Self::trusted(json!({
                "type": "object", "properties": {"answer": answer}, "required": ["answer"], "additionalProperties": false,
            }))
        };
        self.0.envelope.get_or_init(enclose).clone()
    }

    /// A schema for an object, fit to stand inside another. A recursive one would break there, so it then allows all objects.
    #[doc(hidden)]
    pub fn embeddable(schema: &Value) -> Value {
        // Making a schema writes its references out, unless they are recursive.
        let inlined = Self::new(schema.clone()).map(|schema| schema.as_json().clone()).unwrap_or_default();
        let has_references = inlined.to_string().contains("\"$ref\"");
        let Some(mut keywords) = inlined.as_object().filter(|_| !has_references).cloned() else {
            return serde_json::json!({"type": "object"});
        };
        keywords.retain(|keyword, _| !keyword.starts_with('$'));
        keywords.into()
    }

    /// Whether a value fits.
    pub fn allows(&self, value: &Value) -> bool {
        self.validator().is_ok_and(|validator| validator.is_valid(value))
    }

    /// The value if it fits, or else what is wrong with it.
    pub(crate) fn conform(&self, value: &Value) -> Result<Value, String> {
        let validator = self.validator().map_err(|error| format!("the schema is unusable: {error}"))?;
        if validator.is_valid(value) {
            return Ok(value.clone());
        }
        let mut restored = self.without_stand_in_nulls(value);
        restore_capitals(self.as_json(), &mut restored);
        if validator.is_valid(&restored) { Ok(restored) } else { Err(validator.explain(value)) }
    }

    /// Undoes the portable form's way of leaving an optional property out.
    pub(crate) fn without_stand_in_nulls(&self, value: &Value) -> Value {
        let mut value = value.clone();
        portable::drop_stand_in_nulls(self.as_json(), &mut value);
        value
    }

    fn validator(&self) -> Result<&Validator, SchemaError> {
        let compile = || Validator::new(&self.0.written).map_err(SchemaError);
        self.0.validator.get_or_init(compile).as_ref().map_err(Clone::clone)
    }
}

/// Some providers change the capitals of an enum's value, even while they enforce the schema.
fn restore_capitals(schema: &Value, value: &mut Value) {
    for alternative in portable::alternatives(schema).into_iter().flatten() {
        restore_capitals(alternative, value);
    }
    match value {
        Value::String(text) => {
            let choices = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
            if let [only] =
                choices.filter(|choice| choice.to_lowercase() == text.to_lowercase()).collect::<Vec<_>>()[..]
            {
                *text = only.into();
            }
        }
        Value::Array(items) if schema["items"].is_object() => {
            for item in items.iter_mut() {
                restore_capitals(&schema["items"], item);
            }
        }
        Value::Object(fields) if schema["properties"].is_object() => {
            for (name, field) in fields.iter_mut() {
                restore_capitals(&schema["properties"][name], field);
            }
        }
        _ => {}
    }
}

impl Serialize for Schema {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.as_json().serialize(to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_may_not_multiply_a_schemas_bytes() {
        let repeating = |count: usize, definition: Value| {
            let properties: serde_json::Map<_, _> =
                (0..count).map(|at| (at.to_string(), json!({"$ref": "#/$defs/d"}))).collect();
            Schema::new(json!({"properties": properties, "$defs": {"d": definition}}))
        };
        for schema in [
            repeating(2000, json!({"description": "a".repeat(9000)})),
            repeating(200, json!({"enum": Vec::from_iter(0..5000)})),
        ] {
            assert!(schema.unwrap_err().0.contains("1 MiB"));
        }
        assert!(repeating(200, json!({"enum": Vec::from_iter(0..50)})).is_ok());
    }

    #[test]
    fn a_choice_in_other_capitals_is_taken_if_it_is_clear() {
        let schema = Schema::new(json!({"properties": {"state": {"enum": ["Needs review", "mW", "MW"]}}})).unwrap();
        assert_eq!(schema.conform(&json!({"state": "Needs Review"})), Ok(json!({"state": "Needs review"})));
        assert!(schema.conform(&json!({"state": "mw"})).is_err());
    }
}
