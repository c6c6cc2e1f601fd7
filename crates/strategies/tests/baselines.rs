//! Each strategy is its method, and all of them keep to budgets and outlive faults.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use proptest::prelude::*;
use serde_json::json;
use thoughtloom_core::{
    Budget, ModelError, Question, Registry, Reply, Request, RunSettings, Schema, Stop, Strategy, Trace,
};
use thoughtloom_strategies::built_in;
use thoughtloom_testkit::{Script, Scripted, asks_for_reasoning, block_on_paused, fields};

fn solve_with(run: &RunSettings, spec: &str) -> Trace {
    block_on_paused(run.solve(&built_in().build(&spec.parse().unwrap()).unwrap(), &"What is it?".into()))
}

/// Each call takes a second, so that a run's seconds are its rounds.
fn run_of(model: Scripted) -> RunSettings {
    RunSettings::new(model.taking(|_| Duration::from_secs(1)).shared())
}

/// Replies by `rule`, from a call's fields and its prompt, and otherwise by the script.
fn ruled(rule: impl Fn(&str, &str) -> Option<String> + Send + Sync + 'static) -> RunSettings {
    run_of(Scripted::new(move |request| {
        let reply = rule(&fields(request).join(" "), &request.messages.last().unwrap().text());
        Ok(reply.map_or_else(|| Script::SIMPLE.reply_to(request), Reply::new))
    }))
}

fn worked(answer: impl std::fmt::Display) -> String {
    format!("because {answer}\nFinal answer: {answer}")
}

/// Gives these answers in turn to the calls that ask for one.
fn answering(answers: &'static [&str]) -> RunSettings {
    let turn = AtomicUsize::new(0);
    ruled(move |_, prompt| {
        asks_for_reasoning(prompt).then(|| answers.get(turn.fetch_add(1, Ordering::Relaxed)))?.map(worked)
    })
}

fn prompt(trace: &Trace, call: usize) -> String {
    trace.calls[call]
        .prompt
        .last()
        .unwrap()
        .parts
        .iter()
        .filter_map(|&part| trace.parts[part].as_text())
        .collect::<Vec<_>>()
        .join("\n")
}

fn outcome(trace: &Trace) -> (&str, u64, u64) {
    (trace.answer.as_ref().unwrap().as_json().as_str().unwrap(), trace.usage.calls, trace.duration_ms / 1000)
}

fn general() -> impl Iterator<Item = &'static str> + Clone {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(built_in);
    REGISTRY.names().filter(|name| !["gta", "graphteam", "graphwiz"].contains(name)).chain(["tot:search=dfs"])
}

#[test]
fn each_method_makes_its_calls_in_its_rounds() {
    for (spec, script, calls, rounds) in [
        ("agot-lean", Script::SIMPLE, 13, 7),
        ("agot-lean", Script::COMPLEX, 121, 25),
        ("auto", Script::SIMPLE, 1, 1),
        ("self-consistency:early_stop=off", Script::SIMPLE, 5, 1),
        ("self-refine", Script::SIMPLE, 7, 7),
        ("debate", Script::SIMPLE, 9, 3),
        ("aiot", Script::SIMPLE, 10, 10),
        ("giot", Script { early_final: true, ..Script::SIMPLE }, 6, 6),
        ("tot", Script::SIMPLE, 21, 7),
        ("tot:search=dfs", Script::SIMPLE, 13, 7),
        ("got", Script::SIMPLE, 14, 6),
    ] {
        let trace = solve_with(&run_of(Scripted::following(script)), spec);
        assert_eq!(
            (trace.strategy.as_str(), trace.stop, trace.usage.calls, trace.duration_ms / 1000),
            (spec, Some(Stop::Answered), calls, rounds)
        );
    }
}

#[test]
fn a_vote_stops_once_its_lead_cannot_be_overturned() {
    let vote = |answers| solve_with(&answering(answers), "self-consistency");
    assert_eq!(outcome(&vote(&["4", "4.0", "**4**"])), ("4", 3, 1));
    assert_eq!(outcome(&vote(&["5", "4", "4", "4"])), ("4", 4, 2));
    assert_eq!(outcome(&vote(&["5", "4", "5", "4", "4"])), ("4", 5, 3));
    assert_eq!(outcome(&vote(&["1", "2", "3", "4", "5"])).0, "1");
}

