//! Which labels are taken for which.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::Serialize;
use serde_json::{Map, Value};
use thoughtloom_answers::Reference;
use thoughtloom_runner::{Grade, Result, RunFile};

use super::results::{self, ItemResult};

/// With more different right answers than this, they are not labels.
const MOST_LABELS: usize = 12;
const LONGEST_LABEL: usize = 40;

/// A confusion matrix, of whole answers or of one field.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct Confusion {
    pub field: Option<String>,
    pub labels: Vec<String>,
    /// For each right label, how often each label was given, and last how often none of them was.
    pub counts: Vec<Vec<u64>>,
}

/// For each right label, how often each text was given. `None` once the right answers are seen not to be labels.
type Tally = Option<BTreeMap<String, BTreeMap<String, u64>>>;

impl Confusion {
    /// One for an arm's answers, or for each of their fields, where the right ones are a few labels that recur.
    pub fn of(file: &RunFile, arm: i64) -> Result<Vec<Self>> {
        let mut tallies = BTreeMap::<Option<String>, Tally>::new();
        results::visit(file, arm, |result| {
            for (field, right, given) in pairs(&result).into_iter().filter(|_| result.grade.is_some()) {
                let tally = tallies.entry(field).or_insert_with(|| Some(BTreeMap::new()));
                let is_label = right.len() <= LONGEST_LABEL && !result.has_task;
                if let Some(counts) = tally {
                    *counts.entry(right).or_default().entry(given).or_default() += 1;
                }
                tally.take_if(|counts| counts.len() > MOST_LABELS || !is_label);
            }
            let is_hopeless = !tallies.is_empty() && tallies.values().all(Option::is_none);
            if is_hopeless { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(tallies.into_iter().filter_map(|(field, tally)| Self::from_tally(field, &tally?)).collect())
    }

    fn from_tally(field: Option<String>, tally: &BTreeMap<String, BTreeMap<String, u64>>) -> Option<Self> {
        let labels: Vec<_> = tally.keys().cloned().collect();
        let place_of = |given: &str| {
            let is_meant = |label: &String| Reference::new(label).mark("", given).is_some_and(|mark| mark.is_right);
            labels.iter().position(|label| label == given).or_else(|| labels.iter().position(is_meant))
        };
        let row = |given: &BTreeMap<String, u64>| {
            let mut counts = vec![0; labels.len() + 1];
            for (text, count) in given {
                counts[place_of(text).unwrap_or(labels.len())] += count;
            }
            counts
        };
        let counts: Vec<Vec<_>> = tally.values().map(row).collect();
        let do_recur = counts.iter().flatten().sum::<u64>() >= 2 * labels.len() as u64;
        (labels.len() > 1 && do_recur).then_some(Self { field, labels, counts })
    }
}

/// The field, the right label and the given one: for each field of a record, or once for any other answer.
fn pairs(result: &ItemResult) -> Vec<(Option<String>, String, String)> {
    let answer = result.answer.as_deref().unwrap_or_default();
    let record = |text| serde_json::from_str::<Map<String, Value>>(text).ok();
    let Some(right) = record(&result.reference) else {
        let given = if result.grade == Some(Grade::Correct) { &result.reference } else { answer };
        return vec![(None, result.reference.clone(), given.into())];
    };
    let given = record(answer).unwrap_or_default();
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let pair = |(field, value): (&String, _)| {
        (Some(field.clone()), text(value), given.get(field).map(text).unwrap_or_default())
    };
    right.iter().map(pair).collect()
}
