//! GT Bench: ours, generated or from a file; the authors' JSON; or bare instances without prompts.

use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use thoughtloom_core::hash_texts;
use thoughtloom_core::text::check_version;
use thoughtloom_graphs::bench::{Benchmark, Instance, Setting, VERSION};
use thoughtloom_graphs::{
    AnswerKind, Attribute, Graph, Query, Representation, SearchLimit, Shape, Task, render, solve,
};
use thoughtloom_runner::{Result, RunError};

use super::file;
use super::loaded::LoadedItems;
use crate::Item;
use crate::item::{GivenForm, GraphForm, ItemGraph};
use crate::score::AnswerKey;

const WHAT: &str = "GT Bench";
const LONGEST_LINE: u64 = 256 << 20;
const MOST_VERTICES: usize = 100_000;

/// The authors' names for the tasks, in our order.
const TITLES: &str = "Connectivity,Bipartite,Minimum Cycle,Maximum Clique,Maximum Independent Set,Eulerian Path,\
    Eulerian Circuit,Hamiltonian Path,Hamiltonian Circuit,Biconnected Components,Bridge Count,Triangle Count,Cycle Count,\
    Spanning Tree Count,Shortest Path,Minimum Spanning Tree,Second MST,Maximum Flow,Minimum Cut,Min Cost Max Flow,\
    Tree Diameter,Tree Centroid,Tree LCA,Tree Max Independent Set";

#[derive(Deserialize)]
struct Record {
    version: Option<u32>,
    id: Option<String>,
    instance_id: Option<String>,
    #[serde(alias = "task_name")]
    task: String,
    graph_type: String,
    representation: Option<String>,
    prompt: Option<String>,
    #[serde(alias = "published_answer")]
    answer: Box<RawValue>,
    n: Option<usize>,
    edges: Option<Box<RawValue>>,
    /// The authors' graph: its counts, and then an edge on each line.
    graph_output: Option<String>,
    #[serde(default)]
    vertices: Option<Vec<Option<u32>>>,
}

fn hint(task: Task) -> &'static str {
    match task.answer_kind() {
        AnswerKind::YesNo => "Answer yes or no.",
        AnswerKind::Number => "Answer with one number.",
        AnswerKind::Vertex => "Answer with the vertex's number.",
        AnswerKind::List => "Answer with a list.",
    }
}

fn item(setting: Setting, graph: Graph, query: &Query, answer: &str) -> Option<Item> {
    let (key, reference) = match (setting.task.answer_kind(), answer) {
        (AnswerKind::YesNo, "true" | "yes") => (AnswerKey::YesNo(true), "yes"),
        (AnswerKind::YesNo, "false" | "no") => (AnswerKey::YesNo(false), "no"),
        (AnswerKind::YesNo, _) => return None,
        _ if thoughtloom_core::pattern!(r"\A-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?\z").is_match(answer) => {
            (AnswerKey::value(answer), answer)
        }
        _ => return None,
    };
    let words = format!("{} {}", query.wording(&graph), hint(setting.task));
    Some(Item {
        task: Some(setting.task.name()),
        split: Some(if setting.is_hard() { "hard" } else { "easy" }.into()),
        item_graph: Some(ItemGraph {
            graph: graph.into(),
            task: Some(setting.task),
            shape: Some(setting.shape),
            given: Vec::new(),
        }),
        ..Item::new(words, key, reference)
    })
}

pub(super) fn generate(benchmark: &Benchmark) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for &setting in &benchmark.settings {
        for (number, instance) in benchmark.instances(setting).enumerate() {
            let Instance { graph, query, answer } = instance.map_err(|error| RunError::Input(error.to_string()))?;
            let answer = answer.text(&graph);
            let mut item = item(setting, graph, &query, &answer).expect("a solver's answer is of its task's kind");
            item.id = benchmark.instance_id(setting, number);
            let given = benchmark.representations.iter().map(|&each| GivenForm {
                form: GraphForm::In(each),
                id: None,
                prompt: None,
            });
            if let Some(item_graph) = &mut item.item_graph {
                item_graph.given.extend(given.clone());
            }
            items.push(item);
        }
    }
    Ok(items)
}

