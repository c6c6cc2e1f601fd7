//! The scorers that a spec names.

use std::str::FromStr;

use regex::Regex;
use thoughtloom_core::{Answer, Context, Failure, pattern, short_hash};

use super::exec::Exec;
use super::fields;
use super::interface::Scorer;
use super::judge::Judge;
use super::rubric::Rubric;
use super::tolerance::Tolerance;
use crate::data::ScoringRule;
use crate::item::Item;
use crate::score::{self, Score};

const KINDS: &str =
    "auto, match, exact, f1, number, set, judge, fields, tolerance:N, regex:PATTERN, rubric:TEXT or exec:COMMAND";

/// A scorer that a spec names, such as `tolerance:1%` or `polite=rubric:It is polite`. The manual lists them.
///
/// ```
/// # mod thoughtloom { pub use thoughtloom_eval::*; }
/// use thoughtloom::{BuiltInScorer, Scorer};
///
/// let scorer: BuiltInScorer = "short=regex:^.{0,80}$".parse()?;
/// assert_eq!((scorer.name().as_str(), scorer.needs_reference()), ("short", false));
/// # Ok::<(), String>(())
/// ```
#[derive(Debug)]
pub struct BuiltInScorer {
    name: String,
    /// Without the name.
    spec: String,
    kind: Kind,
}

#[derive(Debug)]
enum Kind {
    Rule(ScoringRule),
    Fields,
    Tolerance(Tolerance),
    Regex(Regex),
    Rubric(Rubric),
    Exec(Box<Exec>),
}

impl BuiltInScorer {
    /// The rule that it stands for, if it is one. The dataset must then be read under that rule.
    pub fn rule(&self) -> Option<ScoringRule> {
        if let Kind::Rule(rule) = self.kind { Some(rule) } else { None }
    }

    /// Whether it compares answers with right ones.
    pub fn needs_reference(&self) -> bool {
        match &self.kind {
            Kind::Rule(_) | Kind::Fields | Kind::Tolerance(_) => true,
            Kind::Regex(regex) => regex.captures_len() > 1,
            Kind::Rubric(_) | Kind::Exec(_) => false,
        }
    }

    /// The scorer with this [identity](super::AnyScorer::identity). It is never one that runs a command.
    pub(crate) fn from_identity(identity: &str) -> Option<Self> {
        let (name, rest) = identity.split_once(", version ")?;
        let scorer: Self = rest.split_once(": ")?.1.parse().ok()?;
        (!matches!(scorer.kind, Kind::Exec(_))).then(|| Self { name: name.into(), ..scorer })
    }
}

impl FromStr for BuiltInScorer {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = pattern!(r"\A([\w-]+)=").captures(text);
        let spec = &text[named.as_ref().map_or(0, |found| found[0].len())..];
        let (word, argument) = spec.split_once(':').unwrap_or((spec, ""));
        let word = word.trim().to_lowercase();
        let kind = match (word.as_str(), argument.trim()) {
            ("tolerance" | "regex" | "rubric" | "exec", "") => {
                return Err(format!("{word} needs something after a colon; choose one of {KINDS}"));
            }
            ("tolerance", amount) => Kind::Tolerance(amount.parse()?),
            ("regex", _) => Kind::Regex(Regex::new(argument).map_err(|error| error.to_string())?),
            ("rubric", text) => Kind::Rubric(Rubric::new(text)),
            ("exec", command) => Kind::Exec(Exec::new(command)?.into()),
            ("fields", "") => Kind::Fields,
            _ => Kind::Rule(spec.parse().map_err(|_| format!("choose one of {KINDS}"))?),
        };
        let name = match (named, &kind) {
            (Some(_), Kind::Rule(_)) => return Err(format!("{word} has its own name; leave that out")),
            (Some(found), _) => found[1].into(),
            (None, Kind::Rule(ScoringRule::Judge)) => Judge.name(),
            (None, Kind::Rule(rule)) => rule.metrics()[0].into(),
            (None, _) => word,
        };
        Ok(Self { name, spec: spec.into(), kind })
    }
}

impl Scorer for BuiltInScorer {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn version(&self) -> u32 {
        score::VERSION
    }

    fn calls_model(&self) -> bool {
        matches!(self.kind, Kind::Rubric(_) | Kind::Rule(ScoringRule::Judge))
    }

    fn settings(&self) -> String {
        match self.kind {
            // A command may hold a key.
            Kind::Exec(_) => format!("a command with the hash {}", short_hash([&self.spec])),
            _ => self.spec.clone(),
        }
    }

    fn more_metrics(&self, items: &[Item]) -> Result<Vec<String>, String> {
        if self.needs_reference() && items.iter().any(|item| item.reference.is_empty()) {
            return Err("it needs right answers, and there are none".into());
        }
        match &self.kind {
            Kind::Rule(rule) => {
                Ok(rule.metrics().iter().map(|&name| name.into()).filter(|name| *name != self.name).collect())
            }
            Kind::Fields => fields::metrics(&self.name, items),
            Kind::Tolerance(_) => Tolerance::check(items).map(|()| Vec::new()),
            _ => Ok(Vec::new()),
        }
    }

    async fn score(&self, item: &Item, answer: &Answer, cx: &Context) -> Result<Score, Failure> {
        match &self.kind {
            Kind::Rule(ScoringRule::Judge) => Judge.score(item, answer, cx).await,
            Kind::Rule(_) => Ok(item.mark(&answer.to_string())),
            Kind::Fields => Ok(fields::score(&self.name, item, answer)),
            Kind::Tolerance(tolerance) => Ok(tolerance.score(item, &answer.to_string())),
            Kind::Regex(regex) => Ok(by_regex(regex, item, &answer.to_string())),
            Kind::Rubric(rubric) => rubric.score(item, answer, cx).await,
            Kind::Exec(exec) => exec.score(item, answer).await,
        }
    }
}

/// With no group, any match is right. With one, what it captures is marked against the reference.
fn by_regex(regex: &Regex, item: &Item, answer: &str) -> Score {
    if regex.captures_len() == 1 {
        return Score::correct_if(regex.is_match(answer));
    }
    let captured = regex.captures(answer).and_then(|groups| groups.iter().skip(1).flatten().next());
    captured.map_or_else(Score::unparsed, |captured| item.mark(captured.as_str()))
}
