//! `thoughtloom ask`, against scripted servers.

#![cfg(feature = "cli")]

mod common;

use std::time::Duration;

use common::{QUESTION, Sandbox, eventually, finish, run};
use serde_json::json;
use thoughtloom_testkit::{Response, Script, Server};

const NEVER: Duration = Duration::from_secs(3600);

#[test]
fn call_counts_are_those_of_the_method_at_any_concurrency() {
    for (script, strategy, calls) in
        [(Script::SIMPLE, "agot", 23), (Script::COMPLEX, "agot", 140), (Script::COMPLEX, "agot:max_depth=0", 14)]
    {
        for concurrency in [1, 16] {
            let server = Server::following(script);
            let result = Sandbox::new()
                .ask(&server, &["--strategy", strategy, "--concurrency", &concurrency.to_string(), "--json"])
                .json();
            let usage = json!({"calls": calls, "input_tokens": calls * 100, "output_tokens": calls * 20, "cached_tokens": 0, "cost": null});
            assert_eq!((server.count(), &result["usage"], &result["stop"]), (calls, &usage, &json!("answered")));
            assert!(server.most_in_flight() <= concurrency);
        }
    }
}

#[test]
fn no_call_limit_is_passed_and_each_still_answers() {
    let sandbox = Sandbox::new();
    for limit in 1..=141 {
        let server = Server::following(Script::COMPLEX);
        let result = sandbox.ask(&server, &["--max-calls", &limit.to_string(), "--no-cache", "--json"]).json();
        assert!(server.count() <= limit && result["answer"].is_string(), "{limit}: {result}");
    }
}

#[test]
fn the_answer_alone_goes_to_standard_output_and_plain_progress_to_standard_error() {
    let ran =
        Sandbox::new().ask(&Server::following(Script { suffix: "\x1b[2J", ..Script::SIMPLE }), &["--max-calls", "9"]);
    assert!(ran.stdout.starts_with("answer ") && ran.stdout.lines().count() == 1, "{ran:?}");
    for shown in [
        "budget of 9 calls",
        "\n1.1 thought: title",
        "\n1.1 answered: answer",
        "best answer so far (budget)",
        "cost unknown",
    ] {
        assert!(ran.stderr.contains(shown), "{shown}: {ran:?}");
    }
    assert!(!(ran.stdout + &ran.stderr).contains(['\x1b', '$']));
}

#[test]
fn a_question_can_come_on_standard_input_with_files_a_picture_and_a_schema() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    sandbox.write("facts.txt", b"\xff\xfeE\0i\0g\0h\0t\0\r\0\n\0");
    sandbox.write("web.png", b"\x89PNG\r\n\x1a\n");
    sandbox.write(
        "legs.json",
        "\u{feff}{\"type\": \"object\", \"properties\": {\"legs\": {\"type\": \"integer\"}}, \"required\": [\"legs\"]}",
    );
    let flags = [
        "ask",
        "-",
        "-s",
        "cot",
        "-m",
        "openai/m",
        "--base-url",
        server.url(),
        "-c",
        "facts.txt",
        "-c",
        "web.png",
        "--schema",
        "legs.json",
    ];
    assert_eq!(run(&mut sandbox.command(&flags), QUESTION.as_bytes()).json(), json!({"legs": 42}));
    let parts = &server.received()[0].body["messages"][0]["content"];
    assert_eq!(
        [&parts[0]["text"], &parts[1]["text"], &parts[2]["type"]],
        ["<document name=\"facts.txt\">\nEight\n</document>", QUESTION, "image_url"]
    );
}

#[test]
fn bad_input_is_refused_before_any_call() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    sandbox.write("example.json", r#"{"legs": 24}"#);
    sandbox.write("broken.json", "{\n\"type\": }");
    sandbox.write("remote.json", json!({"$ref": format!("{}/schema", server.url())}).to_string());
    sandbox.write("sheet.xlsx", b"PK\x03\x04\x14\0\x06\0\x08");
    sandbox.write("huge.txt", vec![b'x'; 17 << 20]);
    for (flags, words) in [
        (["--context", "missing.txt"], "missing.txt"),
        (["--context", "sheet.xlsx"], "sheet.xlsx: it is damaged"),
        (["--context", "huge.txt"], "limit of 16 MiB"),
        (["--schema", "example.json"], "write a JSON Schema"),
        (["--schema", "broken.json"], "broken.json: expected value at line 2"),
        (["--schema", "remote.json"], "remote.json"),
        (["--strategy", "agto"], "choose one of agot"),
        (["--max-calls", "0"], "--max-calls"),
        (["--timeout", "soon"], "90s"),
        (["--max-cost", "1"], "needs the price of openai/m"),
        (["--agent-model", "judge=openai/x"], "agot has no agent \"judge\""),
        (["--trace", "."], "name a file that can be written"),
        (["--trace", "example.json"], "example.json: this is something other than a trace"),
    ] {
        sandbox.ask(&server, &flags).assert_refused(words);
    }
    sandbox.run(&["ask", "--model", "openai/m"]).assert_refused("there is no question");
    sandbox.run(&["ask", QUESTION, "--model", "anthropic/m"]).assert_refused("set ANTHROPIC_API_KEY");
    sandbox.run(&["ask", QUESTION, "--model", "gpt"]).assert_refused("PROVIDER/NAME");
    assert_eq!(server.count(), 0);
}

