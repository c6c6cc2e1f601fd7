//! What the test items show, in figures and in plain words.

use serde::Serialize;
use thoughtloom_core::Usage;
use thoughtloom_core::text::plural;
use thoughtloom_eval::stats::{ALPHA, Difference};
use thoughtloom_eval::{DEFAULT_MARGIN, percent};

use crate::candidate::{Candidate, Scores, Unit, clusters};

/// Fewer differing groups than this can all fall one way by chance more often than [`ALPHA`].
const FEWEST_DIFFERENCES: usize = 5;

/// A winner that is no more accurate must cost at most this share of the starting point.
const WORTHWHILE_SAVING: f64 = 0.8;

/// How a search ended.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the test items show that the winner is more accurate than the starting point, or as accurate and cheaper.
    pub improved: bool,
    /// The same in sentences, the advice first.
    #[serde(rename = "verdict")]
    pub sentences: Vec<String>,
    /// The starting point.
    pub baseline: Contender,
    /// The best candidate on the validation items.
    pub winner: Contender,
    /// Self-consistency at the winner's cost, if any costs that little.
    pub vote: Option<Contender>,
    /// The winner's lead over the starting point.
    pub gain: Option<Gain>,
    /// Its lead over the vote.
    pub gain_over_vote: Option<Gain>,
    /// After this many questions, what the winner saves on each right answer has paid for the search.
    pub pays_back_after: Option<u64>,
}

/// The starting point, the winner or the vote. The figures are on the test items, and `None` if those were not used.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Contender {
    /// Its number among the candidates.
    pub candidate: Option<usize>,
    /// Its file.
    pub workflow: String,
    /// Its mean on the validation items. The winner was chosen for it, so it runs high.
    pub validation: Option<f64>,
    /// Its mean.
    pub score: Option<f64>,
    /// The mean's 95% interval.
    pub interval: Option<[f64; 2]>,
    /// Tokens for a question.
    pub tokens: Option<f64>,
    /// Dollars for a question, if the model has a price.
    pub cost: Option<f64>,
    #[serde(skip)]
    pub(crate) name: String,
}

/// A paired difference on the test items.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Gain {
    /// From -1 to 1.
    pub mean: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// The chance of a difference so large, in this direction, between equals.
    pub p: f64,
}

pub(crate) struct TestResults {
    pub baseline: (Contender, Scores),
    pub winner: (Contender, Scores),
    pub vote: Option<(Contender, Scores)>,
}

impl Contender {
    pub(crate) fn of_candidate(number: usize, candidate: &Candidate) -> Self {
        let name = if number == 0 { "the starting point".into() } else { format!("candidate {number}") };
        let (workflow, validation) = (candidate.text.clone(), Some(candidate.score()));
        Self { candidate: Some(number), workflow, validation, name, ..Self::default() }
    }

    pub(crate) fn of_strategy(spec: &str) -> Self {
        let workflow = thoughtloom_strategies::workflow::WorkflowFile::of_strategy(spec).to_string();
        Self { workflow, name: spec.into(), ..Self::default() }
    }

    pub(crate) fn set_test(&mut self, scores: &Scores, groups: &[usize]) {
        self.score = Some(scores.mean());
        self.interval = Some(scores.interval(groups));
        self.tokens = Some(scores.spend(Unit::Tokens));
        self.cost = scores.usage.cost.map(|_| scores.spend(Unit::Dollars));
    }
}

impl Gain {
    fn of(scores: &Scores, over: &Scores, groups: &[usize]) -> Self {
        let differences = clusters(groups, scores.scores.iter().zip(&over.scores).map(|(a, b)| a - b));
        let Difference { mean, interval, p, .. } = Difference::new(&differences);
        let differing = differences.iter().filter(|cluster| cluster.sum.abs() > 1e-9).count();
        // The normal approximation is too bold on so few.
        let least = if differing < FEWEST_DIFFERENCES { 0.5_f64.powi(differing as i32) } else { 0.0 };
        Self { mean, interval, p: (p / 2.0).max(least) }
    }

    fn is_shown(&self) -> bool {
        self.p < ALPHA
    }

    fn in_words(&self) -> String {
        let [low, high] = self.interval.map(|end| 100.0 * end);
        format!("{:+.1} points, 95% interval {low:+.1} to {high:+.1}", 100.0 * self.mean)
    }
}

impl Verdict {
    pub(crate) fn untested(baseline: Contender, others: usize, usage: Usage) -> Self {
        let sentences = vec![
            format!(
                "Keep what you had: of {} tried, none beat it on the validation items.",
                plural(others as u64, "candidate")
            ),
            "The test items were not used, so the search can go on with a larger budget.".into(),
            format!("The search took {usage}."),
        ];
        let winner = baseline.clone();
        let (gain, gain_over_vote) = (None, None);
        Self { improved: false, sentences, baseline, winner, vote: None, gain, gain_over_vote, pays_back_after: None }
    }

