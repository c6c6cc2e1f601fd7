//! What a context does for any strategy.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use thoughtloom_core::trace::State;
use thoughtloom_core::{
    Answer, Budget, Context, Failure, Finish, Price, Prompt, Question, Reply, Request, Role, RunSettings, Schema, Stop,
    Strategy, Thinking, Thought, Tokens, Trace,
};
use thoughtloom_testkit::{Scripted, block_on_paused};

const SECOND: Duration = Duration::from_secs(1);
const GOOD: &str = "Two and two.\nFinal answer: 4";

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
    block_on_paused(RunSettings { budget, ..RunSettings::new(model.clone()) }.solve(strategy, &question.into()))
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

fn cut(text: &str) -> Reply {
    Reply { finish: Finish::Length, ..Reply::new(text) }
}

#[test]
fn a_bad_reply_is_asked_for_again_at_most_twice() {
    check(&["", "<think>4</think>", GOOD], None, Ok(json!("4")), 3);
    check(&[""], None, Err(Stop::Unreadable), 3);
}

#[test]
fn a_reply_that_marks_no_answer_is_the_answer() {
    check(&["Add them.\nIt makes 4."], None, Ok(json!("Add them.\nIt makes 4.")), 1);
}

#[test]
fn reasoning_never_meets_json_and_the_schema_comes_after_it() {
    let model = Scripted::saying(&["Two and two.\nFinal answer: the sum is 4", r#"{"answer": {"sum": 4}}"#]).shared();
    let schema = Schema::new(json!({"type": "object", "properties": {"sum": {"type": "integer"}}})).unwrap();
    let trace = solve(&model, &ONCE, Question::new("2 + 2?").answer_schema(schema), Budget::default());
    assert_eq!(trace.answer, Some(json!({"sum": 4}).into()));

    let [reasoning, restating] = &model.requests()[..] else { panic!("{:?}", model.requests()) };
    let prompt = reasoning.messages[1].text();
    assert!(reasoning.schema.is_none() && !prompt.contains("JSON") && prompt.contains("sum (a whole number)"));
    assert!(restating.schema.is_some() && restating.messages.starts_with(&reasoning.messages));
    assert!(restating.messages[2].text().starts_with("Two and two."));
}

#[test]
fn an_answer_is_held_to_the_whole_schema() {
    let even = json!({"type": "integer", "multipleOf": 2});
    check(&[GOOD], Some(even.clone()), Ok(json!(4)), 1);
    check(&["Final answer: 3", r#"{"answer": "4"}"#, r#"{"answer": 4}"#], Some(even.clone()), Ok(json!(4)), 3);
    check(&["It is four.", "```json\n4\n```"], Some(even.clone()), Ok(json!(4)), 2);
    check(&["It is four."], Some(even), Err(Stop::Unreadable), 4);
    check(&[r#"{"sum": 4}"#], Some(json!({"type": "object", "required": ["sum"]})), Ok(json!({"sum": 4})), 1);
}

#[test]
fn with_one_call_left_a_structured_answer_is_asked_for_at_once() {
    let question = Question::new("2 + 2?").answer_schema(Schema::new(json!({"type": "array"})).unwrap());
    let trace = solve(&Scripted::saying(&[r#"{"answer": [4]}"#]).shared(), &ONCE, question, Budget::default().calls(1));
    assert_eq!((trace.answer, trace.stop), (Some(json!([4]).into()), Some(Stop::Budget)));
}

#[test]
fn a_reply_that_is_cut_off_is_closed_with_an_answer() {
    let model = Scripted::in_turn(vec![Ok(cut("Final answer: 5. No, two and")), Ok(Reply::new("4"))]).shared();
    let trace = solve(&model, &ONCE, "2 + 2?", Budget::default());
    assert_eq!((trace.answer, trace.stop), (Some("4".into()), Some(Stop::Answered)));
    assert_eq!(model.requests()[1].messages[2].text(), "Final answer: 5. No, two and");

    let endless = Scripted::in_turn(vec![Ok(cut("Two and"))]).shared();
    assert_eq!(solve(&endless, &ONCE, "2 + 2?", Budget::default()).stop, Some(Stop::Truncated));
}

#[test]
fn the_cap_rises_after_a_reply_that_was_all_thinking() {
    let thinker =
        |request: &Request| Ok(if request.max_output_tokens < 3000 { cut("<think>Two") } else { Reply::new(GOOD) });
    let model = Scripted::new(thinker).with_thinking_room(3000).shared();
    assert_eq!(solve(&model, &ONCE, "2 + 2?", Budget::default()).answer, Some("4".into()));
    assert_eq!(model.requests().iter().map(|request| request.max_output_tokens).collect::<Vec<_>>(), [1000, 4000]);

    let capped_by_user = Scripted::new(thinker).shared();
    assert_eq!(solve(&capped_by_user, &ONCE, "2 + 2?", Budget::default()).stop, Some(Stop::Truncated));
}

#[test]
fn thinking_is_given_room_budgeted_and_counted_apart() {
    let tokens = Some(Tokens { input: 50, output: 300, thinking: 280, ..Tokens::default() });
    let reply = Reply { thinking: Some("Hm.".into()), tokens, ..Reply::new(GOOD) };
    let cap_under = |budget| {
        let model = Scripted::in_turn(vec![Ok(reply.clone())]).with_thinking_room(3000).shared();
        let mut run = RunSettings { budget, ..RunSettings::new(model.clone()) };
        run.models.thinking = "500".parse().ok();
        let trace = block_on_paused(run.solve(&ONCE, &"2 + 2?".into()));
        assert_eq!((trace.usage.thinking_tokens, trace.calls[0].thinking.as_deref()), (280, Some("Hm.")));
        model.requests()[0].max_output_tokens
    };
    assert_eq!(cap_under(Budget::default()), 1500);
    assert!(cap_under(Budget::default().tokens(600)) < 600);
}

#[test]
fn a_request_without_newer_settings_keeps_the_key_that_the_first_release_gave_it() {
    let request = Request { max_output_tokens: 8, ..Request::default() };
    let first =
        r#"["m",{"messages":[],"schema":null,"temperature":null,"max_output_tokens":8,"seed":null,"sample":0}]"#;
    assert_eq!(request.key("m"), blake3::hash(first.as_bytes()));
    assert_ne!(Request { thinking: Some(Thinking::Off), ..request.clone() }.key("m"), request.key("m"));
}

#[test]
fn asking_again_names_the_fault_and_counts_against_the_call_limit() {
    let model = Scripted::saying(&[""]).shared();
    let trace = solve(&model, &ONCE, "2 + 2?", Budget::default().calls(2));
    assert_eq!((trace.stop, model.requests().len()), (Some(Stop::Budget), 2));
    assert!(model.requests()[1].messages[1].text().ends_with("it was empty. Reply again."));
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
    let run = RunSettings::new(Scripted::saying(&[GOOD]).taking(|_| SECOND).shared());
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

#[test]
fn a_model_that_keeps_a_listener_does_not_keep_itself_alive() {
    let model = Scripted::saying(&[GOOD]).shared();
    let run = RunSettings { observer: Some(Arc::new(|_, _| {})), ..RunSettings::new(model.clone()) };
    block_on_paused(run.solve(&ONCE, &"2 + 2?".into()));
    drop(run);
    assert!(model.requests()[0].listener.is_some() && Arc::strong_count(&model) == 1);
}
