//! What the strategies send. A change here needs a new `PROMPT_VERSION`, or run files would mix two kinds of result.

use std::collections::BTreeSet;

use serde_json::json;
use thoughtloom_core::{AnyTool, Finish, Question, Reply, RunSettings, Schema, Strategy};
use thoughtloom_graphs::{Representation, read, render};
use thoughtloom_sandbox::Sandbox;
use thoughtloom_strategies::built_in;
use thoughtloom_testkit::{Script, Scripted, block_on_paused};

/// Each strategy's version, and the hash of its prompts. Never change a released hash without raising its version.
const HASHES: &str = include_str!("prompts.txt");

/// Every distinct request of a strategy, with and without a schema, and with replies that are cut off.
fn requests(spec: &str) -> BTreeSet<String> {
    let graph = read("a b\nb c", &Default::default()).unwrap().graph;
    let question = Question::new(render(&graph, Representation::Nl).unwrap() + "\n\nHow far is a from c?");
    let record = Schema::new(json!({"type": "object", "properties": {"edges": {"type": "integer"}}})).unwrap();
    let mut requests = BTreeSet::new();
    for (question, finish) in [
        (question.clone(), Finish::Complete),
        (question.clone(), Finish::Length),
        (question.clone().answer_schema(record.clone()), Finish::Complete),
    ] {
        let model = Scripted::new(move |request| {
            // The script's tags come from its prompt's hash, which may differ between releases of Rust.
            let schema = request.schema.as_ref().map(Schema::as_json);
            let text = Script::COMPLEX.untagged_reply(schema, &request.messages.last().unwrap().text());
            let is_first_prose = schema.is_none() && request.messages.len() == 1;
            Ok(Reply { finish: if is_first_prose { finish } else { Finish::Complete }, ..Reply::new(text) })
        });
        let model = model.shared();
        let mut run = RunSettings::new(model.clone());
        run.tools.sandbox = Some(AnyTool::new(Sandbox::default()));
        block_on_paused(run.solve(&built_in().build(&spec.parse().unwrap()).unwrap(), &question));
        let sent = model.requests().into_iter();
        requests.extend(sent.map(|sent| json!([sent.messages, sent.schema, sent.temperature]).to_string()));
    }
    requests
}

fn specs() -> Vec<String> {
    built_in().names().chain(["gta:selector=prompted", "agot:tools=on"]).map(String::from).collect()
}

#[test]
fn prompts_change_only_with_their_version() {
    let line = |spec: &String| {
        let version = built_in().build(&spec.parse().unwrap()).unwrap().info().prompt_version;
        let hash = blake3::hash(Vec::from_iter(requests(spec)).join("\n").as_bytes()).to_hex();
        format!("{spec} {version} {}\n", &hash[..16])
    };
    let lines: String = specs().iter().map(line).collect();
    assert!(lines == HASHES, "raise the version of each strategy whose hash has changed, and save:\n{lines}");
}

#[test]
fn a_request_for_prose_never_mentions_json() {
    let all = specs().into_iter().flat_map(|spec| requests(&spec));
    let prose: Vec<_> = all.filter(|request| request.contains("}],null,")).collect();
    assert!(prose.len() > built_in().names().count() && prose.iter().all(|request| !request.contains("JSON")));
}