    pub(crate) fn of(results: TestResults, groups: &[usize], unit: Unit, usage: Usage) -> Self {
        let TestResults { baseline: (baseline, before), winner: (winner, after), vote } = results;
        let gain = Gain::of(&after, &before, groups);
        let is_better = gain.mean > 0.0 && gain.is_shown();
        let is_cheaper =
            gain.interval[0] > -DEFAULT_MARGIN && after.spend(unit) <= WORTHWHILE_SAVING * before.spend(unit);
        let improved = is_better || is_cheaper;
        let advice = match (is_better, is_cheaper) {
            (true, _) => "Use the winner: it is more accurate than what you had.",
            (_, true) => "Use the winner: it costs less than what you had, and is within 5 points of it.",
            _ => "Keep what you had: the test items do not show that the winner is better.",
        };
        let result = |scores: &Scores| format!("{} for {}", percent(scores.mean()), unit.show(scores.spend(unit)));
        let (items, now, then) = (plural(groups.len() as u64, "test item"), result(&after), result(&before));
        let comparison =
            format!("On {items}, {} scores {now} a question, against {then}: {}.", winner.name, gain.in_words());
        let mut sentences = vec![advice.into(), comparison];

        let gain_over_vote = vote.as_ref().map(|(_, scores)| Gain::of(&after, scores, groups));
        sentences.push(match vote.as_ref().zip(gain_over_vote) {
            Some(((vote, scores), lead)) => {
                let standing = match (lead.is_shown(), lead.mean > 0.0) {
                    (true, true) => "the winner beats it",
                    (true, false) => "it beats the winner, so prefer it",
                    (false, _) => "the winner is not shown to beat it",
                };
                format!("At about the same cost, {} scores {}, and {standing}.", vote.name, result(scores))
            }
            None => "No vote costs as little as the winner.".into(),
        });

        let payback = improved.then(|| payback(&before, &after, unit, usage));
        sentences.push(format!("The search and the test took {usage}."));
        sentences.extend(payback.map(|payback| match payback {
            Ok(questions) => {
                format!("At its cost for each right answer, it pays that back after {}.", plural(questions, "question"))
            }
            Err(price) => format!("It does not pay that back: each further right answer costs {}.", unit.show(price)),
        }));
        let (vote, pays_back_after) = (vote.map(|(vote, _)| vote), payback.and_then(Result::ok));
        Self { improved, sentences, baseline, winner, vote, gain: Some(gain), gain_over_vote, pays_back_after }
    }
}

/// The questions that pay for a search or, if the winner's right answers are dearer, the price of each one that it adds.
fn payback(before: &Scores, after: &Scores, unit: Unit, search: Usage) -> Result<u64, f64> {
    // What the starting point would spend to get as many right as the winner does.
    let lead = if after.mean() == before.mean() { 1.0 } else { after.mean() / before.mean() };
    let saving = before.spend(unit) * lead - after.spend(unit);
    if saving > 0.0 {
        Ok(((unit.of(search) / saving).ceil() as u64).max(1))
    } else {
        Err((after.spend(unit) - before.spend(unit)) / (after.mean() - before.mean()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Right on the first of 100 items, at so many tokens each.
    fn results(right: usize, tokens: u64) -> (Contender, Scores) {
        let mut usage = Usage::default();
        usage.input_tokens = 100 * tokens;
        (Contender::default(), Scores { scores: (0..100).map(|item| f64::from(item < right)).collect(), usage })
    }

    fn verdict(baseline: (usize, u64), winner: (usize, u64), vote: usize, groups: &[usize]) -> Verdict {
        let (baseline, winner) = (results(baseline.0, baseline.1), results(winner.0, winner.1));
        let usage = results(0, 1000).1.usage;
        Verdict::of(TestResults { baseline, winner, vote: Some(results(vote, 100)) }, groups, Unit::Tokens, usage)
    }

    fn apart() -> Vec<usize> {
        (0..100).collect()
    }

    #[test]
    fn a_gain_pays_back_only_if_right_answers_get_cheaper() {
        let cheap = verdict((40, 100), (80, 150), 50, &apart());
        assert_eq!((cheap.improved, cheap.pays_back_after), (true, Some(2000)));
        let dear = verdict((40, 100), (60, 500), 90, &apart());
        assert_eq!((dear.improved, dear.pays_back_after), (true, None));
        assert!(dear.sentences[2].ends_with("so prefer it.") && dear.sentences[4].ends_with("costs 2,000 tokens."));
    }

    #[test]
    fn a_saving_counts_only_if_little_can_have_been_lost() {
        assert!(verdict((80, 500), (80, 100), 0, &apart()).improved);
        assert_eq!(verdict((0, 500), (0, 100), 0, &apart()).pays_back_after, Some(250));
        assert!(!verdict((80, 500), (76, 100), 0, &apart()).improved);
        assert!(!verdict((80, 500), (80, 450), 0, &apart()).improved);
    }

    #[test]
    fn a_few_items_or_a_few_groups_show_nothing() {
        assert!(!verdict((40, 100), (44, 100), 0, &apart()).improved);
        assert!(verdict((40, 100), (45, 100), 0, &apart()).improved);
        let tens: Vec<_> = (0..100).map(|item| item / 10).collect();
        assert!(!verdict((40, 100), (80, 100), 0, &tens).improved);
    }
}
