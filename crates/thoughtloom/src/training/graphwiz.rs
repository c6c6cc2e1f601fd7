//! GraphWiz's rejection sampling: the right replies that differ most, and the wrong ones that are most like a right one.

use std::collections::{BTreeMap, BTreeSet};

use thoughtloom_core::{Finish, Message, Trace};
use thoughtloom_eval::Dataset;
use thoughtloom_runner::{Result, RunFile};
use thoughtloom_strategies::{ANSWER_MARK, Embedding};

use super::examples::{TrainingExamples, line};
use super::trials::{TrainingSource, results_by_item};

/// A right reply of no more words than this is taken for a guess.
const GUESS_WORDS: usize = 20;

impl TrainingExamples {
    /// The longest right reply to each instance is its anchor. It is an example, and is preferred in each pair.
    pub fn for_graphwiz(file: &RunFile, dataset: &Dataset, source: &TrainingSource) -> Result<Self> {
        let mut collected = Self::default();
        for (item, results) in results_by_item(file, dataset, source)? {
            let (mut right, mut wrong, mut prompt) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
            for (result, is_right) in results {
                let Some((asked, reply)) = whole_exchange(&file.trace(result)?) else { continue };
                prompt = asked;
                if !is_right {
                    wrong.insert(reply);
                } else if reply.split_whitespace().count() > GUESS_WORDS && reply.contains(ANSWER_MARK) {
                    right.insert(reply);
                }
            }
            let anchor: Vec<_> = right.iter().max_by_key(|reply| reply.len()).cloned().into_iter().collect();
            let mut rejected = Vec::new();
            if let [anchor] = &anchor[..] {
                let mut kept = extremes(anchor, &right, -1.0);
                kept.insert(anchor);
                collected.examples.extend(kept.into_iter().map(|reply| line(item, &prompt, [("completion", reply)])));
                rejected.extend(extremes(anchor, &wrong, 1.0).into_iter().cloned());
            }
            collected.add_pairs(item, &prompt, &anchor, &rejected);
        }
        Ok(collected)
    }
}

/// A trace's prompt and reply, unless that was cut off.
fn whole_exchange(trace: &Trace) -> Option<(Vec<Message>, String)> {
    let call = trace.calls.first().filter(|call| call.finish == Some(Finish::Complete))?;
    let message = |turn: &thoughtloom_core::trace::Turn| Message {
        role: turn.role,
        parts: turn.parts.iter().map(|&part| trace.parts[part].clone()).collect(),
    };
    Some((call.prompt.iter().map(message).collect(), call.reply.as_ref()?.trim().into()))
}

/// By each of four measures, the reply that is most like the anchor or, if `sign` is negative, least.
fn extremes<'r>(anchor: &str, replies: &'r BTreeSet<String>, sign: f64) -> BTreeSet<&'r String> {
    let all: Vec<_> = replies.iter().map(|reply| words(reply)).chain([words(anchor)]).collect();
    let (ours, embedded) = (&all[replies.len()], Embedding::of(anchor));
    let weights = tf_idf(ours, &all);
    let similarities = |(reply, theirs): (&'r String, &Vec<&str>)| {
        let edits = strsim::generic_levenshtein(ours, theirs) as f64 / ours.len().max(theirs.len()) as f64;
        let [a, b] = [ours, theirs].map(|words| words.iter().collect::<BTreeSet<_>>());
        let jaccard = a.intersection(&b).count() as f64 / a.union(&b).count() as f64;
        let shared = tf_idf(theirs, &all).iter().map(|(word, weight)| weight * weights.get(word).unwrap_or(&0.0)).sum();
        (reply, [1.0 - edits, jaccard, shared, embedded.cosine(&Embedding::of(reply)).into()])
    };
    let measured: Vec<_> = replies.iter().zip(&all).map(similarities).collect();
    let best_by =
        |measure: usize| measured.iter().max_by(|a, b| (sign * a.1[measure]).total_cmp(&(sign * b.1[measure])));
    (0..4).filter_map(best_by).map(|(reply, _)| *reply).collect()
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

/// A text's words by their weights among all the texts, as a vector of length 1.
fn tf_idf<'t>(text: &[&'t str], all: &[Vec<&str>]) -> BTreeMap<&'t str, f64> {
    let mut weights = BTreeMap::<_, f64>::new();
    for word in text {
        *weights.entry(*word).or_default() += 1.0;
    }
    for (word, weight) in &mut weights {
        *weight *= 1.0 + (all.len() as f64 / all.iter().filter(|other| other.contains(word)).count() as f64).ln();
    }
    let length = weights.values().map(|weight| weight * weight).sum::<f64>().sqrt();
    weights.into_iter().map(|(word, weight)| (word, weight / length)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_measure_tells_a_near_copy_from_another_way() {
        let (near, far) = ("walk from the root and count the leaves", "degrees sum to twice as many edges");
        let replies = [near, far, "count the edges from each vertex"].map(String::from).into();
        let anchor = "walk from the root and count the vertices";
        assert_eq!(Vec::from_iter(extremes(anchor, &replies, 1.0)), [near]);
        assert_eq!(Vec::from_iter(extremes(anchor, &replies, -1.0)), [far]);
    }
}
