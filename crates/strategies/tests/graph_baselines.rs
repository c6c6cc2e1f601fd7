//! GraphTeam and GraphWiz, the GTA paper's baselines that are about graphs.

use thoughtloom_core::{AnyTool, Message, Question, RunSettings, Trace};
use thoughtloom_graphs::{Representation, read, render};
use thoughtloom_sandbox::Sandbox;
use thoughtloom_strategies::built_in;
use thoughtloom_testkit::Scripted;

const ANY_FORM: &str = r#"{"problem": "number of edges", "output_format": ""}"#;
const IN_FIGURES: &str = r#"{"problem": "number of edges", "output_format": "in figures"}"#;

/// The trace, and each call's prompt.
async fn solve(spec: &str, replies: &[&str]) -> (Trace, Vec<String>) {
    let graph = read("a b\nb c", &Default::default()).unwrap().graph;
    let question = Question::new(render(&graph, Representation::Nl).unwrap() + "\n\nHow many edges are there?");
    let model = Scripted::saying(replies).shared();
    let mut run = RunSettings::new(model.clone());
    run.tools.sandbox = Some(AnyTool::new(Sandbox::default()));
    let trace = run.solve(&built_in().build(&spec.parse().unwrap()).unwrap(), &question).await;
    (trace, model.requests().iter().map(|request| request.messages.iter().map(Message::text).collect()).collect())
}

fn outcome(trace: &Trace) -> String {
    let agents: Vec<_> = trace.calls.iter().map(|call| call.agent.as_str()).collect();
    format!("{} by {}", trace.answer.as_ref().unwrap(), agents.join(" "))
}

#[tokio::test]
async fn the_team_reasons_only_if_its_code_fails_or_it_has_no_tools() {
    let (trace, prompts) = solve("graphteam", &[ANY_FORM, "```python\nprint(len(edges))\n```"]).await;
    assert_eq!(outcome(&trace), "2 by question program");
    assert!(prompts[1].contains("Notes that may help:\n- "));

    let (trace, _) = solve("graphteam:max_repairs=0", &[ANY_FORM, "```python\nprint(x)\n```", "Final answer: 3"]).await;
    assert_eq!(outcome(&trace), "3 by question program reasoning");

    let (trace, _) = solve("graphteam:tools=off", &[ANY_FORM, "Final answer: 2"]).await;
    assert_eq!((outcome(&trace).as_str(), trace.tool_calls.len()), ("2 by question reasoning", 0));
}

#[tokio::test]
async fn reformatting_goes_on_until_nothing_changes_and_never_changes_the_value() {
    let (trace, _) = solve("graphteam:tools=off", &[IN_FIGURES, "Final answer: 2.0", "Final answer: 2"]).await;
    assert_eq!(outcome(&trace), "2 by question reasoning answer answer");
    let (trace, _) = solve("graphteam:tools=off", &[IN_FIGURES, "Final answer: 2.0", "Final answer: 5"]).await;
    assert_eq!(outcome(&trace), "2.0 by question reasoning answer");
}

#[tokio::test]
async fn graphwiz_shows_tuples_and_takes_what_follows_the_mark() {
    let (trace, prompts) = solve("graphwiz", &["One, and 1 more. ### 2"]).await;
    assert_eq!(outcome(&trace), "2 by answer");
    assert!(prompts[0].contains("The edges are: (a,b) (b,c)\n\nHow many edges are there?"), "{}", prompts[0]);
}
