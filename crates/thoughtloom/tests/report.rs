//! `thoughtloom report`, `score` and `items`, run files, and downloads.

#![cfg(feature = "eval")]

mod common;

use common::quiz::{do_sums, each, quiz};
use common::{Sandbox, fixture, run};
use serde_json::{Value, json};
use thoughtloom_testkit::{Response, Server};

fn read(sandbox: &Sandbox, name: &str) -> String {
    std::fs::read_to_string(sandbox.path(name)).unwrap()
}

#[test]
fn the_verdict_names_a_winner_or_the_items_that_are_needed() {
    let server = Server::start(do_sums);
    let verdict = |questions| {
        quiz(questions).eval(&server, "--strategy io cot").json()["verdicts"][0]["text"].as_str().unwrap().to_owned()
    };
    assert_eq!(verdict(20), "cot wins at 75.0%: +50.0 points on the next, io, for $0.12 an item against $0.12.");
    assert!(
        verdict(4).starts_with(
            "No difference shown: cot leads at 75.0%, but that could be chance. About 18 items would be needed"
        ),
        "{}",
        verdict(4)
    );
}

#[test]
fn the_verdict_gives_no_lead_to_either_of_two_equal_scores() {
    let report = quiz(4).eval(&Server::start(do_sums), "--strategy cot cot:temperature=0.5").json();
    let text = report["verdicts"][0]["text"].as_str().unwrap();
    assert!(text.contains("tie at 75.0%.") && !text.contains("leads"), "{text}");
}

#[test]
fn the_verdict_goes_by_shared_items_and_says_when_a_method_was_cut_short() {
    let (sandbox, server) = (quiz(40), Server::start(do_sums));
    sandbox.eval(&server, "--strategy io --max-calls 2").json();
    let unanswerable: String = (1..=120).map(|number| format!("x{number},What is twice {number}? Hard.,0\n")).collect();
    sandbox.write("quiz.csv", read(&sandbox, "quiz.csv") + &unanswerable);
    let report = sandbox.eval(&server, "--strategy debate --max-calls 2").json();
    assert_eq!(
        (each(&report, "metrics/accuracy"), &report["verdicts"][0]["recommended"]),
        (json!([0.25, 0.1875]), &json!("debate"))
    );
    assert!(report["verdicts"][0]["text"].as_str().unwrap().contains("Most runs of debate were cut short (budget)"));
}

#[test]
fn the_winner_becomes_a_configuration_for_ask_without_its_secrets() {
    let (sandbox, server) = (quiz(20), Server::start(do_sums));
    let url = format!("{}/v1?key=sk-secret-of-mine", server.url());
    assert_eq!(
        sandbox
            .line(&format!(
                "eval quiz.csv -s io cot:temperature=0 --max-calls 9 -m openai/m --base-url {url} -o run.db"
            ))
            .code,
        0
    );
    assert_eq!(sandbox.line("report run.db --emit-config best.toml --name best").code, 0);
    let asked = sandbox.run(&["ask", "What is twice 21?", "--config", "best.toml", "--model", "best", "--json"]).json();
    assert_eq!([&asked["answer"], &asked["strategy"]], ["42", "cot:temperature=0"]);
    assert!(read(&sandbox, "best.toml").contains("max_calls = 9"));
    assert!(!String::from_utf8_lossy(&std::fs::read(sandbox.path("run.db")).unwrap()).contains("sk-secret"));
    sandbox.line("report run.db --emit-config best.toml").assert_refused("it exists");
    sandbox.line("report run.db --emit-config --json").assert_refused("would share standard output");
}

#[test]
fn several_files_are_compared_on_the_items_that_they_share() {
    let (sandbox, server) = (quiz(20), Server::start(do_sums));
    sandbox.eval(&server, "--strategy io --limit 8").json();
    std::fs::rename(sandbox.path("run.db"), sandbox.path("old.db")).unwrap();
    sandbox.eval(&server, "--strategy io").json();
    let report = sandbox.line("report old.db run.db --json").json();
    assert_eq!(
        (each(&report, "label"), &report["comparisons"][0]["items"]),
        (json!(["io in old.db", "io in run.db"]), &json!(8))
    );
}

