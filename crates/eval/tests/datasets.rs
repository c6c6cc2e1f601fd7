//! Datasets in their official formats, and users' own files as they are really saved.

mod common;

use std::collections::{BTreeMap, HashSet};

use common::{check, load, only, try_load};
use serde_json::{Value, json};
use thoughtloom_eval::{Columns, Dataset, DatasetKind, GraphForm, Item, LoadOptions, ScoringRule};
use thoughtloom_graphs::bench::Benchmark;
use thoughtloom_graphs::{Query, Representation, SearchLimit, Task, find_in_text, solve};
use thoughtloom_runner::{Grade, seal, unseal};
use thoughtloom_testkit::public_data;

fn outline(dataset: &Dataset) -> Vec<String> {
    let line =
        |item: &Item| format!("{} => {}", item.prompt(GraphForm::Original).unwrap().replace('\n', " "), item.reference);
    let mut lines: Vec<_> = dataset.items.iter().map(line).collect();
    lines.sort();
    lines
}

fn of_task<'a>(dataset: &'a Dataset, task: &str) -> &'a Item {
    dataset.items.iter().find(|item| item.task == Some(task)).unwrap()
}

/// The reference with one thing wrong.
fn corrupt(item: &Item) -> String {
    let (reference, digits) = (&item.reference, thoughtloom_core::pattern!(r"\d+"));
    match (
        reference.as_str(),
        if item.task == Some("GNN") { digits.find_iter(reference).last() } else { digits.find(reference) },
    ) {
        ("yes", _) => "no".into(),
        ("no", _) => "yes".into(),
        _ if item.task == Some("dyck_languages") => format!("{reference} )"),
        _ if item.task == Some("shortest_path") => format!("{reference}1"),
        (_, Some(number)) => format!("{}777{}", &reference[..number.end()], &reference[number.end()..]),
        _ => format!(
            "{}{}",
            if reference.starts_with('Z') { 'Y' } else { 'Z' },
            reference.chars().skip(1).collect::<String>()
        ),
    }
}

#[test]
#[ignore = "reads public data"]
fn every_public_sample_loads_whole_and_only_its_references_score() {
    for (path, kind, count) in [
        ("gtbench/facts.jsonl", DatasetKind::GtBench, 220),
        ("nlgraph", DatasetKind::NlGraph, 370),
        ("game24/24.csv", DatasetKind::Game24, 1362),
        ("crosswords/mini0505.json", DatasetKind::Crosswords, 156),
        ("crosswords/mini0505_0_100_5.json", DatasetKind::Crosswords, 20),
        ("hotpotqa", DatasetKind::HotpotQa, 50),
        ("morehopqa/morehopqa_sample.json", DatasetKind::MoreHopQa, 75),
        ("hybridqa/dev.json", DatasetKind::HybridQa, 35),
        ("gsm8k/test.jsonl", DatasetKind::Gsm8k, 200),
        ("bbh", DatasetKind::Bbh, 324),
    ] {
        let dataset = Dataset::load(&public_data(path), &LoadOptions::default()).unwrap();
        assert_eq!((dataset.kind, dataset.items.len()), (kind, count));
        // As a worker gets them.
        let items: Vec<Item> = unseal(&seal(&dataset.items)).unwrap().unwrap();
        for (item, original) in items.into_iter().zip(&dataset.items) {
            assert!(original.forms().all(|form| item.prompt(form) == original.prompt(form)));
            for reply in
                [item.reference.clone(), format!("Let me think about 2 things.\n\nFinal answer: {}", item.reference)]
            {
                assert_eq!(item.mark(&reply).grade, Grade::Correct, "{path} {}: {reply}", item.id);
            }
            assert_ne!(
                item.mark(&corrupt(original)).grade,
                Grade::Correct,
                "{path} {}: {}",
                item.id,
                corrupt(original)
            );
        }
    }
}

#[test]
#[ignore = "reads public data"]
fn published_labels_give_way_to_textbook_answers() {
    let path = public_data("gtbench/facts.jsonl");
    let dataset = Dataset::load(&path, &LoadOptions::default()).unwrap();
    let independent = |line: &str| {
        serde_json::from_str::<Value>(line).unwrap()["independent_answer"]
            .to_string()
            .replace("true", "yes")
            .replace("false", "no")
    };
    let mut expected: Vec<_> = std::fs::read_to_string(path).unwrap().lines().map(independent).collect();
    let mut references: Vec<_> = dataset.items.iter().map(|item| item.reference.clone()).collect();
    expected.sort();
    references.sort();
    assert_eq!((references, &dataset.notes[0][..1]), (expected, "3"));
}

