//! NLGraph (Wang et al., 2023). Its graphs exist only inside its questions, so they are parsed out of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use thoughtloom_core::{hash_texts, pattern};
use thoughtloom_graphs::{Attribute, Graph, Task, Vertex};
use thoughtloom_runner::{Result, RunError};

use super::file;
use crate::Item;
use crate::item::ItemGraph;
use crate::score::{AnswerKey, Goal, Validator};

/// Each task's folder, and words that only its questions have.
pub(super) const TASKS: [(&str, &str); 8] = [
    ("connectivity", "path between node"),
    ("cycle", "there a cycle"),
    ("flow", "maximum flow"),
    ("shortest_path", "shortest path"),
    ("hamilton", "visits every node"),
    ("topology", "be visited"),
    ("matching", "job applicants"),
    ("GNN", "embedding"),
];

#[derive(Deserialize)]
struct Record {
    question: String,
    answer: String,
    difficulty: Option<Box<str>>,
}

/// The test split of each task in a folder, or else all of that task.
pub(super) fn files(folder: &Path) -> Vec<PathBuf> {
    let is_split = |path: &PathBuf| match file::name(path) {
        "test.json" => true,
        "main.json" => !path.with_file_name("test.json").exists(),
        _ => false,
    };
    let in_task =
        |path: &PathBuf| TASKS.iter().any(|(task, _)| path.parent().is_some_and(|parent| parent.ends_with(task)));
    file::all_under(folder).into_iter().filter(|path| is_split(path) && in_task(path)).collect()
}

pub(super) fn load(path: &Path) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for path in if path.is_dir() { files(path) } else { vec![path.into()] } {
        for (key, record) in file::json::<std::collections::BTreeMap<String, Record>>(&path, "NLGraph")? {
            let unread =
                || RunError::in_file(&path, format_args!("record {key:?} is not worded as NLGraph's are; restore it"));
            items.push(item(&key, record).ok_or_else(unread)?);
        }
    }
    Ok(items)
}

/// A graph whose vertices are named from 0. Each row is an edge's ends and then its value, if it has one.
pub(super) fn from_zero(order: usize, rows: &[Vec<u32>]) -> Option<Graph> {
    let edge = |row: &Vec<u32>| {
        row.first_chunk().copied().filter(|ends: &[Vertex; 2]| ends.iter().all(|&end| (end as usize) < order))
    };
    let graph = Graph::numbered(
        Some(order).filter(|order| (1..=100_000).contains(order))?,
        rows.iter().map(edge).collect::<Option<_>>()?,
    );
    Some(graph.with_names((0..order).map(|vertex| vertex.to_string().into()).collect()))
}

pub(super) fn values(rows: &[Vec<u32>]) -> Option<Attribute> {
    Some(Attribute::of(rows.iter().map(|row| row.get(2).copied().map(i64::from)).collect::<Option<Vec<_>>>()?))
}

pub(super) fn numbers(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect()
}

