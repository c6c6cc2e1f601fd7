//! Documents that do not fit the window are read in parts, under every strategy.

use thoughtloom_core::{Budget, ModelError, Question, Reply, Request, RunSettings, Stop, Strategy, Trace};
use thoughtloom_strategies::{Cot, built_in};
use thoughtloom_testkit::{Script, Scripted, block_on_paused};

const FACTS: [&str; 3] = ["The safe is in room 4.", "Its code is 7712.", "It closes at noon."];

fn question() -> Question {
    let filler = "Nothing much happened on this day. ".repeat(400);
    Question::new("How do I open the safe?").context("diary.txt", FACTS.join(&format!("\n\n{filler}\n\n")))
}

fn text_of(request: &Request) -> String {
    request.messages.iter().map(|message| message.text()).collect()
}

/// Takes `window` bytes. Its notes are the facts that it is shown.
fn model(window: usize, fails_on: &'static str) -> Scripted {
    Scripted::new(move |request| {
        let prompt = text_of(request);
        if prompt.len() > window {
            return Err(ModelError::ContextFull("too long".into()));
        }
        if !prompt.contains("only one part") {
            return Ok(Script::SIMPLE.reply_to(request));
        }
        if prompt.contains(fails_on) {
            return Err(ModelError::Failed("down".into()));
        }
        let facts: Vec<_> = FACTS.into_iter().filter(|fact| prompt.contains(fact)).collect();
        Ok(Reply::new(serde_json::json!({"quotations": facts}).to_string()))
    })
}

fn solve(run: &RunSettings, spec: &str) -> Trace {
    block_on_paused(run.solve(&built_in().build(&spec.parse().unwrap()).unwrap(), &question()))
}

#[test]
fn every_strategy_is_shown_the_notes_on_every_part() {
    let registry = built_in();
    let shows_documents = |name: &&str| {
        let info = registry.build(&name.parse().unwrap()).unwrap().info();
        !info.needs_graph && !info.uses_tools
    };
    for name in registry.names().filter(shows_documents).chain(["auto:tools=off"]) {
        let model = model(6000, "never").shared();
        let trace = solve(&RunSettings::new(model.clone()), name);
        assert_eq!(trace.stop, Some(Stop::Answered), "{name}: {:?}", trace.reason);
        let last = text_of(model.requests().last().unwrap());
        assert!(FACTS.iter().all(|fact| last.contains(fact)) && !last.contains("Nothing much"), "{name}: {last}");
        assert!(trace.notes.iter().any(|note| note.contains("from notes")), "{name}");
    }
}

#[test]
fn documents_that_fit_are_sent_whole() {
    assert_eq!(solve(&RunSettings::new(model(40_000, "never").shared()), "cot").calls.len(), 1);
}

#[test]
fn no_answer_comes_from_only_some_of_the_parts() {
    let failed = solve(&RunSettings::new(model(6000, FACTS[1]).shared()), "cot");
    assert_eq!((failed.answer, failed.stop), (None, Some(Stop::Outage)));

    let poor = RunSettings { budget: Budget::default().calls(8), ..RunSettings::new(model(6000, "never").shared()) };
    let stopped = solve(&poor, "cot");
    assert_eq!((stopped.answer, stopped.stop), (None, Some(Stop::Budget)));
    assert!(stopped.reason.unwrap().contains("parts"));

    let hopeless = solve(&RunSettings::new(model(100, "never").shared()), "cot");
    assert_eq!((hopeless.stop, hopeless.calls.len()), (Some(Stop::ContextFull), 5));
}

#[test]
fn small_files_share_a_part_and_the_smallest_stay_whole() {
    let filler = "Nothing much happened. ".repeat(50);
    let question = Question::new("How much?").context("rules.txt", "All sums are in cents.");
    let question = (0..30).fold(question, |question, day| question.context(format!("{day}.txt"), &filler));
    let model = model(20_000, "never").shared();
    let trace = block_on_paused(RunSettings::new(model.clone()).solve(&Cot::default(), &question));
    assert_eq!((trace.calls.len(), trace.notes.len()), (1 + 3 + 1, 1), "{:?}", trace.notes);
    assert!(text_of(model.requests().last().unwrap()).contains("All sums are in cents."));
}
