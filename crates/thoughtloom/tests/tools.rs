//! Tools through the library and the command: a user's own, MCP servers, and the sandbox.

#![cfg(feature = "eval")]

mod common;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use common::quiz::{each, number_asked, quiz};
use common::{Sandbox, run};
use serde_json::{Value, json};
use thoughtloom::{Cot, Dataset, Loom, Question, Tool, ToolDefinition, ToolError};
use thoughtloom_testkit::{Received, Response, Server};

fn calling(tool: &str, arguments: &Value) -> Response {
    let call = json!({"id": "a", "type": "function", "function": {"name": tool, "arguments": arguments.to_string()}});
    Response::json(200, &json!({"choices": [{"message": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]}))
}

fn results(request: &Received) -> Vec<&str> {
    let turns = request.body["messages"].as_array().unwrap().iter();
    turns.filter(|turn| turn["role"] == "tool").map(|turn| turn["content"].as_str().unwrap()).collect()
}

#[derive(Clone, Default)]
struct Double(Arc<AtomicUsize>);

impl Tool for Double {
    fn definition(&self) -> ToolDefinition {
        ToolDefinition::new("double", "Doubles a number.", json!({"type": "object"}))
    }

    async fn call(&self, arguments: Value, _: &Question) -> Result<String, ToolError> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok((2 * arguments["n"].as_u64().unwrap()).to_string())
    }
}

#[tokio::test]
async fn a_resumed_evaluation_runs_no_tool_twice_and_its_report_marks_the_arm() {
    let is_out_of_credit = Arc::new(std::sync::atomic::AtomicBool::new(true));
    let is_out = is_out_of_credit.clone();
    let server = Server::start(move |request| match results(request).first() {
        None if request.body.get("tools").is_none() => Response::completion("Final answer: 0"),
        None => calling("double", &json!({"n": number_asked(request)})),
        Some(_) if is_out.load(Ordering::Relaxed) => Response::new(402, ""),
        Some(result) => Response::completion(&format!("Final answer: {result}")),
    });
    let (sandbox, tool) = (quiz(1), Double::default());
    let builder = Loom::builder().model("openai/m").base_url(server.url()).api_key("none");
    let evaluate = async |builder: thoughtloom::Builder| {
        let loom = builder.build_lazily().unwrap();
        let evaluation = loom.evaluation(Dataset::read(sandbox.path("quiz.csv")).unwrap());
        evaluation.strategy(loom.strategy("react").unwrap()).strategy(Cot::default()).run(sandbox.path("run.db")).await
    };
    assert!(!evaluate(builder.clone().tool(tool.clone())).await.unwrap().is_complete());
    is_out_of_credit.store(false, Ordering::Relaxed);
    let report = evaluate(builder.clone().tool(tool.clone())).await.unwrap().report;

    assert_eq!(tool.0.load(Ordering::Relaxed), 1);
    let found = ["correct", "has_tools", "tool_calls"].map(|field| each(&report.json(), field));
    assert_eq!(found, [json!([1, 0]), json!([true, false]), json!([1, 0])]);
    assert!(report.to_string().contains("tools"));
    assert!(evaluate(builder).await.unwrap_err().to_string().contains("the list of tools"));
}

#[tokio::test]
async fn the_sandbox_works_from_the_library_with_no_setting() {
    let server = Server::in_turn([Response::completion("```python\nprint(2 ** 10)\n```")]);
    let builder = Loom::builder().model("openai/m").base_url(server.url()).api_key("none");
    for builder in [builder.clone(), builder.sandbox_executable(env!("CARGO_BIN_EXE_thoughtloom"))] {
        let loom = builder.build().await.unwrap();
        assert_eq!(loom.ask(&loom.strategy("program").unwrap(), "?").await.unwrap().answer.to_string(), "1024");
    }
}

#[test]
fn a_report_says_what_abstaining_on_low_confidence_gains() {
    // On every fourth question, no two answers agree.
    let server = Server::start(|request| {
        let number = number_asked(request);
        let answer = if number.is_multiple_of(4) { 100 + request.number as u32 } else { 2 * number };
        Response::completion(&format!("```python\nprint({answer})\n```\nFinal answer: {answer}"))
    });
    let sandbox = quiz(8);
    let report = sandbox.eval(&server, "--strategy auto:escalate=none").json();
    let confidence = &report["results"][0]["confidence"];
    assert_eq!(confidence["auroc"], 1.0);
    assert_eq!(confidence["abstaining"][1], json!({"confidence": 0.7, "answered": 0.75, "accuracy": 1.0}));
    assert!(sandbox.line("report run.db").stdout.contains("Answering only when confident"));
}

#[test]
fn tools_that_would_go_unused_or_do_not_start_are_refused_without_their_arguments() {
    let (server, sandbox) = (Server::in_turn([Response::completion("4")]), Sandbox::new());
    sandbox.ask(&server, &["--strategy", "cot", "--mcp", "/bin/true"]).assert_refused("cot does not call your tools");
    for command in ["/no/such/server --key hush", "/bin/true hush", "/bin/sh -c 'echo hush; /bin/sleep 60'"] {
        let ran = sandbox.ask(&server, &["--strategy", "react", "--tool-timeout", "1", "--mcp", command]);
        ran.assert_refused("did not start");
        assert!(!ran.stderr.contains("hush"), "{ran:?}");
    }
    assert_eq!(server.count(), 0);
}

/// What the model is shown for these calls of the MCP server's tools.
fn through_mcp(calls: Vec<(&'static str, Value)>, flags: &[&str]) -> Vec<String> {
    let server = Server::start(move |request| match calls.get(results(request).len()) {
        Some((tool, arguments)) => calling(tool, arguments),
        None => Response::completion("Final answer: done"),
    });
    let command = format!("python3 '{}/tests/mcp_server.py'", env!("CARGO_MANIFEST_DIR"));
    let sandbox = Sandbox::new();
    let mut asking = sandbox.asking(&server, &[&["--strategy", "react", "--json", "--mcp", &command], flags].concat());
    assert_eq!(run(asking.env("PATH", std::env::var("PATH").unwrap()), b"").json()["answer"], "done");
    assert!(server.received()[0].body["tools"].to_string().contains("Says how many of an item"));
    results(server.received().last().unwrap()).into_iter().map(String::from).collect()
}

#[test]
#[ignore = "needs Python's MCP SDK"]
fn react_answers_through_an_mcp_server_and_outlives_its_junk_and_its_death() {
    let stock = |item| ("stock", json!({"item": item}));
    let misbehave = |how| ("misbehave", json!({"how": how}));
    let shown =
        through_mcp(vec![stock("lamp"), stock("desk"), misbehave("junk"), misbehave("die"), stock("lamp")], &[]);
    assert!(
        shown[0] == "12" && shown[1].starts_with("Error") && shown[3].contains("server failed") && shown[4] == "12",
        "{shown:?}"
    );
}

#[test]
#[ignore = "needs Python's MCP SDK"]
fn react_outlives_an_mcp_server_that_hangs() {
    let shown = through_mcp(vec![("misbehave", json!({"how": "hang"}))], &["--tool-timeout", "15"]);
    assert_eq!(shown, ["Error: the tool gave no output within 15s"]);
}
