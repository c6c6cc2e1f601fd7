//! `thoughtloom eval`: what it runs, and how it goes on.

#![cfg(feature = "eval")]

mod common;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use common::quiz::{EVERY_RESULT, do_sums, each, number_asked, quiz};
use common::{Sandbox, eventually, finish};
use serde_json::json;
use thoughtloom_testkit::{Received, Response, Script, Server};

#[test]
fn strategies_are_compared_on_the_same_items() {
    let (sandbox, server) = (quiz(40), Server::start(do_sums));
    let report = sandbox.eval(&server, "--strategy io cot,self-consistency:samples=3,early_stop=off").json();
    assert_eq!([each(&report, "correct"), each(&report, "wrong")], [json!([10, 30, 30]), json!([30, 10, 10])]);
    assert_eq!(
        [each(&report, "usage/calls"), each(&report, "usage/cost")],
        [json!([40, 40, 120]), json!([4.8, 4.8, 14.4])]
    );
    let first = &report["results"][0];
    assert_eq!([&first["dataset"], &first["model"], &first["primary_metric"]], ["quiz", "openai/m", "accuracy"]);
    assert_eq!((&first["metrics"], &report["comparisons"][0]["difference"]), (&json!({"accuracy": 0.25}), &json!(0.5)));
    let verdict = &report["verdicts"][0];
    assert!(
        verdict["recommended"] == "cot"
            && verdict["text"].as_str().unwrap().contains("beats io, with no difference shown from")
    );
    assert_eq!(
        sandbox.query("SELECT concat_ws(' ', items, correct, calls) FROM totals WHERE strategy = 'io'"),
        ["40 10 40"]
    );
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    const KILLS: usize = 5;
    let flags = "--strategy io agot:max_depth=0 debate --repeats 2 --concurrency 4";
    let slow = || Server::start(|request| do_sums(request).after(Duration::from_millis(request.number as u64 % 5)));
    let (unbroken, calm) = (quiz(12), slow());
    let expected = unbroken.eval(&calm, flags).json();

    let (sandbox, server) = (quiz(12), slow());
    for _ in 0..KILLS {
        let (before, mut child) = (server.count(), sandbox.evaluating(&server, flags).spawn().unwrap());
        eventually(|| server.count() > before + 60);
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert!(server.count() < calm.count());
    assert_eq!(each(&sandbox.eval(&server, flags).json(), "usage"), each(&expected, "usage"));
    assert_eq!(sandbox.query(EVERY_RESULT), unbroken.query(EVERY_RESULT));
    assert!(
        (calm.count()..=calm.count() + 4 * KILLS).contains(&server.count()),
        "{} for {}",
        server.count(),
        calm.count()
    );
    assert_eq!(sandbox.query("SELECT '' || count(*) FROM journal"), ["0"]);
}

#[test]
fn more_of_anything_carries_on_and_nothing_is_asked_twice() {
    let (sandbox, server) = (quiz(20), Server::start(do_sums));
    for (flags, calls) in [
        ("--strategy io --limit 5", 5),
        ("--strategy io --limit 5 --concurrency 1", 5),
        ("--strategy io --limit 12", 12),
        ("--strategy cot io", 40),
        ("--strategy cot --repeats 2", 60),
        ("--strategy io --model openai/other", 80),
    ] {
        assert_eq!(
            (sandbox.eval(&server, flags).json()["finished"].as_bool(), server.count()),
            (Some(true), calls),
            "{flags}"
        );
    }
}

#[test]
fn a_change_that_would_alter_results_is_refused_by_name() {
    let (sandbox, server) = (quiz(3), Server::start(do_sums));
    sandbox.write("terse.txt", "Be terse.");
    sandbox.eval(&server, "--strategy cot").json();
    for flag in [
        "--seed 1",
        "--max-calls 3",
        "--timeout 9",
        "--max-output-tokens 99",
        "--scorer match",
        "--agent-instruction answer=terse.txt",
    ] {
        sandbox.eval(&server, &format!("--strategy cot {flag}")).assert_refused(flag.split(' ').next().unwrap());
    }
    sandbox.eval(&Server::start(do_sums), "--strategy cot").assert_refused("--base-url");
    let original = std::fs::read_to_string(sandbox.path("quiz.csv")).unwrap();
    for (edited, words) in [
        (original.replace(",4", ",5"), "item \"q2\" of quiz has another"),
        (original.replace("q3", "q4"), "item \"q3\""),
    ] {
        sandbox.write("quiz.csv", edited);
        sandbox.eval(&server, "--strategy cot").assert_refused(words);
    }
    sandbox.write("quiz.csv", original + "q9,What is twice 9?,18");
    assert_eq!((each(&sandbox.eval(&server, "--strategy cot").json(), "items"), server.count()), (json!([4]), 4));
}

#[test]
fn a_bad_key_stops_the_run_and_leaves_it_free_to_change() {
    let sandbox = quiz(30);
    let ran = sandbox.eval(&Server::in_turn([Response::error(401, "invalid_api_key", "No.")]), "--strategy io");
    assert!(
        ran.code == 1 && ran.stderr.contains("refused the API key") && ran.stdout.contains("\"pending\":30"),
        "{ran:?}"
    );
    assert_eq!(each(&sandbox.eval(&Server::start(do_sums), "--strategy io --seed 4").json(), "items"), json!([30]));
}

#[test]
fn an_outage_is_no_wrong_answer_and_the_same_command_runs_its_items_again() {
    let is_down = Arc::new(AtomicBool::new(true));
    let server = Server::start({
        let is_down = is_down.clone();
        move |request| match number_asked(request) {
            1 if is_down.load(Ordering::Relaxed) => Response::error(400, "oops", "Broken."),
            2 => {
                Response::json(200, &json!({"choices": [{"message": {"content": "Well"}, "finish_reason": "length"}]}))
            }
            3 => Response::completion("Who can say"),
            _ => do_sums(request),
        }
    });
    let sandbox = quiz(5);
    let grades = || {
        let ran = sandbox.eval(&server, "--strategy io");
        let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
        let fields = ["correct", "wrong", "unparsed", "truncated", "outages", "metrics/accuracy"];
        let says_incomplete = report["verdicts"][0]["text"].as_str().unwrap().contains("incomplete");
        json!([fields.map(|field| each(&report, field)[0].clone()), ran.code, report["finished"], says_incomplete])
    };
    assert_eq!(grades(), json!([[1, 1, 1, 1, 1, 0.25], 1, false, true]));
    is_down.store(false, Ordering::Relaxed);
    let before = server.count();
    assert_eq!((grades(), server.count()), (json!([[2, 1, 1, 1, 0, 0.4], 0, true, false]), before + 1));
}

#[test]
fn a_time_limit_that_a_rate_limit_uses_up_costs_no_item() {
    let server = Server::start(|_| Response::error(429, "rate_limit_exceeded", "Later.").header("retry-after", "60"));
    let ran = quiz(1).eval(&server, "--strategy io --timeout 2");
    let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.code, &each(&report, "outages")[0], &each(&report, "failed")[0]), (1, &json!(1), &json!(0)));
}

