//! Telling a model a schema in few tokens.

use serde_json::Value;

use super::portable::{alternatives, has_type};

/// A paragraph that asks for a reply of this shape.
pub(super) fn paragraph(schema: &Value) -> String {
    match outline(schema) {
        Some(outline) => format!("Reply with one JSON object of this form: {outline}"),
        None => format!("Reply with one JSON object that fits this JSON Schema: {schema}"),
    }
}

/// The shape as a type, such as `{"steps": [string]}`, or `None` if that would leave a constraint out.
pub(crate) fn outline(schema: &Value) -> Option<String> {
    let outlined = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "type" | "properties" | "required" | "items" | "enum" | "const" | "anyOf" | "oneOf" => true,
        "title" | "description" | "default" | "minItems" | "maxItems" => true,
        "additionalProperties" => value == false,
        // What schemars writes for unsigned integers, and what stands for "not empty".
        "format" => has_type(schema, "integer") || has_type(schema, "number"),
        "minimum" => value == 0,
        "minLength" => value == 1,
        _ => false,
    };
    if !schema.as_object()?.iter().all(outlined) {
        return None;
    }
    let forms: Vec<String> = if let Some(value) = schema.get("const") {
        vec![value.to_string()]
    } else if let Some(choices) = schema["enum"].as_array() {
        choices.iter().map(Value::to_string).collect()
    } else if let Some(alternatives) = alternatives(schema) {
        alternatives.iter().map(outline).collect::<Option<_>>()?
    } else {
        let kinds = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
        kinds.iter().map(|kind| outline_as(schema, kind.as_str()?)).collect::<Option<_>>()?
    };
    let comment = schema["description"].as_str().map(|description| format!(" /* {description} */"));
    Some(forms.join(" | ") + &comment.unwrap_or_default())
}

fn outline_as(schema: &Value, kind: &str) -> Option<String> {
    Some(match kind {
        "object" => {
            let field = |(name, field)| Some(format!("{}: {}", Value::from(String::as_str(name)), outline(field)?));
            let fields: Option<Vec<_>> = schema["properties"].as_object()?.iter().map(field).collect();
            format!("{{{}}}", fields?.join(", "))
        }
        "array" => {
            let count = match (schema["minItems"].as_u64(), schema["maxItems"].as_u64()) {
                (None, None) => String::new(),
                (Some(least), None) => format!(" /* {least} or more */"),
                (least, Some(most)) => format!(" /* {} to {most} */", least.unwrap_or(0)),
            };
            format!("[{}]{count}", outline(&schema["items"])?)
        }
        scalar => scalar.into(),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_plain_schema_reads_as_a_type() {
        let schema = json!({"type": "object", "properties": {
            "tags": {"type": "array", "items": {"enum": ["a", "b"]}, "maxItems": 2},
            "age": {"type": ["integer", "null"], "description": "In years"},
        }});
        let expected = r#"{"tags": ["a" | "b"] /* 0 to 2 */, "age": integer | null /* In years */}"#;
        assert_eq!(outline(&schema).unwrap(), expected);
    }

    #[test]
    fn a_constraint_is_never_left_out() {
        let schema = json!({"type": "object", "properties": {"code": {"type": "string", "pattern": "^[A-Z]+$"}}});
        assert!(paragraph(&schema).ends_with(&schema.to_string()));
    }
}
