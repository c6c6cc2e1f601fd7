//! What the docs of release 0.1.0 show still works. Its fixtures were taken from that release, and are never edited.

#![cfg(all(feature = "eval", feature = "serve"))]

mod common;

use std::collections::BTreeSet;

use common::quiz::{do_sums, quiz};
use common::{Sandbox, fixture, run};
use serde_json::{Value, json};
use thoughtloom::{Agot, Budget, Builder, BuiltIn, Cot, Format, Loom, Question};
use thoughtloom_testkit::{Response, Script, Server};

fn on(server: &Server) -> Builder {
    Loom::builder().model("openai/m").base_url(server.url()).api_key("none")
}

#[allow(dead_code, reason = "its `main` is only compiled")]
mod example {
    include!("fixtures/own_strategy-0.1.0.rs");

    #[tokio::test]
    async fn its_own_strategy_runs() {
        let server = super::Server::following(super::Script::SIMPLE);
        let loom = super::on(&server).build().await.unwrap();
        let solved = loom.ask(&Panel(&["a physicist", "a painter"]), "Why?").await.unwrap();
        assert_eq!((solved.usage.calls, solved.trace.thoughts().len()), (3, 3));
    }
}

#[tokio::test]
async fn its_library_page_runs() -> Result<(), thoughtloom::Error> {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Invoice {
        total: f64,
    }
    let server = Server::start(|request| match request.schema() {
        Some(schema) if schema.to_string().contains("total") => Response::completion(r#"{"answer": {"total": 9.5}}"#),
        _ => Response::following(Script::SIMPLE, request),
    });
    let loom = on(&server).budget(Budget::default().calls(40)).build().await?;
    let question = Question::new("What is owed?").context("invoice.txt", "9.50").image("image/png", b"scan");

    let solved = loom.ask(&Agot::default(), question.clone()).await?;
    let typed = loom.ask_as::<Invoice>(&Cot::default(), question).await?;
    assert!(typed.trace.render(Format::Html).contains("<html") && solved.usage.calls > 1);
    assert_eq!(typed.answer.total, 9.5);
    assert_eq!(loom.ask(&"tot:search=dfs".parse::<BuiltIn>()?, "Why?").await?.trace.strategy(), "tot:search=dfs");
    Ok(())
}

#[test]
fn every_flag_and_variable_of_its_help_is_still_there() {
    let sandbox = Sandbox::new();
    for line in std::fs::read_to_string(fixture("flags-0.1.0.txt")).unwrap().lines() {
        let (command, names) = line.split_once(':').unwrap();
        if !cfg!(all(feature = "train", feature = "cluster")) && ["train sft", "train dpo", "worker"].contains(&command)
        {
            continue;
        }
        let help = sandbox.line(&format!("{command} --help")).stdout;
        let words: BTreeSet<_> = help.split([' ', ',', '=', ']', '\n']).collect();
        let lost: Vec<_> = names.split_whitespace().filter(|name| !words.contains(name)).collect();
        assert!(lost.is_empty(), "`{command}` has lost {lost:?}");
    }
}

/// The path of each value in a document, as in `results[].usage.calls`.
fn fields(path: &str, value: &Value, found: &mut BTreeSet<String>) {
    found.insert(path.into());
    match value {
        Value::Array(items) => {
            for item in items {
                fields(&format!("{path}[]"), item, found);
            }
        }
        Value::Object(object) => {
            for (name, field) in object {
                fields(&format!("{path}.{name}"), field, found);
            }
        }
        _ => {}
    }
}

/// Each line of the fixture is a command, and then the fields that its output had.
#[test]
fn its_commands_still_run_and_print_the_same_fields() {
    let (server, sandbox) = (Server::start(do_sums), quiz(8));
    sandbox.write("roads.csv", "from,to,km\nLyon,Nice,470\nLyon,Paris,465\n");
    sandbox.write("replies.jsonl", json!({"id": "q1", "reply": "2"}).to_string());
    for line in std::fs::read_to_string(fixture("commands-0.1.0.txt")).unwrap().lines() {
        let (arguments, expected) = line.split_once(" =>").unwrap();
        let mut command = sandbox.command(&arguments.split(' ').collect::<Vec<_>>());
        let ran = run(command.env("THOUGHTLOOM_MODEL", "openai/m").env("OPENAI_BASE_URL", server.url()), b"");
        assert_eq!(ran.code, 0, "{arguments}: {ran:?}");

        let mut found = BTreeSet::new();
        if let Some(Ok(output)) = serde_json::Deserializer::from_str(&ran.stdout).into_iter().next() {
            fields("", &output, &mut found);
        }
        let lost: Vec<_> = expected.split_whitespace().filter(|field| !found.contains(*field)).collect();
        assert!(lost.is_empty(), "`{arguments}` has lost {lost:?}");
    }
}
