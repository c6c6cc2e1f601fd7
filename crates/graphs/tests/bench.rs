//! GT Bench: its size, its repeatability and its balance.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use thoughtloom_graphs::bench::{Benchmark, Instance, Profile, Setting};
use thoughtloom_graphs::{AnswerKind, Query, SearchLimit, Shape, find_in_text, solve};

fn instances(benchmark: &Benchmark) -> Vec<(Setting, Vec<Instance>)> {
    benchmark
        .settings
        .par_iter()
        .map(|&setting| (setting, benchmark.instances(setting).map(Result::unwrap).collect()))
        .collect()
}

fn bytes(benchmark: &Benchmark, threads: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
        .install(|| benchmark.write(&mut bytes))
        .unwrap();
    bytes
}

/// The share that the best guess from `key` alone gets right, with the answers in view.
fn best_guess<K: std::hash::Hash + Eq>(instances: &[Instance], key: impl Fn(&Instance) -> K) -> f64 {
    let mut counts = HashMap::<K, HashMap<_, u32>>::new();
    instances
        .iter()
        .for_each(|instance| *counts.entry(key(instance)).or_default().entry(&instance.answer).or_default() += 1);
    f64::from(counts.values().filter_map(|answers| answers.values().max()).sum::<u32>()) / instances.len() as f64
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_machine_and_thread_count() {
    for (profile, hash) in [(Profile::Balanced, "4c31574fc46301b6"), (Profile::Paper, "506214dc81f6a80f")] {
        let benchmark = Benchmark { per_setting: 6, profile, seed: 7, ..Benchmark::default() };
        assert_eq!(
            [1, 5].map(|threads| blake3::hash(&bytes(&benchmark, threads)).to_hex()[..16].to_owned()),
            [hash; 2]
        );
        assert_ne!(bytes(&benchmark, 1), bytes(&Benchmark { seed: 8, ..benchmark.clone() }, 1));
    }
}

#[test]
fn each_line_holds_its_graph_its_question_and_its_answer() {
    let text = String::from_utf8(bytes(&Benchmark { per_setting: 4, ..Benchmark::default() }, 2)).unwrap();
    let mut ids = HashSet::new();
    for line in text.lines() {
        let record: serde_json::Value = serde_json::from_str(line).unwrap();
        let prompt = record["prompt"].as_str().unwrap();
        let (shown, representation, _) = find_in_text(prompt).unwrap().unwrap();
        let listed = thoughtloom_graphs::read(line, &Default::default()).unwrap().graph;
        let task = record["task"].as_str().unwrap().parse().unwrap();
        let query = Query::new(
            task,
            record["vertices"][0]
                .is_u64()
                .then(|| [0, 1].map(|end| record["vertices"][end].as_u64().unwrap() as u32 - 1)),
        );
        assert!(
            prompt.ends_with(&query.wording(&shown))
                && record["representation"] == representation.name()
                && ids.insert(record["id"].clone())
        );
        for graph in [shown, listed] {
            let value = solve(&graph, &query, &SearchLimit::default()).unwrap().value;
            assert_eq!(serde_json::to_string(&value.named(&graph)).unwrap(), record["answer"].to_string());
        }
    }
    assert_eq!(ids.len(), 44 * 4 * 4);
}

#[test]
fn guessing_does_badly_on_the_whole_balanced_benchmark_and_no_instance_repeats() {
    let all = instances(&Benchmark::default());
    for (setting, instances) in &all {
        assert!(best_guess(instances, |_| ()) <= 0.55, "{setting}");
        if setting.task.answer_kind() == AnswerKind::YesNo {
            assert!(
                best_guess(instances, |instance| (instance.graph.order(), instance.graph.edges().len())) <= 0.60,
                "{setting}"
            );
        }
        let edges = |instance: &Instance| {
            std::collections::BTreeSet::from_iter(instance.graph.edges().iter().map(|&[a, b]| [a.min(b), a.max(b)]))
        };
        let identity = |instance: &Instance| {
            (
                instance.graph.order(),
                edges(instance),
                instance.query.pair,
                format!("{:?}{:?}", instance.graph.weights(), instance.graph.capacities()),
            )
        };
        assert_eq!(instances.iter().map(identity).collect::<HashSet<_>>().len(), 600, "{setting}");
        for instance in instances {
            let (order, size) = (instance.graph.order(), instance.graph.edges().len());
            let fits = if setting.shape == Shape::Dense {
                200 * size >= 35 * order * (order - 1)
            } else {
                (order - 1..=2 * order).contains(&size)
            };
            assert!(fits && edges(instance).len() == size, "{setting}: {instance:?}");
        }
    }
    assert!(all.iter().map(|(_, instances)| best_guess(instances, |_| ())).sum::<f64>() / 44.0 <= 0.35);
}

#[test]
fn every_setting_can_be_made_at_the_papers_smallest_and_largest_sizes() {
    for (profile, size) in
        [Profile::Balanced, Profile::Paper].into_iter().flat_map(|profile| [(profile, 6), (profile, 60)])
    {
        let mut benchmark = Benchmark { per_setting: 4, sizes: Some(size..=size), profile, ..Benchmark::default() };
        // Counting the cycles of a graph that large is out of reach.
        benchmark.settings.retain(|setting| size == 6 || setting.task != thoughtloom_graphs::Task::CycleCount);
        assert!(
            instances(&benchmark)
                .iter()
                .flat_map(|(_, instances)| instances)
                .all(|instance| instance.graph.order() == size)
        );
    }
}
