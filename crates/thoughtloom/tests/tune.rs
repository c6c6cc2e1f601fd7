//! Workflows in each command, and `tune` against a scripted model for which one candidate is truly better.

#![cfg(all(feature = "eval", feature = "serve"))]

mod common;

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use common::quiz::{do_sums, each, number_asked, quiz};
use common::{Ran, Sandbox, eventually, fixture, run};
use serde_json::{Value, json};
use thoughtloom_testkit::{Received, Response, Server};

const RULE: &str = "Double it </pre><script>.";

/// Right under the rule, or when it checks an earlier attempt. The proposer knows the rule.
fn respond(request: &Received) -> Response {
    let prompt = request.body["messages"].to_string();
    if request.body["model"] == "p" {
        let workflow =
            format!("Double.\n```toml\nscript = \"result = generate('solve')\"\n[prompts]\nsolve = {RULE:?}\n```");
        return Response::completion(&if prompt.contains("```toml") { workflow } else { format!("```\n{RULE}\n```") });
    }
    let is_right = prompt.contains(RULE) || prompt.contains("Check the attempt for mistakes");
    Response::completion(&format!("So.\nFinal answer: {}", 2 * number_asked(request) + u32::from(!is_right)))
}

impl Sandbox {
    fn tuning(&self, server: &Server, flags: &str) -> Command {
        let url = server.url();
        let line =
            format!("tune quiz.csv -o best.toml --json --model openai/m --proposer openai/p --base-url {url} {flags}");
        self.command(&line.split_whitespace().collect::<Vec<_>>())
    }

    fn tune(&self, server: &Server, flags: &str) -> Ran {
        run(&mut self.tuning(server, flags), b"")
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }
}

fn finds_the_better_one(items: u32, flags: &str) -> (Sandbox, Server, Value) {
    let (sandbox, server) = (quiz(items), Server::start(respond));
    let summary = sandbox.tune(&server, flags).json();
    assert_eq!((&summary["improved"], &summary["baseline"]["score"]), (&json!(true), &json!(0.0)), "{summary}");
    assert_eq!(summary["usage"]["calls"], server.count());
    let score = each(&sandbox.eval(&server, "--strategy ./best.toml --limit 6").json(), "metrics/accuracy")[0]
        .as_f64()
        .unwrap();
    assert!(score > 0.6, "{score}");
    (sandbox, server, summary)
}

#[test]
fn gepa_finds_the_instruction_and_shows_the_proposer_only_training_items() {
    let (sandbox, server, summary) = finds_the_better_one(40, "--run-file tune.db");
    assert_eq!((&summary["winner"]["score"], &summary["vote"]["score"]), (&json!(1.0), &json!(0.0)));
    assert!(sandbox.read("best.toml").ends_with(&format!("strategy = \"cot\"\n\n[prompts]\nanswer = {RULE:?}\n")));
    let page = sandbox.read("best.toml.html");
    assert!(page.contains("Use the winner") && page.contains("<ins>+ answer = ") && !page.contains("<script"));

    std::fs::rename(sandbox.path("tune.db"), sandbox.path("run.db")).unwrap();
    let held_out =
        sandbox.query("SELECT DISTINCT question FROM results WHERE dataset IN ('quiz test', 'quiz validation')");
    let shown: String =
        server.received().iter().filter(|it| it.body["model"] == "p").map(|it| it.body.to_string()).collect();
    assert!(shown.contains("The right answer is") && held_out.len() == 30);
    assert!(held_out.iter().all(|question| !shown.contains(question)));
    let report = sandbox.line("report run.db");
    assert!(report.code == 0 && report.stdout.contains("cot") && !report.stdout.contains("of its prompts"));
}

