//! Checking an answer against its graph, where many answers are right. Vertices are numbered from 0.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use thoughtloom_answers::StatedAnswer;
use thoughtloom_core::pattern;
use thoughtloom_graphs::{Graph, Vertex};

use super::result::Score;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Validator {
    pub graph: Arc<Graph>,
    pub goal: Goal,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Goal {
    /// Any path of the least weight. A total, if one is stated, must be that weight.
    ShortestPath {
        ends: [Vertex; 2],
        weight: i64,
    },
    HamiltonianPath,
    HamiltonianCycle,
    /// A round trip that is no longer than this, or that always goes to a nearest unvisited vertex.
    Tour {
        at_most: i64,
    },
    TopologicalOrder,
    /// A matching of this size. Jobs are the vertices after the applicants.
    Matching {
        applicants: Vertex,
        size: usize,
    },
    /// Each vertex's vector, to within 0.01.
    Vectors(Vec<[f64; 2]>),
    /// Every edge, with its weight.
    Edges,
}

impl Validator {
    pub(super) fn mark(&self, found: &StatedAnswer) -> Option<Score> {
        if found.declines() {
            return None;
        }
        match &self.goal {
            &Goal::Matching { applicants, size } => self.mark_matching(&found.text, applicants, size),
            Goal::Vectors(expected) => mark_vectors(&found.text, expected),
            Goal::Edges => self.mark_edges(&found.text),
            _ if found.truth() == Some(false) => Some(Score::of("no", false)),
            _ => self.mark_sequence(found),
        }
    }

    fn mark_sequence(&self, found: &StatedAnswer) -> Option<Score> {
        let mut sequences = sequences(&found.text);
        if !found.is_marked {
            sequences.reverse();
        }
        // In `0, 2, 3, 7` the last number is the total, if the walk has ended before it.
        let has_ended = |walk: &[Vertex]| match self.goal {
            Goal::ShortestPath { ends, .. } => ends == [walk[0], walk[walk.len() - 1]],
            Goal::Tour { .. } => walk.len() > self.graph.order(),
            _ => false,
        };
        let with_total = |mut walk: Vec<Vertex>| {
            let total = has_ended(&walk[..walk.len() - 1]).then(|| walk.pop()).flatten();
            (walk, total.map(i64::from))
        };
        let sequences: Vec<_> = sequences.into_iter().map(with_total).collect();
        // Single edges in the working around it are not the answer.
        let is_whole =
            |walk: &[Vertex]| if let Goal::ShortestPath { .. } = self.goal { has_ended(walk) } else { walk.len() > 2 };
        let (walk, total) = sequences.iter().find(|(walk, _)| is_whole(walk)).or(sequences.first())?;
        let total_fits =
            |actual: i64| total.or_else(|| stated_total(&found.text)).is_none_or(|stated| stated == actual);
        let closed = || if walk.first() == walk.last() { walk.clone() } else { [walk, &walk[..1]].concat() };
        let is_right = match self.goal {
            Goal::ShortestPath { weight, .. } => {
                is_whole(walk) && self.length(walk) == Some(weight) && total_fits(weight)
            }
            Goal::HamiltonianPath => self.has_each_once(walk) && self.length(walk).is_some(),
            Goal::HamiltonianCycle => self.has_each_once(&closed()[1..]) && self.length(&closed()).is_some(),
            Goal::Tour { at_most } => {
                let is_short = |length| {
                    total_fits(length) && (length <= at_most || self.is_greedy(&closed()[..self.graph.order()]))
                };
                self.has_each_once(&closed()[1..]) && self.length(&closed()).is_some_and(is_short)
            }
            _ => {
                let position = |vertex| walk.iter().position(|&other| other == vertex);
                self.has_each_once(walk)
                    && self.graph.edges().iter().all(|&[before, after]| position(before) < position(after))
            }
        };
        Some(Score::of(format!("{walk:?}"), is_right))
    }

    fn mark_matching(&self, text: &str, applicants: Vertex, size: usize) -> Option<Score> {
        let pair = pattern!(r"(?i)applicant[ _]*([0-9]{1,6})[^0-9\n]{1,30}?job[ _]*([0-9]{1,6})");
        let pairs_in = |line: &str| -> Vec<[Vertex; 2]> {
            let stated = pair.captures_iter(line).filter(|found| !found[0].contains("interested"));
            stated.map(|found| [1, 2].map(|at| found[at].parse().unwrap_or_default())).collect()
        };
        // A line about an applicant with no job does not end the list.
        let is_filler = |line: &&str| {
            line.trim().is_empty()
                || (pairs_in(line).is_empty() && pattern!(r"(?i)^\W*applicant[ _]*\d").is_match(line))
        };
        let lines: Vec<_> = text.lines().filter(|line| !is_filler(line)).map(pairs_in).collect();
        let pairs = lines.rsplit(Vec::is_empty).find(|block| !block.is_empty())?.concat();
        let is_distinct =
            |side: usize| pairs.iter().map(|pair| pair[side]).collect::<BTreeSet<_>>().len() == pairs.len();
        let is_wanted = |&[applicant, job]: &[Vertex; 2]| {
            applicant < applicants && self.weight(applicant, applicants + job).is_some()
        };
        Some(Score::of(
            format!("{pairs:?}"),
            pairs.len() == size && is_distinct(0) && is_distinct(1) && pairs.iter().all(is_wanted),
        ))
    }

    fn mark_edges(&self, text: &str) -> Option<Score> {
        let triple = pattern!(r"[(\[] *([0-9]{1,6}) *, *([0-9]{1,6}) *, *([0-9]{1,6}) *[)\]]");
        let ordered =
            |[a, b, weight]: [i64; 3]| if self.graph.is_directed() || a < b { [a, b, weight] } else { [b, a, weight] };
        let said: BTreeSet<_> = triple
            .captures_iter(text)
            .map(|found| ordered([1, 2, 3].map(|at| found[at].parse().unwrap_or_default())))
            .collect();
        let actual = self
            .graph
            .edges()
            .iter()
            .map(|&[a, b]| ordered([a.into(), b.into(), self.weight(a, b).unwrap_or_default()]));
        (!said.is_empty()).then(|| Score::of(format!("{said:?}"), said == actual.collect()))
    }

    fn weight(&self, from: Vertex, to: Vertex) -> Option<i64> {
        weight(&self.graph, from, to)
    }

    /// `None` if a step follows no edge.
    fn length(&self, walk: &[Vertex]) -> Option<i64> {
        walk.windows(2).map(|step| self.weight(step[0], step[1])).sum()
    }

    fn has_each_once(&self, walk: &[Vertex]) -> bool {
        walk.len() == self.graph.order() && (0..walk.len() as Vertex).all(|vertex| walk.contains(&vertex))
    }

    fn is_greedy(&self, walk: &[Vertex]) -> bool {
        let nearest = |at: usize| walk[at + 1..].iter().filter_map(|&to| self.weight(walk[at], to)).min();
        walk[0] == 0 && (0..walk.len() - 1).all(|at| self.weight(walk[at], walk[at + 1]) == nearest(at))
    }
}

fn weight(graph: &Graph, from: Vertex, to: Vertex) -> Option<i64> {
    let joins = |ends: &[Vertex; 2]| *ends == [from, to] || (!graph.is_directed() && *ends == [to, from]);
    let edge = graph.edges().iter().position(joins)?;
    graph.weights().column().map_or(Some(1), |weights| weights.get(edge).to_string().parse().ok())
}

/// Whether a breadth-first search from the first vertex can meet the vertices in this order.
pub(crate) fn is_breadth_first(graph: &Graph, order: &[Vertex]) -> bool {
    let discoverer = |at: usize| order[..at].iter().position(|&earlier| weight(graph, earlier, order[at]).is_some());
    let discoverers: Option<Vec<_>> = (1..order.len()).map(discoverer).collect();
    order.iter().collect::<BTreeSet<_>>().len() == order.len()
        && discoverers.is_some_and(|discoverers| discoverers.is_sorted())
}

/// Each run of two or more vertices, such as `0, 4, 2`, `node 0 -> node 4` or `(0,4), (4,2)`.
fn sequences(text: &str) -> Vec<Vec<Vertex>> {
    let run = pattern!(r"(?i)\b[0-9]{1,6}(?:(?:[,→>\-–— ]|\), ?\(|\], ?\[|node|vertex|, and)+[0-9]{1,6}\b)+");
    let read = |run: regex::Match<'_>| {
        let mut walk: Vec<Vertex> = run.as_str().split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
        if run.as_str().contains([')', ']'])
            && walk[1..walk.len() - 1].chunks(2).all(|link| link.len() == 2 && link[0] == link[1])
        {
            walk.dedup();
        }
        walk
    };
    run.find_iter(text).map(read).filter(|walk| walk.len() > 1).collect()
}

