//! Votes from end to end, on samples that spell one answer in several ways.

#![cfg(feature = "cli")]

mod common;

use common::Sandbox;
use serde_json::{Value, json};
use thoughtloom_testkit::{Response, Server};

const VOTE: [&str; 3] = ["--strategy", "self-consistency:samples=5,early_stop=off", "--json"];

#[test]
fn spellings_of_one_answer_vote_together() {
    for samples in [
        ["3", "1/2", "0.5", r"\frac{1}{2}", "3"],
        ["20", "$18", "18", "18 dollars", "20"],
        ["A", "C", "C. blue", "C) blue", "A"],
    ] {
        let server = Server::in_turn(samples.map(|answer| Response::completion(&format!("Final answer: {answer}"))));
        let result = Sandbox::new().ask(&server, &VOTE).json();
        assert!(samples[1..4].iter().any(|sample| result["answer"] == *sample), "{result}");
    }
}

#[test]
fn records_are_voted_on_field_by_field() {
    let server = Server::start(|request| {
        let record = |category| json!({"category": category, "summary": format!("Wording {}", request.number)});
        let is_first_sample = request.body["messages"].to_string().contains("Thought 0");
        match request.schema() {
            None => Response::completion(&format!("Thought {}.\nFinal answer: see above", request.number)),
            Some(_) => Response::completion(
                &json!({"answer": record(if is_first_sample { "bug" } else { "billing" })}).to_string(),
            ),
        }
    });
    let (sandbox, text) = (Sandbox::new(), json!({"type": "string"}));
    let fields = json!({"category": text, "summary": text});
    sandbox.write(
        "ticket.json",
        json!({"type": "object", "properties": fields, "required": ["category", "summary"]}).to_string(),
    );
    let result: Value = sandbox.ask(&server, &[&VOTE[..], &["--schema", "ticket.json"]].concat()).json();
    assert_eq!(result["answer"]["category"], "billing");
    let trace = std::fs::read_to_string(result["trace"].as_str().unwrap()).unwrap();
    assert!(trace.contains("bug") && trace.contains("4 of 5"), "{trace}");
}
