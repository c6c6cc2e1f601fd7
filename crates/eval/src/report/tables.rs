//! The report's tables, which each format lays out in its own way.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use thoughtloom_core::Usage;
use thoughtloom_core::text::{dollars, thousands};

use super::changes::{against_baseline, changed_items};
use super::confusion::Confusion;
use super::section::{Comparison, Section};
use super::stats::ALPHA;
use super::summary::{Slice, Summary};

/// Graph sizes are grouped into at most this many ranges.
const SIZE_RANGES: usize = 8;

#[derive(Default)]
pub(super) struct Table {
    pub title: String,
    pub header: Vec<String>,
    /// The first cell of each names it.
    pub rows: Vec<Vec<Cell>>,
    /// Whether it has a column for each arm, and so may be too wide for a terminal.
    pub is_breakdown: bool,
    /// Whether a terminal leaves it out.
    pub is_detail: bool,
    /// What a reader might otherwise take for a mistake.
    pub note: Option<String>,
}

pub(super) struct Cell {
    pub text: String,
    /// From 0 to 1, in a heat map.
    pub heat: Option<f64>,
    /// The filter under which the page lists the questions behind it.
    pub filter: Option<Value>,
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), heat: None, filter: None }
    }
}

/// A share as `12.5%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(super) fn points(difference: f64) -> String {
    format!("{:+.1}", 100.0 * difference)
}

/// The tables that have anything to show.
pub(super) fn of(section: &Section) -> Vec<Table> {
    let arms: Vec<_> = section.ranking().into_iter().map(|arm| &section.arms[arm]).collect();
    let mut tables = vec![
        scores(&arms),
        costs(&arms),
        confidences(&arms),
        comparisons("Paired differences, in points", section, &section.against_the_best()),
        comparisons("At equal cost", section, &section.at_equal_cost()),
        breakdown("task", section, |arm| arm.tasks.clone(), |task| json!({"column": "task", "is": task})),
        breakdown("split", section, |arm| arm.splits.clone(), |split| json!({"column": "split", "is": split})),
        by_size(section),
    ];
    for column in section.arms.iter().flat_map(|arm| arm.columns.keys()).collect::<BTreeSet<_>>() {
        let slices = |arm: &Summary| arm.columns.get(column).cloned().unwrap_or_default();
        tables.push(breakdown(column, section, slices, |value| json!({"column": column, "is": value})));
    }
    for (rank, arm) in arms.iter().enumerate() {
        let is_detail = rank > 0 || section.has_baseline;
        tables.extend(arm.confusion.iter().map(|matrix| Table { is_detail, ..confusion(&arm.label, matrix) }));
    }
    tables.push(against_baseline(section));
    tables.extend(arms.iter().filter_map(|arm| Some(changed_items(&arm.label, arm.baseline.as_ref()?))));
    tables.retain(|table| table.rows.len() > usize::from(table.is_breakdown));
    tables
}

/// A heading, and the cell for an item.
pub(super) type Column<'a, T> = (&'a str, &'a dyn Fn(&T) -> Option<String>);

