//! GraCoRe's pure graphs (Yuan et al., 2025): each family's own question, and for four families the structural ones.
//!
//! Some of its labels are flawed. `docs/datasets.md` lists what is done about each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use thoughtloom_answers::{Options, Reference};
use thoughtloom_core::{hash_texts, pattern};
use thoughtloom_graphs::{Attribute, Graph, Query, SearchLimit, Task, Vertex, chromatic_number, solve};
use thoughtloom_runner::{Result, RunError};

use super::nlgraph::{from_zero, numbers, values};
use super::{LoadOptions, file};
use crate::Item;
use crate::item::ItemGraph;
use crate::score::{AnswerKey, Choices, Goal, Validator, is_breadth_first};

/// Each family's folder, our name for its question, and whether it is also asked the structural ones.
pub(super) const FAMILIES: [(&str, &str, bool); 9] = [
    ("Bipartite Graph", "bipartite", true),
    ("Tree Structure Graph", "tree", true),
    ("Shortest Path Graph", "shortest-path", true),
    ("Graph Traversal Graph", "traversal", true),
    ("Eulerian Graph", "eulerian", false),
    ("Max Flow Graph", "max-flow", false),
    ("Graph Coloring", "coloring", false),
    ("TSP Graph", "tsp", false),
    ("Hamiltonian Graph", "hamiltonian", false),
];
const MOST_STEPS: u64 = 200_000_000;

#[derive(Deserialize)]
struct Record {
    node_count: usize,
    edges: Vec<Edge>,
    is_directed: bool,
    graph_name: String,
    graph_description: String,
    #[serde(rename = "QA")]
    questions: Questions,
}

#[derive(Deserialize)]
struct Edge {
    source: u32,
    target: u32,
    attributes: u32,
}

#[derive(Deserialize)]
struct Questions {
    #[serde(rename = "specail_qa")]
    special: Labelled,
}

#[derive(Deserialize)]
struct Labelled {
    #[serde(rename = "Q")]
    question: String,
    #[serde(rename = "A")]
    label: Value,
}

/// A question, what makes its answer right, and a right reply.
type Asked = (String, AnswerKey, String);

pub(super) fn files(folder: &Path) -> Vec<PathBuf> {
    file::all_under(folder)
        .into_iter()
        .filter(|path| pattern!(r"^graph_\d+\.json$").is_match(file::name(path)))
        .collect()
}

pub(super) fn load(path: &Path, options: &LoadOptions) -> Result<Vec<Item>> {
    let mut all = Vec::new();
    for path in if path.is_dir() { files(path) } else { vec![path.into()] } {
        let folder = path.parent().map_or("", file::name);
        for (number, record) in (1..).zip(file::records(&path, "GraCoRe")?) {
            let unread = || {
                RunError::in_file(
                    &path,
                    format_args!("record {number} is not one of GraCoRe's nine families, or is damaged; restore it"),
                )
            };
            all.extend(items(&record, folder, options).ok_or_else(unread)?);
        }
    }
    Ok(all)
}

fn items(record: &Record, folder: &str, options: &LoadOptions) -> Option<Vec<Item>> {
    let family = |name: &str| FAMILIES.into_iter().find(|(family, ..)| *family == name);
    let (_, name, is_asked_structure) = family(&record.graph_name).or_else(|| family(folder))?;
    let rows: Vec<_> = record.edges.iter().map(|edge| vec![edge.source, edge.target, edge.attributes]).collect();
    let order = rows.iter().flat_map(|row| &row[..2]).map(|&end| end as usize + 1).fold(record.node_count, usize::max);
    let (weights, capacities) =
        if name == "max-flow" { (Attribute::Absent, values(&rows)?) } else { (values(&rows)?, Attribute::Absent) };
    let graph = Arc::new(from_zero(order, &rows)?.with_values(weights, capacities).directed(record.is_directed));

    let isolated = (0..order as Vertex).filter(|vertex| !graph.edges().iter().flatten().any(|end| end == vertex));
    let description = record.graph_description.clone()
        + &isolated.map(|vertex| format!("\nNode {vertex} has no edges")).collect::<String>();
    let item = |name, task, (words, key, reference): Asked| Item {
        task: Some(name),
        cluster: Some(hash_texts([&description])),
        item_graph: Some(ItemGraph::described(graph.clone(), task, format!("{description}\n\n{words}"))),
        ..Item::new(words, key, reference)
    };
    let (task, asked) = special(name, &graph, &record.questions.special, options)?;
    let structural = if is_asked_structure { structural(&graph, &rows)? } else { Vec::new() };
    Some(structural.into_iter().map(|(name, asked)| item(name, None, asked)).chain([item(name, task, asked)]).collect())
}