fn item(key: &str, Record { question, answer, difficulty }: Record) -> Option<Item> {
    let (name, _) = TASKS.into_iter().find(|(_, words)| question.contains(words))?;
    let (description, asked) = question.trim_end().trim_end_matches("A:").trim_end().rsplit_once("\nQ: ")?;
    let ends = numbers(asked).first_chunk().copied();
    let graph = Arc::new(graph(name, description, asked)?);
    let checked = |goal| AnswerKey::Graph(Validator { graph: graph.clone(), goal });
    let verdict = pattern!(r"(?i)\byes\b").is_match(&answer);
    let last_number = numbers(&answer).last().copied();
    let (task, background, hint, right) = match name {
        "connectivity" => (Some(Task::Connectivity), String::new(), "Answer yes or no.", AnswerKey::YesNo(verdict)),
        "cycle" => (None, String::new(), "Answer yes or no.", AnswerKey::YesNo(verdict)),
        "flow" => (Some(Task::MaxFlow), String::new(), "Answer with one number.", AnswerKey::value(last_number?)),
        "shortest_path" => (
            Some(Task::ShortestPath),
            String::new(),
            "Answer with the path's nodes in order, separated by commas, and then its total weight.",
            checked(Goal::ShortestPath { ends: ends?, weight: last_number?.into() }),
        ),
        "hamilton" => (
            Some(Task::HamiltonianPath),
            String::new(),
            "Answer with the path's nodes in order, separated by commas.",
            checked(Goal::HamiltonianPath),
        ),
        "topology" => (
            None,
            "An edge means that its first node must be visited before its second.\n".into(),
            "Answer with all the nodes in order, separated by commas.",
            checked(Goal::TopologicalOrder),
        ),
        "matching" => (
            None,
            "An edge means that the applicant wants the job. No applicant or job may be used twice.\n".into(),
            "Answer with a line for each assignment, in the form `applicant A: job J`.",
            checked(Goal::Matching { applicants: *numbers(description).first()?, size: last_number? as usize }),
        ),
        _ => {
            let vectors = |text: &str| {
                pattern!(r"node \d+: \[-?\d+, ?-?\d+\]")
                    .find_iter(text)
                    .map(|line| line.as_str().to_owned())
                    .collect::<Vec<_>>()
            };
            let parse = |line: &String| serde_json::from_str(line.split_once(": ")?.1).ok();
            let background = format!(
                "The nodes have these embeddings:\n{}\nA layer replaces each embedding by the sum of its neighbours' embeddings.\n",
                vectors(description).join("\n")
            );
            let goal = Goal::Vectors(vectors(&answer).iter().map(parse).collect::<Option<_>>()?);
            (None, background, "Answer with a line for each node, in the form `node N: [x, y]`.", checked(goal))
        }
    };
    let reference = match right {
        AnswerKey::YesNo(is_yes) => if is_yes { "yes" } else { "no" }.into(),
        AnswerKey::Value(_) => last_number?.to_string(),
        _ => answer,
    };
    Some(Item {
        id: format!("{name}/{key}"),
        task: Some(name),
        split: difficulty,
        cluster: Some(hash_texts([description])),
        item_graph: Some(ItemGraph::described(graph, task, format!("{description}\n\n{asked} {hint}"))),
        ..Item::new(format!("{background}{asked} {hint}"), right, reference)
    })
}

fn graph(task: &str, description: &str, asked: &str) -> Option<Graph> {
    let edge = pattern!(r"\(\d+, ?\d+\)|an edge \w+ node \d+ .*|node \d+ should be .*|Applicant \d+ is .*");
    let mut rows: Vec<_> = edge.find_iter(description).map(|edge| numbers(edge.as_str())).collect();
    if task == "matching" {
        let &[applicants, _, _, jobs] = numbers(description).first_chunk()?;
        for job in rows.iter_mut().filter_map(|row| row.get_mut(1)) {
            *job = job.saturating_add(applicants);
        }
        let graph = from_zero(applicants as usize + jobs as usize, &rows)?;
        let names = [("applicant", applicants), ("job", jobs)]
            .map(|(kind, count)| (0..count).map(move |at| format!("{kind}_{at}").into()));
        return Some(graph.with_names(names.into_iter().flatten().collect()));
    }
    // Connectivity gives no count, and may ask about a vertex that is in no edge.
    let stated = pattern!(r"numbered from 0 to (\d+)").captures(description).and_then(|last| last[1].parse().ok());
    let last = stated.or_else(|| rows.iter().flatten().copied().chain(numbers(asked)).max())?;
    let graph = from_zero(last as usize + 1, &rows)?;
    Some(match task {
        "flow" => graph.with_values(Attribute::Absent, values(&rows)?).directed(true),
        "shortest_path" => graph.with_values(values(&rows)?, Attribute::Absent),
        _ => graph.directed(task == "topology"),
    })
}
