//! One dataset's arms, compared with each other.

use serde::Serialize;
use thoughtloom_core::text::{dollars, thousands};
use thoughtloom_runner::CacheHitStats;

use super::stats::{self, ALPHA, Difference};
use super::summary::{ItemIndex, Summary};
use crate::remark::RescoreCounts;

/// How much worse a cheaper way may be, unless the user says.
pub const DEFAULT_MARGIN: f64 = 0.05;

#[derive(Debug)]
pub(super) struct Section {
    pub dataset: String,
    pub arms: Vec<Summary>,
    /// Every pair of arms that share items, the one with the higher score first.
    pub comparisons: Vec<Comparison>,
    /// Whether spend is in dollars, rather than in tokens.
    pub is_priced: bool,
    /// How far below the best arm a cheaper one may be, and still be recommended.
    pub margin: f64,
    /// One for each file.
    pub remarked: Vec<RescoreCounts>,
    /// Of the files that its arms are in.
    pub replays: CacheHitStats,
    pub has_baseline: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Comparison {
    pub arms: [usize; 2],
    pub items: usize,
    pub difference: Difference,
    pub corrected_p: f64,
}

impl Comparison {
    pub fn is_shown(&self) -> bool {
        self.corrected_p < ALPHA
    }

    /// The same comparison, with this arm first.
    pub fn led_by(&self, arm: usize) -> Self {
        let mut turned = self.clone();
        if self.arms[0] != arm {
            let [low, high] = self.difference.interval;
            turned.difference.mean = 0.0 - self.difference.mean;
            turned.difference.interval = [-high, -low];
            turned.arms.reverse();
        }
        turned
    }
}

/// A comparison, as the report's JSON has it.
#[derive(Serialize)]
pub(super) struct ComparisonJson<'a> {
    dataset: &'a str,
    first: &'a str,
    second: &'a str,
    items: usize,
    difference: f64,
    interval: [f64; 2],
    p: f64,
    corrected_p: f64,
    significant: bool,
    /// The second's spend as a share of the first's.
    spend_ratio: Option<f64>,
}

impl Section {
    pub fn new(mut arms: Vec<Summary>, file_names: &[String], items: &ItemIndex) -> Self {
        label(&mut arms, file_names);
        let pairs = (0..arms.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let mut comparisons: Vec<_> = pairs.filter_map(|pair| compare(&arms, pair, items)).collect();
        let corrected = stats::holm(&comparisons.iter().map(|comparison| comparison.difference.p).collect::<Vec<_>>());
        for (comparison, corrected_p) in comparisons.iter_mut().zip(corrected) {
            comparison.corrected_p = corrected_p;
        }
        let is_priced =
            arms.iter().all(|arm| arm.usage.cost.is_some()) && arms.iter().any(|arm| arm.usage.cost > Some(0.0));
        Self {
            dataset: arms[0].dataset.clone(),
            arms,
            comparisons,
            is_priced,
            margin: DEFAULT_MARGIN,
            remarked: Vec::new(),
            replays: CacheHitStats::default(),
            has_baseline: false,
        }
    }

    /// What an arm spends on an item.
    pub fn spend(&self, arm: usize) -> f64 {
        let usage = self.arms[arm].usage;
        self.arms[arm].per_item(usage.cost.filter(|_| self.is_priced).unwrap_or(usage.total_tokens() as f64))
    }

    pub fn show_spend(&self, spend: f64) -> String {
        if self.is_priced { dollars(spend) } else { format!("{} tokens", thousands(spend.round() as u64)) }
    }

    /// The arms that have results, from the highest score down. Of equals, the cheaper leads.
    pub fn ranking(&self) -> Vec<usize> {
        let mut ranking: Vec<_> = (0..self.arms.len()).filter(|&arm| self.arms[arm].items > 0).collect();
        ranking.sort_by(|&a, &b| {
            self.arms[b].score().total_cmp(&self.arms[a].score()).then(self.spend(a).total_cmp(&self.spend(b)))
        });
        ranking
    }

    /// The arm that the fewest others are shown to beat, and then the one that leads most on the items that it shares.
    pub fn best(&self) -> Option<usize> {
        let standing = |arm: usize| {
            let pairs = self.comparisons.iter().filter(|pair| pair.arms.contains(&arm)).map(|pair| pair.led_by(arm));
            let defeats = pairs.clone().filter(|pair| pair.is_shown() && pair.difference.mean < 0.0).count();
            // A lead on the few items that an outage spared is no ground for a choice.
            let is_mostly_unanswered = self.arms[arm].outages > self.arms[arm].items;
            (defeats, is_mostly_unanswered, (pairs.map(|pair| pair.difference.mean).sum::<f64>() * -1e9).round() as i64)
        };
        self.ranking().into_iter().min_by_key(|&arm| standing(arm))
    }

    pub fn between(&self, first: usize, second: usize) -> Option<Comparison> {
        let is_of_both = |comparison: &&Comparison| [[first, second], [second, first]].contains(&comparison.arms);
        self.comparisons.iter().find(is_of_both).map(|comparison| comparison.led_by(first))
    }

    /// The best arm against each other one, the closest first.
    pub fn against_the_best(&self) -> Vec<Comparison> {
        let mut pairs: Vec<_> =
            self.ranking().into_iter().filter_map(|other| self.between(self.best()?, other)).collect();
        pairs.sort_by(|a, b| a.difference.mean.total_cmp(&b.difference.mean));
        pairs
    }

    /// Each arm against its rival of equal cost.
    pub fn at_equal_cost(&self) -> Vec<Comparison> {
        let rival = |arm: &Summary| {
            self.arms
                .iter()
                .position(|other| other.origin.file == arm.origin.file && Some(other.origin.arm) == arm.origin.rival)
        };
        self.arms.iter().enumerate().filter_map(|(at, arm)| self.between(at, rival(arm)?)).collect()
    }

    /// A sentence on each arm beside the baseline, if there is one.
    pub fn against_baseline(&self) -> Vec<String> {
        let sentence = |arm: &Summary| match &arm.baseline {
            Some(change) => change.sentence(&arm.label),
            None => format!("The baseline has nothing to compare {} with.", arm.label),
        };
        self.arms.iter().filter(|_| self.has_baseline).map(sentence).collect()
    }

    pub fn spend_ratio(&self, comparison: &Comparison) -> Option<f64> {
        Some(self.spend(comparison.arms[1]) / self.spend(comparison.arms[0])).filter(|ratio| ratio.is_finite())
    }

    pub fn for_json(&self, comparison: &Comparison) -> ComparisonJson<'_> {
        let Comparison { arms: [first, second], items, difference, corrected_p } = *comparison;
        ComparisonJson {
            dataset: &self.dataset,
            first: &self.arms[first].label,
            second: &self.arms[second].label,
            items,
            difference: difference.mean,
            interval: difference.interval,
            p: difference.p,
            corrected_p,
            significant: comparison.is_shown(),
            spend_ratio: self.spend_ratio(comparison),
        }
    }
}

