//! The subset of JSON Schema that OpenAI, Azure and Anthropic all enforce.
//!
//! Its root is an object. Objects are closed and every property is required, so an optional property becomes a
//! nullable one. Bounds and patterns move into descriptions; replies are checked against the full schema afterwards.

use serde_json::{Map, Value, json};

const MAX_PROPERTIES: usize = 100;
const MAX_LEVELS: usize = 5;
const MAX_UNIONS: usize = 16;

const BOUNDS: [&str; 12] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minItems",
    "maxItems",
    "uniqueItems",
];
const INEXPRESSIBLE: [&str; 5] = ["allOf", "not", "if", "patternProperties", "prefixItems"];

/// The portable form of a schema without references, or `None` if it has none.
pub(super) fn of(schema: &Value) -> Option<Value> {
    let mut tally = SchemaSize::default();
    let portable = tally.convert(schema, 0)?;
    let fits = portable["type"] == "object" && tally.properties <= MAX_PROPERTIES && tally.unions <= MAX_UNIONS;
    fits.then_some(portable)
}

#[derive(Default)]
struct SchemaSize {
    properties: usize,
    unions: usize,
}

impl SchemaSize {
    fn convert(&mut self, schema: &Value, levels: usize) -> Option<Value> {
        let keywords = schema.as_object()?;
        if INEXPRESSIBLE.iter().any(|keyword| keywords.contains_key(*keyword)) {
            return None;
        }
        let mut portable = match alternatives(schema) {
            Some(_) if keywords.contains_key("properties") => return None,
            Some(alternatives) => {
                self.unions += 1;
                let converted = alternatives.iter().map(|alternative| self.convert(alternative, levels));
                json!({"anyOf": converted.collect::<Option<Vec<_>>>()?})
            }
            None => self.convert_typed(schema, levels)?,
        };
        let bounds = BOUNDS.iter().filter_map(|bound| Some(format!("{bound}: {}", keywords.get(*bound)?)));
        let description: Vec<_> = schema["description"].as_str().map(String::from).into_iter().chain(bounds).collect();
        if !description.is_empty() {
            portable["description"] = description.join("; ").into();
        }
        Some(portable)
    }

    fn convert_typed(&mut self, schema: &Value, levels: usize) -> Option<Value> {
        let choices = schema.get("enum").cloned().or_else(|| Some(json!([schema.get("const")?])));
        let all_text = || choices.as_ref()?.as_array()?.iter().all(Value::is_string).then(|| json!("string"));
        let kind = schema.get("type").cloned().or_else(all_text)?;
        self.unions += usize::from(kind.is_array());
        let mut portable = json!({"type": kind});
        if let Some(choices) = choices {
            portable["enum"] = choices;
        }
        if has_type(schema, "array") {
            portable["items"] = self.convert(&schema["items"], levels)?;
        }
        if has_type(schema, "object") {
            // Closing a map would leave the model nothing to write.
            let is_map = schema["additionalProperties"].is_object();
            let properties = schema["properties"].as_object().filter(|_| !is_map && levels < MAX_LEVELS)?;
            let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.all(|name| properties.contains_key(name)).then_some(())?;
            let mut converted = Map::new();
            for (name, property) in properties {
                let mut portable = self.convert(property, levels + 1)?;
                if needs_stand_in_null(schema, name) {
                    self.unions += 1;
                    portable = json!({"anyOf": [portable, {"type": "null"}]});
                }
                converted.insert(name.clone(), portable);
            }
            self.properties += converted.len();
            portable["properties"] = converted.into();
            portable["required"] = properties.keys().cloned().collect();
            portable["additionalProperties"] = false.into();
        }
        Some(portable)
    }
}

pub(super) fn alternatives(schema: &Value) -> Option<&Vec<Value>> {
    schema.get("anyOf").or_else(|| schema.get("oneOf"))?.as_array()
}

fn lists(list: &Value, name: &str) -> bool {
    list.as_array().is_some_and(|list| list.iter().any(|entry| entry == name))
}

pub(super) fn has_type(schema: &Value, kind: &str) -> bool {
    schema["type"] == kind || lists(&schema["type"], kind)
}

fn needs_stand_in_null(object: &Value, name: &str) -> bool {
    let property = &object["properties"][name];
    let nullable = alternatives(property).into_iter().flatten().chain([property]).any(|form| has_type(form, "null"));
    !nullable && !lists(&object["required"], name)
}

/// Removes the nulls that stand for absent properties in a reply to the portable form of `schema`.
pub(super) fn drop_stand_in_nulls(schema: &Value, value: &mut Value) {
    for alternative in alternatives(schema).into_iter().flatten() {
        drop_stand_in_nulls(alternative, value);
    }
    match value {
        Value::Array(items) if schema.get("items").is_some() => {
            for item in items.iter_mut() {
                drop_stand_in_nulls(&schema["items"], item);
            }
        }
        Value::Object(fields) => fields.retain(|name, field| {
            let Some(property) = schema["properties"].get(name) else { return true };
            drop_stand_in_nulls(property, field);
            !(field.is_null() && needs_stand_in_null(schema, name))
        }),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Schema;

    fn object(property: &Value) -> Value {
        json!({"type": "object", "properties": {"a": property}, "required": ["a"]})
    }

    #[test]
    fn objects_close_and_bounds_move_into_descriptions() {
        let schema = json!({"type": "object", "required": ["z"], "properties": {
            "z": {"type": "integer", "minimum": 1, "description": "A count"},
            "a": {"oneOf": [{"const": "x"}, {"type": "array", "items": {"type": "number"}}]},
        }});
        let expected = json!({"type": "object", "properties": {
            "z": {"type": "integer", "description": "A count; minimum: 1"},
            "a": {"anyOf": [
                {"anyOf": [{"type": "string", "enum": ["x"]}, {"type": "array", "items": {"type": "number"}}]},
                {"type": "null"},
            ]},
        }, "required": ["z", "a"], "additionalProperties": false});
        // Compared as text, because the order of properties is the order the model writes them in.
        assert_eq!(of(&schema).unwrap().to_string(), expected.to_string());
    }

    #[test]
    fn what_strict_modes_cannot_say_has_no_portable_form() {
        let too_deep = (0..MAX_LEVELS).fold(json!({"type": "string"}), |inner, _| object(&inner));
        let map = json!({"type": "object", "additionalProperties": {"type": "string"}});
        assert!(of(&too_deep).is_some());
        for property in [too_deep, map, json!({}), json!(true), json!({"type": "array"}), json!({"allOf": []})] {
            assert_eq!(of(&object(&property)), None, "{property}");
        }
        assert_eq!(of(&json!({"type": "string"})), None);
    }

    #[test]
    fn a_null_for_an_optional_property_means_absent() {
        let schema = Schema::new(json!({"type": "object", "required": ["kept"], "properties": {
            "kept": {"type": ["string", "null"]}, "optional": {"type": "string"},
        }}));
        assert_eq!(schema.unwrap().conform(&json!({"kept": null, "optional": null})), Ok(json!({"kept": null})));
    }
}