#[test]
#[ignore = "reads public data"]
fn nlgraphs_graphs_are_parsed_so_that_their_labels_follow_from_them() {
    let dataset = Dataset::load(&public_data("nlgraph"), &LoadOptions::default()).unwrap();
    for item in &dataset.items {
        let prompt = item.prompt(GraphForm::In(Representation::Al)).unwrap();
        let (graph, _, place) = find_in_text(&prompt).unwrap().unwrap();
        let mut named = thoughtloom_core::pattern!(r"node \d+")
            .find_iter(&prompt[place.end..])
            .map(|name| graph.find(name.as_str()).unwrap());
        let answer =
            |task, pair| solve(&graph, &Query::new(task, pair), &SearchLimit::default()).unwrap().value.text(&graph);
        match item.task.unwrap() {
            "connectivity" => {
                assert_eq!(answer(Task::Connectivity, named.next().zip(named.next()).map(Into::into)), item.reference);
            }
            "flow" => assert_eq!(answer(Task::MaxFlow, named.next().zip(named.next()).map(Into::into)), item.reference),
            "cycle" => assert_eq!(answer(Task::MinCycle, None) == "-1", item.reference == "no"),
            _ => assert!(!graph.edges().is_empty()),
        }
    }
}

#[test]
#[ignore = "reads public data"]
fn the_hardest_puzzles_are_those_that_the_fewest_people_solved() {
    let hardest =
        Dataset::load(&public_data("game24"), &LoadOptions { hardest: Some(20), ..LoadOptions::default() }).unwrap();
    assert_eq!(hardest.items.iter().filter(|item| item.id.parse::<u32>().unwrap() > 1342).count(), 15);
}

#[test]
#[ignore = "reads public data"]
fn gpqa_is_read_by_its_real_columns_and_shuffled_by_the_seed() {
    let columns = std::fs::read_to_string(public_data("gpqa/columns.txt")).unwrap();
    let row =
        |number| columns.lines().map(|name| format!("\" {name} {number}\n\"")).collect::<Vec<_>>().join(",") + "\n";
    let text = columns.lines().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(",")
        + "\n"
        + &(0..60).map(row).collect::<String>();
    let letters = |seed, is_unshuffled| {
        let dataset =
            try_load("gpqa_diamond.csv", &text, &LoadOptions { seed, is_unshuffled, ..LoadOptions::default() })
                .unwrap();
        for item in &dataset.items {
            let number = item.id.strip_prefix("Record ID ").unwrap();
            assert!(
                item.prompt(GraphForm::Original)
                    .unwrap()
                    .contains(&format!("\n{}. Correct Answer {number}\n", item.reference))
            );
        }
        dataset.items.into_iter().map(|item| (item.id, item.reference)).collect::<BTreeMap<_, _>>()
    };
    assert!(
        letters(0, true).values().all(|letter| letter == "A")
            && letters(0, false).values().collect::<HashSet<_>>().len() == 4
    );
    assert!(letters(1, false) == letters(1, false) && letters(1, false) != letters(2, false));
}

#[test]
fn gt_bench_is_the_same_from_a_file_as_generated() {
    let (benchmark, mut text) = (Benchmark { per_setting: 2, ..Benchmark::default() }, Vec::new());
    benchmark.write(&mut text).unwrap();
    let examples = |dataset: Dataset| -> Vec<_> {
        dataset
            .items
            .iter()
            .flat_map(|item| {
                item.forms().map(|form| (item.id_in(form), item.prompt(form).unwrap(), item.reference.clone()))
            })
            .collect()
    };
    let from_file = examples(load(&text));
    assert_eq!(
        (from_file.len(), &from_file),
        (44 * 2 * 4, &examples(Dataset::generate(&benchmark, &LoadOptions::default()).unwrap()))
    );
    let newer = String::from_utf8(text).unwrap().replace("\"version\":1", "\"version\":2");
    assert!(
        try_load("b.jsonl", newer, &LoadOptions::default()).unwrap_err().contains("line 1: this has format version 2")
    );
}

