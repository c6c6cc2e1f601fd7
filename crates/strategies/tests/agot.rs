//! AGoT against scripted models.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use thoughtloom_core::trace::{Call, Node, NodeId, State};
use thoughtloom_core::{
    Agent, Budget, Finish, ModelError, Price, Question, Reply, Request, RunSettings, Schema, Stop, Strategy, Tokens,
    Trace,
};
use thoughtloom_strategies::Agot;
use thoughtloom_testkit::{Script, Scripted, block_on_paused, fields};

const QUESTION: &str = "How many legs have three spiders?";
const ROUND: Duration = Duration::from_secs(1);

fn solve_with(model: Scripted, strategy: &Agot, budget: Budget) -> Trace {
    let run = RunSettings { budget, ..RunSettings::new(model.taking(|_| ROUND).shared()) };
    block_on_paused(run.solve(strategy, &Question::new(QUESTION).context("facts.txt", "A spider has eight legs.")))
}

fn solve(model: Scripted) -> Trace {
    solve_with(model, &Agot::default(), Budget::default())
}

fn within(budget: Budget) -> Trace {
    solve_with(Scripted::following(Script::COMPLEX).priced(Price::new(1.0, 4.0)), &Agot::default(), budget)
}

/// Follows the simple script, except where `exception` has a result.
fn simple_except(
    exception: impl Fn(&Request, &str) -> Option<Result<Reply, ModelError>> + Send + Sync + 'static,
) -> Scripted {
    Scripted::new(move |request| {
        let prompt = request.messages.last().unwrap().text();
        exception(request, &prompt).unwrap_or_else(|| Ok(Script::SIMPLE.reply_to(request)))
    })
}

fn node<'a>(trace: &'a Trace, label: &str) -> &'a Node {
    trace.nodes.iter().find(|node| node.id.to_string() == label).unwrap()
}

fn call<'a>(trace: &'a Trace, label: &str, agent: &str) -> &'a Call {
    trace.calls.iter().find(|call| call.node.to_string() == label && call.agent == agent).unwrap()
}

