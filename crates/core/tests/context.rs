//! What a context does for any strategy.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use thoughtloom_core::trace::State;
use thoughtloom_core::{
    Answer, Budget, Context, Failure, Finish, Price, Prompt, Question, Reply, Role, Run, Schema, Stop, Strategy,
    Thought, Tokens, Trace,
};
use thoughtloom_testkit::{Scripted, block_on_paused};

const SECOND: Duration = Duration::from_secs(1);
const GOOD: &str = r#"{"reasoning": "so", "answer": "4"}"#;

/// Samples `width` answers at once, `rounds` times over, and gives the last.
struct Rounds {
    rounds: usize,
    width: usize,
}

const ONCE: Rounds = Rounds { rounds: 1, width: 1 };

impl Strategy for Rounds {
    fn name(&self) -> String {
        "rounds".into()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut latest = Answer::from("");
        for round in 0..self.rounds {
            let cx = cx.think(round, 0, Thought::new("round").parents([(0, 0)]));
            let samples = (0..self.width)
                .map(|_| cx.reasoned_answer(Prompt::new("answer", question, "Answer.").system("Be right.")));
            latest = join_all(samples).await.pop().unwrap()?;
            cx.resolve(&Ok(&latest));
            cx.draft(latest.clone());
        }
        Ok(latest)
    }
}

fn solve(model: &Arc<Scripted>, strategy: &Rounds, question: impl Into<Question>, budget: Budget) -> Trace {
    block_on_paused(Run { budget, ..Run::new(model.clone()) }.solve(strategy, &question.into()))
}

#[track_caller]
fn check(replies: &[&str], schema: Option<serde_json::Value>, expected: Result<serde_json::Value, Stop>, calls: u64) {
    let question = schema
        .into_iter()
        .fold(Question::new("2 + 2?"), |question, schema| question.answer_schema(Schema::new(schema).unwrap()));
    let trace = solve(&Scripted::saying(replies).shared(), &ONCE, question, Budget::default());
    assert_eq!(trace.answer.map(|answer| answer.as_json().clone()).ok_or(trace.stop.unwrap()), expected);
    assert_eq!(trace.usage.calls, calls);
}

