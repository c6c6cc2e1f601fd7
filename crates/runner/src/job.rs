//! Jobs, their replies and their outcomes, as plain data.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use thoughtloom_core::{Reply, Stop, Trace, Usage};

/// One arm's try at one question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Job {
    /// The arm's id in the run file.
    pub arm: i64,
    /// The question's id there.
    pub question: i64,
    /// From 0.
    pub repeat: u32,
}

/// A reply, kept until its job is over.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JournalEntry {
    pub(crate) job: Job,
    pub(crate) key: [u8; 32],
    pub(crate) reply: Reply,
    pub(crate) latency: Duration,
    pub(crate) cost: f64,
    /// `None` if the cache replayed it.
    pub(crate) spent: Option<Usage>,
    /// When the cache stored it, if it came from there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cached_at: Option<String>,
}

impl JournalEntry {
    /// Its key, and its reply as a resumed job gets it.
    pub(crate) fn replayed(&self) -> ([u8; 32], Reply) {
        (self.key, Reply { replayed: Some(self.latency), ..self.reply.clone() })
    }
}

/// How an answer was graded. Why its run stopped is another matter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Grade {
    /// It is right.
    Correct,
    /// It is an answer, and not a right one.
    Wrong,
    /// The reply holds no answer.
    Unparsed,
    /// Replies kept running into the output cap.
    Truncated,
    /// There is no reply.
    Failed,
    /// It is an answer to a question that has no right one.
    Unscored,
}

impl Grade {
    /// Its name in results.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What a scorer made of an answer.
#[derive(Debug, Clone)]
pub struct Grading {
    /// The grade.
    pub grade: Grade,
    /// The part of the answer that was compared.
    pub extracted: Option<String>,
    /// What the scorer said of it.
    pub feedback: Option<String>,
    /// Its score by each metric, the primary one first.
    pub metrics: Vec<(String, f64)>,
    /// The version of the scorer.
    pub scorer_version: u32,
}

/// A job that is over.
#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub(crate) job: Job,
    pub(crate) grade: Grade,
    pub(crate) metrics: Vec<(String, f64)>,
    pub(crate) answer: Option<String>,
    pub(crate) extracted: Option<String>,
    #[serde(default)]
    pub(crate) feedback: Option<String>,
    /// `None` for a reply that was made elsewhere.
    pub(crate) trace: Option<Trace>,
    /// The scorer's own calls, if it made any.
    pub(crate) judge_usage: Option<Usage>,
    /// Without any time in which it only waited for its turn.
    pub(crate) duration_ms: u64,
    #[serde(default = "first_version")]
    pub(crate) scorer_version: u32,
}

/// Version 1 of workers' results recorded no version of the scorer.
fn first_version() -> u32 {
    1
}

impl Outcome {
    /// That of an answer which was made elsewhere, and took no time.
    pub fn new(job: Job, answer: Option<String>, grading: Grading, judge_usage: Option<Usage>) -> Self {
        let Grading { grade, extracted, feedback, metrics, scorer_version } = grading;
        Self {
            job,
            grade,
            metrics,
            answer,
            extracted,
            feedback,
            trace: None,
            judge_usage,
            duration_ms: 0,
            scorer_version,
        }
    }

    /// Whether no later run tries it again, so that its replies are of no more use.
    pub(crate) fn is_final(&self) -> bool {
        self.grade != Grade::Failed && self.trace.as_ref().and_then(|trace| trace.stop) != Some(Stop::Outage)
    }
}

/// Something to be stored.
#[derive(Debug)]
pub(crate) enum Record {
    Reply(Box<JournalEntry>),
    Outcome(Box<Outcome>),
    /// A call that was given up, and may be billed all the same.
    Cancelled {
        cost: f64,
    },
}
