//! Run files of earlier releases.

#![cfg(feature = "eval")]

mod common;

use common::quiz::{EVERY_RESULT, do_sums, each, quiz};
use common::{Sandbox, fixture};
use serde_json::json;
use thoughtloom_testkit::Server;

/// `io` is finished in it, and `self-consistency:samples=2` has one of its two items left.
fn first_version(server: &Server) -> Sandbox {
    let sandbox = quiz(2);
    let dump = std::fs::read_to_string(fixture("run-v1.sql")).unwrap();
    let connection = rusqlite::Connection::open(sandbox.path("run.db")).unwrap();
    connection.execute_batch(&dump.replace("http://127.0.0.1:8471", server.url())).unwrap();
    sandbox
}

const COLUMNS: &str = "SELECT concat_ws(' ', sqlite_schema.name, columns.name, columns.type)
    FROM sqlite_schema, pragma_table_info(sqlite_schema.name) AS columns ORDER BY 1";

#[test]
fn a_report_labels_older_prompts_and_writes_nothing() {
    let sandbox = first_version(&Server::start(do_sums));
    let before = std::fs::read(sandbox.path("run.db")).unwrap();
    let report = sandbox.line("report run.db --json").json();
    assert_eq!(
        (&each(&report, "label")[0], each(&report, "prompt_version")),
        (&json!("io with the prompts of 0.1.0"), json!([1, 1]))
    );
    assert_eq!(std::fs::read(sandbox.path("run.db")).unwrap(), before);
}

#[test]
fn an_arm_with_older_prompts_is_never_extended_and_stays_whole() {
    let server = Server::start(do_sums);
    let sandbox = first_version(&server);
    let (results, report) = (sandbox.query(EVERY_RESULT), sandbox.line("report run.db --json").json());
    // With its own settings, and with a default that has changed since.
    for flags in ["--max-output-tokens 20", ""] {
        let ran = sandbox.eval(&server, &format!("--strategy self-consistency:samples=2 {flags}"));
        ran.assert_refused("prompts of Thoughtloom 0.1.0");
        ran.assert_refused("--out run.new.db");
    }
    sandbox.eval(&server, "--strategy io --repeats 2 --max-output-tokens 20").assert_refused("io on quiz");
    assert_eq!((server.count(), sandbox.query(EVERY_RESULT)), (0, results));
    assert_eq!(sandbox.line("report run.db --json").json(), report);
}

#[test]
fn a_migrated_file_keeps_every_setting_and_takes_new_arms() {
    let server = Server::start(do_sums);
    let sandbox = first_version(&server);
    let count = "SELECT concat(count(*)) FROM settings";
    let settings = sandbox.query(count);
    sandbox.eval(&server, "--strategy io --seed 1").assert_refused("--out run.new.db");
    assert_eq!(sandbox.query(count), settings);

    let report = sandbox.eval(&server, "--strategy io,cot --max-output-tokens 20").json();
    assert_eq!((each(&report, "prompt_version"), server.count()), (json!([1, 1, 2]), 2));
    let versions =
        "SELECT DISTINCT concat_ws(' ', strategy, scorer_version) FROM results WHERE length(strategy) < 4 ORDER BY 1";
    assert_eq!(sandbox.query(versions), ["cot 6", "io 6"]);

    let fresh = quiz(2);
    fresh.eval(&server, "--strategy io").json();
    assert_eq!(sandbox.query(COLUMNS), fresh.query(COLUMNS));
}

#[test]
fn a_run_file_of_the_second_version_opens_whole() {
    let sandbox = Sandbox::new();
    let connection = rusqlite::Connection::open(sandbox.path("run.db")).unwrap();
    connection.execute_batch(&std::fs::read_to_string(fixture("run-v2.sql")).unwrap()).unwrap();
    let report = sandbox.line("report run.db --json").json();
    assert_eq!([each(&report, "correct"), each(&report, "usage/thinking_tokens")], [json!([1]), json!([24])]);
    assert!(sandbox.line("view run.db --result 1 --format mermaid").stdout.contains("flowchart"));
}

#[test]
fn a_run_file_of_the_third_version_opens_whole() {
    let sandbox = Sandbox::new();
    let connection = rusqlite::Connection::open(sandbox.path("run.db")).unwrap();
    connection.execute_batch(&std::fs::read_to_string(fixture("run-v3.sql")).unwrap()).unwrap();
    let report = sandbox.line("report run.db --json").json();
    assert_eq!([each(&report, "wrong"), each(&report, "tool_calls")], [json!([1]), json!([1])]);
    assert!(sandbox.line("view run.db --result 1 --format mermaid").stdout.contains("Write a program"));
}

#[test]
fn a_run_file_of_the_fourth_version_opens_whole() {
    let sandbox = Sandbox::new();
    let connection = rusqlite::Connection::open(sandbox.path("run.db")).unwrap();
    connection.execute_batch(&std::fs::read_to_string(fixture("run-v4.sql")).unwrap()).unwrap();
    let report = sandbox.line("report run.db --by topic --json").json();
    assert_eq!([each(&report, "prompt"), each(&report, "columns/topic/sums/items")], [json!(["brief"]), json!([1])]);
    assert_eq!(sandbox.query("SELECT feedback FROM results"), ["missing: 2; extra: 7"]);
}

#[test]
fn answers_of_an_older_scorer_are_marked_again_with_no_calls() {
    let server = Server::start(do_sums);
    let sandbox = first_version(&server);
    // As if the old scorer had taken part of a pair for the answer.
    let problem = "UPDATE outcomes SET answer = '(' || extracted || ', 7)' WHERE arm = 1 AND grade = 'correct'";
    assert_eq!(rusqlite::Connection::open(sandbox.path("run.db")).unwrap().execute(problem, []).unwrap(), 1);
    let read = sandbox.line("report run.db --json").json();
    let verdict = read["verdicts"][0]["text"].as_str().unwrap();
    assert!(each(&read, "correct")[0] == 0 && verdict.contains("3 stored answers again, and changed 1"), "{read}");

    let stored = sandbox.eval(&server, "--strategy io --max-output-tokens 20").json();
    assert_eq!((&stored["verdicts"], server.count()), (&read["verdicts"], 0));
    assert_eq!(sandbox.query("SELECT DISTINCT grade FROM results WHERE strategy = 'io'"), ["wrong"]);

    // The next scorer counts each answer once.
    let outdate = "UPDATE outcomes SET scorer_version = 1;
        UPDATE settings SET json = json_set(json, '$.scorer_version', 1) WHERE name = 'remarked'";
    rusqlite::Connection::open(sandbox.path("run.db")).unwrap().execute_batch(outdate).unwrap();
    assert_eq!(sandbox.line("report run.db --json").json()["verdicts"][0]["remarked"], 3);
}
