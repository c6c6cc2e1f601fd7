//! `thoughtloom graph` and `thoughtloom gtbench`.

#![cfg(feature = "cli")]

mod common;

use common::{Ran, Sandbox};
use serde_json::json;
use thoughtloom_testkit::{Response, Script, Server};

fn roads() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "roads.csv",
        b"From;To;km\r\nLyon;N\xeemes;250,5\r\nN\xeemes;Nice;280\r\nLyon;Nice;600\r\nNice;<b>&;1\r\n",
    );
    sandbox
}

fn solve(sandbox: &Sandbox, flags: &[&str]) -> Ran {
    sandbox.run(&[&["graph", "solve", "roads.csv", "--task"], flags].concat())
}

/// A server that reads every question as `reading`, and otherwise follows the script.
fn reader(reading: serde_json::Value) -> Server {
    Server::start(move |request| {
        match request.schema().is_some_and(|schema| schema["properties"].get("task").is_some()) {
            true => Response::completion(&reading.to_string()),
            false => Response::following(Script::SIMPLE, request),
        }
    })
}

fn ask(server: &Server, flags: &[&str]) -> Ran {
    roads().run(&[&["graph", "ask", "roads.csv", "--model", "openai/m", "--base-url", server.url()], flags].concat())
}

#[test]
fn a_witness_stays_on_one_line() {
    let sandbox = Sandbox::new();
    sandbox.write("roads.csv", "from,to\nLyon,\"Le\nMans\"\n\"Le\nMans\",Nice\n");
    let ran = solve(&sandbox, &["shortest-path", "--source", "Lyon", "--target", "Nice"]);
    assert_eq!(ran.stdout, "2\nWitness: Lyon -> Le Mans -> Nice\n");
}

#[test]
fn solve_gives_the_answer_and_its_witness() {
    let flags = ["shortest-path", "--source", "lyon", "--target", "Nice"];
    assert_eq!(solve(&roads(), &flags).stdout, "530.5\nWitness: Lyon -> Nîmes -> Nice\n");
    let result = solve(&roads(), &[&flags[..], &["--json"]].concat()).json();
    assert_eq!(
        (&result["answer"], &result["witness"]),
        (&json!(530.5), &json!({"kind": "path", "vertices": ["Lyon", "Nîmes", "Nice"]}))
    );
}

#[test]
fn a_large_count_keeps_every_digit_in_json() {
    let sandbox = Sandbox::new();
    sandbox.write("roads.csv", (0..30).flat_map(|a| (0..a).map(move |b| format!("{a},{b}\n"))).collect::<String>());
    let expected = format!("{{\"answer\":{}{},", 3_u64.pow(28), "0".repeat(28));
    assert!(solve(&sandbox, &["spanning-tree-count", "--json"]).stdout.starts_with(&expected));
    assert!(
        sandbox
            .run(&["graph", "ask", "roads.csv", "--task", "spanning-tree-count", "--json"])
            .stdout
            .starts_with(&expected)
    );
    let gave_up = solve(&sandbox, &["cycle-count", "--timeout", "1ms"]);
    assert!(gave_up.code == 1 && gave_up.stderr.contains("time limit"), "{gave_up:?}");
}

#[test]
fn a_question_that_does_not_fit_the_graph_is_refused() {
    let sandbox = roads();
    solve(&sandbox, &["max-flow"]).assert_refused("pass --source and --target");
    solve(&sandbox, &["max-flow", "--source", "Lyon", "--target", "Paris"])
        .assert_refused("roads.csv: the graph has no vertex \"Paris\"");
    solve(&sandbox, &["mst", "--source", "Lyon", "--target", "Nice"]).assert_refused("about the whole graph");
    solve(&sandbox, &["tree-diameter"]).assert_refused("not a tree");
    solve(&sandbox, &["mst", "--directed"]).assert_refused("no meaning on a directed graph");
    solve(&sandbox, &["width"]).assert_refused("tree-diameter");
}

#[test]
fn the_picture_marks_the_witness_and_keeps_names_as_text() {
    let sandbox = roads();
    assert_eq!(solve(&sandbox, &["mst", "-o", "tree.svg"]).code, 0);
    let svg = std::fs::read_to_string(sandbox.path("tree.svg")).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert_eq!(document.descendants().filter(|node| node.attribute("class") == Some("marked")).count(), 3);
    assert!(document.descendants().any(|node| node.text() == Some("<b>&")));
}