/// A table with a row for each item. A column in which every cell is `None` is left out.
pub(super) fn table<T>(title: &str, items: &[T], columns: &[Column<'_, T>]) -> Table {
    let filled: Vec<_> = columns.iter().filter(|(_, cell)| items.iter().any(|item| cell(item).is_some())).collect();
    Table {
        title: title.into(),
        header: filled.iter().map(|(name, _)| (*name).into()).collect(),
        rows: items
            .iter()
            .map(|item| filled.iter().map(|(_, cell)| cell(item).unwrap_or("-".into()).into()).collect())
            .collect(),
        ..Table::default()
    }
}

impl Table {
    /// Links the cells under a heading to their questions, each row by its own filter.
    pub fn linking(mut self, heading: &str, filters: impl Iterator<Item = Value>) -> Self {
        if let Some(column) = self.header.iter().position(|name| name == heading) {
            for (row, filter) in self.rows.iter_mut().zip(filters) {
                row[column].filter = Some(filter);
            }
        }
        self
    }
}

fn scores(arms: &[&Summary]) -> Table {
    let primary = arms.first().map_or("", |arm| &arm.primary_metric);
    let others = |arm: &&Summary| {
        let others = arm
            .metrics
            .iter()
            .filter(|(name, _)| *name != primary)
            .map(|(name, &score)| format!("{name} {}", percent(score)));
        Some(others.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    };
    let k = arms.iter().filter_map(|arm| Some(arm.pass.last()?.k)).min().unwrap_or(0);
    let pass = |arm: &Summary| arm.pass.iter().find(|rates| rates.k == k).copied();
    let if_any = |count: u64| (count > 0).then(|| thousands(count));
    table(
        "Scores",
        arms,
        &[
            ("strategy", &|arm| Some(arm.label.clone())),
            (primary, &|arm| Some(percent(arm.score()))),
            ("95% interval", &|arm| Some(format!("{:.1} to {:.1}", 100.0 * arm.interval[0], 100.0 * arm.interval[1]))),
            ("also", &others),
            (&format!("pass@{k}"), &|arm| Some(percent(pass(arm)?.any))),
            (&format!("pass^{k}"), &|arm| Some(percent(pass(arm)?.all))),
            ("constant guess", &|arm| (arm.constant_guess > 0.0).then(|| percent(arm.constant_guess))),
            ("tools", &|arm| arm.has_tools.then(|| "yes".into())),
            ("items", &|arm| Some(thousands(arm.items))),
            ("correct", &|arm| Some(thousands(arm.correct))),
            ("wrong", &|arm| Some(thousands(arm.wrong))),
            ("unparsed", &|arm| if_any(arm.unparsed)),
            ("truncated", &|arm| if_any(arm.truncated)),
            ("failed", &|arm| if_any(arm.failed)),
            ("cut short", &|arm| if_any(arm.cut_short.values().sum())),
            ("pending", &|arm| if_any(arm.pending)),
        ],
    )
}

fn costs(arms: &[&Summary]) -> Table {
    let arms: Vec<_> = arms.iter().copied().filter(|arm| arm.usage.calls + arm.judge_usage.calls > 0).collect();
    let tokens = |arm: &Summary, total: u64| Some(thousands(arm.per_item(total as f64).round() as u64));
    let money = |arm: &Summary, usage: Usage| usage.cost.map_or("unknown".into(), |cost| dollars(arm.per_item(cost)));
    let judged = |arm: &&Summary| {
        Some(format!("{} tokens, {}", tokens(arm, arm.judge_usage.total_tokens())?, money(arm, arm.judge_usage)))
    };
    let seconds = |ms: u64| Some(format!("{:.2} s", ms as f64 / 1000.0));
    table(
        "For each item",
        &arms,
        &[
            ("strategy", &|arm| Some(arm.label.clone())),
            ("calls", &|arm| Some(format!("{:.1}", arm.per_item(arm.usage.calls as f64)))),
            ("tool calls", &|arm| arm.has_tools.then(|| format!("{:.1}", arm.per_item(arm.tool_calls as f64)))),
            ("tokens in", &|arm| tokens(arm, arm.usage.input_tokens)),
            ("out", &|arm| tokens(arm, arm.usage.output_tokens)),
            ("cost", &|arm| Some(money(arm, arm.usage))),
            ("median time", &|arm| seconds(arm.median_ms)),
            ("95th percentile", &|arm| seconds(arm.p95_ms)),
            ("thoughts", &|arm| Some(format!("{:.1}", arm.nodes_per_item))),
            ("complex", &|arm| arm.complex_share.map(percent)),
            ("the judge, apart", &|arm| judged(arm).filter(|_| arm.judge_usage.calls > 0)),
        ],
    )
}

/// A row for each threshold of each arm that states a confidence.
fn confidences(arms: &[&Summary]) -> Table {
    let mut rows = Vec::new();
    for arm in arms {
        let Some(calibration) = &arm.confidence else { continue };
        rows.extend(calibration.abstaining.iter().map(|threshold| (&arm.label, calibration.auroc, threshold)));
    }
    table(
        "Answering only when confident",
        &rows,
        &[
            ("strategy", &|(label, ..)| Some((*label).clone())),
            ("confidence at least", &|(.., threshold)| Some(format!("{:.1}", threshold.confidence))),
            ("answers", &|(.., threshold)| Some(percent(threshold.answered))),
            ("accuracy", &|(.., threshold)| Some(percent(threshold.accuracy))),
            ("AUROC", &|(_, auroc, _)| auroc.map(|auroc| format!("{auroc:.2}"))),
        ],
    )
}

fn comparisons(title: &str, section: &Section, pairs: &[Comparison]) -> Table {
    let count = section.comparisons.len();
    let note = pairs.iter().find_map(|pair| note_on_interval(pair.difference.interval, pair.corrected_p, count));
    let listed = table(
        title,
        pairs,
        &[
            ("strategy", &|pair| Some(section.arms[pair.arms[0]].label.clone())),
            ("against", &|pair| Some(section.arms[pair.arms[1]].label.clone())),
            ("which spends", &|pair| section.spend_ratio(pair).map(|ratio| format!("{ratio:.2}×"))),
            ("items", &|pair| Some(thousands(pair.items as u64))),
            ("difference", &|pair| Some(points(pair.difference.mean))),
            ("95% interval", &|pair| Some(pair.difference.interval.map(points).join(" to "))),
            ("corrected p", &|pair| Some(probability(pair.corrected_p))),
            ("shown", &|pair| Some(if pair.is_shown() { "yes" } else { "no" }.into())),
        ],
    );
    Table {
        note,
        ..listed.linking("difference", pairs.iter().map(|pair| json!({"arm": pair.arms[0], "against": pair.arms[1]})))
    }
}

/// Says why, if an interval seems to contradict the test of one of `count` pairs.
pub(super) fn note_on_interval([low, high]: [f64; 2], corrected_p: f64, count: usize) -> Option<String> {
    match (low * high > 0.0, corrected_p < ALPHA) {
        (true, false) if count > 1 => Some(format!(
            "Each interval is for its pair alone. The test allows for all {count} pairs, and so asks for more."
        )),
        (true, false) => {
            Some("An interval that only just leaves out 0 may disagree with the test, which decides.".into())
        }
        (false, true) => {
            Some("On few items the interval is cautious, and may take in 0 where the test shows a difference.".into())
        }
        _ => None,
    }
}

pub(super) fn probability(p: f64) -> String {
    if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") }
}

/// A row for each right label, and a column for each that was given.
fn confusion(label: &str, Confusion { field, labels, counts }: &Confusion) -> Table {
    let shown = labels.len() + usize::from(counts.iter().any(|row| row[labels.len()] > 0));
    let row = |(right, counts): (&String, &Vec<u64>)| {
        let total = counts.iter().sum::<u64>() as f64;
        let cell = |&count: &u64| Cell { heat: Some(count as f64 / total), ..thousands(count).into() };
        [right.as_str().into()].into_iter().chain(counts[..shown].iter().map(cell)).collect()
    };
    let given = labels.iter().map(String::as_str).chain(["other"]).take(shown);
    Table {
        title: format!("What {label} answers{}", field.iter().map(|field| format!(" for {field}")).collect::<String>()),
        header: ["when it is"].into_iter().chain(given).map(String::from).collect(),
        rows: labels.iter().zip(counts).map(row).collect(),
        is_breakdown: true,
        ..Table::default()
    }
}

/// A heat map, with a row for each key and a column for each arm.
fn breakdown<K: Ord + ToString>(
    what: &str,
    section: &Section,
    slices: impl Fn(&Summary) -> BTreeMap<K, Slice>,
    filter: impl Fn(&K) -> Value,
) -> Table {
    let arms: Vec<_> = section.arms.iter().filter(|arm| arm.items > 0).collect();
    let columns: Vec<_> = arms.iter().map(|arm| slices(arm)).collect();
    let row = |key: &K| {
        let slices = columns.iter().map(|column| column.get(key));
        let items = slices.clone().flatten().map(|slice| slice.items).max().unwrap_or(0);
        let cell =
            |slice: &Slice| Cell { text: percent(slice.score), heat: Some(slice.score), filter: Some(filter(key)) };
        let cells = slices.map(|slice| slice.map_or("-".into(), cell));
        [key.to_string().into(), thousands(items).into()].into_iter().chain(cells).collect()
    };
    Table {
        title: format!("By {what}"),
        header: [what.into(), "items".into()].into_iter().chain(arms.iter().map(|arm| arm.label.clone())).collect(),
        rows: columns.iter().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>().into_iter().map(row).collect(),
        is_breakdown: true,
        ..Table::default()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Sizes(u32, u32);

impl std::fmt::Display for Sizes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0 == self.1 { write!(f, "{} vertices", self.0) } else { write!(f, "{} to {} vertices", self.0, self.1) }
    }
}

fn by_size(section: &Section) -> Table {
    let sizes = Vec::from_iter(section.arms.iter().flat_map(|arm| arm.sizes.keys().copied()).collect::<BTreeSet<_>>());
    let slices = |arm: &Summary| {
        let mut ranges = BTreeMap::<_, Slice>::new();
        for range in sizes.chunks(sizes.len().div_ceil(SIZE_RANGES).max(1)) {
            let least = range[0];
            let most = range[range.len() - 1];
            for (_, &slice) in arm.sizes.range(least..=most) {
                ranges.entry(Sizes(least, most)).or_default().add(slice);
            }
        }
        ranges
    };
    breakdown("graph size", section, slices, |Sizes(least, most)| json!({"least": least, "most": most}))
}
