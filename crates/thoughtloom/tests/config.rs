//! The configuration file, variables and flags.

#![cfg(feature = "cli")]

mod common;

use common::{QUESTION, Sandbox, fixture, run};
use thoughtloom_testkit::{Script, Server};

#[test]
fn version_1_is_read_whole() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    sandbox.write(
        "config.toml",
        std::fs::read_to_string(fixture("config-v1.toml")).unwrap().replace("http://127.0.0.1:8080", server.url()),
    );
    let result =
        run(sandbox.command(&["ask", QUESTION, "--json", "--trace", "run.json"]).env("MY_KEY", "secret"), b"").json();
    assert_eq!((&result["strategy"], &result["model"]), (&"agot:max_layers=1".into(), &"openai/big".into()));
    let budget =
        serde_json::json!({"max_calls": 100, "max_total_tokens": 500_000, "max_cost": 2.5, "timeout_ms": 600_000});
    assert_eq!(sandbox.read_json("run.json")["budget"], budget);

    let received = server.received();
    let (first, classify) = (&received[0], &received[1].body);
    assert_eq!(
        (first.header("authorization"), &first.body["max_tokens"], first.body["seed"].is_u64()),
        (Some("Bearer secret"), &2000.into(), true)
    );
    assert!(classify["model"] == "small" && classify["messages"].to_string().contains("Only proofs are complex."));
    assert_eq!((result["usage"]["cost"].as_f64(), sandbox.path("calls.db").exists()), (Some(0.002_214), false));
}

#[test]
fn flags_beat_variables_which_beat_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write("config.toml", "[defaults]\nmodel = \"openai/m\"\nmax_calls = 10\n");
    let most_calls = |variable: Option<&str>, flags: &[&str]| {
        let mut command = sandbox.command(&[&["ask", QUESTION, "--dry-run", "--json"], flags].concat());
        run(command.envs(variable.map(|value| ("THOUGHTLOOM_MAX_CALLS", value))), b"").json()["max_calls"].clone()
    };
    assert_eq!(
        [most_calls(None, &[]), most_calls(Some("20"), &[]), most_calls(Some("20"), &["--max-calls", "30"])],
        [10, 20, 30]
    );
    assert_eq!(most_calls(Some(""), &[]), 10);
}

#[test]
fn an_agents_flags_keep_it_on_the_users_own_server() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    sandbox.write("terse.txt", "Answer in one word.\n");
    sandbox
        .ask(
            &server,
            &["--agent-model", "evaluate=openai/other", "--agent-instruction", "evaluate=terse.txt", "--json"],
        )
        .json();
    let overridden = server.received().into_iter().filter(|request| request.body["model"] == "other");
    assert_eq!(overridden.filter(|request| request.body.to_string().contains("Answer in one word.")).count(), 10);
}

#[test]
fn a_mistake_is_refused_by_file_and_line_without_quoting_a_key() {
    let sandbox = Sandbox::new();
    for (config, words) in [
        ("version = 2\n[future]\n", "has version 2"),
        ("[defaults]\nmax_call = 5\n", "config.toml: line 2: unknown field `max_call`"),
        ("[defaults]\n\ntimeout = -1\n", "line 3: give a time above zero"),
        ("[prices.\"openai/m\"]\ninput = -1\noutput = 1\n", "zero or more"),
        ("[agents.evaluator]\ninstruction = \"x\"\n", "no strategy has an agent \"evaluator\""),
        ("[models.m]\nmodel = \"openai/m\"\napi_key = \"sk-secret\"\n", "line 3: unknown field `api_key`"),
        ("[models.m]\nmodel = \"openai/m\"\napi_key_env = \"sk-secret\"\n", "it is not the key itself"),
    ] {
        sandbox.write("config.toml", config);
        let ran = sandbox.run(&["ask", QUESTION, "--dry-run"]);
        ran.assert_refused(words);
        assert!(!ran.stderr.contains("sk-secret"));
    }
}

#[test]
fn an_agents_thinking_beats_the_flag_which_beats_the_file() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    sandbox.write("config.toml", "[defaults]\nthinking = 9000\n[agents.feedback]\nthinking = false\n");
    let efforts = |flags: &[&str]| {
        let ask = ["ask", QUESTION, "-s", "self-refine", "-m", "openai/m", "--base-url", server.url(), "--json"];
        let first = server.count();
        sandbox.run(&[&ask, flags, &["--no-cache"]].concat()).json();
        [first, first + 1].map(|call| server.received()[call].body["reasoning_effort"].clone())
    };
    assert_eq!([efforts(&[]), efforts(&["--thinking", "on"])], [["high", "none"], ["medium", "none"]]);

    sandbox.write("config.toml", "[defaults]\nthinking = \"lots\"\n");
    sandbox.run(&["ask", QUESTION, "--dry-run"]).assert_refused("line 2: give off, on, or a number");
}
