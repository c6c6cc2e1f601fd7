//! Collecting data, fitting and training, against a scripted executor that follows a hidden rule.

#![cfg(feature = "eval")]

mod common;

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use common::quiz::each;
use common::{Ran, Sandbox, fixture};
use serde_json::{Value, json};
use thoughtloom_testkit::{Response, Server};

const ONE_CALL: &str = "generator=off,decomposer=off";
const GOOD_STEP: &str = "Check it.";

struct School {
    sandbox: Sandbox,
    server: Server,
}

impl School {
    /// With `train.jsonl` and `test.jsonl`. Its executor is right only in the form that suits the graph's type, unlike
    /// the heuristic's, or after the good step.
    fn new() -> Self {
        let (sandbox, mut examples) = (Sandbox::new(), Vec::new());
        for (seed, name) in [(1, "train.jsonl"), (2, "test.jsonl")] {
            sandbox.line(&format!(
                "gtbench generate --task bipartite,connectivity --per-setting 6 --sizes 8 --seed {seed} -o {name}"
            ));
            examples.extend(lines(&sandbox, name));
        }
        let server = Server::start(move |request| {
            let prompt = request.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
            let Some(example) = examples.iter().find(|example| prompt.starts_with(example["prompt"].as_str().unwrap()))
            else {
                let luck = BuildHasherDefault::<DefaultHasher>::new().hash_one(request.body.to_string());
                let step = if request.body["model"] == "teacher" || luck % 2 == 0 { GOOD_STEP } else { "Guess." };
                return Response::completion(&json!({"steps": [step]}).to_string());
            };
            let suited = if example["graph_type"] == "dense" { "nl" } else { "sl" };
            let is_right = example["representation"] == suited || prompt.contains(GOOD_STEP);
            let answer = if (example["answer"] == true) == is_right { "yes" } else { "no" };
            Response::completion(&format!("So.\nFinal answer: {answer}"))
        });
        Self { sandbox, server }
    }

    fn call(&self, line: &str) -> Ran {
        self.sandbox
            .line(&format!("{line} --json --no-cache --seed 1 --model openai/m --base-url {}", self.server.url()))
    }

    fn collect_for_selector(&self) -> Ran {
        self.call(&format!("train collect selector train.jsonl --strategy gta:{ONE_CALL} --out ."))
    }
}