/// The last total that the text states: in `weight 4 + 2 = 6` it is 6.
fn stated_total(text: &str) -> Option<i64> {
    let total = pattern!(
        r"(?i)\b(?:weight|length|total|distance|cost)\b(?: of (?:the|this) \w+)?(?: (?:is|of|equals|would be))?[ :=]*(?:[0-9+ ]+= *)?(-?[0-9]+)(?:[^0-9,→>]|, ?[^0-9 ]|$)"
    );
    total.captures_iter(text).last()?[1].parse().ok()
}

fn mark_vectors(text: &str, expected: &[[f64; 2]]) -> Option<Score> {
    let label = pattern!(r"(?i)(?:node|vertex)[ _]*([0-9]+)(?: *[:=→]| is| becomes)");
    let vector = pattern!(r"[(\[] *(-?[0-9.]+) *, *(-?[0-9.]+) *[)\]]");
    // A later round's line for a vertex replaces an earlier one's, and a sum ends in its result.
    let entry = |(label, rest): (regex::Captures<'_>, &str)| {
        let found = vector.captures_iter(rest.trim_start().lines().next()?).last()?;
        Some((label[1].parse::<usize>().ok()?, [found[1].parse::<f64>().ok()?, found[2].parse().ok()?]))
    };
    let said: BTreeMap<_, _> = label.captures_iter(text).zip(label.split(text).skip(1)).filter_map(entry).collect();
    let is_near = |(vertex, wanted): (usize, &[f64; 2])| {
        said.get(&vertex).is_some_and(|said| (0..2).all(|at| (said[at] - wanted[at]).abs() <= 0.01))
    };
    (!said.is_empty()).then(|| {
        Score::of(format!("{said:?}"), said.len() == expected.len() && expected.iter().enumerate().all(is_near))
    })
}
