//! What a user can say about a dataset.

use std::collections::HashSet;
use std::str::FromStr;

use strum::VariantArray;

use crate::framing::Prompts;

/// A dataset's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is its benchmark's name")]
pub enum DatasetKind {
    GtBench,
    NlGraph,
    GraCoRe,
    Gpqa,
    HotpotQa,
    MoreHopQa,
    HybridQa,
    Game24,
    Crosswords,
    Gsm8k,
    Bbh,
    /// The user's own questions.
    Custom,
}

impl DatasetKind {
    /// Its name in results, which `parse` reads.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for DatasetKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        by_name(name)
    }
}

/// How answers to the user's own questions are compared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ScoringRule {
    /// As values of the reference's own type: an option, a number, a date, an expression, a record or text.
    #[default]
    Auto,
    /// As text, whatever its case, spacing, articles and stops.
    Match,
    /// By HotpotQA's normalisation, with exact match as the primary metric.
    Exact,
    /// The same, with F1 as the primary metric.
    F1,
    /// As numbers.
    Number,
    /// As members, in any order.
    Set,
    /// As text, and then by the evaluation's judge.
    Judge,
}

impl ScoringRule {
    /// The primary one first.
    pub(crate) fn metrics(self) -> &'static [&'static str] {
        match self {
            Self::Exact => &["exact_match", "f1"],
            Self::F1 => &["f1", "exact_match"],
            Self::Set => &["accuracy", "f1"],
            _ => &["accuracy"],
        }
    }

    /// Its name in run files, where the judge has the AGoT paper's.
    pub(super) fn stored_name(self) -> &'static str {
        if self == Self::Judge { "laas" } else { self.into() }
    }
}

impl FromStr for ScoringRule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name.eq_ignore_ascii_case(Self::Judge.stored_name()) { Ok(Self::Judge) } else { by_name(name) }
    }
}

fn by_name<T: VariantArray + Copy + Into<&'static str>>(name: &str) -> Result<T, String> {
    let found = T::VARIANTS.iter().find(|&&known| known.into().eq_ignore_ascii_case(name.trim()));
    let names = || T::VARIANTS.iter().map(|&known| known.into()).collect::<Vec<&str>>().join(", ");
    found.copied().ok_or_else(|| format!("choose one of {}", names()))
}

/// The columns of a user's table. Those that are `None` are found by their usual names.
#[derive(Debug, Clone, Default)]
pub struct Columns {
    /// The questions.
    pub question: Option<String>,
    /// The right answers.
    pub answer: Option<String>,
    /// The items' ids, or `none`.
    pub id: Option<String>,
    /// Text to answer from, or `none`.
    pub context: Option<String>,
    /// One column that lists the options or one for each option, or `none`.
    pub choices: Vec<String>,
    /// The decimal mark of numeric answers.
    pub decimal: Option<char>,
}

/// What a user can say about a dataset.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    /// Its format, if that is not to be detected.
    pub kind: Option<DatasetKind>,
    /// Seeds the order of options, and the sample that a limit takes.
    pub seed: u64,
    /// Leaves options in the file's order, where the right one is always first.
    pub is_unshuffled: bool,
    /// For the Game of 24: only this many puzzles, those that the fewest people solved.
    pub hardest: Option<usize>,
    /// Only these tasks, if any are named.
    pub tasks: Vec<String>,
    /// Only the items with these ids, if any are given.
    pub ids: HashSet<String>,
    /// Only a sample of this many items. A larger sample holds every smaller one.
    pub limit: Option<usize>,
    /// The hashes of instances that have been trained on, which are left out before the limit is taken.
    pub excluded: HashSet<String>,
    /// For the user's own questions: the sheet of a workbook.
    pub sheet: Option<String>,
    /// For the user's own questions: the columns.
    pub columns: Columns,
    /// For the user's own questions: how answers are compared.
    pub rule: Option<ScoringRule>,
    /// For the user's own questions: whether they may lack right answers.
    pub are_answers_optional: bool,
    /// The user's prompts.
    pub prompts: Prompts,
}