#[test]
fn an_arm_that_an_outage_left_almost_unanswered_is_not_chosen() {
    let server = Server::start(|request| match (request.asks_for_reasoning(), number_asked(request)) {
        (false, 1) => Response::completion("2"),
        (false, _) => Response::error(400, "oops", "Broken."),
        (true, 1) => Response::completion("Final answer: 0"),
        (true, number) => Response::completion(&format!("Final answer: {}", 2 * number)),
    });
    let report: serde_json::Value = serde_json::from_str(&quiz(10).eval(&server, "--strategy io cot").stdout).unwrap();
    assert_eq!(report["verdicts"][0]["recommended"], "cot");
}

#[test]
fn the_cap_is_never_passed_and_a_higher_one_carries_on() {
    // Each call costs 12 cents, and sets aside more.
    let (sandbox, server) = (quiz(10), Server::start(do_sums));
    let run = |cap| sandbox.eval(&server, &format!("--strategy debate --max-output-tokens 100 --max-run-cost {cap}"));
    for cap in [2.0, 2.0, 5.0] {
        let (ran, spent) = (run(cap), 0.12 * server.count() as f64);
        assert!(
            ran.json()["finished"] == false
                && ran.stderr.contains("--max-run-cost")
                && (cap - 0.6..=cap).contains(&spent),
            "{spent}"
        );
    }
    assert_eq!((each(&run(20.0).json(), "usage/calls"), server.count()), (json!([90]), 90));
    sandbox
        .eval(&server, "--strategy io --model openai/unpriced --max-run-cost 1")
        .assert_refused("needs the price of openai/unpriced");
}

