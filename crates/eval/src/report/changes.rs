//! The tables that compare a run with its baseline.

use serde_json::{Map, Value, json};
use thoughtloom_core::text::{excerpt, thousands};

use super::baseline::{Change, ChangedItem};
use super::section::Section;
use super::tables::{Table, note_on_interval, percent, points, probability, table};

/// The JSON lists every changed item.
const MOST_LISTED: usize = 20;

pub(super) fn against_baseline(section: &Section) -> Table {
    let compared: Vec<_> = section.arms.iter().filter_map(|arm| Some((&arm.label, arm.baseline.as_ref()?))).collect();
    let listed = table(
        "Against the baseline",
        &compared,
        &[
            ("strategy", &|(label, _)| Some((*label).clone())),
            ("items", &|(_, change)| Some(thousands(change.items as u64))),
            ("before", &|(_, change)| Some(percent(change.before))),
            ("now", &|(_, change)| Some(percent(change.after))),
            ("worse", &|(_, change)| Some(thousands(change.counts().0 as u64))),
            ("better", &|(_, change)| Some(thousands(change.counts().1 as u64))),
            ("difference", &|(_, change)| Some(points(change.difference))),
            ("95% interval", &|(_, change)| Some(change.interval.map(points).join(" to "))),
            ("corrected p", &|(_, change)| Some(probability(change.corrected_p))),
        ],
    );
    let note =
        compared.iter().find_map(|(_, change)| note_on_interval(change.interval, change.corrected_p, compared.len()));
    Table { note, ..listed }
}

pub(super) fn changed_items(label: &str, Change { changed, .. }: &Change) -> Table {
    let shown = &changed[..changed.len().min(MOST_LISTED)];
    let listed = table(
        &format!("Items that changed for {label}"),
        shown,
        &[
            ("item", &|item: &ChangedItem| Some(excerpt(&item.item, 30))),
            ("before", &|item| Some(format!("{:.2}", item.before))),
            ("now", &|item| Some(format!("{:.2}", item.after))),
            ("answer before", &|item| {
                Some(differing_part(item.answer_before.as_deref()?, item.answer_after.as_deref()))
            }),
            ("answer now", &|item| Some(differing_part(item.answer_after.as_deref()?, item.answer_before.as_deref()))),
        ],
    );
    let note = (changed.len() > shown.len()).then(|| format!("The report's JSON lists all {}.", changed.len()));
    Table { note, ..listed.linking("item", shown.iter().map(|item| json!({"item": item.item}))) }
}

/// Of a record, the fields that the other answer does not share.
fn differing_part(answer: &str, other: Option<&str>) -> String {
    let record = |text| serde_json::from_str::<Map<String, Value>>(text).ok();
    let Some((ours, theirs)) = record(answer).zip(other.and_then(record)) else { return excerpt(answer, 44) };
    let fields = ours.iter().filter(|&(field, value)| theirs.get(field) != Some(value));
    excerpt(&fields.map(|(field, value)| format!("{field}: {value}")).collect::<Vec<_>>().join(", "), 44)
}
