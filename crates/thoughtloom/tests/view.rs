//! `thoughtloom view`, and traces as a stored format.

#![cfg(feature = "cli")]

mod common;

use common::{Sandbox, fixture};
use serde_json::{Value, json};
use thoughtloom::{Format, Trace};
use thoughtloom_testkit::{Script, Server};

fn version_1() -> Value {
    serde_json::from_str(&std::fs::read_to_string(fixture("trace-v1.json")).unwrap()).unwrap()
}

#[test]
fn version_1_is_read_whole() {
    let written = Trace::load(fixture("trace-v1.json")).unwrap().render(Format::Json);
    assert_eq!(serde_json::from_str::<Value>(&written).unwrap(), version_1());
}

#[test]
fn the_last_run_is_drawn_by_default_in_the_format_that_the_output_names() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    sandbox.run(&["view"]).assert_refused("there is no trace yet");
    sandbox.ask(&server, &["--strategy", "agot"]);
    sandbox.ask(&server, &["--strategy", "io"]);
    assert!(sandbox.run(&["view", "--format", "mermaid"]).stdout.contains("Answer directly"));
    for (file, start) in
        [("a.html", "<!doctype html>"), ("a.svg", "<svg"), ("a.dot", "digraph"), ("a.mmd", "flowchart")]
    {
        assert_eq!(sandbox.run(&["view", "-o", file]).code, 0);
        assert!(std::fs::read_to_string(sandbox.path(file)).unwrap().starts_with(start));
    }
    sandbox.run(&["view", "-o", "a.png"]).assert_refused("names no format");
}

#[test]
fn an_answer_stands_when_its_trace_cannot_be_kept() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    sandbox.write("traces", "a file in the folder's place");
    let ran = sandbox.ask(&server, &["--strategy", "io", "--json"]);
    assert!(ran.json()["trace"].is_null() && ran.stderr.contains("note:"), "{ran:?}");
}

#[test]
fn a_page_in_a_pipe_holds_nothing_that_a_terminal_would_obey() {
    let (sandbox, mut trace) = (Sandbox::new(), version_1());
    trace["question"] = json!("a\u{9b}b\u{202e}c");
    sandbox.write("run.json", trace.to_string());
    let page = sandbox.run(&["view", "run.json", "--format", "html"]).stdout;
    assert!(page.contains(r"a\u009bb\u202ec") && !page.contains(['\u{9b}', '\u{202e}']));
}

#[test]
fn a_trace_is_never_overwritten_by_its_own_picture() {
    let sandbox = Sandbox::new();
    sandbox.write("run.json", version_1().to_string());
    sandbox.run(&["view", "run.json", "--format", "svg", "-o", "./run.json"]).assert_refused("the trace itself");
}

#[test]
fn a_newer_or_damaged_trace_is_refused() {
    let sandbox = Sandbox::new();
    for (pointer, value, words) in [
        ("/version", json!(2), "run.json: this trace has format version 2"),
        ("/format", json!("other"), "this is not a trace"),
        ("/nodes/0/parents", json!([[[0, 0]]]), "thought 1.1 builds on 1.1"),
        ("/nodes/0/id", json!([[9, 9], [0, 0]]), "the trace is damaged"),
        ("/parts", json!([]), "call 1 refers to"),
        ("/usage", json!(3), "line 1 column"),
    ] {
        let mut trace = version_1();
        *trace.pointer_mut(pointer).unwrap() = value;
        sandbox.write("run.json", trace.to_string());
        sandbox.run(&["view", "run.json"]).assert_refused(words);
    }
}
