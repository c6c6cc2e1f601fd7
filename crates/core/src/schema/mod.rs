//! JSON Schemas for replies and answers.

mod inline;
mod portable;
mod sketch;
mod words;

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use jsonschema::Validator;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::lock;
use crate::text::excerpt;

/// A JSON Schema that a reply or an answer must fit. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Schema(Arc<Forms>);

/// The schema as written, and what is worked out from it once.
#[derive(Debug)]
struct Forms {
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
    /// It may hold 5,000 objects, or 500 if its references are recursive or nest more than 48 deep.
    pub fn new(schema: Value) -> Result<Self, SchemaError> {
        let (objects, schema) = (count_objects(&schema), Self::trusted(schema));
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
        Self(Arc::new(Forms {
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

    /// Whether a value fits.
    pub fn allows(&self, value: &Value) -> bool {
        self.validator().is_ok_and(|validator| validator.is_valid(value))
    }

    /// The value if it fits, or else what is wrong with it.
    pub(crate) fn conform(&self, value: &Value) -> Result<Value, String> {
        let validator = self.validator().map_err(|error| format!("the schema is unusable: {error}"))?;
        let Err(error) = validator.validate(value) else { return Ok(value.clone()) };
        let restored = self.without_stand_in_nulls(value);
        if validator.is_valid(&restored) { Ok(restored) } else { Err(describe(&error)) }
    }

    /// Undoes the portable form's way of leaving an optional property out.
    pub(crate) fn without_stand_in_nulls(&self, value: &Value) -> Value {
        let mut value = value.clone();
        portable::drop_stand_in_nulls(self.as_json(), &mut value);
        value
    }

    fn validator(&self) -> Result<&Validator, SchemaError> {
        let compile = || jsonschema::validator_for(&self.0.written).map_err(|error| SchemaError(describe(&error)));
        self.0.validator.get_or_init(compile).as_ref().map_err(Clone::clone)
    }
}

fn count_objects(value: &Value) -> usize {
    match value {
        Value::Object(fields) => 1 + fields.values().map(count_objects).sum::<usize>(),
        Value::Array(items) => items.iter().map(count_objects).sum(),
        _ => 0,
    }
}

fn describe(error: &jsonschema::ValidationError<'_>) -> String {
    let problem = excerpt(&error.to_string(), 300);
    match error.instance_path().as_str() {
        "" => problem,
        path => format!("at {path}, {problem}"),
    }
}

impl Serialize for Schema {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.as_json().serialize(to)
    }
}
