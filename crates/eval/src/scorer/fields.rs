//! Records, scored on each field that the reference has.

use serde_json::{Map, Value, json};
use thoughtloom_answers::{Reference, object_in, without_thinking};
use thoughtloom_core::Answer;
use thoughtloom_core::text::excerpt;

use crate::item::Item;
use crate::score::Score;

/// One for each field that every reference has.
pub(super) fn metrics(scorer: &str, items: &[Item]) -> Result<Vec<String>, String> {
    let mut shared: Option<Vec<String>> = None;
    for item in items {
        let record = reference_of(item).filter(|record| !record.is_empty());
        let record = record.ok_or_else(|| format!("the answer of item {:?} is not a JSON object", item.id))?;
        shared.get_or_insert_with(|| record.keys().cloned().collect()).retain(|field| record.contains_key(field));
    }
    Ok(shared.iter().flatten().map(|field| metric(scorer, field)).collect())
}

/// The share of the reference's fields that are right. The answer's other fields do not count.
pub(super) fn score(scorer: &str, item: &Item, answer: &Answer) -> Score {
    let given = answer.as_json().as_object().cloned().or_else(|| object_in(without_thinking(&answer.to_string())));
    let (Some(given), Some(right)) = (given, reference_of(item)) else { return Score::unparsed() };
    let given_for = |field: &str| given.get(field).unwrap_or(&Value::Null);
    let wrong: Vec<_> = right.iter().filter(|(field, right)| !is_same(given_for(field), right)).collect();

    let mut score = Score::credit(1.0 - wrong.len() as f64 / right.len() as f64);
    for field in right.keys() {
        score = score.with_metric(metric(scorer, field), f64::from(wrong.iter().all(|(name, _)| *name != field)));
    }
    let shown = |value: &Value| excerpt(&value.to_string(), 80);
    let faults =
        wrong.iter().map(|(field, right)| format!("{field} is {}, not {}", shown(given_for(field)), shown(right)));
    score.feedback = faults.reduce(|earlier, next| earlier + "; " + &next);
    score.extracted(right.keys().map(|field| (field.clone(), given_for(field).clone())).collect::<Value>())
}

/// Metrics are stored in a list that commas part.
fn metric(scorer: &str, field: &str) -> String {
    format!("{scorer}.{}", field.replace(',', " "))
}

fn reference_of(item: &Item) -> Option<Map<String, Value>> {
    serde_json::from_str(&item.reference).ok()
}

/// A table has one empty cell for null, no text and no members.
fn is_same(given: &Value, right: &Value) -> bool {
    let is_empty = |value: &Value| [Value::Null, json!(""), json!([])].contains(value);
    if is_empty(given) || is_empty(right) {
        return is_empty(given) && is_empty(right);
    }
    let mark = Reference::new(json!({"field": right})).mark("", &json!({"field": given}).to_string());
    mark.is_some_and(|mark| mark.is_right)
}
