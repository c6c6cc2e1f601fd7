//! An example as a line of JSON. `docs/gt-bench.md` describes the fields.

use std::io;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::Setting;
use super::generator::Instance;
use super::options::Benchmark;
use crate::render;

/// The version of the format that this build writes, and the newest that it reads.
pub const VERSION: u32 = 1;

#[derive(Serialize)]
struct Record<'a, Answer> {
    version: u32,
    id: String,
    instance_id: &'a str,
    task: &'static str,
    graph_type: &'static str,
    split: &'static str,
    representation: &'static str,
    prompt: String,
    answer: &'a Answer,
    n: usize,
    edges: &'a RawValue,
    vertices: [Option<u32>; 2],
}

/// One instance in each of the benchmark's representations.
pub(super) fn lines(
    benchmark: &Benchmark,
    setting: Setting,
    number: usize,
    instance: &Instance,
) -> io::Result<Vec<u8>> {
    let Instance { graph, query, answer } = instance;
    let instance_id = benchmark.instance_id(setting, number);
    let row = |(edge, ends): (usize, &[u32; 2])| {
        let values = [&graph.weights, &graph.capacities]
            .into_iter()
            .filter_map(|values| Some(values.column()?.units[edge] as i64));
        ends.iter().map(|&end| i64::from(end) + 1).chain(values).collect::<Vec<_>>()
    };
    let edges = to_raw_value(&graph.edges.iter().enumerate().map(row).collect::<Vec<_>>())?;
    let question = query.wording(graph);
    let answer = answer.named(graph);
    let mut lines = Vec::new();
    for &representation in &benchmark.representations {
        let record = Record {
            version: VERSION,
            id: format!("{instance_id}/{}", representation.name()),
            instance_id: &instance_id,
            task: setting.task.name(),
            graph_type: setting.shape.name(),
            split: if setting.is_hard() { "hard" } else { "easy" },
            representation: representation.name(),
            prompt: render(graph, representation).map_err(io::Error::other)? + "\n\n" + &question,
            answer: &answer,
            n: graph.order,
            edges: &edges,
            vertices: query.pair.map_or([None; 2], |pair| pair.map(|vertex| Some(vertex + 1))),
        };
        serde_json::to_writer(&mut lines, &record)?;
        lines.push(b'\n');
    }
    Ok(lines)
}