#[test]
fn a_leading_letter_a_is_part_of_an_answer() {
    let winner = |answers| {
        outcome(&solve_with(&answering(answers), &format!("self-consistency:samples={}", answers.len()))).0.to_owned()
    };
    assert_eq!(winner(&["B C", "A B C", "A B C"]), "A B C");
    assert_eq!(winner(&["C", "C", "A -> B", "A->B", "A -> B"]), "A -> B");
    assert_eq!(winner(&["A minor", "minor", "minor"]), "minor");
}

#[test]
fn debaters_read_each_other_and_the_last_round_decides() {
    let trace = solve_with(&answering(&["a", "a", "b", "b", "c", "b"]), "debate:rounds=1");
    assert_eq!(outcome(&trace), ("b", 6, 2));
    assert!(prompt(&trace, 3).contains("Debater 3:\nbecause b") && prompt(&trace, 3).contains("You are debater 1."));
}

#[test]
fn refining_and_guiding_stop_when_the_answer_is_judged_final() {
    let run = || {
        ruled(|fields, prompt| {
            let is_right = prompt.contains("Answer: right");
            Some(match fields {
                "prompt" => json!({"prompt": "Add."}).to_string(),
                "final prompt" => json!({"prompt": "Carry the one.", "final": is_right}).to_string(),
                _ if prompt.contains("Review") => format!("Carry the one.\nFinal answer: {is_right}"),
                _ => worked(if prompt.contains("Carry the one") { "right" } else { "wrong" }),
            })
        })
    };
    assert_eq!(outcome(&solve_with(&run(), "self-refine")), ("right", 4, 4));
    assert_eq!(outcome(&solve_with(&run(), "aiot")), ("right", 5, 5));
}

/// A tree in which `a` looks best but leads nowhere, and `b` leads to the answer.
fn maze() -> RunSettings {
    ruled(|fields, prompt| {
        let last = prompt
            .lines()
            .filter_map(|line| line.strip_prefix("Step ")?.split(": ").nth(1))
            .next_back()
            .unwrap_or_default();
        let step = |name: &str| json!({"step": format!("{last}{name}"), "final": last == "b"});
        let score = [("a", 9), ("b", 7), ("ba", 5), ("bb", 10)]
            .iter()
            .find(|(name, _)| *name == last)
            .map_or(1, |&(_, score)| score);
        Some(match fields {
            "steps" => json!({"steps": [step("a"), step("b")]}).to_string(),
            _ if prompt.contains("a score") => worked(score),
            _ => worked(last),
        })
    })
}

#[test]
fn the_tree_keeps_its_best_states_or_backtracks_to_them() {
    assert_eq!(outcome(&solve_with(&maze(), "tot")), ("bb", 10, 5));
    assert_eq!(outcome(&solve_with(&maze(), "tot:breadth=1")).0, "aaa");
    assert_eq!(outcome(&solve_with(&maze(), "tot:search=dfs")), ("bb", 10, 7));
    assert_eq!(outcome(&solve_with(&maze(), "tot:search=dfs,threshold=8")), ("a", 7, 5));
}

#[test]
fn the_graph_merges_its_best_solutions_and_keeps_only_what_scores_better() {
    let turn = AtomicUsize::new(0);
    let trace = solve_with(
        &ruled(move |_, prompt| match prompt.contains("a score") {
            true => Some(worked(&prompt.split("Answer: ").nth(1)?[..1])),
            false => Some(worked(["1", "6", "2", "5", "8", "3", "4"][turn.fetch_add(1, Ordering::Relaxed)])),
        }),
        "got",
    );
    assert_eq!(outcome(&trace).0, "8");
    let merging = prompt(&trace, 8);
    assert!(
        merging.contains("Answer: 6") && merging.contains("Answer: 5") && merging.matches("Answer: ").count() == 2,
        "{merging}"
    );
}

#[test]
fn auto_spends_more_only_on_disagreement() {
    assert_eq!(outcome(&solve_with(&ruled(|_, _| Some("Hello!".into())), "auto")), ("Hello!", 1, 1));
    assert_eq!(outcome(&solve_with(&answering(&["4", "4."]), "auto")), ("4", 2, 2));
    assert_eq!(outcome(&solve_with(&answering(&["5", "4", "4"]), "auto")), ("4", 3, 3));
    assert_eq!(outcome(&solve_with(&answering(&["5", "4", "4", "4"]), "auto:samples=5")), ("4", 4, 3));
    let tied = solve_with(&answering(&["4", "5", "6", "7"]), "auto");
    assert!(outcome(&tied).0 == "7" && tied.usage.calls == 4 && prompt(&tied, 3).contains("Draft 3:\nbecause 6"));
    // No third draft could give a lead of two.
    let trace = solve_with(&answering(&["4", "5"]), "auto:escalate=graph");
    assert!(trace.usage.calls == 2 + 13 && prompt(&trace, 2).contains("Draft 2:\nbecause 5"));
}