#[test]
fn names_stay_text_in_csv_and_markdown() {
    let (sandbox, server) = (quiz(4), Server::start(do_sums));
    std::fs::rename(sandbox.path("quiz.csv"), sandbox.path("=a|<b>.csv")).unwrap();
    sandbox.line(&format!("eval =a|<b>.csv -s io -m openai/m --base-url {} -o run.db", server.url()));
    assert_eq!(sandbox.line("report run.db -o r.csv -o r.md").code, 0);
    assert!(read(&sandbox, "r.csv").lines().nth(1).unwrap().starts_with("'=a|<b>,io,openai/m,,accuracy,0.25,"));
    assert!(
        read(&sandbox, "r.md").starts_with("## =a\\|\\<b\\> on openai/m\n")
            && read(&sandbox, "r.md").contains("| io | 25.0% |")
    );
    sandbox.line("report run.db -o run.db").assert_refused("this is a run file");
    sandbox.line("view run.db").assert_refused("pick a trace with --result N");
}

#[test]
fn a_table_of_results_replaces_an_earlier_one_but_no_dataset() {
    let sandbox = quiz(2);
    sandbox.eval(&Server::start(do_sums), "--strategy io").json();
    assert_eq!([(); 2].map(|()| sandbox.line("report run.db -o results.csv").code), [0, 0]);
    sandbox.line("report run.db -o quiz.csv").assert_refused("something other than a table of results");
    assert!(read(&sandbox, "quiz.csv").starts_with("id,question,answer"));
}

#[test]
fn a_run_file_of_the_first_version_opens_whole_and_other_files_are_refused() {
    let sandbox = quiz(4);
    let connection = rusqlite::Connection::open(sandbox.path("run.db")).unwrap();
    connection.execute_batch(&std::fs::read_to_string(fixture("run-v1.sql")).unwrap()).unwrap();
    let report = sandbox.line("report run.db --json").json();
    assert_eq!([each(&report, "correct"), each(&report, "pending")], [json!([1, 1]), json!([0, 1])]);
    assert!(sandbox.line("view run.db --result 1 --format mermaid").stdout.contains("flowchart"));
    assert!(sandbox.line("report run.db --emit-config").stdout.contains("[models.winner]"));
    assert_eq!(sandbox.query("SELECT DISTINCT agent FROM calls"), ["answer"]);

    connection.pragma_update(None, "user_version", 5).unwrap();
    sandbox.line("report run.db").assert_refused("format version 5");
    sandbox.line("report quiz.csv").assert_refused("not a run file");
    let before = read(&sandbox, "quiz.csv");
    sandbox
        .line("eval quiz.csv -s io -m openai/m --base-url http://127.0.0.1:1 -o quiz.csv")
        .assert_refused("not a run file");
    assert_eq!(read(&sandbox, "quiz.csv"), before);
}