#[test]
fn equal_cost_adds_a_vote_that_spends_as_much() {
    let (sandbox, server) = (quiz(8), Server::start(do_sums));
    let report = sandbox.eval(&server, "--strategy agot-lean --equal-cost").json();
    assert_eq!(each(&report, "strategy"), json!(["agot-lean", "cot", "self-consistency:samples=13,early_stop=off"]));
    assert_eq!(report["equal_cost"][0]["spend_ratio"], 1.0);
    assert_eq!(sandbox.eval(&server, "--strategy agot-lean --equal-cost").json()["spent"]["calls"], 0);
}

#[test]
fn a_new_run_measures_the_model_anew_unless_it_is_told_to_replay() {
    let (sandbox, server) = (quiz(4), Server::start(do_sums));
    let run = |flags| {
        sandbox
            .line(&format!("eval -s cot quiz.csv --repeats 3 --json -m openai/m --base-url {} {flags}", server.url()))
            .json()
    };
    let (cold, warm) = (run("--cache -o cold.db"), run("--cache -o warm.db"));
    assert_eq!((server.count(), &warm["spent"]["calls"], each(&warm, "usage")), (12, &json!(0), each(&cold, "usage")));
    assert!(
        warm["verdicts"][0]["text"].as_str().unwrap().contains("replayed 12 calls from the cache, the oldest from 20")
    );
    assert_eq!((&run("-o fresh.db")["verdicts"][0]["replayed"]["calls"], server.count()), (&json!(0), 24));
}

#[test]
fn a_cheaper_arm_wins_only_if_it_is_shown_to_be_within_the_margin() {
    // Reasoning is right on 5 of these and answering at once on 2, which is too few to show a difference.
    let server =
        Server::start(
            |request| if request.asks_for_reasoning() { do_sums(request) } else { with_fewer_tokens(request) },
        );
    let sandbox = quiz(6);
    let verdict = &sandbox.eval(&server, "--strategy io cot").json()["verdicts"][0];
    assert!(verdict["recommended"] == "cot" && verdict["provisional"] == true, "{verdict}");
    assert_eq!(sandbox.line("report run.db --json --margin 100").json()["verdicts"][0]["recommended"], "io");
}

fn with_fewer_tokens(request: &Received) -> Response {
    let number = number_asked(request);
    let message = json!({"content": (2 * number + u32::from(number % 4 != 1)).to_string()});
    Response::json(
        200,
        &json!({"choices": [{"message": message}], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}),
    )
}

#[test]
fn an_override_reaches_every_arm_and_then_only_the_winners_name() {
    let (sandbox, server) = (quiz(2), Server::start(do_sums));
    sandbox.write("terse.txt", "Be terse.");
    let flag = "--agent-instruction answer=terse.txt";
    sandbox.eval(&server, &format!("--strategy cot,agot {flag}")).assert_refused("agot has no such agent");
    sandbox.eval(&server, &format!("--strategy cot {flag}")).json();
    assert_eq!(sandbox.line("report run.db --emit-config best.toml").code, 0);
    sandbox.line("ask Why? --config best.toml -s agot").assert_refused("agot has no agent \"answer\"");
    let is_terse = |flags: &str| {
        sandbox.line(&format!("ask Why? --config best.toml --no-cache --json {flags}")).json();
        server.received().pop().unwrap().body.to_string().contains("Be terse.")
    };
    assert!(is_terse("") && !is_terse(&format!("-s cot -m openai/other --base-url {}", server.url())));
}

