//! Checking values against a schema, within a bound on the work.
//!
//! References can make a small schema take time that doubles with each level, so each one that is followed is counted.

use std::cell::Cell;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Keyword, ValidationError};
use serde_json::{Map, Value, json};

use crate::text::excerpt;

/// The subschemas that one check may visit, if every reference led to the whole schema.
const MOST_WORK: usize = 50_000_000;
/// Saying why a value does not fit copies it for each branch that failed, so that is done only within this many bytes.
const MOST_BYTES_TO_EXPLAIN: usize = 4_000_000;

const COUNTER: &str = "x-count-reference";
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

thread_local! {
    /// How many more references the check on this thread may follow. `None` once it has asked for too many.
    static REFERENCES_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

#[derive(Debug)]
pub(super) struct Validator {
    compiled: jsonschema::Validator,
    objects: usize,
}

impl Validator {
    pub fn new(schema: &Value) -> Result<Self, String> {
        let mut counted = schema.clone();
        count_references(&mut counted);
        let options = jsonschema::options().with_keyword(COUNTER, |_, _, _| Ok(Box::new(ReferenceLimitKeyword)));
        let compiled = options.build(&counted).map_err(|error| describe(&error))?;
        Ok(Self { compiled, objects: count_objects(schema).max(1) })
    }

    pub fn is_valid(&self, value: &Value) -> bool {
        within((MOST_WORK / self.objects).min(2_000_000), || self.compiled.is_valid(value)).unwrap_or(false)
    }

    /// Why a value is not valid.
    pub fn explain(&self, value: &Value) -> String {
        let references = MOST_BYTES_TO_EXPLAIN / self.objects / value.to_string().len();
        let explain = || self.compiled.validate(value).err().map(|error| describe(behind_references(&error)));
        let explanation = (references > 0).then(|| within(references.min(1000), explain)).flatten().flatten();
        explanation.unwrap_or_else(|| "it does not fit the schema".into())
    }
}

/// `None` if the check needed more references.
fn within<T>(references: usize, check: impl FnOnce() -> T) -> Option<T> {
    REFERENCES_LEFT.set(Some(references));
    let result = check();
    REFERENCES_LEFT.get().map(|_| result)
}

/// Holds once the references are used up, which keeps the one beside it from being followed.
struct ReferenceLimitKeyword;

impl<'i> Keyword<'i> for ReferenceLimitKeyword {
    fn validate(&self, instance: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) { Ok(()) } else { Err(ValidationError::custom("there are references left")) }
    }

    fn is_valid(&self, _: &'i Value) -> bool {
        REFERENCES_LEFT.set(REFERENCES_LEFT.get().and_then(|left| left.checked_sub(1)));
        REFERENCES_LEFT.get().is_none()
    }
}

/// Makes each reference the second choice after a counter. They go at the end of `allOf`, so that no pointer changes its target.
fn count_references(schema: &mut Value) {
    let keywords = match schema {
        Value::Object(keywords) => keywords,
        Value::Array(items) => return items.iter_mut().for_each(count_references),
        _ => return,
    };
    for (keyword, value) in keywords.iter_mut() {
        match (keyword.as_str(), value) {
            ("const" | "enum", _) => {}
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                named.values_mut().for_each(count_references);
            }
            (_, value) => count_references(value),
        }
    }
    for keyword in REFERENCES {
        if keywords.get(keyword).is_some_and(Value::is_string)
            && keywords.get("allOf").is_none_or(Value::is_array)
            && let Some(reference) = keywords.shift_remove_entry(keyword)
            && let Value::Array(parts) = keywords.entry("allOf").or_insert(json!([]))
        {
            parts.push(json!({"anyOf": [{COUNTER: true}, Map::from_iter([reference])]}));
        }
    }
}

/// The error of the schema that a counted reference names, rather than that of the choice that counts it.
fn behind_references<'e>(error: &'e ValidationError<'e>) -> &'e ValidationError<'e> {
    if let ValidationErrorKind::AnyOf { context } = error.kind()
        && let [of_counter, of_reference] = &context[..]
        && of_counter.iter().all(|error| matches!(error.kind(), ValidationErrorKind::Custom { .. }))
        && let Some(first) = of_reference.first()
    {
        return behind_references(first);
    }
    error
}

fn describe(error: &ValidationError<'_>) -> String {
    let problem = excerpt(&error.to_string(), 300);
    match error.instance_path().as_str() {
        "" => problem,
        path => format!("at {path}, {problem}"),
    }
}

pub(super) fn count_objects(value: &Value) -> usize {
    match value {
        Value::Object(fields) => 1 + fields.values().map(count_objects).sum::<usize>(),
        Value::Array(items) => items.iter().map(count_objects).sum(),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wrong_leaf_of_a_deep_tree_is_found_within_bounds() {
        let node = json!({"$ref": "#"});
        let operation =
            |op| json!({"type": "object", "properties": {"op": {"const": op}, "left": node, "right": node}});
        let branches: Vec<_> =
            ["+", "-", "*", "/"].map(operation).into_iter().chain([json!({"type": "number"})]).collect();
        let validator = Validator::new(&json!({"anyOf": branches})).unwrap();
        let tree = |leaf: Value| (0..16).fold(leaf, |left, _| json!({"op": "/", "left": left, "right": 1}));
        assert!(validator.is_valid(&tree(json!(1))) && !validator.is_valid(&tree(json!("x"))));
        assert_eq!(validator.explain(&tree(json!("x"))), "it does not fit the schema");
    }

    #[test]
    fn references_that_double_are_not_all_followed() {
        let doubling = |level: usize| {
            let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
            (level.to_string(), if level < 60 { json!({"anyOf": [next, next]}) } else { json!({"type": "number"}) })
        };
        let definitions: Map<_, _> = (0..=60).map(doubling).collect();
        let validator = Validator::new(&json!({"$ref": "#/$defs/0", "$defs": definitions})).unwrap();
        assert!(validator.is_valid(&json!(1)) && !validator.is_valid(&json!("x")));
        assert_eq!(validator.explain(&json!("x")), "it does not fit the schema");
    }

    #[test]
    fn a_misfit_behind_a_reference_is_still_explained() {
        let schema = json!({"properties": {"a": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"type": "number"}}});
        assert_eq!(
            Validator::new(&schema).unwrap().explain(&json!({"a": "x"})),
            r#"at /a, "x" is not of type "number""#
        );
    }
}