#[test]
fn the_first_version_of_gt_benchs_file_is_read() {
    let item = only(include_str!("fixtures/gtbench-v1.jsonl"));
    assert_eq!(
        (item.id_in(GraphForm::In(Representation::Al)).as_str(), item.forms().count()),
        ("balanced-0-n6-6/min-cost-max-flow/sparse/0/al", 4)
    );
}

#[test]
fn the_authors_examples_of_one_graph_are_one_item_with_a_corrected_label() {
    let record = |prompt: &str| json!({"task_name": "Second MST", "graph_type": "Sparse", "prompt": prompt, "graph_output": "3 3\n1 2 1\n2 3 2\n1 3 2\n", "vertices": [null, null], "answer": -1});
    let item = only(json!([record("In words"), record("A list\nVertex 1: 2")]).to_string());
    assert_eq!((item.reference.as_str(), item.forms().count()), ("4", 2));
    assert!(item.prompt(GraphForm::In(Representation::Al)).unwrap().starts_with("A list"));
}

#[test]
fn a_limit_takes_every_setting_in_turn_and_a_larger_one_holds_it() {
    let sample = |limit| {
        Dataset::generate(
            &Benchmark { per_setting: 5, ..Benchmark::default() },
            &LoadOptions { limit: Some(limit), ..LoadOptions::default() },
        )
        .unwrap()
    };
    let ids = |limit| sample(limit).items.into_iter().map(|item| item.id).collect::<Vec<_>>();
    assert_eq!(ids(44).iter().map(|id| id.rsplit_once('/').unwrap().0).collect::<HashSet<_>>().len(), 44);
    assert!(ids(100).starts_with(&ids(44)));
}

fn gracore(family: &str, order: usize, edges: &[[u32; 3]], question: &str, label: Value) -> Dataset {
    let edges: Vec<_> = edges
        .iter()
        .map(|[source, target, weight]| json!({"source": source, "target": target, "attributes": weight}))
        .collect();
    let is_directed = matches!(family, "Hamiltonian Graph" | "Max Flow Graph");
    let questions = json!({"specail_qa": {"Q": question, "A": label}});
    load(json!([{"node_count": order, "edges": edges, "is_directed": is_directed, "graph_name": family, "graph_description": "Edges.", "QA": questions}]).to_string())
}

#[test]
fn gracores_flawed_labels_are_not_inherited() {
    let triangle = [[0, 1, 1], [1, 2, 1], [2, 0, 1]];
    check(
        &gracore("Eulerian Graph", 4, &triangle, "Is it?", json!("No, it does not.")).items[0],
        &["yes"],
        &["no"],
        &[],
    );
    check(&gracore("Graph Coloring", 3, &triangle, "How many?", json!("Required: 4")).items[0], &["3"], &["4"], &[]);
    check(
        &gracore("Hamiltonian Graph", 3, &triangle, "Which?", json!([])).items[0],
        &["1, 2, 0, 1", "[(0, 1), (1, 2), (2, 0)]"],
        &["0, 2, 1, 0"],
        &[],
    );
    check(
        &gracore("Max Flow Graph", 3, &triangle, "From node 0 to node 2?", json!("It is 1. By [(0, 1, 1)].")).items[0],
        &["1"],
        &["0"],
        &[],
    );

    let cities = [[0, 1, 1], [1, 2, 1], [2, 3, 1], [3, 0, 9], [0, 2, 2], [1, 3, 2]];
    let salesman = gracore("TSP Graph", 4, &cities, "Tour?", json!("It is 12 and [0, 1, 2, 3, 0]."));
    check(
        &salesman.items[0],
        &["0, 1, 3, 2, 0 with length 6", &salesman.items[0].reference],
        &["0, 2, 1, 3, 0", "0, 1, 3, 2, 0 with length 5"],
        &[],
    );

    let search = gracore(
        "Graph Traversal Graph",
        5,
        &[[0, 1, 1], [0, 2, 1], [1, 3, 2]],
        "A. [0, 1, 2, 3] B. [0, 2, 1, 3] C. [0, 1, 3, 2]",
        json!("A."),
    );
    check(of_task(&search, "traversal"), &["[0, 1, 2, 3]", "[0, 2, 1, 3]"], &["[0, 1, 3, 2]"], &[]);
    assert!(of_task(&search, "connected").prompt(GraphForm::Original).unwrap().contains("Node 4 has no edges"));
    check(of_task(&search, "connected"), &["no"], &["yes"], &[]);
    check(of_task(&search, "average-degree"), &["1.2"], &["1.5"], &[]);
    check(of_task(&search, "edges"), &["(1, 0, 1), (0, 2, 1), (1, 3, 2)"], &["(0, 1, 1), (0, 2, 1)"], &[]);
    assert!(search.items.iter().all(|item| item.mark(&item.reference).grade == Grade::Correct));
}

