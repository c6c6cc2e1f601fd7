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
    /// `None` for the dataset's own rule.
    pub scorer: Option<AnyScorer>,
}

impl Scoring {
    /// Scores an answer. `judge` gives the settings for a scorer's calls, and is used only if there is a scorer.
    pub async fn score(&self, item: &Item, answer: &Answer, judge: impl FnOnce() -> RunSettings) -> ScoringOutcome {
        let Some(scorer) = &self.scorer else { return self.scored(item.mark(&answer.to_string()), None) };
        let call = ScorerCall { scorer, item, answer, score: OnceLock::new() };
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
        let scorer_version = self.scorer.as_ref().map_or(score::VERSION, Scorer::version);
        ScoringOutcome {
            grading: Grading { grade: score.grade, extracted: score.extracted, metrics, scorer_version },
            trace,
        }
    }
}

/// A scorer's work on one answer, run as a strategy so that its calls are traced and journalled.
struct ScorerCall<'a> {
    scorer: &'a AnyScorer,
    item: &'a Item,
    answer: &'a Answer,
    score: OnceLock<Score>,
}

impl Strategy for ScorerCall<'_> {
    fn name(&self) -> String {
        self.scorer.name()
    }

    async fn solve(&self, _: &Question, cx: &Context) -> Result<Answer, Failure> {
        let score = self.scorer.score(self.item, self.answer, cx).await?;
        Ok(self.score.get_or_init(|| score).grade.name().into())
    }
}