#[test]
fn replies_from_elsewhere_are_marked_and_a_missing_one_fails() {
    let sandbox = Sandbox::new();
    sandbox.line("gtbench generate --per-setting 1 --as nl,am -o b.jsonl");
    let items: Vec<Value> =
        sandbox.line("items b.jsonl").stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let reply = |item: &Value| {
        json!({"id": item["id"], "reply": format!("The answer is **{}**.", item["answer"].as_str().unwrap())})
            .to_string()
            + "\n"
    };
    sandbox.write("replies.jsonl", items[1..].iter().map(reply).collect::<String>());
    let report = sandbox.line("score b.jsonl --replies replies.jsonl --json").json();
    assert_eq!(
        [each(&report, "items"), each(&report, "correct"), each(&report, "failed")],
        [json!([44, 44]), json!([43, 44]), json!([1, 0])]
    );

    sandbox.write("replies.jsonl", reply(&items[0]).repeat(2));
    sandbox.line("score b.jsonl --replies replies.jsonl").assert_refused("replies.jsonl: line 2");
    sandbox.write("replies.jsonl", r#"{"id": 7, "reply": "no"}"#);
    sandbox.line("score b.jsonl --replies replies.jsonl").assert_refused("name no item");
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_mode_and_a_failed_one_leaves_nothing() {
    use std::os::unix::fs::PermissionsExt;

    let (sandbox, server) = (quiz(4), Server::start(do_sums));
    sandbox.eval(&server, "--strategy cot").json();
    sandbox.line("report run.db -o page.html");
    std::fs::set_permissions(sandbox.path("page.html"), PermissionsExt::from_mode(0o600)).unwrap();
    assert_eq!(sandbox.line("report run.db -o page.html").code, 0);
    assert_eq!(sandbox.path("page.html").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let on_a_full_disk = "trap '' XFSZ; ulimit -f 0; exec \"$0\" report run.db --emit-config best.toml";
    // An open connection keeps the run file's index in place, so that reading it writes nothing.
    let reader = rusqlite::Connection::open(sandbox.path("run.db")).unwrap();
    reader.query_row("SELECT count(*) FROM outcomes", [], |_| Ok(())).unwrap();
    let mut limited = std::process::Command::new("bash");
    limited.args(["-c", on_a_full_disk, env!("CARGO_BIN_EXE_thoughtloom")]).current_dir(sandbox.path(""));
    let said = String::from_utf8(limited.env("THOUGHTLOOM_HOME", sandbox.path("")).output().unwrap().stderr).unwrap();
    assert!(said.contains("best.toml") && !sandbox.path("best.toml").exists(), "{said}");
    assert_eq!(sandbox.line("report run.db --emit-config best.toml").code, 0);
}

#[test]
fn one_damaged_trace_does_not_cost_the_page() {
    let (sandbox, server) = (quiz(4), Server::start(do_sums));
    sandbox.eval(&server, "--strategy io").json();
    let file = rusqlite::Connection::open(sandbox.path("run.db")).unwrap();
    assert_eq!(file.execute("UPDATE traces SET trace = '{' WHERE outcome = 1", []), Ok(1));
    assert_eq!(sandbox.line("report run.db -o page.html").code, 0);
    assert!(read(&sandbox, "page.html").contains(r#"<script class="traces""#));
    sandbox.line("view run.db --result 1").assert_refused("damaged");
}

#[test]
fn a_benchmark_is_downloaded_once_and_whole() {
    let server = Server::start(|request| match (request.number, request.path.rsplit('/').next().unwrap()) {
        (0, _) => Response::new(200, "<html>Sign in</html>"),
        (_, "24.csv") => Response::new(200, "Rank,Puzzles,Solved rate\n7,1 2 3 4,99%"),
        (_, "dev.json") => {
            Response::json(200, &json!([{"question_id": "q", "question": "?", "table_id": "é?#", "answer-text": "x"}]))
        }
        (_, "dev_reference.json") => Response::json(200, &json!({"table": ["q"], "passage": []})),
        _ if request.path.ends_with("/tables_tok/%C3%A9%3F%23.json") => {
            Response::json(200, &json!({"title": "T", "header": [["Who", ["/wiki/W"]]], "data": []}))
        }
        _ if request.path.contains("/request_tok/") => Response::json(200, &json!({"/wiki/W": "A passage."})),
        _ => Response::new(401, ""),
    });
    let sandbox = Sandbox::new();
    let items = |name| {
        run(sandbox.command(&["items", name]).env("THOUGHTLOOM_DATA_MIRROR", server.url()).env("HF_TOKEN", "hf_x"), b"")
    };
    assert!(items("game24").stderr.contains("the server sent a web page"));
    assert_eq!(
        (&items("game24").json()["id"], &items("game24").json()["id"], server.count()),
        (&json!("7"), &json!("7"), 2)
    );
    assert!(server.received()[1].path.starts_with("/raw.githubusercontent.com/princeton-nlp/"));
    assert!(items("hybridqa").json()["prompt"].as_str().unwrap().contains("Who (W): A passage."));
    assert!(
        items("gpqa").stderr.contains("set HF_TOKEN")
            && server.received().iter().all(|request| request.header("authorization").is_none())
    );
}

#[test]
fn a_download_waits_out_a_rate_limit_and_takes_only_the_samples_tables() {
    let question = |id| json!({"question_id": id, "question": "?", "table_id": format!("T: {id}"), "answer-text": "x"});
    let server = Server::start(move |request| match request.path.rsplit('/').next().unwrap() {
        _ if request.number == 0 => Response::new(429, "").header("retry-after", "1"),
        "dev.json" => Response::json(200, &json!(["a", "b", "c"].map(question))),
        "dev_reference.json" => Response::json(200, &json!({"table": [], "passage": []})),
        _ if request.path.contains("/tables_tok/") => {
            Response::json(200, &json!({"title": "The title", "header": [], "data": []}))
        }
        _ => Response::json(200, &json!({})),
    });
    let sandbox = Sandbox::new();
    let items = |args| run(sandbox.command(args).env("THOUGHTLOOM_DATA_MIRROR", server.url()), b"");
    let item = items(&["items", "hybridqa", "--limit", "1"]).json();
    assert!(item["prompt"].as_str().unwrap().starts_with("The title"), "{item}");
    assert_eq!(server.count(), 1 + 2 + 2);
    let changed = items(&["items", "gpqa", "--limit", "1"]);
    assert!(changed.stderr.contains("its checksum is not that of the published file"), "{}", changed.stderr);
}