#[test]
fn a_users_questions_read_the_same_however_they_are_saved() {
    let utf16: Vec<u8> = "\u{feff}Question\tAnswer\r\nWhat, café?\t1234.5\r\nWho?\tAnn\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for text in [
        "question,answer\n\"What, café?\",1234.5\nWho?,Ann".as_bytes(),
        "sep=;\nQuiz of May;;\n;;\nNotes;Answer (EUR);QUESTION \nx;1.234,5;What, café?\n\nNotes;Answer (EUR);QUESTION \n;Ann; Who?\nMade by hand in May".as_bytes(),
        b"| prompt | target |\n|---|---|\n| What, caf\xe9? | 1,234.5 |\n| Who? | Ann |",
        &utf16,
        "Question #,Question,Answer,Ground truth\n1,\"What, café?\",9,1234.5\n2,Who?,Bob,Ann".as_bytes(),
        r#"{"question": {"0": "What, café?", "1": "Who?"}, "answers": [1234.5, {"text": ["Ann"], "answer_start": [0]}]}"#.as_bytes(),
        r#"[{"question": "What, café?", "answer": 1234.5}, {"answer": ["Ann", "Annie"], "question": "Who?", "context": null}]"#.as_bytes(),
        "{\"input\": \"What, café?\", \"output\": \"Add.\\n#### 1234.5\"}\n\n{\"input\": \"Who?\", \"output\": \"Ann\"}\n".as_bytes(),
        r#"{"name": "quiz", "data": [{"q": "What, café?", "a": "1234.5"}, {"q": "Who?", "a": "Ann"}]}"#.as_bytes(),
    ] {
        assert_eq!(outline(&load(text)), ["What, café? => 1234.5", "Who? => Ann"], "{}", String::from_utf8_lossy(text));
    }
}

#[test]
fn a_column_settles_its_dates_and_its_signs() {
    let references =
        |cells: &str| outline(&load(format!("question;answer\nA;{}", cells.replace('|', "\nB;")))).join(" ");
    assert_eq!(references("01/02/2024|15/03/2024"), "A => 2024-02-01 B => 2024-03-15");
    assert_eq!(references("2,5 km|1.200 kg|3,25°C|Lyon, Nice"), "A => 2.5 km B => 1200 kg B => 3.25°C B => Lyon, Nice");
    assert_eq!(references("01/02/2024|3/15/2024"), "A => 2024-01-02 B => 2024-03-15");
    assert_eq!(references("01/02/2024|15 Mar 2024"), "A => 01/02/2024 B => 2024-03-15");
    assert_eq!(references("(3)|4"), "A => -3 B => 4");
}

#[test]
fn exported_answers_and_postal_codes_keep_their_meaning() {
    let squad = "{'text': array(['Denver Broncos', 'Broncos'], dtype=object), 'answer_start': array([177, 184])}";
    check(&load(format!("question,answers\nWho?,\"{squad}\"")).items[0], &["Denver Broncos", "Broncos"], &["177"], &[]);
    let codes = load("id,question,answer\n1,A,02134\n2,B,90210");
    check(codes.items.iter().find(|item| item.id == "1").unwrap(), &["02134"], &["2134"], &[]);
}

#[test]
fn dates_that_stay_text_are_noted() {
    let notes = |second: &str| load(format!("question,answer\nA,01/02/2024\nB,{second}")).notes.concat();
    assert!(notes("03/04/2024").contains("line 2: \"01/02/2024\" may have its day or its month first"));
    assert_eq!(notes("15/03/2024"), "");
}

