//! Runs on workers, through a real Temporal server.

#![cfg(feature = "cluster")]

mod common;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use common::own::{Parity, registry};
use common::quiz::{EVERY_RESULT, do_sums, each, number_asked, quiz};
use common::servers::{Daemon, Temporal, WORKER_KEY, s3};
use common::{Sandbox, eventually, fixture, run};
use serde_json::{Value, json};
use thoughtloom::{ClusterOptions, Dataset, Loom};
use thoughtloom_runner::{RunFile, unseal};
use thoughtloom_testkit::{Response, Server};

fn server_taking(milliseconds: u64) -> Server {
    Server::start(move |request| do_sums(request).after(Duration::from_millis(milliseconds)))
}

fn in_background(sandbox: &Sandbox, server: &Server, flags: &str) -> Daemon {
    Daemon::start(&mut sandbox.evaluating(server, flags), Sandbox::new())
}

#[test]
#[ignore = "needs Temporal"]
fn killing_a_worker_the_submitter_and_the_server_loses_and_repeats_nothing() {
    let flags = "--strategy io agot:max_depth=0 debate --repeats 2 --concurrency 4 --equal-cost --judge openai/m";
    let respond = |request: &thoughtloom_testkit::Received| match request.schema() {
        Some(schema) if schema["properties"]["same"].is_object() => Response::completion(r#"{"same": false}"#),
        _ => do_sums(request),
    };
    let (local, calm) = (quiz(16), Server::start(respond));
    let expected = local.eval(&calm, flags).json();

    // Replies are slow until all three have been killed, so that each dies in mid-run.
    let delay = Arc::new(AtomicUsize::new(200));
    let pause = delay.clone();
    let server = Server::start(move |request| {
        respond(request).after(Duration::from_millis(pause.load(Ordering::Relaxed) as u64))
    });
    let (mut temporal, sandbox) = (Temporal::start(), quiz(16));
    let flags = format!("{flags} {}", temporal.flags());
    let [doomed, _survivor] = [(); 2].map(|()| temporal.worker(&[], &[]));
    let submitter = in_background(&sandbox, &server, &flags);
    doomed.wait_for(" result");
    drop(doomed);
    let more_calls = |before| eventually(|| server.count() > before + 30);
    more_calls(server.count());
    drop(submitter);
    more_calls(server.count());
    temporal.restart();
    assert!(server.count() < calm.count() / 2);
    delay.store(0, Ordering::Relaxed);

    let report = sandbox.eval(&server, &flags).json();
    assert_eq!(sandbox.query(EVERY_RESULT), local.query(EVERY_RESULT));
    for field in ["metrics", "usage"] {
        assert_eq!(each(&report, field), each(&expected, field));
    }
    let ledger = "SELECT printf('%.6f', cost) FROM ledger";
    assert_eq!((&report["finished"], sandbox.query(ledger)), (&json!(true), local.query(ledger)));
    // Only calls in flight are made again: the dead worker's, and the other's if its ranges timed out with the server.
    assert!((calm.count()..=calm.count() + 8).contains(&server.count()), "{} for {}", server.count(), calm.count());
    assert_eq!(std::fs::read_dir(sandbox.path("store")).unwrap().count(), 0);
    assert_eq!(sandbox.line("view run.db --result 1 --format dot").code, 0);

    let bearer = format!("Bearer {WORKER_KEY}");
    assert!(server.received().iter().all(|request| request.header("authorization") == Some(&bearer)));
    assert!(temporal.has_stored(sandbox.path("store").to_str().unwrap()));
    assert!(![WORKER_KEY, "twice", "Add.", server.url()].iter().any(|secret| temporal.has_stored(secret)));
}

#[test]
#[ignore = "needs Temporal and SeaweedFS"]
fn collections_through_s3_equal_local_ones() {
    let (temporal, (_bucket, variables)) = (Temporal::start(), s3());
    let _workers = [(); 2].map(|()| temporal.worker(&[], &variables));
    let server = Server::start(|request| {
        let length = request.body.to_string().len() + request.body["seed"].as_u64().unwrap_or(0) as usize;
        let reply = match request.schema().is_some_and(|schema| schema["properties"]["steps"].is_object()) {
            true => json!({"steps": ["Look on.".repeat(1 + length % 5)]}).to_string(),
            false => format!("So.\nFinal answer: {}", if length.is_multiple_of(3) { "yes" } else { "no" }),
        };
        Response::completion(&reply)
    });
    let sandbox = Sandbox::new();
    let collect = |line: &str, variables: &[(&str, String)]| {
        let line = format!(
            "train collect {line} --task bipartite --sizes 8 --per-setting 6 --seed 1 --concurrency 2 --no-cache --json \
             --model openai/m --base-url {}",
            server.url()
        );
        run(sandbox.command(&line.split_whitespace().collect::<Vec<_>>()).envs(variables.iter().cloned()), b"")
    };
    let remote = format!("--temporal {} --store s3://runs/a/b", temporal.address);
    let fitted = format!("gta:generator=off,selector={}", fixture("selector-v1.json"));
    for (part, strategy) in [("selector", "gta:generator=off"), ("decomposer", &fitted)] {
        let line = format!("{part} --strategy {strategy} --out {part}");
        let (here, there) = (collect(&line, &[]).json(), collect(&format!("{line}-s3 {remote}"), &variables).json());
        assert!(here["pairs"].as_u64() > Some(0) && here["spent"] == there["spent"], "{here} {there}");
        let pairs = |folder: &str| std::fs::read(sandbox.path(&format!("{folder}/{part}-dpo.jsonl"))).unwrap();
        assert!(pairs(part) == pairs(&format!("{part}-s3")));
    }
    let wrong = [&variables[..], &[("AWS_SECRET_ACCESS_KEY", "wrong".into())]].concat();
    let denied = collect(&format!("selector --out denied {remote}"), &wrong);
    assert!(denied.code == 1 && denied.stderr.contains("s3://runs/a/b: SignatureDoesNotMatch; check"), "{denied:?}");
}

#[test]
#[ignore = "needs Temporal"]
fn the_cap_holds_for_all_workers_together() {
    let (temporal, sandbox, server) = (Temporal::start(), quiz(60), server_taking(20));
    let _workers = [(); 2].map(|()| temporal.worker(&[], &[]));
    let flags = format!("--strategy io debate --concurrency 4 --max-output-tokens 20 --window 6 {}", temporal.flags());
    let capped = sandbox.eval(&server, &format!("{flags} --max-run-cost 12"));
    assert!(capped.json()["finished"] == false && capped.stderr.contains("raise --max-run-cost"), "{capped:?}");
    // A call costs 12 cents, and sets aside a little more.
    assert!((94..=100).contains(&server.count()), "{}", server.count());

    let report = sandbox.eval(&server, &format!("{flags} --max-run-cost 1000")).json();
    let calls: u64 = each(&report, "usage/calls").as_array().unwrap().iter().filter_map(Value::as_u64).sum();
    assert_eq!((each(&report, "items"), calls), (json!([60, 60]), server.count() as u64));
}

#[test]
#[ignore = "needs Temporal"]
fn the_rate_limit_holds_as_workers_join() {
    let (temporal, sandbox, server) = (Temporal::start(), quiz(300), server_taking(0));
    let own = server_taking(0);
    let _first = temporal.worker(&[], &[]);
    let flags = format!("--strategy io --concurrency 4 --rate-limit 1200 {}", temporal.flags());
    let mut submitter = in_background(&sandbox, &server, &flags);
    eventually(|| server.count() > 5);
    let _others = [(); 2].map(|()| temporal.worker(&["--base-url", own.url()], &[]));
    assert!(submitter.process.wait().unwrap().success());

    let times: Vec<_> = server.received().iter().chain(&own.received()).map(|request| request.at).collect();
    let span = *times.iter().max().unwrap() - *times.iter().min().unwrap();
    assert!(times.len() == 300 && own.count() > 0 && span > Duration::from_secs(14), "{span:?}, {}", own.count());
}

#[test]
#[ignore = "needs Temporal"]
fn a_run_waits_for_workers_and_can_be_left_and_cancelled() {
    let server = Server::start(|request| {
        do_sums(request).after(Duration::from_secs(if number_asked(request) == 7 && request.number < 30 {
            600
        } else {
            0
        }))
    });
    let (temporal, sandbox) = (Temporal::start(), quiz(30));
    let eval =
        |flags: &str| sandbox.eval(&server, &format!("--strategy io --concurrency 4 {} {flags}", temporal.flags()));
    eval("--cancel").assert_refused("no such run file");
    assert_eq!(eval("--detach").json()["finished"], false);
    let attached = in_background(&sandbox, &server, &format!("--strategy io {}", temporal.flags()));
    attached.wait_for("no worker is listening");
    drop(attached);
    eval("--max-run-cost 1").assert_refused("running with no --max-run-cost");
    eval("--task-queue other").assert_refused("running with --task-queue thoughtloom");
    eval("--seed 2").assert_refused("--seed");
    sandbox.eval(&server, "--strategy io").assert_refused("--cancel");

    let _worker = temporal.worker(&[], &[]);
    eventually(|| eval("--detach").stderr.contains("29 of 30 results"));
    assert_eq!(each(&eval("--cancel").json(), "items"), json!([29]));
    eventually(|| server.in_flight() == 0);
    assert_eq!((each(&sandbox.eval(&server, "--strategy io").json(), "items"), server.count()), (json!([30]), 31));
}

#[test]
#[ignore = "needs Temporal"]
fn a_worker_refuses_what_it_would_not_do_as_asked() {
    let (temporal, sandbox, server) = (Temporal::start(), quiz(3), server_taking(0));
    let mut unfit = temporal.worker(&[], &[]);
    let input = json!({
        "label": {"release": "0.0.1", "store": {"folder": sandbox.path("store")}, "shipment": "old"},
        "window": {"ranges": 1, "next": 0, "lanes": 1, "out": 0, "unfinished": []},
    });
    temporal.cli(&format!("workflow start -w old --type thoughtloom-shipment-v1 -t thoughtloom --input {input}"));
    unfit.wait_for("the run is of Thoughtloom 0.0.1 and the worker of");
    temporal.cli("workflow terminate -w old");

    let named = format!("[models.own]\nmodel = \"openai/m\"\nbase_url = {:?}\napi_key_env = \"OWN_KEY\"", server.url());
    sandbox.write("config.toml", named);
    let line = format!("eval quiz.csv --strategy io --out run.db --model own {}", temporal.flags());
    let mut submitter = Daemon::start(&mut sandbox.command(&line.split(' ').collect::<Vec<_>>()), Sandbox::new());
    submitter.wait_for("OWN_KEY");
    assert!(server.count() == 0 && unfit.process.try_wait().unwrap().is_none());
    let _fit = temporal.worker(&[], &[("OWN_KEY", "own".into())]);
    assert!(submitter.process.wait().unwrap().success() && server.count() == 3);

    // The submitter's variable names a server that the workers know nothing of.
    let line = line.replace("own", "openai/m").replace("run.db", "other.db");
    let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
    drop((unfit, _fit));
    let _elsewhere = temporal.worker(&[], &[("OPENAI_BASE_URL", format!("{}/other", server.url()))]);
    Daemon::start(command.env("OPENAI_BASE_URL", server.url()), Sandbox::new()).wait_for("give the worker --base-url");
    assert_eq!(server.count(), 3);
}

#[test]
#[ignore = "needs Temporal"]
fn a_bad_key_stops_the_run_and_its_reason_bypasses_temporal() {
    let server = Server::start(|request| match request.number {
        0 => Response::error(401, "invalid_api_key", &format!("{WORKER_KEY} may not ask what is twice")),
        _ => do_sums(request),
    });
    let (temporal, sandbox) = (Temporal::start(), quiz(8));
    let _worker = temporal.worker(&[], &[]);
    let flags = format!("--strategy io --concurrency 1 --window 1 {}", temporal.flags());
    let look = || sandbox.eval(&server, &format!("{flags} --detach"));
    let stopped = std::iter::repeat_with(look).take(500).find(|ran| ran.code != 0).unwrap();
    assert!(stopped.code == 1 && stopped.stderr.contains("may not ask") && !stopped.stderr.contains(WORKER_KEY));
    assert!(!temporal.has_stored("may not ask") && server.count() == 1);
    assert_eq!(each(&sandbox.eval(&server, &flags).json(), "failed"), json!([0]));
    let lost = run(sandbox.evaluating(&server, &flags).env("TEMPORAL_NAMESPACE", "nowhere"), b"");
    assert!(lost.code == 1 && lost.stderr.contains("nowhere is not found"), "{lost:?}");
}

#[test]
#[ignore = "needs Temporal"]
fn what_the_store_loses_is_reported_and_made_again() {
    let (temporal, sandbox, server) = (Temporal::start(), quiz(12), server_taking(0));
    let eval =
        |flags: &str| sandbox.eval(&server, &format!("--strategy io --concurrency 2 {} {flags}", temporal.flags()));
    eval("--detach").json();
    std::fs::remove_dir_all(sandbox.path("store")).unwrap();
    eval("--cancel").json();

    eval("--detach").json();
    let worker = temporal.worker(&[], &[]);
    eventually(|| worker.log().matches("4 results").count() == 3);
    let submission = std::fs::read_dir(sandbox.path("store")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(submission.join("results/0000000001"), "").unwrap();
    let short = eval("");
    assert!(short.code == 1 && short.stderr.contains("the store lost 4 results"), "{short:?}");
    assert_eq!((each(&eval("").json(), "items"), server.count()), (json!([12]), 16));
}

#[test]
fn secrets_in_addresses_are_refused_and_not_shown() {
    let (sandbox, server) = (quiz(1), server_taking(0));
    for (flags, cure) in [
        (format!("--temporal {} --store s3://id:hunter2@bucket", server.url()), "no credentials"),
        ("--temporal me:hunter2@127.0.0.1 --store store".into(), "TEMPORAL_API_KEY"),
    ] {
        let ran = sandbox.eval(&server, &format!("--strategy io {flags}"));
        ran.assert_refused(cure);
        assert!(!ran.stderr.contains("hunter2"));
    }
}

#[test]
fn each_version_of_a_ranges_results_merges_once() {
    let server = Server::start(|_| Response::error(401, "invalid_api_key", "No."));
    for name in ["results-v1.json.gz", "results-v3.json.gz"] {
        let sandbox = quiz(1);
        assert_eq!(sandbox.eval(&server, "--strategy cot").code, 1);
        let sealed = std::fs::read(fixture(name)).unwrap();
        let file = RunFile::create(&sandbox.path("run.db")).unwrap();
        for _ in 0..2 {
            file.merge(0, unseal(&sealed).unwrap().unwrap()).unwrap();
        }
        assert_eq!((file.cost().unwrap(), file.trace(1).unwrap().calls.len()), (0.12, 1), "{name}");
        assert_eq!(sandbox.query("SELECT concat_ws(' ', item, grade, answer) FROM results"), ["q1 correct 2"]);
    }
}

#[test]
#[ignore = "needs Temporal"]
fn workers_answer_a_table_and_apply_built_in_scorers() {
    let (temporal, sandbox, server) = (Temporal::start(), quiz(8), server_taking(0));
    let _worker = temporal.worker(&[], &[]);
    let run = |output: &str, flags: &str| {
        let line = format!("run quiz.csv --prompt {{{{question}}}} -m openai/m --base-url {} --json", server.url());
        assert_eq!(sandbox.line(&format!("{line} -o {output} {flags}")).json()["rows"]["answered"], 8);
        let table = std::fs::read_to_string(sandbox.path(output)).unwrap();
        // The last column numbers the results in the order that they came.
        table.lines().map(|line| line.rsplit_once(',').unwrap().0.to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(run("there.csv", &temporal.flags()), run("here.csv", ""));

    let report =
        sandbox.eval(&server, &format!("--strategy cot --scorer tolerance:1 --scorer auto {}", temporal.flags()));
    assert_eq!(each(&report.json(), "metrics"), json!([{"tolerance": 1.0, "accuracy": 0.75}]));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Temporal"]
async fn a_strategy_of_ones_own_waits_for_a_worker_that_has_it() {
    let (temporal, sandbox, server) = (Temporal::start(), quiz(4), server_taking(0));
    let built_in_only = temporal.worker(&[], &[]);
    let builder = Loom::builder().model("openai/m").base_url(server.url()).registry(registry());
    let loom = builder.build_lazily().unwrap();
    let workers = ClusterOptions::new(&temporal.address, sandbox.path("store").to_str().unwrap());
    let evaluation = loom.evaluation(Dataset::read(sandbox.path("quiz.csv")).unwrap());
    let evaluation = evaluation.strategy(loom.strategy("again:times=3").unwrap()).scorer(Parity(1)).workers(workers);

    let work = async {
        tokio::task::spawn_blocking(move || built_in_only.wait_for("again")).await.unwrap();
        assert_eq!(server.count(), 0);
        loom.worker(&temporal.address).scorer(Parity(1)).run(std::future::pending()).await
    };
    let evaluated = tokio::select! {
        evaluated = evaluation.run(sandbox.path("run.db")) => evaluated.unwrap(),
        ended = work => panic!("the worker ended: {ended:?}"),
    };
    assert_eq!((each(&evaluated.report.json(), "metrics/parity"), server.count()), (json!([0.75]), 12));
}

#[test]
#[ignore = "needs Temporal"]
fn a_workflow_travels_to_the_workers() {
    let (temporal, sandbox, server) = (Temporal::start(), quiz(2), Server::start(do_sums));
    let _worker = temporal.worker(&[], &[]);
    sandbox.eval(&server, &format!("--strategy {} {}", fixture("workflow-v1.toml"), temporal.flags())).json();
    assert_eq!(sandbox.query("SELECT answer FROM results ORDER BY item"), ["2", "4"]);
}
