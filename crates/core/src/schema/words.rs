//! Telling a model in plain words what an answer must hold, so that its reasoning finds all of it.

use serde_json::Value;

use super::portable::{alternatives, has_type};

/// Deeper parts are left to the call that gets the whole schema.
const DEEPEST: usize = 4;

/// `None` if the schema asks for nothing but text.
pub(super) fn sentence(schema: &Value) -> Option<String> {
    phrase(schema, 0).map(|phrase| format!("The answer must be {phrase}."))
}

fn phrase(schema: &Value, depth: usize) -> Option<String> {
    if depth > DEEPEST {
        return None;
    }
    let form = form(schema, depth);
    match (form, schema["description"].as_str().map(|description| description.trim_end_matches('.'))) {
        (Some(form), Some(description)) => Some(format!("{form}: {description}")),
        (form, description) => form.or(description.map(String::from)),
    }
}

fn form(schema: &Value, depth: usize) -> Option<String> {
    let inner = |schema: &Value| phrase(schema, depth + 1);
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    if let Some(value) = schema.get("const") {
        return Some(plain(value));
    }
    if let Some(choices) = schema["enum"].as_array() {
        return Some(format!("one of {}", choices.iter().map(plain).collect::<Vec<_>>().join(", ")));
    }
    if let Some(alternatives) = alternatives(schema) {
        return alternatives.iter().filter_map(inner).reduce(|all, next| format!("{all}, or {next}"));
    }
    if let Some(fields) = schema["properties"].as_object() {
        let field =
            |(name, field): (&String, &Value)| inner(field).map_or(name.clone(), |what| format!("{name} ({what})"));
        return Some(format!("a statement of {}", fields.iter().map(field).collect::<Vec<_>>().join("; ")));
    }
    let range = match (&schema["minimum"], &schema["maximum"]) {
        (Value::Number(least), Value::Number(most)) => format!(" from {least} to {most}"),
        _ => String::new(),
    };
    let list = || inner(&schema["items"]).map_or("a list".into(), |item| format!("a list, each item {item}"));
    match ["array", "integer", "number", "boolean"].into_iter().find(|kind| has_type(schema, kind))? {
        "array" => Some(list()),
        "integer" => Some(format!("a whole number{range}")),
        "number" => Some(format!("a number{range}")),
        _ => Some("yes or no".into()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_field_is_named_with_what_it_holds() {
        let schema = json!({"type": "object", "properties": {
            "name": {"type": "string"},
            "age": {"type": ["integer", "null"], "description": "In years."},
            "tags": {"type": "array", "items": {"enum": ["a", "b"]}},
        }});
        let expected = "a statement of name; age (a whole number: In years); tags (a list, each item one of a, b)";
        assert_eq!(sentence(&schema).unwrap(), format!("The answer must be {expected}."));
        assert_eq!(sentence(&json!({"type": "string"})), None);
    }
}
