//! What a dataset's results come to, in plain words.

use std::collections::BTreeSet;

use serde::Serialize;
use thoughtloom_core::text::{plural, thousands};
use thoughtloom_runner::CacheHitStats;

use super::section::{Comparison, Section};
use super::summary::Summary;
use super::tables::{percent, points};
use crate::remark::RescoreCounts;

/// A difference below a point is taken for none, and the items needed are then those for this one.
const DIFFERENCE_WORTH_FINDING: f64 = 0.05;

#[derive(Debug, Serialize)]
pub(super) struct Verdict {
    pub dataset: String,
    pub text: String,
    /// The label of the cheapest arm that is shown to be within the margin of the best, which may be the best itself.
    pub recommended: Option<String>,
    /// Whether it was chosen over an arm that may yet prove better, or as good for less.
    pub provisional: bool,
    pub margin: f64,
    /// Results that have been marked again by a newer scorer.
    pub remarked: u64,
    pub replayed: CacheHitStats,
    /// To tell the best arm from the next, if the choice is provisional.
    pub items_needed: Option<u64>,
    #[serde(skip)]
    pub choice: Option<usize>,
}

impl Verdict {
    pub fn of(section: &Section) -> Self {
        let mut verdict = Self {
            dataset: section.dataset.clone(),
            text: String::new(),
            recommended: None,
            provisional: false,
            margin: section.margin,
            remarked: section.remarked.iter().map(|count| count.results).sum(),
            replayed: section.replays.clone(),
            items_needed: None,
            choice: None,
        };
        let Some(best) = section.best().filter(|_| section.arms.iter().any(|arm| arm.score() > 0.0)) else {
            let mut sentences = vec!["Nothing has been answered rightly, so there is no winner.".into()];
            sentences.extend(provenance(section));
            return Self { text: sentences.join(" "), ..verdict };
        };
        let label = |arm: usize| section.arms[arm].label.as_str();
        let leader = &section.arms[best];
        let (beaten, tied): (Vec<_>, Vec<_>) =
            section.against_the_best().into_iter().partition(|pair| pair.is_shown() && pair.difference.mean > 0.0);
        let names = |pairs: &[Comparison]| list(&pairs.iter().map(|pair| label(pair.arms[1])).collect::<Vec<_>>());
        // No difference shown is not the same as shown to be close: on few items, a far worse arm passes the first test.
        let is_close = |pair: &&Comparison| pair.difference.interval[1] <= section.margin;
        // An arm that is cheap because it failed is no bargain.
        let contenders = tied.iter().filter(is_close).map(|pair| pair.arms[1]);
        let contenders = contenders.filter(|&arm| 2 * section.arms[arm].failed < section.arms[arm].items);
        let choice = contenders
            .fold(best, |cheapest, arm| if section.spend(arm) < section.spend(cheapest) { arm } else { cheapest });

        let score = percent(leader.score());
        let spend = |arm| section.show_spend(section.spend(arm));
        let mut sentences = vec![match (&beaten[..], &tied[..]) {
            ([], []) => format!("{} scores {score}, and there is nothing to compare it with.", leader.label),
            ([next, ..], []) => {
                let lead = points(next.difference.mean);
                let next = next.arms[1];
                format!(
                    "{} wins at {score}: {lead} points on the next, {}, for {} an item against {}.",
                    leader.label,
                    label(next),
                    spend(best),
                    spend(next)
                )
            }
            ([], [next, ..]) if section.arms[next.arms[1]].score() == leader.score() => {
                format!("No difference shown: {} and {} tie at {score}.", leader.label, label(next.arms[1]))
            }
            ([], _) => format!("No difference shown: {} leads at {score}, but that could be chance.", leader.label),
            _ => format!(
                "{} scores {score} and beats {}, with no difference shown from {}.",
                leader.label,
                names(&beaten),
                names(&tied)
            ),
        }];
        let margin = format!("{} points", (section.margin * 1e4).round() / 100.0);
        if choice != best {
            sentences.push(format!(
                "Take {}: it is shown to be within {margin} of {}, for {} an item against {}.",
                label(choice),
                leader.label,
                spend(choice),
                spend(best)
            ));
        } else if let Some(closest) = tied.first() {
            let size =
                Some(closest.difference.mean.abs()).filter(|&size| size >= 0.01).unwrap_or(DIFFERENCE_WORTH_FINDING);
            let needed = round_up(
                closest.difference.items_needed(size, section.comparisons.len()).max(closest.items as f64 + 1.0),
            );
            let about = thousands(needed);
            let other = label(closest.arms[1]);
            sentences.push(format!(
                "About {about} items would be needed to show a difference of {:.1} points from {other}.",
                100.0 * size
            ));
            let has_cheaper = tied.iter().any(|pair| section.spend(pair.arms[1]) < section.spend(best));
            let reason = if has_cheaper {
                format!(": nothing cheaper is shown to be within {margin} of it")
            } else {
                String::new()
            };
            sentences.push(format!("The provisional choice is {}, at {} an item{reason}.", leader.label, spend(best)));
            verdict.provisional = true;
            verdict.items_needed = Some(needed);
        }
        sentences.extend(caveats(section, best));
        sentences.extend(provenance(section));
        Self { text: sentences.join(" "), recommended: Some(label(choice).into()), choice: Some(choice), ..verdict }
    }
}

