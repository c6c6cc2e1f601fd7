//! A run beside an earlier one: which items changed, and whether the score has really dropped.

use std::collections::HashMap;

use serde::Serialize;
use thoughtloom_core::text::plural;
use thoughtloom_hints::Hint;
use thoughtloom_runner::{Result, RunError, RunFile};

use super::results::{self, ItemResult};
use super::runs::Report;
use super::stats::{self, ALPHA, Difference};
use super::summary::{ItemIndex, Summary};
use super::tables::{percent, points};
use crate::remark;

/// Some of an arm's dataset, strategy, representation, model and prompt.
type Sign = fn(&Summary) -> [Option<&str>; 5];

/// What makes two arms the same one, from the surest sign to the loosest.
const SAMENESS: [Sign; 5] = [
    |arm| {
        [
            Some(&arm.dataset),
            Some(&arm.strategy),
            arm.representation.as_deref(),
            arm.model.as_deref(),
            arm.prompt.as_deref(),
        ]
    },
    |arm| [Some(&arm.dataset), Some(&arm.strategy), arm.representation.as_deref(), arm.model.as_deref(), None],
    |arm| [Some(&arm.dataset), Some(&arm.strategy), arm.representation.as_deref(), None, arm.prompt.as_deref()],
    |arm| [Some(&arm.dataset), None, None, None, None],
    |_| [None; 5],
];

/// An arm beside its counterpart in the baseline. Its fields are those of the report's JSON.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Change {
    /// Those that both have answered.
    pub items: usize,
    /// The scores on those items.
    pub before: f64,
    pub after: f64,
    pub difference: f64,
    pub interval: [f64; 2],
    pub p: f64,
    pub corrected_p: f64,
    pub regression: bool,
    /// From the largest drop to the largest gain.
    pub changed: Vec<ChangedItem>,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct ChangedItem {
    pub item: String,
    pub question: String,
    pub reference: String,
    pub before: f64,
    pub after: f64,
    pub answer_before: Option<String>,
    pub answer_after: Option<String>,
}

impl Report {
    /// Compares each arm with its counterpart in an earlier run. It is an error if nothing can be compared.
    pub fn baseline(mut self, baseline: &RunFile) -> Result<Self> {
        remark::for_report(baseline)?;
        let old = Summary::read_all(baseline, 0, &mut self.items)?;
        let new: Vec<_> = self.arms().collect();
        let mut changes = Vec::new();
        for (arm, counterpart) in new.iter().zip(counterparts(&new, &old)) {
            let Some(counterpart) = counterpart else {
                changes.push(None);
                continue;
            };
            if counterpart.primary_metric != arm.primary_metric {
                let (before, now) = (&counterpart.primary_metric, &arm.primary_metric);
                let problem =
                    format!("it is scored by {before}, and not by {now}; score it again with `thoughtloom score`");
                return Err(RunError::in_file(baseline.path(), problem));
            }
            let before = results::all(baseline, counterpart.origin.arm)?;
            let after = results::all(&self.files[arm.origin.file], arm.origin.arm)?;
            changes.push(Change::between([counterpart, arm], [&before, &after], &self.items));
        }
        if changes.iter().all(Option::is_none) {
            let problem = "none of its arms is like one of the new run's, with the same questions and right answers";
            return Err(RunError::in_file(baseline.path(), format_args!("{problem}; pass another {}", Hint::Baseline)));
        }

        let corrected = stats::holm(&changes.iter().flatten().map(|change| change.p).collect::<Vec<_>>());
        for (change, corrected_p) in changes.iter_mut().flatten().zip(corrected) {
            change.corrected_p = corrected_p;
            change.regression = change.difference < 0.0 && corrected_p < ALPHA;
        }
        for (arm, change) in self.sections.iter_mut().flat_map(|section| &mut section.arms).zip(changes) {
            arm.baseline = change;
        }
        for section in &mut self.sections {
            section.has_baseline = true;
        }
        Ok(self)
    }

