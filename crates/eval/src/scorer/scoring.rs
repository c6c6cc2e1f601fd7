//! Running whatever scores a dataset's answers.

use std::sync::OnceLock;

use thoughtloom_core::{Answer, Context, Failure, Question, RunSettings, Stop, Strategy, Trace};
use thoughtloom_runner::{Grade, Grading, ScoringOutcome};

use super::interface::{AnyScorer, Scorer};
use crate::item::Item;
use crate::score::{self, Score};

/// How a dataset's answers are scored.
#[derive(Debug, Clone)]
pub(crate) struct Scoring {
    /// The primary one first.
    pub metrics: Vec<String>,
    /// The first gives the grade. With none, the dataset's own rule does.
    pub scorers: Vec<AnyScorer>,
}

impl Scoring {
    /// Scores an answer. `judge` gives the settings for a scorer's calls, and is used only if there is a scorer.
    pub async fn score(&self, item: &Item, answer: &Answer, judge: impl FnOnce() -> RunSettings) -> ScoringOutcome {
        let Some((first, others)) = self.scorers.split_first() else {
            return self.scored(item.mark(&answer.to_string()), None);
        };
        let call = ScorerCall { first, others, metrics: &self.metrics, item, answer, score: OnceLock::new() };
        let trace = judge().solve(&call, &Question::new(&item.words)).await;
        let score = call.score.into_inner().unwrap_or_else(|| match trace.stop {
            Some(Stop::Outage | Stop::Rejected) => Score::graded(Grade::Failed),
            _ => Score::unparsed(),
        });
        let has_news = !trace.calls.is_empty() || !trace.notes.is_empty() || trace.answer.is_none();
        self.scored(score, has_news.then_some(trace))
    }

    /// The score of a run that stopped in this way with no answer.
    pub fn unanswered(&self, stop: Option<Stop>) -> ScoringOutcome {
        let grade = match stop {
            Some(Stop::Truncated) => Grade::Truncated,
            Some(Stop::Unreadable) => Grade::Unparsed,
            _ => Grade::Failed,
        };
        self.scored(Score::graded(grade), None)
    }

    fn scored(&self, score: Score, mut trace: Option<Trace>) -> ScoringOutcome {
        // A scorer that gave a score has not failed, whatever it worked around.
        if let Some(trace) = trace.as_mut().filter(|trace| trace.answer.is_some()) {
            trace.reason = None;
        }
        let metrics = self.metrics.iter().map(|name| (name.clone(), score.metric(name))).collect();
        let scorer_version = self.scorers.first().map_or(score::VERSION, Scorer::version);
        let Score { grade, extracted, feedback, .. } = score;
        ScoringOutcome { grading: Grading { grade, extracted, feedback, metrics, scorer_version }, trace }
    }
}

/// The scorers' work on one answer, run as a strategy so that their calls are traced and journalled.
struct ScorerCall<'a> {
    first: &'a AnyScorer,
    others: &'a [AnyScorer],
    metrics: &'a [String],
    item: &'a Item,
    answer: &'a Answer,
    score: OnceLock<Score>,
}

impl Strategy for ScorerCall<'_> {
    fn name(&self) -> String {
        self.first.name()
    }

    async fn solve(&self, _: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut score = self.first.score(self.item, self.answer, cx).await?;
        for scorer in self.others {
            let name = scorer.name();
            let other = match scorer.score(self.item, self.answer, cx).await {
                Err(failure) if !failure.is_fatal() && failure.stop() != Stop::Outage => {
                    Score::unparsed().feedback(failure)
                }
                other => other?,
            };
            // Each scorer's metrics start with its name, and end where the next one's start.
            let is_anothers = |metric: &str| metric != name && self.others.iter().any(|next| next.name() == metric);
            for metric in
                self.metrics.iter().skip_while(|metric| **metric != name).take_while(|metric| !is_anothers(metric))
            {
                score = score.with_metric(metric, other.metric(metric));
            }
            let feedback =
                score.feedback.take().into_iter().chain(other.feedback.map(|text| format!("{name}: {text}")));
            score.feedback = feedback.reduce(|earlier, next| earlier + "\n" + &next);
        }
        Ok(self.score.get_or_init(|| score).grade.name().into())
    }
}
