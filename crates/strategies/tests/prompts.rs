//! What the strategies send. A change here needs a new `PROMPT_VERSION`, or run files would mix two kinds of result.

use std::collections::BTreeSet;

use serde_json::json;
use thoughtloom_core::{Finish, Question, Reply, RunSettings, Schema};
use thoughtloom_graphs::{Representation, read, render};
use thoughtloom_strategies::{PROMPT_VERSION, built_in};
use thoughtloom_testkit::{Script, Scripted, block_on_paused};

/// Each version with the hash of its prompts. Add a line; never edit one that has been released.
const HASHES: [(u32, &str); 1] = [(2, "b9ccf0340d41b75c")];

/// Every distinct request of every strategy, with and without a schema, and with replies that are cut off.
fn requests() -> BTreeSet<String> {
    let graph = read("a b\nb c", &Default::default()).unwrap().graph;
    let question = Question::new(render(&graph, Representation::Nl).unwrap() + "\n\nHow far is a from c?");
    let record = Schema::new(json!({"type": "object", "properties": {"edges": {"type": "integer"}}})).unwrap();
    let registry = built_in();
    let specs = registry.names().chain(["gta:selector=prompted"]);
    let mut requests = BTreeSet::new();
    for spec in specs {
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
            block_on_paused(
                RunSettings::new(model.clone()).solve(&built_in().build(&spec.parse().unwrap()).unwrap(), &question),
            );
            let sent = model.requests().into_iter();
            requests.extend(sent.map(|sent| json!([sent.messages, sent.schema, sent.temperature]).to_string()));
        }
    }
    requests
}

#[test]
fn prompts_change_only_with_their_version() {
    let hash = blake3::hash(Vec::from_iter(requests()).join("\n").as_bytes()).to_hex();
    assert_eq!(HASHES.last(), Some(&(PROMPT_VERSION, &hash[..16])), "raise PROMPT_VERSION, and add it with this hash");
}

#[test]
fn a_request_for_prose_never_mentions_json() {
    let prose: Vec<_> = requests().into_iter().filter(|request| request.contains("}],null,")).collect();
    assert!(prose.len() > built_in().names().count() && prose.iter().all(|request| !request.contains("JSON")));
}