#[test]
fn a_failed_run_exits_with_1_and_saves_a_trace_without_the_key() {
    let key = "sk-test-0123456789abcdef";
    let (sandbox, server) = (Sandbox::new(), Server::in_turn([Response::error(401, "invalid_api_key", key)]));
    let ran = run(sandbox.asking(&server, &["--trace", "run.json", "--json"]).env("OPENAI_API_KEY", key), b"");
    let trace = sandbox.read_json("run.json");
    assert_eq!((ran.code, server.count(), &trace["stop"], &trace["version"]), (1, 1, &json!("rejected"), &json!(1)));
    assert_eq!(server.received()[0].header("authorization"), Some(format!("Bearer {key}").as_str()));
    assert!(ran.stderr.contains("error: openai/m refused the API key") && !format!("{ran:?}{trace}").contains(key));
}

#[test]
fn a_deadline_gives_the_best_answer_so_far() {
    let server = Server::start(|request| {
        Response::following(Script::SIMPLE, request).after(if request.number < 4 { Duration::ZERO } else { NEVER })
    });
    let result = Sandbox::new().ask(&server, &["--strategy", "agot:max_depth=0", "--timeout", "5", "--json"]).json();
    assert!(result["stop"] == "budget" && result["answer"].is_string(), "{result}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_the_trace_and_the_same_command_resumes_and_then_replays() {
    let sandbox = Sandbox::new();
    let server = Server::start(|request| {
        Response::following(Script::SIMPLE, request).after(if request.number == 7 { NEVER } else { Duration::ZERO })
    });
    let child = sandbox.asking(&server, &["--trace", "run.json"]).spawn().unwrap();
    eventually(|| server.count() == 8);
    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    assert_eq!(finish(child).code, 130);
    let trace = sandbox.read_json("run.json");
    assert_eq!((&trace["stop"], &trace["calls"][7]["error"]), (&json!("interrupted"), &json!("cancelled")));

    let resumed = sandbox.ask(&server, &["--json"]).json();
    assert_eq!((&resumed["usage"]["calls"], &resumed["spent"]["calls"], server.count()), (&json!(23), &json!(16), 24));
    let replayed = sandbox.ask(&server, &["--json"]);
    assert_eq!(
        (&replayed.json()["usage"], &replayed.json()["answer"], server.count()),
        (&resumed["usage"], &resumed["answer"], 24)
    );
    assert!(replayed.stderr.contains("Replayed from the cache, with no new calls"));
}

#[test]
fn a_trace_replaces_an_earlier_one() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    for strategy in ["io", "cot"] {
        sandbox.ask(&server, &["--strategy", strategy, "--trace", "run.json", "--json"]).json();
        assert_eq!(sandbox.read_json("run.json")["strategy"], strategy);
    }
}

#[test]
fn processes_share_one_cache_which_can_be_inspected_and_cleared() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    let children: Vec<_> =
        (0..6).map(|seed| sandbox.asking(&server, &["--seed", &seed.to_string(), "--json"]).spawn().unwrap()).collect();
    for child in children {
        assert_eq!(finish(child).json()["notes"], json!([]));
    }
    assert_eq!(sandbox.run(&["cache", "--json"]).json()["calls"], 6 * 23);
    assert_eq!(sandbox.run(&["cache", "list", "--limit", "2"]).stdout.lines().count(), 2);
    assert_eq!(sandbox.ask(&server, &["--seed", "1", "--no-cache", "--json"]).json()["spent"]["calls"], 23);
    assert_eq!(sandbox.run(&["cache", "clear"]).stdout, "Deleted 138 calls\n");
}

#[test]
fn the_cache_knows_a_model_by_its_configured_name() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    sandbox.write("config.toml", "[models.mine]\nmodel = \"openai/m\"");
    sandbox.ask(&server, &["--strategy", "io", "--json"]).json();
    assert_eq!(sandbox.run(&["cache", "list", "--model", "mine"]).stdout.lines().count(), 1);
    assert_eq!(sandbox.run(&["cache", "clear", "--model", "other"]).stdout, "Deleted 0 calls\n");
    assert_eq!(sandbox.run(&["cache", "clear", "--model", "mine"]).stdout, "Deleted 1 call\n");
}

#[test]
fn a_dry_run_calls_nothing_and_never_shows_an_unknown_price_as_zero() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    assert!(sandbox.ask(&server, &["--dry-run"]).stdout.contains("Calls: 5 to 140\nCost: unknown"));
    sandbox.write("config.toml", "[prices.\"openai/m\"]\ninput = 1\noutput = 4\n");
    let forecast = sandbox.ask(&server, &["--dry-run", "--json"]).json();
    assert_eq!(server.count(), 0);
    let cost = sandbox.ask(&server, &["--json"]).json()["usage"]["cost"].as_f64().unwrap();
    assert_eq!(cost, 0.00414);
    assert!((forecast["min_cost"].as_f64().unwrap()..forecast["max_cost"].as_f64().unwrap()).contains(&cost));
}

#[cfg(feature = "local")]
#[test]
fn the_embedded_model_alone_has_a_default_budget() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["ask", QUESTION, "--dry-run"]).stdout.contains(", with a budget of 30 calls"));
    assert_eq!(sandbox.run(&["ask", QUESTION, "--dry-run", "--json", "--max-calls", "50"]).json()["max_calls"], 50);
    assert!(!sandbox.path("models").exists());
}

#[test]
fn the_log_has_questions_and_calls_but_no_prompt_reply_or_key() {
    let server = Server::in_turn([Response::new(500, ""), Response::completion("Final answer: twenty-four")]);
    let sandbox = Sandbox::new();
    let mut command = sandbox.asking(&server, &["--strategy", "cot", "--quiet"]);
    let log = run(command.env("THOUGHTLOOM_LOG", "trace").env("OPENAI_API_KEY", "sk-hush"), b"").stderr;
    assert!(log.contains("question") && log.contains("call"), "{log}");
    assert!(!["spiders", "twenty-four", "sk-hush"].iter().any(|secret| log.contains(secret)), "{log}");
}