pub(super) fn load(path: &Path) -> Result<LoadedItems> {
    let mut instances = InstanceCollector::default();
    let mut text = file::stream(path)?;
    let unreadable = |error| RunError::in_file(path, error);
    if text.fill_buf().map_err(unreadable)?.trim_ascii_start().starts_with(b"[") {
        for (number, record) in (1..).zip(file::records(path, WHAT)?) {
            instances
                .add(record)
                .map_err(|problem| RunError::in_file(path, format_args!("record {number}: {problem}")))?;
        }
    } else {
        // The whole benchmark is too large to hold as text.
        let mut line = Vec::new();
        let mut number = 0;
        while (&mut text).take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(unreadable)? > 0 {
            number += 1;
            if line.len() as u64 == LONGEST_LINE {
                let problem = format_args!("line {number} is longer than {} MiB; leave it out", LONGEST_LINE >> 20);
                return Err(RunError::in_file(path, problem));
            }
            if !line.trim_ascii().is_empty() {
                let record =
                    serde_json::from_slice(&line).map_err(|error| format!("{error}; it is damaged or is not {WHAT}"));
                let added = record.and_then(|record| instances.add(record));
                added.map_err(|problem| {
                    RunError::in_file(path, format_args!("line {number}: {}", problem.replace("at line 1 ", "at ")))
                })?;
            }
            line.clear();
        }
    }
    let notes = (instances.corrected > 0)
        .then(|| format!("{} published labels are replaced by their textbook answers", instances.corrected));
    Ok(LoadedItems::new(instances.items, notes.into_iter().collect()))
}

/// Gathers each instance's examples, which may be anywhere in the file.
#[derive(Default)]
struct InstanceCollector {
    items: Vec<Item>,
    /// By the hash of an instance's id, or else of its content: its place, and the hash of its content.
    places: HashMap<u64, (usize, u64)>,
    corrected: usize,
}

impl InstanceCollector {
    fn add(&mut self, record: Record) -> Result<(), String> {
        check_version(record.version.map(u64::from), VERSION.into())?;
        let graph = record.graph_output.as_deref().or(record.edges.as_deref().map(RawValue::get)).unwrap_or_default();
        let about = format!(
            "{:?} {:?}",
            record.n.unwrap_or_default(),
            record.vertices.iter().flatten().flatten().collect::<Vec<_>>()
        );
        let content = hash_texts([&record.task, &record.graph_type, graph, &about, record.answer.get()]);
        let name = record.instance_id.as_ref().map_or(content, |id| hash_texts([id]));
        if !self.places.contains_key(&name) {
            let id = record.instance_id.clone().unwrap_or_else(|| format!("{content:016x}"));
            let item = Item { id, ..self.read(&record)? };
            self.places.insert(name, (self.items.len(), content));
            self.items.push(item);
        }
        let (place, first_content) = self.places[&name];
        if first_content != content {
            return Err("an earlier line has this instance_id with another graph or answer; mend one of them".into());
        }
        give(&mut self.items[place], record)
    }