#[test]
fn choices_may_be_listed_in_many_ways() {
    for text in [
        "question,choices,answer\nQ,red|green|blue,green",
        "question,choices,answer\nQ,\"[{'label': 'A', 'text': 'red'}, {'label': 'B', 'text': 'green'}, {'label': 'C', 'text': 'blue'}]\",B",
        "question,choices,answer\nQ,\"('red', 'green', 'blue')\",B",
        "question,choices,answer\nQ,\"c(\"\"red\"\", \"\"green\"\", \"\"blue\"\")\",B",
        "question,choices,answer\nQ,\"a ) red , b ) green , c ) blue\",b",
        "question,choices,answer\nQ,A) red B) green C) blue,B",
        "Question,Option (A),Option (B),Answer C,Correct Answer\nQ,red,green,blue,B",
        r#"{"question": "Q", "choices": [{"text": "red"}, {"text": "green"}, {"text": "blue"}], "answer": "B"}"#,
        "question,options,answer\nQ,\"['red', 'green', 'blue']\",(b)",
        "question,choices,answer\nQ,\"A. red\nB. green\nC. blue\",B. green",
        "question,Option 1,Option 2,Option 3,Option 4,answer\nQ,red,green,blue,,B",
        r#"{"question": "Q", "choices": {"text": ["red", "green", "blue"], "label": ["A", "B", "C"]}, "answerKey": "B"}"#,
    ] {
        assert_eq!(
            outline(&load(text)),
            ["Q  A. red B. green C. blue  Answer with the letter of the right option. => B"],
            "{text}"
        );
    }
    let references = |text| outline(&load(text)).iter().map(|line| line.chars().last().unwrap()).collect::<String>();
    assert_eq!(references("question,choices,answer\nP,x|y,0\nQ,x|y,1"), "AB");
    assert_eq!(references("question,choices,answer\nP,x|y,2\nQ,x|y,1"), "BA");
    assert_eq!(references("question,choices,answer\nP,2|1,2\nQ,3|1,1"), "AB");
}

#[test]
fn columns_and_the_scorer_can_be_named() {
    let columns = Columns {
        question: Some("Frage".into()),
        answer: Some("Lösung".into()),
        context: Some("Text".into()),
        ..Columns::default()
    };
    let options = LoadOptions { columns, rule: Some(ScoringRule::Match), ..LoadOptions::default() };
    let dataset = try_load("quiz.csv", "ID;Frage;Lösung;Text\nq7;Wie viele?;4;Vier.", &options).unwrap();
    assert_eq!(
        (dataset.name.as_str(), dataset.items[0].id.as_str(), outline(&dataset)),
        ("quiz", "q7", vec!["Vier.  Wie viele? => 4".into()])
    );
    check(&dataset.items[0], &["4"], &["4.0"], &[]);
}

