//! What an answer earned.

use thoughtloom_answers::MarkedAnswer;
use thoughtloom_runner::Grade;

/// What an answer earned.
#[derive(Debug, Clone, PartialEq)]
pub struct Score {
    /// Its grade.
    pub grade: Grade,
    /// The part of it that was compared, which reports show.
    pub extracted: Option<String>,
    /// Why it earned that, which reports show.
    pub feedback: Option<String>,
    /// Its scores by some metrics.
    pub(super) partial: Vec<(String, f64)>,
    /// Partial credit by any other.
    pub(super) credit: Option<f64>,
}

impl Score {
    /// 1 for a correct answer, and 0 for a wrong one.
    pub fn correct_if(is_correct: bool) -> Self {
        Self::graded(if is_correct { Grade::Correct } else { Grade::Wrong })
    }

    /// Partial credit, held to 0 to 1. Only 1 counts as correct.
    pub fn credit(credit: f64) -> Self {
        let credit = within_range(credit);
        Self { credit: Some(credit), ..Self::correct_if(credit == 1.0) }
    }

    /// 0 for a reply in which no answer can be found. Reports count these apart from wrong answers.
    pub fn unparsed() -> Self {
        Self::graded(Grade::Unparsed)
    }

    /// Records the part of the answer that was compared.
    #[must_use]
    pub fn extracted(self, extracted: impl ToString) -> Self {
        Self { extracted: Some(extracted.to_string()), ..self }
    }

    /// Records why it earned that.
    #[must_use]
    pub fn feedback(self, feedback: impl ToString) -> Self {
        Self { feedback: Some(feedback.to_string()), ..self }
    }

    /// Sets its score by one of a scorer's [further metrics](crate::Scorer::more_metrics), from 0 to 1.
    #[must_use]
    pub fn with_metric(mut self, name: impl Into<String>, score: f64) -> Self {
        self.partial.push((name.into(), within_range(score)));
        self
    }

    /// Its score by one metric, from 0 to 1.
    pub fn metric(&self, name: &str) -> f64 {
        let partial = self.partial.iter().rfind(|(metric, _)| *metric == name).map(|&(_, score)| score);
        partial.or(self.credit).unwrap_or(f64::from(self.grade == Grade::Correct))
    }

    pub(crate) fn graded(grade: Grade) -> Self {
        Self { grade, extracted: None, feedback: None, partial: Vec::new(), credit: None }
    }

    pub(super) fn of(extracted: impl ToString, is_correct: bool) -> Self {
        Self::correct_if(is_correct).extracted(extracted)
    }

    pub(super) fn from_mark(MarkedAnswer { answer, is_right, fields }: MarkedAnswer) -> Self {
        Self { partial: Vec::from_iter(fields.map(|share| ("f1".into(), share))), ..Self::of(answer, is_right) }
    }
}

fn within_range(score: f64) -> f64 {
    if score.is_nan() { 0.0 } else { score.clamp(0.0, 1.0) }
}