fn lines(sandbox: &Sandbox, name: &str) -> Vec<Value> {
    std::fs::read_to_string(sandbox.path(name))
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn a_selectors_data_holds_what_was_right_and_resumes_for_nothing() {
    let school = School::new();
    let ran = school.collect_for_selector();
    assert_eq!(["instances", "examples", "pairs"].map(|field| ran.json()[field].take()), [24, 24, 72]);
    assert!(ran.stderr.contains("72 pairs came out"), "{ran:?}");
    for pair in lines(&school.sandbox, "selector-dpo.jsonl") {
        let suited = if pair["prompt"][1]["content"].to_string().contains("dense, 8 vertices") { "nl" } else { "sl" };
        assert_eq!(
            pair["chosen"],
            json!([{"role": "assistant", "content": format!(r#"{{"representation": "{suited}"}}"#)}])
        );
        assert_ne!(pair["chosen"], pair["rejected"]);
    }
    assert_eq!((school.collect_for_selector().json()["pairs"].take(), school.server.count()), (72.into(), 4 * 24));

    school.call(&format!("eval train.jsonl --strategy gta:selector=prompted,{ONE_CALL} --out run.db"));
    let sent: HashSet<_> =
        school.server.received().iter().map(|request| request.body["messages"].to_string()).collect();
    assert!(
        lines(&school.sandbox, "selector-sft.jsonl")
            .iter()
            .all(|example| sent.contains(&example["prompt"].to_string()))
    );
}

#[test]
fn a_fitted_selector_finds_the_rule_and_is_never_tested_on_what_it_has_seen() {
    let school = School::new();
    school.collect_for_selector();
    let fit = school.sandbox.line("train fit collect.db --out fitted.json --json").json();
    assert_eq!(["changed", "heuristic", "gain"].map(|field| fit[field].as_f64().unwrap()), [4.0, 0.0, 1.0]);
    school
        .sandbox
        .line("train fit collect.db --out collect.db")
        .assert_refused("something other than a fitted selector");

    // Under other ids, and with their edges in another order, the instances are still known.
    let disguise = |mut example: Value| {
        example["edges"].as_array_mut().unwrap().reverse();
        let fields = example.as_object_mut().unwrap();
        fields.retain(|field, _| !["id", "instance_id", "prompt"].contains(&field.as_str()));
        example
    };
    let seen = lines(&school.sandbox, "train.jsonl").into_iter().map(disguise);
    let mixed: String = seen.chain(lines(&school.sandbox, "test.jsonl")).map(|line| format!("{line}\n")).collect();
    school.sandbox.write("mixed.jsonl", mixed);
    let eval = format!("eval mixed.jsonl --strategy gta:{ONE_CALL} gta:selector=fitted.json,{ONE_CALL} --out run.db");
    let ran = school.call(&eval);
    assert_eq!((each(&ran.json(), "items"), each(&ran.json(), "correct")), (json!([24, 24]), json!([0, 24])));
    assert!(ran.stderr.contains("24 of its questions have been trained on"), "{ran:?}");
    school
        .call("eval train.jsonl --strategy io --exclude selector-sft.jsonl --out other.db")
        .assert_refused("trained on");

    let mut edited = school.sandbox.read_json("fitted.json");
    edited["choices"]["bipartite/dense"] = "al".into();
    school.sandbox.write("fitted.json", edited.to_string());
    school.call(&eval).assert_refused("the selector in");
}

#[test]
fn version_1_of_a_selector_opens_and_a_newer_one_is_refused() {
    let (school, selector) = (School::new(), std::fs::read_to_string(fixture("selector-v1.json")).unwrap());
    let eval = format!("eval test.jsonl --strategy gta:selector=s.json,{ONE_CALL} --out run.db");
    school.call(&eval).assert_refused("heuristic, prompted, none, or a path; there is nothing at");
    school.sandbox.write("s.json", selector.replace(r#""version": 1"#, r#""version": 2"#));
    school.call(&eval).assert_refused("format version 2");
    school.sandbox.write("s.json", selector);
    assert_eq!(each(&school.call(&eval).json(), "correct"), json!([6]));
}

#[test]
fn a_decomposers_data_comes_from_a_teacher_and_then_from_its_own_samples() {
    let (school, collect) =
        (School::new(), "train collect decomposer train.jsonl --strategy gta:generator=off --out .");
    let good = json!([{"role": "assistant", "content": format!(r#"{{"steps": ["{GOOD_STEP}"]}}"#)}]);
    assert_eq!(school.call(&format!("{collect} --teacher openai/teacher")).json()["examples"], 24);
    assert!(school.server.received().iter().map(|request| &request.body["model"]).eq([&json!("teacher"); 24]));
    assert!(lines(&school.sandbox, "decomposer-sft.jsonl").iter().all(|example| example["completion"] == good));

    let forecast = school.call(&format!("{collect} --dry-run")).json();
    let spent = school.call(collect).json()["spent"]["calls"].as_u64();
    // Four samples of each instance, of which at most two differ and are executed.
    assert!(forecast["min_calls"].as_u64() < spent && spent <= Some(24 * (4 + 2)), "{spent:?}");
    let pairs = lines(&school.sandbox, "decomposer-dpo.jsonl");
    assert!(pairs.len() > 12 && pairs.iter().all(|pair| pair["chosen"] == good && pair["rejected"] != good));
    let sampled = school.server.received().into_iter().filter(|request| request.body["temperature"] == 1.0);
    let sampled: HashSet<_> = sampled.map(|request| request.body["messages"].to_string()).collect();
    assert!(pairs.iter().all(|pair| sampled.contains(&pair["prompt"].to_string())));
}

#[cfg(all(feature = "train", feature = "serve"))]
#[test]
fn trained_adapters_play_their_parts_in_eval_ask_and_serve() {
    use thoughtloom_testkit::tiny;

    let school = School::new();
    let (sandbox, mut files, mut config) = (&school.sandbox, tiny::files(), tiny::config());
    config["max_position_embeddings"] = 2048.into();
    files.insert("config.json", config.to_string().into());
    tiny::write(&files, &sandbox.path("base"));
    school.collect_for_selector();
    sandbox.line("train sft selector-sft.jsonl --model base --lr 0.01 --out sft --json").json();
    let dpo = sandbox.line("train dpo selector-dpo.jsonl --model sft --lr 0.001 --epochs 1 --out dpo --json").json();
    assert_eq!((&dpo["examples"], &dpo["held_out"]), (&66.into(), &6.into()));
    assert!(std::fs::read_to_string(sandbox.path("dpo/loss.svg")).unwrap().contains("validation"));
    sandbox.line(&format!("train sft {} --model dpo --out more --json", fixture("examples-v1.jsonl"))).json();
    assert_eq!(sandbox.read_json("more/training.json")["instances"].as_array().unwrap().len(), 24 + 1);

    school.call("eval train.jsonl --strategy gta:selector=dpo --out run.db").assert_refused("trained on");
    let both = "gta:selector=dpo,generator=off,decomposer=sft";
    school.call(&format!("eval test.jsonl --limit 2 --strategy {both} --max-output-tokens 30 --out run.db")).json();
    let parts = ["decomposer local/sft", "executor openai/m", "selector local/dpo"];
    assert_eq!(sandbox.query("SELECT DISTINCT agent || ' ' || model FROM calls ORDER BY 1"), parts);
    assert_eq!(sandbox.query("SELECT error FROM calls WHERE agent = 'selector' AND error NOT NULL"), [""; 0]);

    let (strategy, question) =
        (format!("gta:selector=dpo,{ONE_CALL}"), lines(sandbox, "test.jsonl")[0]["prompt"].take());
    let named =
        format!("[models.best]\nmodel = 'openai/m'\nbase_url = '{}'\nstrategy = '{strategy}'", school.server.url());
    sandbox.write("config.toml", named);
    sandbox.run(&["ask", question.as_str().unwrap(), "--model", "best", "--trace", "trace.json", "--json"]).json();
    assert_eq!(sandbox.read_json("trace.json")["calls"][0]["model"], "local/dpo");

    let (served, calls_before) = (sandbox.serve(&["--model", "best"]), school.server.count());
    let ask = |model: &str| {
        served.chat(&json!({"model": model, "messages": [{"role": "user", "content": question}], "temperature": 0}))
    };
    assert_eq!((ask("best")["thoughtloom"]["calls"].take(), school.server.count() - calls_before), (2.into(), 1));
    assert!(ask(&strategy)["error"]["message"].to_string().contains("cannot be opened from here"));
}

/// Runs a command on two small instances that are both trees of 6 vertices.
fn on_trees(sandbox: &Sandbox, server: &Server, line: &str) -> Value {
    let trees = "--task tree-diameter --per-setting 2 --sizes 6";
    sandbox.line(&format!("{line} {trees} --json --model openai/m --base-url {}", server.url())).json()
}

#[test]
fn graphwiz_keeps_right_replies_that_reason_and_pairs_the_longest_with_wrong_ones() {
    let (sandbox, steps) = (Sandbox::new(), "and so on ".repeat(8));
    // Each instance gets every answer from 1 to 6, once as a guess and once with reasons.
    let server = Server::start(move |request| {
        let (answer, has_reasons) = (request.number % 6 + 1, request.number % 12 < 6);
        Response::completion(&format!("{}### {answer}", if has_reasons { &steps } else { "" }))
    });
    let summary = on_trees(&sandbox, &server, "train collect graphwiz --samples 12 --concurrency 1 --out .");
    assert_eq!((&summary["instances"], &summary["examples"]), (&json!(2), &json!(2)));
    let examples = lines(&sandbox, "graphwiz-sft.jsonl");
    assert!(examples[0]["prompt"][0]["content"].as_str().unwrap().contains("The edges are: ("));
    let pairs = lines(&sandbox, "graphwiz-dpo.jsonl");
    for pair in &pairs {
        assert!(
            examples.iter().any(|example| example["completion"] == pair["chosen"])
                && pair["chosen"] != pair["rejected"]
        );
    }
    assert!(pairs.len() >= 2 && pairs[0]["chosen"][0]["content"].as_str().unwrap().starts_with("and so on"));
}

#[test]
fn graphteam_recalls_a_program_that_was_right_in_training() {
    const PROGRAM: &str = "# Search from every vertex.\nprint(max(max(steps_from(u).values()) for u in vertices))";
    let server = Server::start(|request| match request.schema() {
        Some(_) => Response::completion(r#"{"problem": "tree diameter", "output_format": ""}"#),
        None => Response::completion(&format!("```python\n{PROGRAM}\n```")),
    });
    let sandbox = Sandbox::new();
    on_trees(&sandbox, &server, "train collect graphteam --out .");
    let stored = sandbox.read_json("experience.json");
    assert_eq!(
        (&stored["experiences"][0]["lesson"], &stored["experiences"][0]["accuracy"]),
        (&json!("Search from every vertex."), &json!(1.0))
    );

    for (at, path) in ["experience.json".into(), fixture("experience-v1.json")].iter().enumerate() {
        let report = on_trees(
            &sandbox,
            &server,
            &format!("eval gtbench --as nl --strategy graphteam:experience={path} --out {at}.db"),
        );
        assert_eq!(each(&report, "metrics/accuracy"), json!([1.0]));
        assert!(server.received().last().unwrap().body.to_string().contains("A like question was solved before"));
    }
}