#[test]
fn a_bad_reply_is_asked_for_again_at_most_twice() {
    check(&["", r#"{"answer": " "}"#, GOOD], None, Ok(json!("4")), 3);
    check(&[r#"{"other": 1}"#], None, Err(Stop::Unreadable), 3);
    check(&[r#"{"reasoning": "and so"#], None, Err(Stop::Truncated), 3);
}

#[test]
fn prose_is_a_last_resort_and_only_for_text() {
    check(&["It is 5.", GOOD], None, Ok(json!("4")), 2);
    check(&["It is 4."], None, Ok(json!("It is 4.")), 3);
    check(&["It is 4."], Some(json!({"type": "integer"})), Err(Stop::Unreadable), 3);
}

#[test]
fn an_answer_is_held_to_the_whole_schema() {
    let even = json!({"type": "integer", "multipleOf": 2});
    check(&[r#"{"answer": 3}"#, r#"{"answer": "4"}"#, r#"{"answer": 4}"#], Some(even.clone()), Ok(json!(4)), 3);
    check(&["```json\n4\n```"], Some(even), Ok(json!(4)), 1);
    check(&[r#"{"sum": 4}"#], Some(json!({"type": "object", "required": ["sum"]})), Ok(json!({"sum": 4})), 1);
}

#[test]
fn asking_again_names_the_fault_and_counts_against_the_call_limit() {
    let model = Scripted::saying(&["{}"]).shared();
    let trace = solve(&model, &ONCE, "2 + 2?", Budget::default().calls(2));
    assert_eq!((trace.stop, model.requests().len()), (Some(Stop::Budget), 2));
    assert!(model.requests()[1].messages[1].text().ends_with("it had no `answer` field. Reply again."));
}

#[test]
fn a_refusal_is_not_asked_again() {
    let model = Scripted::new(|_| Ok(Reply { finish: Finish::Refused, ..Reply::new("No.") })).shared();
    let trace = solve(&model, &ONCE, "2 + 2?", Budget::default());
    assert_eq!((trace.stop, trace.usage.calls), (Some(Stop::Refused), 1));
}

#[test]
fn a_conversation_keeps_its_turns_and_pictures_under_one_system_message() {
    let model = Scripted::saying(&[GOOD]).shared();
    let question = Question::new("And this?")
        .exchange("Hi", "Hello")
        .system("Use French.")
        .image("image/png", b"png")
        .context("a.txt", "A");
    solve(&model, &ONCE, question, Budget::default());
    let messages = &model.requests()[0].messages;
    assert_eq!(
        messages.iter().map(|turn| turn.role).collect::<Vec<_>>(),
        [Role::System, Role::User, Role::Assistant, Role::User]
    );
    assert_eq!(messages[0].text(), "Be right.\n\nUse French.");
    assert!(messages[3].text().starts_with("<document name=\"a.txt\">\nA\n</document>\n\nAnd this?\n\nAnswer."));
    assert_eq!(messages[3].images().next().unwrap().inline(), Some(("image/png", "cG5n")));
}

#[test]
fn equal_prompts_are_numbered_apart_and_alike_on_every_run() {
    let samples = || {
        let model = Scripted::saying(&[GOOD]).shared();
        solve(&model, &Rounds { rounds: 2, width: 3 }, "2 + 2?", Budget::default());
        model.requests().iter().map(|request| request.sample).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(samples().len(), 6);
    assert_eq!(samples(), samples());
}

#[test]
fn parallel_calls_cannot_pass_the_call_limit_and_the_draft_stands() {
    let model = Scripted::saying(&[GOOD]).taking(|_| SECOND).shared();
    let trace = solve(&model, &Rounds { rounds: 3, width: 4 }, "2 + 2?", Budget::default().calls(6));
    assert_eq!((model.requests().len(), trace.stop, trace.answer), (6, Some(Stop::Budget), Some("4".into())));
}

#[test]
fn the_output_cap_is_lowered_to_what_the_budget_has_left() {
    for budget in [Budget::default().tokens(300), Budget::default().dollars(300e-6)] {
        let model = Scripted::saying(&[GOOD]).priced(Price::new(1.0, 1.0)).shared();
        solve(&model, &ONCE, "2 + 2?", budget);
        let request = &model.requests()[0];
        assert_eq!(request.estimated_input_tokens() + u64::from(request.max_output_tokens), 300);
    }
}

#[test]
fn using_more_than_was_reserved_is_reported() {
    let tokens = Some(Tokens { input: 450, output: 50, ..Tokens::default() });
    let model = Scripted::new(move |_| Ok(Reply { tokens, ..Reply::new(GOOD) })).shared();
    let trace = solve(&model, &ONCE, "2 + 2?", Budget::default().tokens(300));
    assert!(trace.notes[0].starts_with("the budget was exceeded by 200 tokens"), "{:?}", trace.notes);
}

#[test]
fn a_replayed_run_meets_its_deadline_where_the_first_one_did() {
    let live = Scripted::saying(&[GOOD]).taking(|_| SECOND).shared();
    let replaying = Scripted::new(|_| Ok(Reply { replayed: Some(SECOND), ..Reply::new(GOOD) })).shared();
    let [first, second] = [live, replaying]
        .map(|model| solve(&model, &Rounds { rounds: 5, width: 3 }, "2 + 2?", Budget::default().time(SECOND * 5 / 2)));
    assert_eq!((first.stop, first.duration_ms, first.usage.calls), (Some(Stop::Budget), 2500, 9));
    assert_eq!(
        (second.stop, second.duration_ms, second.usage, second.nodes),
        (first.stop, 2500, first.usage, first.nodes)
    );
    assert_eq!(second.spent.total_tokens(), 0);
}

#[test]
fn an_interrupted_run_keeps_what_it_had() {
    let run = Run::new(Scripted::saying(&[GOOD]).taking(|_| SECOND).shared());
    let interrupt = async { tokio::time::sleep(SECOND * 3 / 2).await };
    let trace = block_on_paused(run.solve_until(&Rounds { rounds: 5, width: 1 }, &"2 + 2?".into(), interrupt));
    assert_eq!((trace.stop, trace.answer), (Some(Stop::Interrupted), None));
    assert_eq!(trace.nodes.iter().map(|node| node.state).collect::<Vec<_>>(), [State::Answered, State::Skipped]);
    assert_eq!(trace.calls.iter().map(|call| call.error.as_deref()).collect::<Vec<_>>(), [None, Some("cancelled")]);
}

#[test]
fn no_strategy_can_record_a_cycle() {
    let trace =
        solve(&Scripted::saying(&[GOOD]).shared(), &Rounds { rounds: 2, width: 1 }, "2 + 2?", Budget::default());
    assert_eq!(
        trace.nodes.iter().map(|node| (node.parents.len(), node.notes.len())).collect::<Vec<_>>(),
        [(0, 1), (1, 0)]
    );
}

#[test]
fn a_lax_schema_does_not_make_any_object_the_answer() {
    let lax = json!({"type": "object", "properties": {"total": {"type": "integer"}, "reasoning": {"type": "string"}}});
    let bare = json!({"reasoning": "so", "total": 12});
    check(
        &[r#"{"answer": {"total": "twelve"}}"#, r#"{"sku": "x"}"#, &bare.to_string()],
        Some(lax),
        Ok(bare.clone()),
        3,
    );
}