    fn read(&mut self, record: &Record) -> Result<Item, String> {
        let titled = TITLES.split(',').position(|title| title == record.task).map(|at| Task::GT_BENCH[at]);
        let task = titled
            .map_or_else(|| record.task.parse(), Ok)
            .map_err(|cure| format!("{:?} is no task; {cure}", record.task))?;
        if !Task::GT_BENCH.contains(&task) {
            return Err(format!("{task} is no task of GT Bench; remove the line"));
        }
        let shape = [Shape::Sparse, Shape::Dense, Shape::Tree]
            .into_iter()
            .find(|shape| shape.name().eq_ignore_ascii_case(&record.graph_type));
        let setting = Setting { task, shape: shape.ok_or("graph_type must be sparse, dense or tree")? };
        let graph = graph(record, task).ok_or_else(|| {
            format!("its edges must fit its task and its count of vertices, which is 1 to {MOST_VERTICES}; mend them")
        })?;
        let vertex = |at: usize| {
            (*record.vertices.as_ref()?.get(at)?)?.checked_sub(1).filter(|&vertex| (vertex as usize) < graph.order())
        };
        let pair = task
            .takes_pair()
            .then(|| vertex(0).zip(vertex(1)).ok_or("its task needs two of its vertices; mend `vertices`"));
        let query = Query::new(task, pair.transpose()?.map(Into::into));
        let mut answer = record.answer.get().to_owned();
        // The authors' code counts other components than it asks about, and can miss a second tree.
        if record.version.is_none() && matches!(task, Task::BiconnectedComponents | Task::SecondMst) {
            let exact = solve(&graph, &query, &SearchLimit::time(Duration::from_secs(60)))
                .map_err(|error| error.to_string())?
                .value
                .text(&graph);
            self.corrected += usize::from(exact != answer);
            answer = exact;
        }
        item(setting, graph, &query, &answer).ok_or_else(|| format!("{answer} is no answer to {task}; mend it"))
    }
}

fn graph(record: &Record, task: Task) -> Option<Graph> {
    let (order, rows): (usize, Vec<Vec<i64>>) = match &record.graph_output {
        Some(text) => {
            let numbers =
                |line: &str| line.split_whitespace().map(|number| number.parse().ok()).collect::<Option<Vec<i64>>>();
            let mut rows = text.trim().lines().map(numbers).collect::<Option<Vec<_>>>()?.into_iter();
            (usize::try_from(*rows.next()?.first()?).ok()?, rows.collect())
        }
        None => (record.n?, serde_json::from_str(record.edges.as_ref()?.get()).ok()?),
    };
    let values = usize::from(task.uses_weights()) + usize::from(task.uses_capacities());
    let fits =
        |row: &Vec<i64>| row.len() == 2 + values && row[..2].iter().all(|&end| (1..=order as i64).contains(&end));
    if !(1..=MOST_VERTICES).contains(&order) || !rows.iter().all(fits) {
        return None;
    }
    // A row is two ends, then the weight if there is one, and last the capacity.
    let column = |is_used: bool, at: usize| {
        if is_used { Attribute::of(rows.iter().map(|row| row[at])) } else { Attribute::Absent }
    };
    let graph = Graph::numbered(order, rows.iter().map(|row| [row[0] as u32 - 1, row[1] as u32 - 1]).collect());
    Some(graph.with_values(column(task.uses_weights(), 2), column(task.uses_capacities(), 1 + values)))
}

/// Adds a record's example to its instance.
fn give(item: &mut Item, record: Record) -> Result<(), String> {
    let representation = match (&record.representation, &record.prompt) {
        (Some(name), _) => name.parse().map_err(|cure| format!("{name:?} is no representation; {cure}"))?,
        (None, Some(prompt)) if prompt.contains('×') => Representation::Am,
        (None, Some(prompt)) if prompt.contains("Vertex 1: ") => Representation::Al,
        (None, Some(prompt)) if prompt.contains("\nEdges") => Representation::Sl,
        (None, _) => Representation::Nl,
    };
    let form = GraphForm::In(representation);
    let id = record.id.filter(|id| *id != item.id_in(form)).map(Into::into);
    let Some(ItemGraph { graph, task: Some(task), given, .. }) = &mut item.item_graph else { return Ok(()) };
    if given.iter().any(|given| given.form == form) {
        return Err("this example is in the file twice; delete one".into());
    }
    let is_ours = |prompt: &String, graph: &Arc<Graph>| {
        let question = item.words.strip_suffix(hint(*task)).unwrap_or_default().trim_end();
        render(graph, representation).is_ok_and(|text| prompt.strip_suffix(question) == Some(&(text + "\n\n")))
    };
    let prompt = record
        .prompt
        .filter(|prompt| !is_ours(prompt, graph))
        .map(|prompt| format!("{}\n\n{}", prompt.trim_end(), hint(*task)).into());
    given.push(GivenForm { form, id, prompt });
    Ok(())
}