#[test]
fn what_is_unclear_is_refused_with_its_place_and_its_cure() {
    for (text, words) in [
        (
            "Frage,Antwort\nWas?,Das",
            "`question_column(…)` and `answer_column(…)`; the columns found are Frage, Antwort",
        ),
        ("question,answer\nA?,1\n\nB?,\nC?,3", "line 4: the answer is empty"),
        ("question,Answer (model),Answer (gold)\nA?,1,2", "found are question, Answer (model), Answer (gold)"),
        ("question,answer\nA?,1\nB?", "line 3: the answer is empty"),
        ("question,answer\nOne, two?,3", "line 2: this row has more cells"),
        ("question,answer\n\"A?,1\nB?,2\n", "line 2: a quotation mark is never closed"),
        ("question;answer\nA?;1,234", "line 2: \"1,234\" may have a decimal comma"),
        ("question;answer\nA?;1,234 kg", "line 2: \"1,234 kg\" may have a decimal comma"),
        ("question,answer\nA?,#DIV/0!", "line 2: the answer is the error"),
        ("id,question,answer\n1,A?,x\n1,B?,y", "two questions have the id \"1\""),
        ("question,choices,answer\nA?,x|y|z,1", "line 2: the answer \"1\" does not clearly name an option"),
        ("{\"question\": \"A?\", \"answer\": 1}\n{\"question\": \"B?\"", "line 2"),
        ("question,choices,answer\nA?,\"{red,blue}\",B", "line 2: these choices cannot be read"),
        ("question,answer\n", "no questions"),
        (&format!("question,answer{0}\nA?,1{0}", ",x".repeat(999)), "line 1: a table may have 1000 columns"),
        (&include_str!("fixtures/gtbench-v1.jsonl").replace(r#""n":6"#, r#""n":100001"#), "which is 1 to 100000"),
        (&"[{\"a\":".repeat(100_000), "mend the JSON"),
    ] {
        let outcome = try_load("quiz.csv", text, &LoadOptions::default()).map(|dataset| outline(&dataset));
        assert!(
            outcome.as_ref().is_err_and(|message| message.contains("quiz.csv: ") && message.contains(words)),
            "{words}: {outcome:?}"
        );
    }
}

#[test]
fn options_inside_a_question_are_named_by_letter_or_by_their_words() {
    let listed = |options: &str, answer: &str| {
        only(json!({"question": format!("Which?\nOptions:\n{options}"), "answer": answer}).to_string())
    };
    for reference in ["(B)", "B", "Apple"] {
        let right = ["B", "(B)", "The answer is (B) Apple.", "Apple", "The fruit is apple."];
        check(&listed("(A) Stone\n(B) Apple", reference), &right, &["A", "Stone"], &["A or B", "Pear"]);
    }
    check(&listed("(A) $\\frac{1}{3}$\n(B) $\\frac{1}{2}$", "B"), &["$\\frac{1}{2}$"], &["$\\frac{1}{3}$"], &[]);
    check(&listed("(A) Red\nsky\n(B) Blue\nsky", "(B)"), &["Blue\nsky", "(B) Blue\nsky"], &["Red\nsky"], &[]);
}

#[test]
fn gsm8k_and_big_bench_hard_are_known_by_their_content() {
    let sums = load(json!({"question": "How many?", "answer": "2*600=<<2*600=1200>>1200\n#### 1,200"}).to_string());
    assert_eq!(sums.kind, DatasetKind::Gsm8k);
    check(&sums.items[0], &["1200", "$1,200."], &["600"], &[]);

    let hard =
        |target: &str| only(json!({"canary": "", "examples": [{"input": "Go on.", "target": target}]}).to_string());
    check(&hard("> )"), &["> )", ">)", "Final answer: `> )`"], &[")", "( < > )"], &["I am not sure"]);
    check(&hard("invalid"), &["Invalid.", "The argument is invalid."], &["valid"], &["The argument is not valid."]);
    let blank = json!({"canary": "", "examples": [{"input": "Go on.", "target": " "}]}).to_string();
    assert!(try_load("data", blank, &LoadOptions::default()).unwrap_err().contains("example 1"));
    check(&hard("ant bee"), &["ant, bee"], &["bee ant"], &[]);
}

#[test]
fn a_column_that_is_not_there_is_named_beside_those_that_are() {
    let mut options = LoadOptions::default();
    options.columns.question = Some("bdy".into());
    let error = try_load("data", "ticket_id,Body,answer\n1,Why?,So", &options).unwrap_err();
    assert!(
        error.ends_with("\"bdy\", which `question_column(…)` names; the columns found are ticket_id, Body, answer"),
        "{error}"
    );
}

#[test]
fn a_comment_in_json_lines_is_named_by_its_line() {
    let record = json!({"question": "Why?", "answer": "So"});
    for (text, line) in [(format!("# mine\n{record}"), "line 1"), (format!("{record}\n// mine\n{record}"), "line 2")] {
        let error = try_load("data", text, &LoadOptions::default()).unwrap_err();
        assert!(error.contains(line), "{error}");
    }
}

#[test]
#[ignore = "reads public data"]
fn gsm8ks_own_solutions_are_right_without_their_last_line() {
    let path = public_data("gsm8k/test.jsonl");
    let items = Dataset::load(&path, &LoadOptions::default()).unwrap().items;
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let record: serde_json::Value = serde_json::from_str(line).unwrap();
        let is_asked =
            |item: &&Item| item.prompt(GraphForm::Original).unwrap() == record["question"].as_str().unwrap().trim();
        let (solution, _) = record["answer"].as_str().unwrap().rsplit_once("\n####").unwrap();
        assert_eq!(items.iter().find(is_asked).unwrap().mark(solution).grade, Grade::Correct, "{solution}");
    }
}

#[test]
fn a_list_is_one_answer_where_the_question_asks_for_a_list() {
    let item = only(r#"{"question": "Sort these words: pear, fig", "answer": ["fig", "pear"]}"#);
    check(&item, &["fig, pear"], &["fig", "pear, fig"], &[]);
}

#[test]
fn a_date_that_a_spreadsheet_saved_as_a_number_is_a_date() {
    let dataset = load("question,answer\nWhen was it signed?,45385\nHow many were sold?,45385");
    assert_eq!(outline(&dataset), ["How many were sold? => 45385", "When was it signed? => 2024-04-03"]);
    assert_eq!(dataset.notes, ["line 2: 45385 is read as a spreadsheet's date, 2024-04-03"]);
}