#[test]
fn every_call_limit_is_kept_and_still_answers() {
    for (spec, limit) in general().flat_map(|spec| (1..=24).map(move |limit| (spec, limit))) {
        let run = |budget| RunSettings { budget, ..run_of(Scripted::following(Script::COMPLEX)) };
        let (trace, free) = (
            solve_with(&run(Budget::default().calls(limit)), spec),
            built_in().build(&spec.parse().unwrap()).unwrap().calls().unwrap(),
        );
        assert!(trace.usage.calls <= limit && trace.answer.is_some(), "{spec} with {limit}: {:?}", trace.reason);
        assert!(limit >= *free.start() || trace.stop == Some(Stop::Budget), "{spec} with {limit}");
    }
}

#[test]
fn limits_on_tokens_and_time_are_kept_and_still_answer() {
    for (spec, budget) in general().flat_map(|spec| {
        [Budget::default().tokens(2500), Budget::default().time(Duration::from_millis(3500))]
            .map(|budget| (spec, budget))
    }) {
        let trace = solve_with(&RunSettings { budget, ..run_of(Scripted::following(Script::SIMPLE)) }, spec);
        assert!(
            trace.answer.is_some() && trace.usage.total_tokens() <= budget.max_total_tokens.unwrap_or(u64::MAX),
            "{spec}: {:?}",
            trace.reason
        );
        assert!(u128::from(trace.duration_ms) <= budget.timeout.map_or(u128::MAX, |time| time.as_millis()), "{spec}");
    }
}

#[test]
fn every_answer_fits_the_questions_schema() {
    let question = Question::new("How many?").answer_schema(Schema::new(json!({"type": "integer"})).unwrap());
    for spec in general() {
        let trace = block_on_paused(
            run_of(Scripted::following(Script::COMPLEX))
                .solve(&built_in().build(&spec.parse().unwrap()).unwrap(), &question),
        );
        assert_eq!(trace.answer, Some(json!(42).into()), "{spec}");
    }
}

#[test]
fn a_bad_key_stops_at_once_and_an_outage_is_reported_as_one() {
    for spec in general() {
        let failing = |error: ModelError| solve_with(&run_of(Scripted::in_turn(vec![Err(error)])), spec);
        let rejected = failing(ModelError::Rejected("bad key".into()));
        assert_eq!((rejected.stop, rejected.duration_ms), (Some(Stop::Rejected), 1000), "{spec}");
        assert_eq!(failing(ModelError::Failed("down".into())).stop, Some(Stop::Outage), "{spec}");
    }
}

proptest! {
    #![proptest_config(thoughtloom_testkit::seeded(150))]

    #[test]
    fn any_faults_in_any_order_give_one_sound_trace(spec in prop::sample::select(Vec::from_iter(general())), seed: u64, limit in 1..30_u64) {
        let roll = move |request: &Request, salt: u64| (request.sample ^ seed ^ salt ^ request.estimated_input_tokens()).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58;
        let solve = |salt| {
            let model = Scripted::new(move |request| match roll(request, 0) {
                ..8 => Err(ModelError::Failed("down".into())),
                8..16 => Ok(Reply::new("{\"steps\": []}")),
                other => Ok(Script { complex: other % 2 == 0, early_final: other % 3 == 0, suffix: "" }.reply_to(request)),
            });
            let model = model.taking(move |request| Duration::from_millis(roll(request, salt)));
            solve_with(&RunSettings { budget: Budget::default().calls(limit), ..RunSettings::new(model.shared()) }, spec)
        };
        let (trace, reordered) = (solve(1), solve(2));
        prop_assert!(trace.usage.calls <= limit);
        prop_assert!(Trace::from_json(&trace.to_json()).is_ok());
        prop_assert!(trace.nodes.iter().flat_map(|node| &node.notes).all(|note| !note.contains("in no earlier layer")));
        prop_assert_eq!((&trace.answer, trace.stop, &trace.nodes), (&reordered.answer, reordered.stop, &reordered.nodes));
    }
}