fn caveats(section: &Section, best: usize) -> impl Iterator<Item = String> {
    let leader = &section.arms[best];
    let rival = section.at_equal_cost().into_iter().find(|pair| pair.arms[0] == best).map(|pair| {
        let outcome = if pair.is_shown() { "beats" } else { "is not shown to beat" };
        format!("At equal cost, {} {outcome} {}.", leader.label, section.arms[pair.arms[1]].label)
    });
    let is_at_chance = leader.constant_guess > 0.0 && leader.interval[0] <= leader.constant_guess;
    let [failed, pending] = [
        section.arms.iter().map(|arm| arm.failed).sum::<u64>(),
        section.arms.iter().map(|arm| arm.pending.saturating_sub(arm.outages)).sum(),
    ];
    let is_mostly_cut = |arm: &&Summary| 2 * arm.cut_short.values().sum::<u64>() > arm.items;
    let mostly_cut: Vec<_> = section.arms.iter().filter(is_mostly_cut).collect();
    let stops: BTreeSet<_> = mostly_cut.iter().flat_map(|arm| arm.cut_short.keys().map(String::as_str)).collect();
    let names: Vec<_> = mostly_cut.iter().map(|arm| arm.label.as_str()).collect();
    let items_differ = section
        .comparisons
        .iter()
        .any(|pair| pair.arms.iter().any(|&arm| section.arms[arm].scores.len() != pair.items));
    let caveats = [
        rival,
        (!names.is_empty()).then(|| {
            format!(
                "Most runs of {} were cut short ({}), so they are not the whole method.",
                list(&names),
                Vec::from_iter(stops).join(", ")
            )
        }),
        items_differ.then(|| "Not all have answered the same items, so go by the paired differences.".into()),
        is_at_chance.then(|| {
            format!("Nothing is shown to beat a constant guess, which scores {}.", percent(leader.constant_guess))
        }),
        (failed > 0).then(|| format!("The scores count {} as 0.", plural(failed, "failed item"))),
        (pending > 0).then(|| format!("The run is unfinished, with {} to come.", plural(pending, "result"))),
    ];
    caveats.into_iter().flatten()
}

/// Where the results are not simply the model's replies of today under today's scorer.
fn provenance(section: &Section) -> impl Iterator<Item = String> {
    let total = |part: fn(&RescoreCounts) -> u64| section.remarked.iter().map(part).sum::<u64>();
    let [results, changed, outdated] =
        [total(|count| count.results), total(|count| count.changed), total(|count| count.outdated)];
    let done = format!("A newer scorer has marked {} again, and changed {changed}.", plural(results, "stored answer"));
    let left = format!(
        "An older scorer's marks stand for {}; unless a judge gave them, the same `eval` command marks them again with no calls.",
        plural(outdated, "answer")
    );
    let outages = section.arms.iter().map(|arm| arm.outages).sum();
    let incomplete =
        format!("The run is incomplete: an outage left {} unanswered, and out of the scores.", plural(outages, "item"));
    let replayed = section.replays.oldest.as_ref().map(|oldest| {
        format!("The run replayed {} from the cache, the oldest from {oldest}.", plural(section.replays.calls, "call"))
    });
    [(outages > 0).then_some(incomplete), replayed, (results > 0).then_some(done), (outdated > 0).then_some(left)]
        .into_iter()
        .flatten()
}

/// To two significant digits.
fn round_up(count: f64) -> u64 {
    let step = 10_f64.powf((count.log10().floor() - 1.0).max(0.0));
    ((count / step).ceil() * step) as u64
}

fn list(names: &[&str]) -> String {
    match names {
        [first, second, _, _, _, ..] => format!("{first}, {second} and {} others", names.len() - 2),
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => names.concat(),
    }
}