fn prompt(trace: &Trace, call: &Call) -> String {
    let parts = call.prompt.iter().flat_map(|turn| &turn.parts);
    parts.filter_map(|&part| trace.parts[part].as_text()).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn calls_and_rounds_are_those_of_the_method() {
    for (script, depth, calls, rounds) in
        [(Script::SIMPLE, 1, 23, 11), (Script::COMPLEX, 1, 140, 32), (Script::COMPLEX, 0, 14, 8)]
    {
        let trace = solve_with(Scripted::following(script), &Agot::default().max_depth(depth), Budget::default());
        assert_eq!((trace.usage.calls, trace.duration_ms / 1000, trace.stop), (calls, rounds, Some(Stop::Answered)));
    }
}

#[test]
fn the_forecast_is_reached_at_both_ends() {
    let deep = Agot::default().max_depth(2).max_layers(2).max_nodes(2);
    let most = solve_with(Scripted::following(Script::COMPLEX), &deep, Budget::default());
    let hasty = Scripted::following(Script { early_final: true, ..Script::SIMPLE });
    let fewest = solve_with(hasty, &deep.clone().max_nodes(1), Budget::default());
    assert_eq!(deep.calls(), Some(fewest.usage.calls..=most.usage.calls));
}

#[test]
fn the_first_final_thought_wins_and_the_rest_are_skipped() {
    let trace = solve(Scripted::following(Script { early_final: true, ..Script::SIMPLE }));
    assert_eq!(
        ["2.1", "2.2", "2.3"].map(|id| node(&trace, id).state),
        [State::Answered, State::Skipped, State::Skipped]
    );
    assert_eq!(trace.answer.as_ref().map(ToString::to_string), node(&trace, "2.1").answer);
    assert_eq!(trace.usage.calls, 9);
}

#[test]
fn a_complex_thought_takes_the_answer_of_its_nested_graph() {
    let trace = solve(Scripted::following(Script::COMPLEX));
    assert!(node(&trace, "2.3/4.1").is_final);
    assert_eq!(node(&trace, "2.3").answer, node(&trace, "2.3/4.1").answer);
    let opening = prompt(&trace, call(&trace, "2.3", "open-nested"));
    assert!(opening.contains(&node(&trace, "2.3").content));
    assert!(opening.contains(node(&trace, "1.2").answer.as_ref().unwrap()));
}

#[test]
fn every_agent_sees_the_question_and_its_context() {
    let trace = solve(Scripted::following(Script::COMPLEX));
    for call in &trace.calls {
        assert!(prompt(&trace, call).contains(QUESTION) && prompt(&trace, call).contains("eight legs"), "{call:?}");
    }
}

#[test]
fn all_that_a_thought_found_reaches_those_that_build_on_it() {
    const FOUND: &str = "Each has 8 legs.\nAnswer: a spider";
    let trace = solve(simple_except(|_, prompt| {
        (prompt.contains("Answer just that") && !prompt.contains("<notes")).then(|| Ok(Reply::new(FOUND)))
    }));
    let [child, last] = ["2.2", "4.1"].map(|id| prompt(&trace, call(&trace, id, "evaluate")));
    assert!(child.contains(FOUND) && child.contains("(from note 1, 3)") && last.contains(FOUND));
}

#[test]
fn the_last_call_is_asked_the_users_own_question_after_the_notes() {
    let model = Scripted::following(Script::SIMPLE).shared();
    let question = format!("{}Answer in French.", "A long preamble.\n".repeat(200));
    block_on_paused(RunSettings::new(model.clone()).solve(&Agot::default(), &question.into()));
    let prompt = model.requests().pop().unwrap().messages[0].text();
    let (_, after_notes) = prompt.rsplit_once("</notes>").unwrap();
    assert!(after_notes.contains("A long preamble.\nAnswer in French.") && after_notes.len() < 1500);
}

#[test]
fn the_prompt_of_a_nested_thought_reads_from_stable_to_volatile() {
    let trace = solve(Scripted::following(Script::COMPLEX));
    let mut text = prompt(&trace, call(&trace, "2.1/2.2", "evaluate"));
    for node in &trace.nodes {
        for (kind, tagged) in
            [("title", Some(&node.title)), ("content", Some(&node.content)), ("answer", node.answer.as_ref())]
        {
            text = text.replace(tagged.unwrap(), &format!("<{kind} of {}>", node.id));
        }
        text = text.replace(node.strategy.as_deref().unwrap_or("\0"), "<strategy>");
    }
    insta::assert_snapshot!(text);
}

#[test]
fn a_parent_that_does_not_exist_is_dropped_and_noted() {
    let trace = solve(simple_except(|_, prompt| {
        let thought = json!({"title": "t", "content": "c", "parents": ["thought 2", 0, 4, 2], "final": true});
        prompt.contains("Plan the next layer").then(|| Ok(Reply::new(json!({"thoughts": [thought]}).to_string())))
    }));
    assert_eq!(node(&trace, "2.1").parents, [NodeId::QUESTION.child(0, 1)]);
    assert_eq!(node(&trace, "2.1").notes.len(), 2);
}

#[test]
fn a_repeated_thought_is_dropped_and_a_layer_of_them_ends_the_graph() {
    let thought = |title, question| json!({"title": title, "question": question});
    let trace = solve(simple_except(move |request, prompt| {
        let thoughts = match prompt.contains("Plan the next layer") {
            false => json!([thought("Ant", "Its legs?"), thought("Ant", "its legs?"), thought("Bee", "Its legs?")]),
            true => json!([thought("Again", "Its legs?")]),
        };
        fields(request).contains(&"thoughts").then(|| Ok(Reply::new(json!({"thoughts": thoughts}).to_string())))
    }));
    assert_eq!(["1.1", "1.2"].map(|id| node(&trace, id).title.as_str()), ["Ant", "Bee"]);
    assert!(node(&trace, "2.1").is_final);
    assert_eq!(trace.notes, ["dropped a repeated thought: Ant", "dropped a repeated thought: Again"]);
    assert_eq!((trace.nodes.len(), trace.stop), (3, Some(Stop::Answered)));
}

#[test]
fn only_the_top_graphs_final_answer_must_fit_the_users_schema() {
    let model = Scripted::following(Script::COMPLEX).shared();
    let question = Question::new(QUESTION).answer_schema(Schema::new(json!({"type": "integer"})).unwrap());
    let trace = block_on_paused(RunSettings::new(model.clone()).solve(&Agot::default(), &question));
    assert_eq!(trace.answer.unwrap().as_json(), 42);
    let asks_integer = |request: &&Request| request.messages[0].text().contains("must be a whole number");
    assert_eq!(model.requests().iter().filter(asks_integer).count(), 1);
}

#[test]
fn an_agent_can_have_its_own_model_and_instruction() {
    let judge = Scripted::following(Script::SIMPLE).named("scripted/judge").shared();
    let mut run = RunSettings::new(Arc::new(Scripted::following(Script::COMPLEX)));
    run.models.agents.insert(
        "classify".into(),
        Agent { model: Some(judge.clone()), instruction: Some("Be lenient.".into()), thinking: None },
    );
    let trace = block_on_paused(run.solve(&Agot::default(), &QUESTION.into()));
    assert_eq!((trace.usage.calls, judge.requests().len()), (23, 9));
    let prompt = prompt(&trace, call(&trace, "1.1", "classify"));
    assert!(prompt.contains("Be lenient.") && !prompt.contains("It is simple if"));
}

#[test]
fn one_failed_thought_does_not_sink_the_question() {
    let trace = solve(simple_except(|request, prompt| {
        let current = prompt.split_once("For now, take only")?.1.lines().next()?;
        (current.ends_with("-2") && request.schema.is_none()).then(|| Err(ModelError::Failed("down".into())))
    }));
    assert_eq!((node(&trace, "1.2").state, trace.stop), (State::Failed, Some(Stop::Answered)));
    assert_eq!((trace.answer.is_some(), trace.notes), (true, vec!["3 of 10 thoughts failed".into()]));
}

#[test]
fn a_failed_final_thought_gets_a_second_try() {
    let trace = solve(simple_except(|_, prompt| {
        (prompt.contains("Now solve the problem") && prompt.contains("<notes")).then(|| Ok(Reply::new("")))
    }));
    assert!(trace.answer.is_some(), "{:?}", trace.reason);
}

#[test]
fn a_rejection_stops_every_branch_at_once() {
    let trace = solve(simple_except(|request, _| {
        (fields(request) == ["complex"]).then(|| Err(ModelError::Rejected("no credit".into())))
    }));
    assert_eq!((trace.stop, trace.reason.as_deref(), trace.usage.calls), (Some(Stop::Rejected), Some("no credit"), 4));
}

#[test]
fn a_question_too_long_stops_at_once_but_a_graph_too_long_still_answers() {
    let full = || Err(ModelError::ContextFull("too long".into()));
    let trace = solve(Scripted::new(move |_| full()));
    assert_eq!((trace.stop, trace.usage.calls, trace.answer), (Some(Stop::ContextFull), 1, None));

    let trace = solve(simple_except(move |_, prompt| prompt.contains("layer=\"2\"").then(full)));
    assert_eq!((trace.stop, trace.answer.is_some()), (Some(Stop::ContextFull), true));
}

#[test]
fn every_call_limit_is_kept_and_still_answers_through_a_final_thought() {
    for limit in 1..=145 {
        let trace = within(Budget::default().calls(limit));
        assert!(trace.usage.calls <= limit, "{} calls under a limit of {limit}", trace.usage.calls);
        let last = trace.graph(NodeId::QUESTION).last().unwrap();
        assert!(
            last.is_final && last.answer.is_some() && last.answer == trace.answer.as_ref().map(ToString::to_string)
        );
        assert_eq!(trace.stop, Some(if limit < 140 { Stop::Budget } else { Stop::Answered }), "limit {limit}");
    }
}

#[test]
fn a_tight_budget_gives_up_depth_before_layers() {
    let top_and_nested = |limit| {
        let trace = within(Budget::default().calls(limit));
        let nested = trace.nodes.iter().filter(|node| node.is_final && node.id.depth() == 2);
        (trace.graph(NodeId::QUESTION).count(), nested.map(|node| node.id.owner().to_string()).collect::<Vec<_>>())
    };
    assert_eq!(top_and_nested(14), (10, vec![]));
    assert_eq!(top_and_nested(30), (10, vec!["1.1".into()]));
    assert_eq!(top_and_nested(43), (10, vec!["1.1".into(), "1.2".into()]));
}

#[test]
fn shares_that_go_unused_come_back_for_later_layers() {
    let complex_only_in_last_layer = simple_except(|request, prompt| {
        (fields(request) == ["complex"])
            .then(|| Ok(Reply::new(json!({"complex": prompt.contains("layer=\"2\"")}).to_string())))
    });
    let trace = solve_with(complex_only_in_last_layer, &Agot::default(), Budget::default().calls(23 + 13 + 1));
    assert_eq!(trace.graph(&node(&trace, "3.1").id).count(), 10);
}

#[test]
fn token_and_cost_limits_are_kept_and_still_answer() {
    for tokens in (500..60_000).step_by(1700) {
        let trace = within(Budget::default().tokens(tokens));
        assert!(trace.usage.total_tokens() <= tokens && trace.answer.is_some(), "{tokens}: {:?}", trace.reason);
        let dollars = tokens as f64 * 2e-6;
        let trace = within(Budget::default().dollars(dollars));
        assert!(trace.usage.cost.unwrap() <= dollars && trace.answer.is_some(), "{dollars}: {:?}", trace.reason);
    }
}

#[test]
fn time_is_kept_back_to_answer_before_the_deadline() {
    for seconds in 3..32 {
        let trace = within(Budget::default().time(ROUND * seconds));
        let last = trace.graph(NodeId::QUESTION).last().unwrap();
        assert!(trace.duration_ms <= u64::from(seconds) * 1000);
        assert_eq!((trace.stop, last.is_final, last.state), (Some(Stop::Budget), true, State::Answered), "{seconds} s");
    }
}

#[test]
fn a_run_that_lost_a_whole_layer_answers_but_says_so() {
    for lost in ["Answer just that", "Plan the next layer"] {
        let trace = solve(simple_except(move |_, prompt| {
            prompt.contains(lost).then(|| Err(ModelError::Failed("down".into())))
        }));
        assert_eq!((trace.stop, trace.answer.is_some(), trace.nodes.len()), (Some(Stop::Outage), true, 4), "{lost}");
    }
}

#[test]
fn a_rationed_run_can_still_ask_again_for_its_final_answer() {
    let stumbling = Scripted::new(|request| {
        let prompt = request.messages.last().unwrap().text();
        let stumbles = prompt.contains("Now solve the problem") && !prompt.contains("Reply again");
        Ok(if stumbles { Reply::new("") } else { Script::COMPLEX.reply_to(request) })
    });
    let trace = solve_with(stumbling, &Agot::default(), Budget::default().calls(30));
    assert_eq!((node(&trace, "4.1").state, trace.usage.calls), (State::Answered, 30));
}

#[test]
fn a_model_that_thinks_at_length_still_answers_under_a_token_limit() {
    const NEEDED: u32 = 900;
    for limit in (2500..40_000).step_by(700) {
        let thinker = Scripted::new(|request| {
            let tokens =
                Some(Tokens { input: 200, output: request.max_output_tokens.min(NEEDED).into(), ..Tokens::default() });
            let cut = Reply { finish: Finish::Length, ..Reply::default() };
            Ok(Reply {
                tokens,
                ..if request.max_output_tokens < NEEDED { cut } else { Script::COMPLEX.reply_to(request) }
            })
        });
        let trace = solve_with(thinker, &Agot::default(), Budget::default().tokens(limit));
        let last = trace.graph(NodeId::QUESTION).last().unwrap();
        assert!(
            last.is_final && last.answer.is_some() && trace.usage.total_tokens() <= limit,
            "{limit}: {:?}",
            trace.reason
        );
    }
}
