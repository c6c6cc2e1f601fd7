//! `thoughtloom run`.

#![cfg(feature = "eval")]

mod common;

use std::process::Command;
use std::time::Duration;

use common::{Ran, Sandbox, eventually, run};
use serde_json::{Value, json};
use thoughtloom_testkit::{Received, Response, Server};

/// What the prompt has between `<` and `>`.
fn cell(request: &Received) -> String {
    let messages = request.body["messages"].as_array().unwrap();
    let prompt: String = messages.iter().filter_map(|message| message["content"].as_str()).collect();
    prompt.split_once('<').and_then(|(_, rest)| rest.split_once('>')).unwrap().0.into()
}

fn shouting() -> Server {
    Server::start(|request| Response::completion(&cell(request).to_uppercase()))
}

fn running(sandbox: &Sandbox, server: &Server, flags: &str) -> Command {
    let line = format!("-s io -m openai/m --base-url {} --json {flags}", server.url());
    let mut command = sandbox.command(&["run", "--prompt", "Shout <{{ text }}>"]);
    command.args(line.split_whitespace());
    command
}

fn shout(sandbox: &Sandbox, server: &Server, flags: &str) -> Ran {
    run(&mut running(sandbox, server, flags), b"")
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    std::fs::read_to_string(sandbox.path(name)).unwrap()
}

