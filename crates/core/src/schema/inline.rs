//! Resolving a schema's references.

use serde_json::{Map, Value};

/// References can multiply a small schema's size, so writing them out stops after this many subschemas.
const MAX_SUBSCHEMAS: usize = 5000;
const MAX_DEPTH: usize = 48;
/// Of all that references name, counted as often as it is named.
const MAX_BYTES: usize = 1 << 20;

/// Keywords that mean something only at the root, or nothing once references are written out.
const ROOT_KEYWORDS: [&str; 4] = ["$schema", "$id", "$defs", "definitions"];

/// The schemas directly inside a schema. Data such as `const` and `default` is left alone.
fn subschemas(schema: &mut Map<String, Value>) -> Vec<&mut Value> {
    let mut found = Vec::new();
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            (
                "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions",
                Value::Object(named),
            ) => {
                found.extend(named.values_mut());
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems" | "items", Value::Array(listed)) => found.extend(listed),
            (
                "items" | "additionalItems" | "unevaluatedItems" | "contains" | "not" | "if" | "then" | "else",
                single,
            )
            | ("additionalProperties" | "unevaluatedProperties" | "propertyNames", single) => found.push(single),
            _ => {}
        }
    }
    found
}

/// The schema with each reference replaced by its target, or `None` if that would not end.
pub(super) fn references(root: &Value) -> Option<Value> {
    let mut inlined = root.clone();
    write_out(&mut inlined, root, 0, &mut InlinedSize::default())?;
    Some(inlined)
}

/// Whether no reference of any kind is left, not even in a place that is not written out.
pub(super) fn is_whole(inlined: &Value) -> bool {
    let text = inlined.to_string();
    [r#""$ref":"#, r#""$dynamicRef":"#, r#""$recursiveRef":"#].iter().all(|keyword| !text.contains(keyword))
}

/// Whether the targets of its references are too large, without following theirs in turn.
pub(super) fn refers_to_too_much(root: &Value) -> bool {
    let mut bytes = 0;
    let mut pending = vec![root];
    while let Some(value) = pending.pop().filter(|_| bytes <= MAX_BYTES) {
        pending.extend(value.as_object().into_iter().flat_map(Map::values));
        pending.extend(value.as_array().into_iter().flatten());
        // A reference by an anchor or an id is taken at its worst.
        let reference = ["$ref", "$dynamicRef"].into_iter().find_map(|keyword| value[keyword].as_str());
        bytes += reference.map_or(0, |reference| target(root, reference).unwrap_or(root).to_string().len());
    }
    bytes > MAX_BYTES
}

fn target<'s>(root: &'s Value, reference: &str) -> Option<&'s Value> {
    root.pointer(reference.strip_prefix('#')?)
}

#[derive(Default)]
struct InlinedSize {
    subschemas: usize,
    bytes: usize,
}

fn write_out(schema: &mut Value, root: &Value, depth: usize, written: &mut InlinedSize) -> Option<()> {
    written.subschemas += 1;
    if depth > MAX_DEPTH || written.subschemas > MAX_SUBSCHEMAS || written.bytes > MAX_BYTES {
        return None;
    }
    let Value::Object(keywords) = schema else { return Some(()) };
    keywords.retain(|keyword, _| !ROOT_KEYWORDS.contains(&keyword.as_str()));
    if let Some(reference) = keywords.shift_remove("$ref") {
        let target = target(root, reference.as_str()?)?;
        written.bytes += target.to_string().len();
        for (keyword, value) in target.as_object()? {
            keywords.entry(keyword).or_insert_with(|| value.clone());
        }
        return write_out(schema, root, depth + 1, written);
    }
    subschemas(keywords).into_iter().try_for_each(|inner| write_out(inner, root, depth + 1, written))
}

/// The schema with its references adjusted for living at `pointer` inside another.
pub(super) fn rebased(root: &Value, pointer: &str) -> Value {
    let mut moved = root.clone();
    let mut pending = vec![&mut moved];
    while let Some(schema) = pending.pop() {
        let Value::Object(keywords) = schema else { continue };
        keywords.retain(|keyword, _| keyword != "$schema" && keyword != "$id");
        if let Some(Value::String(reference)) = keywords.get_mut("$ref")
            && (reference == "#" || reference.starts_with("#/"))
        {
            reference.insert_str(1, pointer);
        }
        pending.extend(subschemas(keywords));
    }
    moved
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn references_are_written_out_but_data_is_not_touched() {
        let schema = json!({
            "$defs": {"name": {"type": "string", "description": "general"}},
            "properties": {"$defs": {"$ref": "#/$defs/name", "description": "own"}, "b": {"const": {"$ref": "x"}}},
        });
        let expected = json!({
            "properties": {"$defs": {"description": "own", "type": "string"}, "b": {"const": {"$ref": "x"}}},
        });
        assert_eq!(references(&schema), Some(expected));
    }

    #[test]
    fn a_recursive_schema_is_rebased_instead() {
        let tree = json!({"type": "array", "items": {"$ref": "#"}});
        assert_eq!(references(&tree), None);
        assert_eq!(rebased(&tree, "/properties/answer")["items"]["$ref"], "#/properties/answer");
    }

    #[test]
    fn references_that_multiply_are_given_up() {
        let doubling = |level: usize| {
            let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
            (level.to_string(), if level < 20 { json!({"anyOf": [next, next]}) } else { json!({}) })
        };
        let definitions: Map<_, _> = (0..=20).map(doubling).collect();
        assert_eq!(references(&json!({"$ref": "#/$defs/0", "$defs": definitions})), None);
    }
}