fn yes_or_no(question: &str, is_yes: bool) -> Asked {
    (format!("{question} Answer yes or no."), AnswerKey::YesNo(is_yes), if is_yes { "yes" } else { "no" }.into())
}

fn counting(question: &str, count: u32) -> Asked {
    (format!("{question} Answer with one number."), AnswerKey::value(count), count.to_string())
}

fn special(
    name: &str,
    graph: &Arc<Graph>,
    Labelled { question, label }: &Labelled,
    options: &LoadOptions,
) -> Option<(Option<Task>, Asked)> {
    let question = question.trim();
    let label = label.as_str().unwrap_or_default();
    let solved = |task| solve(graph, &Query::new(task, None), &SearchLimit::steps(MOST_STEPS)).ok();
    let checked = |hint: &str, goal, reference| {
        (format!("{question} {hint}"), AnswerKey::Graph(Validator { graph: graph.clone(), goal }), reference)
    };
    let with_total = "Answer with the nodes in order, separated by commas, and then the total length.";
    Some(match name {
        "bipartite" => (Some(Task::Bipartite), yes_or_no(question, label.starts_with("Yes"))),
        "tree" => (None, yes_or_no(question, label.starts_with("Yes"))),
        "eulerian" => (
            Some(Task::EulerianCircuit),
            yes_or_no(question, solved(Task::EulerianCircuit)?.value.text(graph) == "yes"),
        ),
        "max-flow" => (Some(Task::MaxFlow), counting(question, *numbers(label).first()?)),
        "coloring" => {
            let fewest = chromatic_number(graph, &SearchLimit::steps(MOST_STEPS)).ok()?;
            (
                None,
                counting(
                    "What is the fewest colours that the nodes can be given, if no two neighbours have the same?",
                    fewest,
                ),
            )
        }
        "shortest-path" => {
            let goal = Goal::ShortestPath {
                ends: *numbers(question).first_chunk()?,
                weight: (*numbers(label).last()?).into(),
            };
            (Some(Task::ShortestPath), checked(with_total, goal, label.into()))
        }
        "tsp" => {
            let stated = numbers(label);
            let (&length, tour) = stated.split_first()?;
            (None, checked(with_total, Goal::Tour { at_most: length.into() }, format!("{tour:?} with length {length}")))
        }
        "hamiltonian" => {
            let cycle = solved(Task::HamiltonianCircuit)?.witness?.text(graph, usize::MAX);
            (
                Some(Task::HamiltonianCircuit),
                checked("Answer with the nodes in order, separated by commas.", Goal::HamiltonianCycle, cycle),
            )
        }
        _ => (None, traversal(graph, question, label, options)?),
    })
}

fn traversal(graph: &Graph, question: &str, label: &str, options: &LoadOptions) -> Option<Asked> {
    let orders: Vec<_> =
        pattern!(r"\[[\d, ]+\]").find_iter(question).map(|order| numbers(order.as_str())).take(Options::MOST).collect();
    let labelled = orders.get(usize::from(label.bytes().next()?.checked_sub(b'A')?))?;
    let is_right = |order: &Vec<u32>| {
        order == labelled
            || (order.len() == labelled.len() && order.first() == labelled.first() && is_breadth_first(graph, order))
    };
    let choices = Choices(orders.iter().map(|order| (format!("{order:?}"), is_right(order))).collect());
    let choices = if options.is_unshuffled { choices } else { choices.shuffled(options.seed, question) };
    let words = choices
        .pose(&format!("In which order could a breadth-first search from node {} visit the nodes?", labelled.first()?));
    Some((words, AnswerKey::Choice(choices.clone()), choices.right_letter()))
}

fn structural(graph: &Arc<Graph>, rows: &[Vec<u32>]) -> Option<Vec<(&'static str, Asked)>> {
    let degree = (2.0 * rows.len() as f64 / graph.order() as f64).to_string();
    let degree = (
        "What is the average degree? Answer with one number, to one decimal.".into(),
        AnswerKey::Value(Reference::new(&degree).within(0.0501)),
        degree,
    );
    let reaches = |to| {
        solve(graph, &Query::new(Task::Connectivity, Some([0, to])), &SearchLimit::default())
            .is_ok_and(|found| found.value.text(graph) == "yes")
    };
    let edges = (
        "List every edge. Answer with a triple (node, node, distance) for each.".into(),
        AnswerKey::Graph(Validator { graph: graph.clone(), goal: Goal::Edges }),
        format!("{rows:?}"),
    );
    let mut asked = vec![
        ("node-count", counting("How many nodes are there?", graph.order() as u32)),
        ("average-degree", degree),
        ("connected", yes_or_no("Is the graph connected?", (0..graph.order() as Vertex).all(reaches))),
    ];
    asked.extend((!rows.is_empty()).then_some(("edges", edges)));
    Some(asked)
}