fn compare(arms: &[Summary], pair: [usize; 2], items: &ItemIndex) -> Option<Comparison> {
    let differences = arms[pair[0]].differences_from(&arms[pair[1]]);
    let clusters = Some(items.in_clusters(differences)).filter(|clusters| !clusters.is_empty())?;
    let items = clusters.iter().map(|cluster| cluster.size as usize).sum();
    let comparison = Comparison { arms: pair, items, difference: Difference::new(&clusters), corrected_p: 1.0 };
    Some(comparison.led_by(pair[usize::from(comparison.difference.mean < 0.0)]))
}

/// Names each arm by its strategy, and by as much else as tells it from the others.
fn label(arms: &mut [Summary], file_names: &[String]) {
    let differ = |part: fn(&Summary) -> &Option<String>| arms.iter().any(|arm| part(arm) != part(&arms[0]));
    let models_differ = differ(|arm| &arm.model);
    let forms_differ = differ(|arm| &arm.representation);
    let prompts_differ = differ(|arm| &arm.prompt);
    for arm in arms.iter_mut() {
        let prompt = arm.prompt.as_ref().filter(|_| prompts_differ).map(|prompt| format!(" with {prompt}"));
        let form = arm.representation.as_ref().filter(|_| forms_differ).map(|form| format!(" ({form})"));
        let model = arm.model.as_ref().filter(|_| models_differ).map(|model| format!(" on {model}"));
        arm.label = [Some(arm.strategy.clone()), form, prompt, model].into_iter().flatten().collect();
        if arm.has_old_prompts && arm.release == env!("CARGO_PKG_VERSION") {
            arm.label += &format!(" with version {} of its prompts", arm.prompt_version);
        } else if arm.has_old_prompts {
            arm.label += &format!(" with the prompts of {}", arm.release);
        }
    }
    let labels: Vec<_> = arms.iter().map(|arm| arm.label.clone()).collect();
    for arm in arms.iter_mut().filter(|arm| labels.iter().filter(|label| **label == arm.label).count() > 1) {
        arm.label += &format!(" in {}", file_names[arm.origin.file]);
    }
}
