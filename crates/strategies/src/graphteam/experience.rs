//! Programs that were right on training items, and their file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use thoughtloom_core::text::check_version;
use thoughtloom_core::{Trace, hash_texts};

use crate::embedding::Embedding;

const FORMAT: &str = "thoughtloom-experience";
const VERSION: u64 = 1;

/// The paper's, which stands unless another does better on the training items.
const USUAL_THRESHOLD: f32 = 0.85;

const SOLVED_KEPT: usize = 3;

/// What the search agent can recall.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiences {
    format: String,
    version: u64,
    embedder: String,
    /// The least cosine at which one is recalled.
    threshold: f32,
    experiences: Vec<Experience>,
    /// The hashes of the instances that they come from.
    instances: BTreeSet<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Experience {
    problem: String,
    graph_type: String,
    lesson: String,
    /// The shortest program first.
    solved: Vec<Solved>,
    /// The share of such problems on which a program was right.
    accuracy: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Solved {
    question: String,
    program: String,
}

/// How the team did on one training item.
#[derive(Debug)]
pub struct Attempt {
    /// The item's task or, if it has none, its words.
    kind: String,
    question: String,
    problem: String,
    graph_type: String,
    right_program: Option<String>,
}

impl Attempt {
    /// `None` if the question agent did not reply.
    pub fn from_trace(trace: &Trace, question: &str, task: Option<&str>, is_right: bool) -> Option<Self> {
        let extract = trace.nodes.first().filter(|node| node.title == "Question")?;
        let ran = trace.tool_calls.last().filter(|call| is_right && call.output.is_some());
        Some(Self {
            kind: task.map_or_else(|| question.replace(char::is_numeric, ""), Into::into),
            question: question.into(),
            problem: extract.answer.clone()?,
            graph_type: extract.content.clone(),
            right_program: ran.and_then(|call| call.arguments["code"].as_str()).map(Into::into),
        })
    }
}

/// What experiences are looked up by.
pub(super) fn query(problem: &str, question: &str) -> String {
    format!("{problem} {question}")
}

impl Experience {
    fn of(attempts: &[&Attempt]) -> Option<Self> {
        let mut right: Vec<_> = attempts.iter().filter_map(|it| Some((it.right_program.as_ref()?, it))).collect();
        right.sort_by_key(|(program, _)| program.len());
        let (program, best) = right.first()?;
        let solved = |(program, it): &(&String, &&Attempt)| Solved {
            question: it.question.clone(),
            program: (*program).clone(),
        };
        Some(Self {
            problem: best.problem.clone(),
            graph_type: best.graph_type.clone(),
            lesson: program.lines().find_map(|line| line.strip_prefix('#')).unwrap_or_default().trim().into(),
            solved: right.iter().take(SOLVED_KEPT).map(solved).collect(),
            accuracy: right.len() as f64 / attempts.len() as f64,
        })
    }

    fn similarity(&self, wanted: &Embedding) -> f32 {
        let each = self.solved.iter().map(|it| Embedding::of(&query(&self.problem, &it.question)).cosine(wanted));
        each.fold(-1.0, f32::max)
    }
}

impl Experiences {
    /// One for each kind of problem and type of graph on which a program was right.
    pub fn collect(attempts: &[Attempt], instances: BTreeSet<String>) -> Self {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for attempt in attempts {
            groups.entry((&attempt.kind, &attempt.graph_type)).or_default().push(attempt);
        }
        let kinds: Vec<_> =
            groups.iter().filter_map(|((kind, _), group)| Some((*kind, Experience::of(group)?))).collect();
        // Each attempt's similarity to each experience that it could recall, and whether that is of its own kind.
        let mut pairs = Vec::new();
        for attempt in attempts {
            let wanted = Embedding::of(&query(&attempt.problem, &attempt.question));
            let recallable = kinds.iter().filter(|(_, it)| it.graph_type == attempt.graph_type);
            pairs.extend(recallable.map(|(kind, it)| (it.similarity(&wanted), **kind == attempt.kind)));
        }
        let experiences = kinds.into_iter().map(|(_, experience)| experience).collect();
        let (format, embedder) = (FORMAT.into(), Embedding::NAME.into());
        Self { format, version: VERSION, embedder, threshold: fit_threshold(&pairs), experiences, instances }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.experiences.len()
    }

    /// Its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("it holds only plain data") + "\n"
    }

    pub(super) fn from_json(json: &str) -> Result<Self, String> {
        let foreign =
            |problem: &dyn std::fmt::Display| format!("{problem}; name a file that `train collect graphteam` wrote");
        let head: serde_json::Value = serde_json::from_str(json).map_err(|error| foreign(&error))?;
        check_version(head["version"].as_u64(), VERSION)?;
        if head["format"] != FORMAT || head["embedder"] != Embedding::NAME {
            return Err(foreign(&"these are not experiences"));
        }
        serde_json::from_str(json).map_err(|error| foreign(&error))
    }

    pub(super) fn hash(&self) -> u32 {
        hash_texts([self.to_json()]) as u32
    }

    /// The one that is most like a query, as the coding agent is shown it, if it is like enough.
    pub(super) fn nearest(&self, query: &str, graph_type: &str) -> Option<String> {
        let wanted = Embedding::of(query);
        let of_type = self.experiences.iter().filter(|it| it.graph_type == graph_type);
        let (similarity, best) = of_type.map(|it| (it.similarity(&wanted), it)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let Solved { question, program } = best.solved.first().filter(|_| similarity >= self.threshold)?;
        Some(format!(
            "A like question was solved before. {}\nIt was: {question}\n```python\n{program}\n```",
            best.lesson
        ))
    }
}

/// The threshold that puts the most pairs on the right side. Of equals, it is the nearest to the usual one.
fn fit_threshold(pairs: &[(f32, bool)]) -> f32 {
    let errors =
        |threshold: f32| pairs.iter().filter(|&&(similarity, is_own)| (similarity >= threshold) != is_own).count();
    let distance = |threshold: f32| ((threshold - USUAL_THRESHOLD).abs() * 1000.0) as u32;
    let thresholds = (50..100_u8).map(|hundredths| f32::from(hundredths) / 100.0);
    thresholds.min_by_key(|&threshold| (errors(threshold), distance(threshold))).unwrap_or(USUAL_THRESHOLD)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_moves_only_as_far_as_the_pairs_need() {
        assert_eq!(fit_threshold(&[(0.99, true), (0.3, false)]), 0.85);
        assert_eq!(fit_threshold(&[(0.99, true), (0.905, false)]), 0.91);
        assert_eq!(fit_threshold(&[(0.705, true), (0.3, false)]), 0.7);
    }
}
