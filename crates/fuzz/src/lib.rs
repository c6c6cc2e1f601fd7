//! What must hold of our parsers for any bytes. `scripts/fuzz` searches for bytes that break it, starting from the
//! files in `cases`; the tests run those files, so a finding that is put there stays mended.

use std::sync::LazyLock;

use serde_json::json;
use thoughtloom_core::{Budget, Question, RunSettings, Schema};
use thoughtloom_eval::{Dataset, Item, LoadOptions};
use thoughtloom_graphs::{Query, ReadOptions, Representation, SearchLimit, Task, find_in_text, read, render, solve};
use thoughtloom_runner::Grade;
use thoughtloom_strategies::{Agot, Io};
use thoughtloom_testkit::{Scripted, block_on_paused};

/// Panics if the bytes show a fault.
pub type Target = fn(&[u8]);

/// Each target, by the name of its folder in `cases`.
pub const TARGETS: [(&str, Target); 4] = [("graph", graph), ("dataset", dataset), ("reply", reply), ("marks", marks)];

/// Any text is refused, or is a graph that each solver takes and that reads back from each representation.
fn graph(bytes: &[u8]) {
    const LARGEST_SOLVED: usize = 12;
    let text = String::from_utf8_lossy(bytes);
    if let Some(Ok((_, _, place))) = find_in_text(&text) {
        assert!(text.get(place).is_some());
    }
    let Ok(graph) = read(&text, &ReadOptions::default()).map(|loaded| loaded.graph) else { return };
    assert!(graph.edges().iter().flatten().all(|&end| (end as usize) < graph.order()));
    if !(1..=LARGEST_SOLVED).contains(&graph.order()) {
        return;
    }
    for &task in Task::ALL {
        let pair = task.takes_pair().then_some([0, graph.order() as u32 - 1]);
        drop(solve(&graph, &Query::new(task, pair), &SearchLimit::steps(1000)));
    }
    for text in Representation::EACH.iter().filter_map(|&form| render(&graph, form).ok()) {
        let again = read(&text, &ReadOptions::default()).unwrap_or_else(|error| panic!("{error} in {text}")).graph;
        assert_eq!((again.order(), again.edges().len()), (graph.order(), graph.edges().len()), "{text}");
    }
}

/// Any file is refused, or holds items that can be asked and marked.
fn dataset(bytes: &[u8]) {
    for item in load(bytes).iter().take(4) {
        for form in item.forms() {
            drop(item.question_in(form));
        }
        item.mark("Answer: 1, 2");
    }
}

/// Whatever a model says, a typed answer fits its schema and a graph of thoughts ends.
fn reply(bytes: &[u8]) {
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
        Schema::new(json!({"type": "array", "items": {"type": "integer"}})).expect("the schema is valid")
    });
    let text = String::from_utf8_lossy(bytes);
    let replies: Vec<_> = text.split("\n---\n").collect();
    let run =
        || RunSettings { budget: Budget::default().calls(6), ..RunSettings::new(Scripted::saying(&replies).shared()) };
    block_on_paused(async {
        if let Some(answer) =
            run().solve(&Io::default(), &Question::new("?").answer_schema(SCHEMA.clone())).await.answer
        {
            assert!(answer.as_json().as_array().is_some_and(|items| items.iter().all(|item| item.is_number())));
        }
        assert!(run().solve(&Agot::default(), &Question::new("?")).await.usage.calls <= 6);
    });
}

/// Each scorer, the arithmetic of the Game of 24 among them, finds an answer or says that it found none.
fn marks(bytes: &[u8]) {
    static ITEMS: LazyLock<Vec<Item>> = LazyLock::new(|| {
        let tour = "numbered from 0 to 2: (0,1) (1,2)\nQ: A path that visits every node?\nA:";
        let files = [
            "question,answer\n1?,7\n2?,no\n3?,Paris\n4?,1982-05-22".into(),
            "q,a,b,answer\n?,x,y,A".into(),
            "Rank,Puzzles,Solved rate\n1,3 3 8 8,20%".into(),
            json!([[vec!["clue"; 10], vec!['A'; 25]]]).to_string(),
            json!({"0": {"question": tour, "answer": "0,1,2", "difficulty": "easy"}}).to_string(),
        ];
        let items: Vec<_> = files.iter().flat_map(|file: &String| load(file.as_bytes())).collect();
        assert_eq!(items.len(), 8);
        items
    });
    let text = String::from_utf8_lossy(bytes);
    for marks in ITEMS.iter().map(|item| item.mark(&text)) {
        assert_eq!(marks.extracted.is_none(), marks.grade == Grade::Unparsed);
    }
}

fn load(bytes: &[u8]) -> Vec<Item> {
    let file = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    std::fs::write(&file, bytes).expect("a temporary file can be written");
    Dataset::load(file.path(), &LoadOptions::default()).map(|dataset| dataset.items).unwrap_or_default()
}

#[test]
fn every_case_passes() {
    for (name, target) in TARGETS {
        for case in std::fs::read_dir(format!("{}/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            let path = case.unwrap().path();
            println!("{}", path.display());
            target(&std::fs::read(path).unwrap());
        }
    }
}