#[test]
fn what_render_prints_can_be_solved() {
    let sandbox = roads();
    for form in ["nl", "sl", "al", "am"] {
        sandbox.write("again.txt", sandbox.run(&["graph", "render", "roads.csv", "--as", form]).stdout);
        assert_eq!(sandbox.run(&["graph", "solve", "again.txt", "--task", "mst", "--json"]).json()["answer"], 531.5);
    }
}

#[test]
fn a_question_in_words_takes_one_call_that_never_holds_the_graph() {
    let server = reader(json!({"task": "shortest-path", "source": "Lyon", "target": "Nice"}));
    let ran = ask(&server, &["How far is Nice from Lyon?", "--json"]);
    assert_eq!((&ran.json()["answer"], &ran.json()["usage"]["calls"], server.count()), (&json!(530.5), &json!(1), 1));
    assert!(ran.stderr.contains("read as: shortest-path") && !server.received()[0].body.to_string().contains("Nîmes"));
}

#[test]
fn a_reading_with_a_vertex_that_is_not_there_is_a_failed_run() {
    let server = reader(json!({"task": "connectivity", "source": "Lyon", "target": "Rome"}));
    let ran = ask(&server, &["Can I reach Rome?", "--json"]);
    assert!(ran.code == 1 && ran.stderr.contains("no vertex \"Rome\""), "{ran:?}");
    let result: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert!(result["answer"].is_null() && result["stop"] == "refused" && result["usage"]["calls"] == 1, "{result}");
}

#[test]
fn a_solver_that_runs_out_of_time_has_met_the_budget() {
    let (sandbox, server) = (Sandbox::new(), reader(json!({"task": "cycle-count", "source": "", "target": ""})));
    sandbox.write("roads.csv", (0..30).flat_map(|a| (0..a).map(move |b| format!("{a},{b}\n"))).collect::<String>());
    let flags = ["--timeout", "0.5", "--json", "--model", "openai/m", "--base-url", server.url()];
    let ran = sandbox.run(&[&["graph", "ask", "roads.csv", "How many cycles are there?"], &flags[..]].concat());
    assert_eq!(serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()["stop"], "budget");
}

#[test]
fn a_task_and_a_question_give_the_same_fields_and_the_files_notes() {
    let server = reader(json!({"task": "mst", "source": "", "target": ""}));
    let [by_task, in_words] = [&["--task", "mst", "--json"][..], &["The cheapest network?", "--json"]]
        .map(|flags| ask(&server, flags).json());
    assert!(by_task.as_object().unwrap().keys().eq(in_words.as_object().unwrap().keys()));
    let notes = &solve(&roads(), &["mst", "--json"]).json()["notes"];
    assert!(notes[0].is_string() && by_task["notes"] == *notes && in_words["notes"] == *notes, "{by_task} {in_words}");
}

#[test]
fn no_flag_of_ask_is_passed_over() {
    let server = reader(json!({"task": "mst", "source": "", "target": ""}));
    ask(&server, &["How far?", "--source", "Lyon", "--target", "Nice"]).assert_refused("go with --task");
    ask(&server, &["--task", "mst", "--trace", "run.json"]).assert_refused("there is no trace");
    assert_eq!(ask(&server, &["--task", "mst", "--dry-run", "--json"]).json()["max_calls"], 0);
    assert_eq!(server.count(), 0);
}

#[test]
fn a_question_outside_the_tasks_becomes_a_program_that_is_shown_and_not_called_exact() {
    let code = "print(len(neighbours['Lyon']))";
    let replies = [json!({"task": "other"}).to_string(), format!("```python\n{code}\n```")];
    let server = || Server::in_turn(replies.each_ref().map(|reply| Response::completion(reply)));
    let result = ask(&server(), &["How many roads has the first town?", "--json"]).json();
    let found = ["answer", "strategy", "program", "exact"].map(|field| result[field].clone());
    assert_eq!(found, [json!("2"), json!("program"), json!(code), json!(null)]);
    let shown = ask(&server(), &["How many roads has the first town?", "--quiet"]).stderr;
    assert!(["read as:", "not checked:", code].iter().all(|words| shown.contains(words)), "{shown}");
}