#[test]
fn a_models_own_parameters_are_sent_and_held_fixed() {
    let (sandbox, server) = (quiz(2), Server::start(do_sums));
    sandbox.eval(&server, "--strategy cot --param top_k=3 --param reasoning_effort=low").json();
    assert!(
        server.received().iter().all(|request| request.body["top_k"] == 3 && request.body["reasoning_effort"] == "low")
    );
    sandbox.eval(&server, "--strategy cot --param top_k=4").assert_refused("--param");
    sandbox.eval(&server, "--strategy cot --param max_tokens=4").assert_refused("set by Thoughtloom itself");
    assert!(sandbox.line("report run.db --emit-config").stdout.contains("top_k = 3"));
}

#[test]
fn cancelled_calls_count_towards_the_cap_on_resuming() {
    let (sandbox, server) = (quiz(20), Server::start(|request| do_sums(request).after(Duration::from_secs(600))));
    let results = || {
        sandbox.eval(&server, "--strategy io --max-output-tokens 100 --max-run-cost 0.55 --timeout 0.3");
        sandbox.query("SELECT '' || count(*) FROM outcomes WHERE output_tokens = 0 AND stop = 'budget'")
    };
    let first = results();
    let spent: f64 = sandbox.query("SELECT '' || cost FROM ledger")[0].parse().unwrap();
    assert!((0.3..=0.55).contains(&spent) && results() == first, "{spent}");
}

#[test]
fn the_judge_rules_on_what_is_no_exact_match_and_is_counted_apart() {
    let server = Server::start(|request| match request.body["model"].as_str() {
        Some("judge") => Response::completion(&format!("Close.\nFinal answer: {}", number_asked(request) == 2)),
        _ => do_sums(request),
    });
    let report = quiz(4).eval(&server, "--strategy io --judge openai/judge").json();
    assert_eq!(
        [each(&report, "metrics"), each(&report, "primary_metric")],
        [json!([{"laas": 0.5, "accuracy": 0.25}]), json!(["laas"])]
    );
    assert_eq!([each(&report, "usage/calls"), each(&report, "judge_usage/calls")], [json!([4]), json!([3])]);
}

#[test]
fn graphs_run_in_each_representation_and_gta_once_an_instance() {
    let (sandbox, server) = (Sandbox::new(), Server::following(Script::SIMPLE));
    let flags = format!("-s cot gta --task bipartite --json -m openai/m --base-url {} -o run.db", server.url());
    let report = sandbox.line(&format!("eval gtbench --per-setting 4 {flags}")).json();
    assert_eq!(
        [each(&report, "representation"), each(&report, "items")],
        [json!(["nl", "sl", "al", "am", "auto"]), json!([8; 5].to_vec())]
    );
    assert_eq!(each(&report, "constant_guess")[0], 0.5);
    quiz(1).eval(&server, "--strategy gta").assert_refused("gta needs graphs");
}

#[test]
fn a_second_process_is_turned_away_and_the_first_can_be_read_and_interrupted() {
    let server =
        Server::start(|request| do_sums(request).after(Duration::from_secs(if request.number < 3 { 0 } else { 600 })));
    let sandbox = quiz(5);
    let first = sandbox.evaluating(&server, "--strategy io --concurrency 1").spawn().unwrap();
    eventually(|| server.count() == 4);
    sandbox.eval(&server, "--strategy io").assert_refused("another evaluation is writing it");
    assert_eq!(each(&sandbox.line("report run.db --json").json(), "pending"), json!([2]));
    std::process::Command::new("kill").args(["-INT", &first.id().to_string()]).status().unwrap();
    assert_eq!((finish(first).code, sandbox.query(EVERY_RESULT).len()), (130, 3));
}