#[test]
fn gepas_proposer_is_shown_neither_a_schemas_form_nor_bare_wrong_answers() {
    let (sandbox, server) = (quiz(16), Server::start(|_| Response::completion(r#"{"answer": 7777}"#)));
    sandbox.write("number.json", r#"{"type": "integer"}"#);
    sandbox.tune(&server, "--strategy io --schema number.json --budget 24").json();
    let shown = server.received().iter().find(|it| it.body["model"] == "p").unwrap().body["messages"].to_string();
    assert!(shown.contains("The right answer is") && !shown.contains("JSON") && !shown.contains("7777"), "{shown}");
}

#[test]
fn aflow_finds_the_workflow() {
    finds_the_better_one(16, "--method aflow --budget 30");
}

#[test]
fn adas_finds_the_workflow() {
    let (.., summary) = finds_the_better_one(12, "--method adas --budget 26 --split 2,2,8 --minibatch 1");
    assert_eq!(summary["winner"]["candidate"], 8);
}

#[test]
fn maas_finds_the_operator() {
    let (sandbox, ..) = finds_the_better_one(28, "--method maas --split 12,6,10");
    assert!(sandbox.read("best.toml").contains("[controller]"));
}

#[test]
fn a_search_goes_on_after_a_kill_or_an_outage_and_ends_the_same() {
    let (calm, whole) = (Server::start(respond), quiz(40));
    let expected = whole.tune(&calm, "").json();

    let is_down = Arc::new(AtomicBool::new(false));
    let outage = is_down.clone();
    let server = Server::start(move |request| match request.number {
        _ if outage.load(Ordering::Relaxed) => Response::error(400, "invalid_request_error", "try later"),
        15 => respond(request).after(Duration::from_secs(600)),
        _ => respond(request),
    });
    let sandbox = quiz(40);
    let mut killed = sandbox.tuning(&server, "--concurrency 1").spawn().unwrap();
    eventually(|| server.count() == 16);
    killed.kill().unwrap();
    killed.wait().unwrap();

    is_down.store(true, Ordering::Relaxed);
    let stopped = sandbox.tune(&server, "");
    assert!(
        stopped.code == 1 && stopped.stderr.contains("try later") && !sandbox.path("best.toml").exists(),
        "{stopped:?}"
    );
    assert!(sandbox.read("best.toml.html").contains("unfinished"));

    is_down.store(false, Ordering::Relaxed);
    let resumed = sandbox.tune(&server, "").json();
    assert_eq!((&resumed["verdict"], sandbox.read("best.toml")), (&expected["verdict"], whole.read("best.toml")));
    assert_eq!(resumed["spent"]["calls"], calm.count() - 15);
    assert_eq!(sandbox.tune(&server, "").json()["spent"]["calls"], 0);
}

#[test]
fn the_test_items_serve_one_winner_and_nobodys_file_is_replaced() {
    let (sandbox, server) = (quiz(16), Server::start(respond));
    sandbox.tune(&server, "--budget 40").json();
    let calls = server.count();
    sandbox.tune(&server, "--budget 80").assert_refused("test items have been used");
    sandbox.tune(&server, "--budget 40 --method aflow").assert_refused("the search's method was gepa");
    sandbox.tune(&server, "--budget 40 --split 2,1,1").assert_refused("split, has changed");
    sandbox.tune(&server, "--budget 3").assert_refused("--budget 15 or more");
    sandbox.tune(&server, "--group-by topic").assert_refused("give --group-by one of: id, question, answer");
    sandbox.write("best.toml", sandbox.read("best.toml") + "# Mine.\n");
    sandbox.tune(&server, "--budget 40").assert_refused("name another file to write");
    assert_eq!(sandbox.tune(&server, "--dry-run --budget 40").json()["max_calls"], 64);
    assert_eq!(server.count(), calls);
}

#[test]
fn with_no_better_candidate_the_starting_point_is_written_and_the_budget_may_grow() {
    let (sandbox, server) = (quiz(16), Server::start(do_sums));
    for budget in [20, 40] {
        let summary = sandbox.tune(&server, &format!("--budget {budget}")).json();
        assert_eq!((&summary["improved"], &summary["winner"]["score"]), (&json!(false), &Value::Null));
        assert!(summary["verdict"][0].as_str().unwrap().starts_with("Keep what you had"));
        assert!(sandbox.read("best.toml").ends_with("version = 1\nstrategy = \"cot\"\n"));
    }
}

#[test]
fn a_workflow_of_version_1_runs_in_every_command() {
    let (sandbox, server) = (quiz(2), Server::start(do_sums));
    let text = std::fs::read_to_string(fixture("workflow-v1.toml")).unwrap();
    sandbox.write("sums.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let model = format!("--strategy ./sums.toml --model openai/m --base-url {}", server.url());
    let with = |first: &[&str]| sandbox.run(&[first, &model.split(' ').collect::<Vec<_>>()].concat());

    let asked = with(&["ask", "What is twice 5?", "--json"]).json();
    assert_eq!((&asked["answer"], &asked["usage"]["calls"]), (&json!("10"), &json!(3)));
    assert_eq!(
        with(&["run", "quiz.csv", "--prompt", "{{ question }}", "-o", "out.csv", "--json"]).json()["rows"]["answered"],
        2
    );

    let served = sandbox.serve(&model.split(' ').collect::<Vec<_>>());
    for name in ["sums", "openai/m"] {
        let reply = served.chat(&json!({"model": name, "messages": [{"role": "user", "content": "What is twice 5?"}]}));
        assert_eq!(
            (&reply["choices"][0]["message"]["content"], &reply["usage"]["prompt_tokens"]),
            (&json!("10"), &json!(300))
        );
    }
    let by_path = served.chat(&json!({"model": "cot:sums.toml", "messages": [{"role": "user", "content": "?"}]}));
    assert!(by_path["error"]["message"].as_str().unwrap().contains("cannot be opened"), "{by_path}");

    assert_eq!(
        each(&sandbox.eval(&server, "--strategy cot ./sums.toml").json(), "strategy"),
        json!(["cot", "./sums.toml"])
    );
    sandbox.write("sums.toml", text.replace("itself", "itself, with care"));
    sandbox.eval(&server, "--strategy ./sums.toml").assert_refused("the code of ./sums.toml has changed");
}
