//! Reply schemas that depend on a strategy's settings.

use serde_json::{Value, json};
use thoughtloom_core::Schema;

pub(crate) fn schema(json: Value) -> Schema {
    Schema::new(json).expect("the strategies' schemas are valid")
}

/// An object that has all of these fields and no others.
pub(crate) fn object(fields: &[(&str, &Value)]) -> Value {
    let properties: serde_json::Map<_, _> = fields.iter().map(|&(name, field)| (name.into(), field.clone())).collect();
    let required: Vec<_> = fields.iter().map(|(name, _)| name).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// A list of one item or more.
pub(crate) fn list(item: Value, most: usize) -> Value {
    json!({"type": "array", "items": item, "minItems": 1, "maxItems": most})
}

/// A string that is not empty.
pub(crate) fn text() -> Value {
    json!({"type": "string", "minLength": 1})
}