    /// Whether an arm's score has dropped from the baseline's by more than chance explains.
    pub fn has_regression(&self) -> bool {
        self.arms().filter_map(|arm| arm.baseline.as_ref()).any(|change| change.regression)
    }
}

/// Two arms are paired by the surest sign that no other arm of either run shares.
fn counterparts<'a>(new: &[&Summary], old: &'a [Summary]) -> Vec<Option<&'a Summary>> {
    let counterpart = |arm: &&Summary| {
        SAMENESS.iter().enumerate().find_map(|(looseness, sign)| {
            let is_alone = looseness == 0 || new.iter().filter(|other| sign(other) == sign(arm)).count() == 1;
            let mut alike = old.iter().filter(|other| sign(other) == sign(arm));
            alike.next().filter(|_| is_alone && alike.next().is_none())
        })
    };
    new.iter().map(counterpart).collect()
}

impl Change {
    /// `None` if they share no item.
    fn between([old, new]: [&Summary; 2], [before, after]: [&[ItemResult]; 2], items: &ItemIndex) -> Option<Self> {
        let clusters = Some(items.in_clusters(new.differences_from(old))).filter(|clusters| !clusters.is_empty())?;
        let Difference { mean: difference, interval, p, .. } = Difference::new(&clusters);
        let earlier: HashMap<_, _> =
            by_item(before).map(|(first, score)| ((&first.item, first.fingerprint), (first, score))).collect();
        let shared =
            by_item(after).filter_map(|(now, score)| Some((earlier.get(&(&now.item, now.fingerprint))?, now, score)));
        let mut changed: Vec<_> = shared
            .map(|(&(then, before), now, after)| ChangedItem {
                item: now.item.clone(),
                question: now.question.clone(),
                reference: now.reference.clone(),
                before,
                after,
                answer_before: then.answer.clone(),
                answer_after: now.answer.clone(),
            })
            .collect();
        let items = changed.len();
        let mean = |score: fn(&ChangedItem) -> f64| changed.iter().map(score).sum::<f64>() / items as f64;
        let (before, after) = (mean(|item| item.before), mean(|item| item.after));
        changed.retain(|item| (item.after - item.before).abs() > 1e-9);
        changed.sort_by(|a, b| (a.after - a.before).total_cmp(&(b.after - b.before)));
        Some(Self { items, before, after, difference, interval, p, corrected_p: p, regression: false, changed })
    }

    /// How many items got worse, and how many better.
    pub fn counts(&self) -> (usize, usize) {
        let worse = self.changed.iter().filter(|item| item.after < item.before).count();
        (worse, self.changed.len() - worse)
    }

    /// What it comes to, for the arm with this label.
    pub fn sentence(&self, label: &str) -> String {
        let [before, after] = [self.before, self.after].map(percent);
        let facts = format!(
            "from {before} to {after} on {} ({} points)",
            plural(self.items as u64, "item"),
            points(self.difference)
        );
        match (self.regression, self.corrected_p < ALPHA) {
            (true, _) => format!("Regression: {label} fell {facts}."),
            (false, true) => format!("No regression: {label} rose {facts}."),
            (false, false) if self.changed.is_empty() => {
                format!("No regression: {label} scores {after}, as before, on every item that it shares.")
            }
            (false, false) => format!("No regression shown: {label} went {facts}, which could be chance."),
        }
    }
}

/// Each item's first result, and its mean score over its repeats.
fn by_item(results: &[ItemResult]) -> impl Iterator<Item = (&ItemResult, f64)> {
    results.chunk_by(|a, b| a.item == b.item).filter_map(|repeats| {
        let scored: Vec<_> = repeats.iter().filter(|result| result.grade.is_some()).collect();
        Some((*scored.first()?, scored.iter().map(|result| result.score).sum::<f64>() / scored.len() as f64))
    })
}