#[cfg(unix)]
#[test]
fn a_full_disk_stops_the_run_and_loses_nothing() {
    let (sandbox, server) = (quiz(60), Server::start(do_sums));
    let eval = sandbox.evaluating(&server, "--strategy cot --concurrency 2");
    let mut limited = std::process::Command::new("bash");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 500; exec \"$@\"", "bash"])
        .arg(eval.get_program())
        .args(eval.get_args());
    let output =
        limited.current_dir(sandbox.path("")).env_clear().env("THOUGHTLOOM_HOME", sandbox.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && said.contains("free some space") && (3..60).contains(&server.count()),
        "{said}"
    );
    assert_eq!(each(&sandbox.eval(&server, "--strategy cot").json(), "correct"), json!([45]));
    assert!(server.count() <= 60 + 2);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_run_file_that_is_not_there_yet_shares_its_lock() {
    let server = Server::start(|request| do_sums(request).after(Duration::from_secs(600)));
    let sandbox = quiz(1);
    std::os::unix::fs::symlink("real.db", sandbox.path("run.db")).unwrap();
    let mut first = sandbox.evaluating(&server, "--strategy io").spawn().unwrap();
    eventually(|| server.count() == 1);
    let second = sandbox.eval(&server, "--strategy io");
    first.kill().and_then(|()| first.wait()).unwrap();
    second.assert_refused("another evaluation is writing it");
}

#[test]
fn a_bare_fraction_from_a_strategy_keeps_its_sign() {
    let server = Server::in_turn([Response::completion("Subtract.\nFinal answer: -\\frac{3}{4}")]);
    for (reference, correct) in [(r"-\frac{3}{4}", 1), (r"\frac{3}{4}", 0)] {
        let sandbox = Sandbox::new();
        sandbox.write("quiz.csv", format!("question,answer\nWhat is left?,{reference}"));
        assert_eq!(each(&sandbox.eval(&server, "--strategy cot").json(), "correct"), json!([correct]));
    }
}

#[test]
fn a_dry_run_calls_nothing() {
    let (sandbox, server) = (quiz(10), Server::start(do_sums));
    let forecast = sandbox.eval(&server, "--strategy io agot --repeats 2 --dry-run").json();
    assert_eq!((&forecast["min_calls"], &forecast["max_calls"], server.count()), (&json!(120), &json!(2820), 0));
    assert!(!sandbox.path("run.db").exists());
}

#[test]
fn thinking_reaches_each_agent_and_is_held_fixed_by_the_run_file() {
    let (sandbox, server) = (quiz(1), Server::start(do_sums));
    let flags = "--strategy self-refine:max_rounds=1 --agent-thinking feedback=off";
    sandbox.eval(&server, &format!("{flags} --thinking 500")).json();
    let efforts: Vec<_> = server.received().iter().map(|request| request.body["reasoning_effort"].clone()).collect();
    assert_eq!(efforts[..2], ["low", "none"]);
    sandbox
        .eval(&server, &format!("{flags} --thinking on"))
        .assert_refused("--thinking for openai/m was 500, and is now on");
}

#[test]
fn only_the_listed_items_are_run_and_an_unknown_one_is_refused() {
    let (sandbox, server) = (quiz(5), Server::start(do_sums));
    sandbox.write("ids.txt", "\u{feff}q4\r\n\r\n q2 \r\n");
    sandbox.eval(&server, "--strategy io --only ids.txt").json();
    assert_eq!(sandbox.query("SELECT item FROM results ORDER BY 1"), ["q2", "q4"]);
    sandbox.write("ids.txt", "q2\nq9");
    sandbox.eval(&server, "--strategy io --only ids.txt").assert_refused("ids.txt: no question has the id \"q9\"");
}

#[test]
fn a_judge_that_will_not_rule_is_no_outage() {
    let refusal = json!({"choices": [{"message": {"content": "No."}, "finish_reason": "content_filter"}]});
    let server = Server::start(move |request| match request.body["model"].as_str() {
        Some("judge") => Response::json(200, &refusal),
        _ => do_sums(request),
    });
    let report = quiz(2).eval(&server, "--strategy io --judge openai/judge").json();
    assert_eq!([each(&report, "unparsed"), each(&report, "outages")], [json!([1]), json!([0])]);
}

#[test]
fn a_time_limit_that_waiting_for_the_cap_uses_up_costs_no_item() {
    // The cap has room for one call at a time. The first takes most of the time limit, and the second never ends.
    let delay = |number| Duration::from_millis(if number == 0 { 500 } else { 600_000 });
    let server = Server::start(move |request| do_sums(request).after(delay(request.number)));
    let ran = quiz(2).eval(&server, "--strategy io --max-output-tokens 1000 --max-run-cost 1.5 --timeout 3");
    let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(each(&report, "failed"), json!([0]), "{ran:?}");
}