fn column(sandbox: &Sandbox, name: &str) -> Value {
    read(sandbox, "out.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[name].take()).collect()
}

fn numbered(rows: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", (0..rows).fold("text\n".to_owned(), |table, row| table + &format!("row{row}\n")));
    sandbox
}

#[test]
fn every_row_comes_back_in_its_place_with_its_cells_as_they_were() {
    let server = Server::start(|request| match cell(request).as_str() {
        "slow" => Response::completion("late").after(Duration::from_millis(200)),
        "bad" => Response::json(
            200,
            &json!({"choices": [{"message": {"refusal": "No."}, "finish_reason": "content_filter"}]}),
        ),
        other => Response::completion(other),
    });
    let sandbox = Sandbox::new();
    sandbox
        .write("in.csv", "id,Text,answer\n007,slow,\n+1,\"=SUM(A1,\"\"x\"\")\",old\n3,bad,\n4,,\n5,-5,\n6,{{ id }},\n");
    let rows = &shout(&sandbox, &server, "in.csv -o out.csv --concurrency 1").json()["rows"];
    assert_eq!(*rows, json!({"answered": 4, "failed": 1, "pending": 0, "skipped": 1}));

    let written = read(&sandbox, "out.csv");
    let lines: Vec<_> = written.lines().collect();
    assert_eq!(
        lines[..2],
        ["id,Text,answer,answer_2,stop,reason,cost,confidence,result", "007,slow,,late,answered,,,,1"]
    );
    assert_eq!(lines[2], r#"+1,"=SUM(A1,""x"")",old,"'=SUM(A1,""x"")",answered,,,,2"#);
    assert!(lines[3].starts_with("3,bad,,,refused,") && lines[4].starts_with("4,,,,skipped,"), "{written}");
    assert_eq!(lines[5..], ["5,-5,,-5,answered,,,,4", "6,{{ id }},,{{ id }},answered,,,,5"]);
    assert!(sandbox.line("view out.csv.db --result 1").stdout.contains("late"));
    sandbox.line("report out.csv.db").assert_refused("no scores");
}

#[test]
fn a_schemas_fields_become_columns_and_json_keeps_its_types() {
    let server = Server::start(|_| Response::completion(r#"{"answer": {"urgent": true, "tags": ["a"], "cost": 2.5}}"#));
    let sandbox = Sandbox::new();
    let fields = json!({"urgent": {"type": "boolean"}, "tags": {"type": "array"}, "cost": {"type": "number"}});
    sandbox.write("s.json", json!({"type": "object", "properties": fields}).to_string());
    sandbox.write("in.json", "[{\"z\": 12345678901234567890123, \"text\": \"=a\", \"more\": {\n\"b\": null}}]");
    sandbox.write("config.toml", "[prices.\"openai/m\"]\ninput = 10000\noutput = 0");
    shout(&sandbox, &server, "in.json --schema s.json --system Briefly. -o out.jsonl").json();
    let expected = r#"{"z":12345678901234567890123,"text":"=a","more":{ "b": null},"urgent":true,"tags":["a"],"cost":2.5,"stop":"answered","reason":null,"cost_2":1.0,"confidence":null,"result":1}"#;
    assert_eq!(read(&sandbox, "out.jsonl").trim_end(), expected);
    assert!(server.received()[0].body["messages"].to_string().contains("Briefly."));

    shout(&sandbox, &server, "in.json --schema s.json -o out.csv").json();
    assert!(read(&sandbox, "out.csv").contains(",'=a,"));
}

#[test]
fn a_table_gives_the_same_rows_however_it_was_saved() {
    let server = shouting();
    for table in [
        &b"text,note\n\"[a] b, caf\xc3\xa9\",\nlast one,"[..],
        b"sep=;\r\nTickets;\r\n\r\n Text ;note\r\n[a] b, caf\xe9;\r\nlast one;\r\nTotal;2\r\n",
        b"text\n[a] b, caf\xc3\xa9\nlast one",
        b"{\"text\": \"[a] b, caf\\u00e9\"}\n{\"Text\": \"last one\"}",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("in.csv", table);
        shout(&sandbox, &server, "in.csv -o out.jsonl").json();
        assert_eq!(column(&sandbox, "answer"), json!(["[A] B, CAFÉ", "LAST ONE"]), "{}", table.escape_ascii());
    }
}

#[test]
fn only_new_and_edited_rows_are_asked_again() {
    let (sandbox, server) = (numbered(3), shouting());
    assert_eq!(shout(&sandbox, &server, "in.csv --dry-run").json()["min_calls"], 3);
    shout(&sandbox, &server, "in.csv --limit 2 -o out.jsonl").json();
    assert_eq!((column(&sandbox, "answer"), server.count()), (json!(["ROW0", "ROW1"]), 2));
    sandbox.write("renamed.csv", "text\nrow2\nrow1\nedited\n");
    shout(&sandbox, &server, "renamed.csv -o out.jsonl").json();
    assert_eq!((column(&sandbox, "answer"), server.count()), (json!(["ROW2", "ROW1", "EDITED"]), 4));
}

#[test]
fn a_run_that_is_killed_twice_repeats_only_the_calls_in_flight() {
    let sandbox = numbered(300);
    let server = Server::start(|request| Response::completion(&cell(request)).after(Duration::from_millis(10)));
    for calls in [50, 150] {
        let mut child = running(&sandbox, &server, "in.csv -o out.jsonl --concurrency 4").spawn().unwrap();
        eventually(|| server.count() >= calls);
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert_eq!(shout(&sandbox, &server, "in.csv -o out.jsonl").json()["finished"], true);
    assert_eq!(column(&sandbox, "answer"), (0..300).map(|row| format!("row{row}")).collect::<Value>());
    assert!(server.count() <= 300 + 2 * 4, "{}", server.count());
}

#[test]
fn the_cap_leaves_the_other_rows_pending() {
    let (sandbox, server) = (numbered(6), shouting());
    sandbox.write("config.toml", "[prices.\"openai/m\"]\ninput = 0\noutput = 50000");
    let flags = "in.csv -o out.jsonl --concurrency 1 --max-output-tokens 20 --max-run-cost 2.5";
    assert_eq!(shout(&sandbox, &server, flags).json()["finished"], false);
    assert_eq!(column(&sandbox, "stop"), json!(["answered", "answered", "pending", "pending", "pending", "pending"]));
}

#[test]
fn what_cannot_work_is_refused_before_any_call() {
    let (sandbox, server) = (numbered(1), shouting());
    sandbox.write("other.csv", "name,age\nAda,36\n");
    shout(&sandbox, &server, "in.csv -o ./in.csv").assert_refused("the table itself");
    shout(&sandbox, &server, "in.csv -o other.csv").assert_refused("name another file");
    shout(&sandbox, &server, "in.csv -o out.txt").assert_refused(".xlsx or .parquet");
    shout(&sandbox, &server, "other.csv -o out.csv").assert_refused("the columns found are name, age");
    sandbox.line("run in.csv --prompt {text} -o out.csv").assert_refused("names no column");
    assert_eq!((server.count(), read(&sandbox, "in.csv")), (0, "text\nrow0\n".into()));
}
