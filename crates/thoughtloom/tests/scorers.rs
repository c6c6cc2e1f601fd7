//! The built-in scorers, prompts as arms, and scoring a run again.

#![cfg(feature = "eval")]

mod common;

use common::quiz::{do_sums, each, quiz};
use common::{Ran, Sandbox, run};
use serde_json::{Value, json};
use thoughtloom_testkit::{Response, Server};

/// The metrics of one reply to a question with this reference.
fn metrics(scorers: &[&str], reference: Value, reply: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("q.jsonl", json!({"id": "a", "question": "Well?", "answer": reference}).to_string());
    sandbox.write("r.jsonl", json!({"id": "a", "reply": reply}).to_string());
    let mut command = sandbox.command(&["score", "q.jsonl", "--replies", "r.jsonl", "--json"]);
    command.args(scorers.iter().flat_map(|scorer| ["--scorer", scorer]));
    run(&mut command, b"").json()["results"][0]["metrics"].take()
}

#[test]
fn each_scorer_gives_its_score() {
    for (scorer, reference, reply, expected) in [
        ("tolerance:0.1", json!(1), "1.1", json!({"tolerance": 1.0})),
        ("tolerance:0.1", json!(1), "1.11", json!({"tolerance": 0.0})),
        ("near=tolerance:2%", json!(-200), "It is -196.5", json!({"near": 1.0})),
        ("tolerance:2%", json!(-200), "200", json!({"tolerance": 0.0})),
        ("regex:^[A-Z]{2}-\\d+$", json!("x"), "AB-12", json!({"regex": 1.0})),
        ("regex:total=(\\S+)", json!(1200), "count=3 total=1,200", json!({"regex": 1.0})),
        ("regex:total=(\\S+)", json!(3), "count=3 total=1,200", json!({"regex": 0.0})),
        ("set", json!(["Red", "green", "blue"]), "blue, red and Green.", json!({"accuracy": 1.0, "f1": 1.0})),
        ("set", json!("1,000; 2"), "- 2\n- 1000", json!({"accuracy": 1.0, "f1": 1.0})),
        ("set", json!("a1, b2, c3"), r#"["a1"]"#, json!({"accuracy": 0.0, "f1": 0.5})),
        ("set", json!("New York"), "York", json!({"accuracy": 0.0, "f1": 0.0})),
        (
            "fields",
            json!({"a": "12.50", "b": "x"}),
            r#"{"a": 12.5, "b": "y", "c": 1}"#,
            json!({"fields": 0.5, "fields.a": 1.0, "fields.b": 0.0}),
        ),
    ] {
        assert_eq!(metrics(&[scorer], reference, reply), expected, "{scorer} on {reply}");
    }
    let several = metrics(&["regex:z", "set", "long=regex:.{3}"], json!("x1, y2"), "x1, q7");
    assert_eq!(several, json!({"regex": 0.0, "accuracy": 0.0, "f1": 0.5, "long": 1.0}));
}

fn eval_with(sandbox: &Sandbox, server: &Server, more: &[&str]) -> Ran {
    run(sandbox.evaluating(server, "--strategy io").args(more), b"")
}

#[test]
fn a_scorer_that_cannot_work_is_refused_before_any_call() {
    let (sandbox, server) = (quiz(2), Server::start(do_sums));
    for (scorers, words) in [
        (&["nearly"][..], "choose one of"),
        (&["regex:("], "unclosed group"),
        (&["tolerance:-1"], "as 0.01 or as 1%"),
        (&["fields"], "not a JSON object"),
        (&["exact", "number"], "keep one"),
        (&["regex:a", "regex:b"], "two scorers are called regex"),
        (&["exec:KEY=secret ./score"], "put `env` before"),
    ] {
        let flags: Vec<_> = scorers.iter().flat_map(|scorer| ["--scorer", scorer]).collect();
        eval_with(&sandbox, &server, &flags).assert_refused(words);
    }
    assert_eq!(server.count(), 0);
}

#[cfg(unix)]
#[test]
fn a_program_scores_every_answer_and_its_faults_are_never_scores() {
    let (sandbox, server) = (quiz(4), Server::start(do_sums));
    let scored_by = |script: &str| {
        sandbox.write("score.sh", script);
        eval_with(&sandbox, &server, &["--scorer", "exec:/bin/sh score.sh hunter2", "--concurrency", "1"])
    };
    for (script, words) in
        [("read line; exit 1", "ended without a score"), (r#"read line; echo '{"score": 7}'"#, "from 0 to 1")]
    {
        let ran = scored_by(script);
        assert!(ran.code == 1 && ran.stderr.contains(words) && !ran.stderr.contains("hunter2"), "{ran:?}");
        assert_eq!(sandbox.query("SELECT grade FROM results"), [""; 0]);
    }
    let script = r#"echo start >> log; while read -r line; do echo "$line" >> log; echo '{"score": 0.25, "feedback": "Meh"}'; done"#;
    assert_eq!((each(&scored_by(script).json(), "metrics/exec"), server.count()), (json!([0.25]), 4));
    assert_eq!(sandbox.query("SELECT DISTINCT feedback FROM results"), ["Meh"]);
    assert_eq!(sandbox.query("SELECT json FROM settings WHERE json LIKE '%hunter2%'"), [""; 0]);

    let log = std::fs::read_to_string(sandbox.path("log")).unwrap();
    let first: Value = serde_json::from_str(log.lines().find(|line| line.contains("q1")).unwrap()).unwrap();
    let row = json!({"id": "q1", "question": "What is twice 1?", "answer": "2"});
    assert_eq!(first, json!({"id": "q1", "question": "What is twice 1?", "answer": "2", "reference": "2", "row": row}));
    assert_eq!(log.lines().count(), 1 + 4);
}

#[test]
fn a_rubric_needs_no_right_answers_and_asks_about_each_criterion() {
    let server = Server::start(|request| match request.body["messages"].to_string() {
        prompt if prompt.contains("Criterion: Be strict. It rhymes") => {
            Response::completion("It does not.\nFinal answer: no")
        }
        prompt if prompt.contains("Criterion") => Response::completion("It is.\nFinal answer: yes"),
        _ => Response::completion("A poem."),
    });
    let sandbox = Sandbox::new();
    sandbox.write("quiz.csv", "topic\nrain\n");
    sandbox.write("rubric.md", "Be strict.\n- It is short\n- It rhymes\n");
    let report =
        eval_with(&sandbox, &server, &["--prompt", "Write about {{ topic }}", "--scorer", "rubric:@rubric.md"]).json();
    assert_eq!([each(&report, "metrics/rubric"), each(&report, "judge_usage/calls")], [json!([0.5]), json!([2])]);
    assert_eq!(sandbox.query("SELECT feedback FROM results"), ["Not met: It rhymes (It does not.)"]);
}

/// Tickets with a column for each of two fields, and a server that gets `urgent` right only if it is told the rule.
fn tickets() -> (Sandbox, Server) {
    let sandbox = Sandbox::new();
    let row = |number: usize| {
        format!("t{number},Ticket {number},{},{}\n", ["bug", "billing"][number % 2], ["Yes", "no"][number % 2])
    };
    sandbox.write("quiz.csv", (0..12).map(row).fold("id,text,team,urgent\n".to_owned(), |table, row| table + &row));
    let fields = json!({"summary": {"type": "string"}, "team": {"type": "string"}, "urgent": {"type": "boolean"}});
    sandbox.write("s.json", json!({"type": "object", "properties": fields}).to_string());
    sandbox.write("plain.txt", "Sort {{ text }}.");
    sandbox.write("rules.txt", "Bugs are urgent. Sort {{ text }}.");
    let server = Server::start(|request| {
        let prompt = request.body["messages"].to_string();
        let is_bug = ["0.", "2.", "4.", "6.", "8."].iter().any(|end| prompt.contains(end));
        let team = if is_bug { "Bug" } else { "billing" };
        let answer = json!({"summary": "…", "team": team, "urgent": is_bug && prompt.contains("Bugs are")});
        Response::completion(&json!({"answer": answer}).to_string())
    });
    (sandbox, server)
}

#[test]
fn prompts_are_compared_as_strategies_are_and_records_field_by_field() {
    let (sandbox, server) = tickets();
    let flags = "--strategy io --schema s.json --prompt @plain.txt --prompt @rules.txt";
    let report = sandbox.eval(&server, flags).json();
    assert_eq!(each(&report, "label"), json!(["io with plain", "io with rules"]));
    assert_eq!(report["results"][0]["metrics"], json!({"fields": 0.75, "fields.team": 1.0, "fields.urgent": 0.5}));
    assert_eq!(report["verdicts"][0]["recommended"], "io with rules");
    let urgent = json!({"field": "urgent", "labels": ["false", "true"], "counts": [[6, 0, 0], [6, 0, 0]]});
    assert_eq!(report["results"][0]["confusion"][1], urgent);
    assert!(server.received().iter().all(|request| !request.body["messages"].to_string().contains("billing")));

    let by_team = sandbox.line("report run.db --by Team --json").json();
    assert_eq!(
        by_team["results"][0]["columns"]["team"],
        json!({"billing": {"items": 6, "score": 1.0}, "bug": {"items": 6, "score": 0.5}})
    );
    sandbox.line("report run.db --by colour").assert_refused("choose one of id, team, text, urgent");

    sandbox.write("rules.txt", "Edited: {{ text }}");
    sandbox.eval(&server, flags).assert_refused("the prompt rules has changed");
    sandbox.write("rules.txt", "{{ text }} {{ team }}");
    sandbox
        .eval(&server, "--strategy io --prompt @rules.txt --answer-column team")
        .assert_refused("holds the right answers");
    assert_eq!(server.count(), 24);
}

#[test]
fn a_worse_prompt_fails_the_build_and_a_better_or_equal_one_does_not() {
    let (sandbox, server) = tickets();
    for prompt in ["plain", "rules"] {
        sandbox.eval(&server, &format!("--strategy io --schema s.json --prompt @{prompt}.txt")).json();
        std::fs::rename(sandbox.path("run.db"), sandbox.path(&format!("{prompt}.db"))).unwrap();
    }
    let guard =
        |new, old| sandbox.line(&format!("report {new}.db --baseline {old}.db --fail-on-regression -o junit.xml"));
    assert_eq!([guard("rules", "plain").code, guard("plain", "plain").code], [0, 0]);
    let worse = guard("plain", "rules");
    assert!(
        worse.code == 3 && worse.stdout.contains("Regression: io fell from 100.0% to 75.0% on 12 items"),
        "{worse:?}"
    );

    let xml = std::fs::read_to_string(sandbox.path("junit.xml")).unwrap();
    let junit = roxmltree::Document::parse(&xml).unwrap();
    let suite = junit.root_element().first_element_child().unwrap();
    assert_eq!([suite.attribute("tests"), suite.attribute("failures")], [Some("13"), Some("7")]);

    let report = sandbox.line("report plain.db --baseline rules.db --json").json();
    assert!(report["regression"] == true && report["results"][0]["baseline"]["changed"].as_array().unwrap().len() == 6);
}

#[test]
fn the_guard_never_passes_for_want_of_a_comparison() {
    let (sandbox, server) = (quiz(4), Server::start(do_sums));
    sandbox.eval(&server, "--strategy io").json();
    std::fs::rename(sandbox.path("run.db"), sandbox.path("old.db")).unwrap();
    let guard = || sandbox.line("report run.db --baseline old.db --fail-on-regression");
    sandbox.eval(&server, "--strategy io --concurrency 1 --max-output-tokens 20 --max-run-cost 0.3").json();
    assert!(guard().code == 1 && guard().stderr.contains("incomplete"));

    std::fs::remove_file(sandbox.path("run.db")).unwrap();
    sandbox.write("quiz.csv", "id,question,answer\nq1,What is twice 9?,18");
    sandbox.eval(&server, "--strategy io").json();
    guard().assert_refused("pass another --baseline");
}

#[test]
fn a_stored_run_is_scored_again_with_no_call() {
    let (sandbox, server) = (quiz(0), Server::start(do_sums));
    let table = |last| format!("question,answer\nWhat is twice 1?,2\nWhat is twice 2?,4\nWhat is twice 3?,{last}\n");
    sandbox.write("quiz.csv", table(6));
    assert_eq!(each(&sandbox.eval(&server, "--strategy io --repeats 2").json(), "correct"), json!([2]));
    let before = std::fs::read(sandbox.path("run.db")).unwrap();

    let near = sandbox.line("score quiz.csv --replies run.db --scorer tolerance:1 --json -o near.db").json();
    assert_eq!([each(&near, "correct"), each(&near, "usage/calls")], [json!([6]), json!([6])]);
    assert_eq!(near["results"][0]["pass"], json!([{"k": 2, "any": 1.0, "all": 1.0}]));
    assert_eq!(sandbox.line("report near.db --json").json(), near);
    sandbox.line("score quiz.csv --replies run.db -o near.db").assert_refused("it exists");

    sandbox.write("quiz.csv", table(7));
    assert_eq!(each(&sandbox.line("score quiz.csv --replies run.db --json").json(), "correct"), json!([4]));
    sandbox.write("quiz.csv", table(6).replace("twice 3", "thrice 2"));
    sandbox.line("score quiz.csv --replies run.db").assert_refused("has another question");
    assert!(server.count() == 6 && std::fs::read(sandbox.path("run.db")).unwrap() == before);
}