#[test]
fn a_question_about_a_flag_becomes_a_program_that_gets_it_as_a_boolean() {
    let sandbox = Sandbox::new();
    let nodes = json!([{"id": "Ann", "retired": false}, {"id": "Bo", "retired": true}]);
    sandbox.write("club.json", json!({"nodes": nodes, "links": [{"source": "Ann", "target": "Bo"}]}).to_string());
    let program = "```python\nprint(sum(1 for v in vertices if attributes[v]['retired']))\n```";
    let server = Server::in_turn([r#"{"task": "number of vertices"}"#, program].map(Response::completion));
    let model = ["--model", "openai/m", "--base-url", server.url(), "--json"];
    let result = sandbox.run(&[&["graph", "ask", "club.json", "How many have retired?"], &model[..]].concat()).json();
    assert_eq!([&result["reading"]["condition"], &result["answer"]], ["retired", "1"]);
}

#[test]
fn a_route_can_avoid_a_vertex_and_communities_are_not_called_exact() {
    let server = reader(json!({"task": "shortest path", "source": "Lyon", "target": "Nice", "without": ["Nîmes"]}));
    let result = ask(&server, &["Lyon to Nice, but not through Nîmes?", "--json"]).json();
    assert_eq!(
        (&result["reading"]["avoid"], &result["witness"]["vertices"]),
        (&json!(["Nîmes"]), &json!(["Lyon", "Nice"]))
    );
    let result = ask(&server, &["--task", "communities", "--json"]).json();
    assert_eq!((&result["strategy"], &result["exact"]), (&json!("heuristic"), &json!(null)));
}

#[test]
fn the_reader_is_told_which_words_are_vertices_and_may_have_a_list_counted() {
    let server = reader(json!({"task": "neighbours", "source": "?", "target": "Nice", "how_many": true}));
    let result = ask(&server, &["How many roads lead to nice?", "--json"]).json();
    assert_eq!((&result["answer"], &result["reading"]["task"]), (&json!(3), &json!("neighbours")));
    assert!(server.received()[0].body.to_string().contains(r#"to nice?\nVertices: Nice"#));
}

#[test]
fn a_condition_or_a_vertex_that_the_task_ignores_keeps_the_solver_out() {
    for (reading, condition) in [
        (json!({"task": "shortest path", "source": "Lyon", "target": "Nice", "restriction": "by bus"}), "by bus"),
        (json!({"task": "Hamiltonian path", "source": "Lyon", "target": "", "restriction": ""}), "for Lyon"),
        (json!({"task": "highest degree", "how_many": true}), "for a number"),
    ] {
        let result = ask(&reader(reading), &["Can it be done?", "--json"]).json();
        assert!(result["reading"]["condition"] == condition && result["exact"].is_null(), "{result}");
    }
}

#[test]
fn under_a_strategy_the_solver_says_whether_the_model_was_right() {
    // The script answers every yes/no question with yes, and every other with 42.
    let server = reader(json!({"task": "hamiltonian-path", "source": "", "target": ""}));
    assert_eq!(
        ask(&server, &["Can I see each town once?", "--strategy", "cot"]).stdout,
        "yes\nRight: the exact solver agrees.\n"
    );
    assert_eq!(ask(&server, &["--task", "mst", "--strategy", "gta"]).stdout, "42\nWrong: the exact answer is 531.5.\n");
    let result = ask(&server, &["--task", "bipartite", "--strategy", "agot", "--json"]).json();
    assert_eq!([&result["answer"], &result["exact"], &result["correct"]], [true, false, false]);
    assert_eq!(
        ask(&server, &["Each town once?", "--strategy", "gta", "--max-calls", "1", "--json"]).json()["usage"]["calls"],
        1
    );
}

#[test]
fn the_benchmark_is_written_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox
            .run(&[
                "gtbench",
                "generate",
                "--per-setting",
                "2",
                "--task",
                "mst,tree-lca",
                "--sizes",
                "40",
                "-o",
                "b.jsonl"
            ])
            .code,
        0
    );
    let text = std::fs::read_to_string(sandbox.path("b.jsonl")).unwrap();
    let first: serde_json::Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    let fields: Vec<_> = first.as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(
        fields.join(" "),
        "version id instance_id task graph_type split representation prompt answer n edges vertices"
    );
    assert_eq!((text.lines().count(), &first["n"]), (3 * 2 * 4, &json!(40)));

    let unreachable =
        ["gtbench", "generate", "--per-setting", "1", "--task", "cycle-count", "--sizes", "60", "-o", "b.jsonl"];
    sandbox.run(&unreachable).assert_refused("could not be built and solved");
    assert_eq!(std::fs::read_to_string(sandbox.path("b.jsonl")).unwrap(), text);
}
