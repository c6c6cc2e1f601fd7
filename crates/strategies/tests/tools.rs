//! The strategies that use tools, with the real sandbox and solvers.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use thoughtloom_core::{
    Agent, AnyTool, Budget, Question, Reply, RunSettings, Schema, Stop, Tool, ToolDefinition, ToolError, Trace,
};
use thoughtloom_graphs::{GraphProblem, Representation, Task, read};
use thoughtloom_sandbox::Sandbox;
use thoughtloom_strategies::built_in;
use thoughtloom_testkit::Scripted;

fn saying(replies: &[&str]) -> (Arc<Scripted>, RunSettings) {
    let model = Scripted::saying(replies).shared();
    let mut run = RunSettings::new(model.clone());
    run.tools.sandbox = Some(AnyTool::new(Sandbox::default()));
    (model, run)
}

async fn solve(run: &RunSettings, spec: &str, question: impl Into<Question>) -> Trace {
    run.solve(&built_in().build(&spec.parse().unwrap()).unwrap(), &question.into()).await
}

fn answer(trace: &Trace) -> String {
    trace.answer.as_ref().unwrap_or_else(|| panic!("{trace:#?}")).to_string()
}

fn sent(model: &Scripted, call: usize) -> String {
    model.requests()[call].messages.iter().map(|message| message.text() + "\n").collect()
}

fn python(code: &str) -> String {
    format!("Here it is.\n```python\n{code}\n```")
}

fn calling(tool: &str, arguments: Value) -> String {
    json!({"thought": "Look.", "tool": tool, "arguments": arguments}).to_string()
}

const NO_TOOL: &str = r#"{"thought": "Done.", "tool": "none"}"#;

/// The dataset's name for the task is a wrong one, so that using it would show.
fn about_roads(wording: &str) -> Question {
    let graph =
        read("from,to,km\nLyon,Dijon,196.5\nDijon,Paris,315\nLyon,Paris,600", &Default::default()).unwrap().graph;
    let (shape, representation) = (graph.shape(), Representation::Nl);
    let problem =
        GraphProblem { graph: graph.into(), wording: wording.into(), task: Some(Task::Mst), shape, representation };
    Question::new(problem.text(representation).unwrap()).attach(problem)
}

#[tokio::test]
async fn a_programs_answer_is_its_last_line_and_an_error_is_shown_for_repair() {
    let (model, run) =
        saying(&[&python("import numpy"), &python("x = 1"), &python("print('So:')\nprint(6 * 7)\nprint()")]);
    let trace = solve(&run, "program", "What is six times seven?").await;
    assert_eq!((answer(&trace), trace.stop, trace.tool_calls.len()), ("42".into(), Some(Stop::Answered), 3));
    assert!(sent(&model, 1).contains("the only modules are bisect") && sent(&model, 2).contains("printed nothing"));
    assert_eq!(Trace::from_json(&trace.to_json()).unwrap(), trace);
}

#[tokio::test]
async fn a_program_that_never_runs_gives_way_to_prose_with_a_label() {
    let (_, run) = saying(&[&python("1 / 0"), "No code.", "Final answer: 4"]);
    let trace = solve(&run, "program:max_repairs=1", "2 + 2?").await;
    assert_eq!((answer(&trace), trace.stop), ("4".into(), Some(Stop::Unreadable)));
}

#[tokio::test]
async fn a_programs_output_is_restated_only_if_it_does_not_fit_the_schema() {
    let question = Question::new("?").answer_schema(Schema::new(json!({"type": "object", "required": ["n"]})).unwrap());
    for (code, calls) in [("print('{\"n\": 2}')", 1), ("print(2)", 2)] {
        let (_, run) = saying(&[&python(code), r#"{"answer": {"n": 2}}"#]);
        let trace = solve(&run, "program", question.clone()).await;
        assert_eq!((answer(&trace), trace.usage.calls), (r#"{"n":2}"#.into(), calls));
    }
}

#[tokio::test]
async fn graphs_and_tables_reach_a_program_as_data_and_never_the_model() {
    let (model, run) = saying(&[&python("print(weight['Dijon', 'Lyon'] + len(edges), sorted(neighbours['Paris']))")]);
    assert_eq!(answer(&solve(&run, "program", about_roads("How far?")).await), "199.5 ['Dijon', 'Lyon']");
    assert!(!sent(&model, 0).contains("196") && !sent(&model, 0).contains("mst"));

    let rows: String = (1..=500).map(|row| format!("{row:03};{row}\n")).collect();
    let (model, run) = saying(&[&python("print(sum(row['price'] for row in rows), rows[6]['code'])")]);
    let question = Question::new("The total?").context("stock.csv", format!("code;price\n{rows}"));
    assert_eq!(answer(&solve(&run, "program", question).await), "125250 007");
    assert!(!sent(&model, 0).contains("499"));
}

#[tokio::test]
async fn react_is_held_to_its_tools_and_reads_their_results() {
    let route = json!({"task": "shortest path", "source": "Lyon", "target": "Paris"});
    let (model, run) =
        saying(&[&calling("dijkstra", json!({})), &calling("solve_graph", route), NO_TOOL, "Final answer: 511.5"]);
    let trace = solve(&run, "react", about_roads("How far is Paris from Lyon?")).await;
    assert_eq!(answer(&trace), "511.5");
    assert!(
        sent(&model, 3).contains("the tools are solve_graph, python")
            && sent(&model, 3).contains("Lyon -> Dijon -> Paris")
    );
    let schema = model.requests()[0].schema.clone().unwrap();
    let allows = |reply: &str| schema.allows(&serde_json::from_str(reply).unwrap());
    assert!(
        allows(NO_TOOL) && allows(&calling("python", json!({"code": ""}))) && !allows(&calling("dijkstra", json!({})))
    );
}

#[tokio::test]
async fn react_searches_a_long_document_that_it_is_not_shown() {
    let text = "Nothing happened that day.\n\n".repeat(900) + "The vault's code is 7391.";
    let (model, run) = saying(&[&calling("search", json!({"query": "vault code"})), NO_TOOL, "Final answer: 7391"]);
    solve(&run, "react", Question::new("What is the code?").context("diary.txt", text)).await;
    assert!(!sent(&model, 0).contains("7391") && sent(&model, 1).contains("7391"));
}

struct Echo;

impl Tool for Echo {
    fn definition(&self) -> ToolDefinition {
        ToolDefinition::new(
            "echo",
            "",
            json!({"type": "object", "properties": {"times": {"type": "integer"}}, "required": ["times"]}),
        )
    }

    async fn call(&self, arguments: Value, _: &Question) -> Result<String, ToolError> {
        match arguments["times"].as_u64().unwrap() {
            0 => std::future::pending().await,
            1 => Err(ToolError::fatal("the key is wrong")),
            times => Ok("é".repeat(times as usize) + "end"),
        }
    }
}

async fn echoing(times: &[Value], budget: Budget) -> Trace {
    let calls: Vec<_> = times.iter().map(|times| calling("echo", json!({"times": times}))).collect();
    let (_, mut run) =
        saying(&calls.iter().map(String::as_str).chain([NO_TOOL, "Final answer: 1"]).collect::<Vec<_>>());
    run.tools.own.push(AnyTool::new(Echo));
    solve(&RunSettings { budget, ..run }, "react", "?").await
}

#[tokio::test(start_paused = true)]
async fn a_tools_call_is_checked_limited_and_cut() {
    let trace = echoing(&[json!("many"), json!(0), json!(1_000_000)], Budget::default()).await;
    let [misfit, endless, long] = &trace.tool_calls[..] else { panic!("{trace:#?}") };
    assert!(
        misfit.error.as_ref().unwrap().contains("do not fit") && endless.error.as_ref().unwrap().contains("within 30s")
    );
    assert!(long.output.as_ref().is_some_and(|output| output.len() < 8300 && output.ends_with("end")));
    assert_eq!(echoing(&[json!(1)], Budget::default()).await.stop, Some(Stop::Rejected));
}

#[tokio::test(start_paused = true)]
async fn tools_keep_to_the_budget_and_a_repeated_call_is_not_run() {
    let limited = echoing(&[json!(2), json!(3)], Budget::default().tool_calls(1)).await;
    assert_eq!((limited.tool_calls.len(), limited.stop, limited.answer.is_some()), (1, Some(Stop::Budget), true));
    let late = echoing(&[json!(0)], Budget::default().time(Duration::from_secs(5))).await;
    assert_eq!((late.stop, late.duration_ms), (Some(Stop::Budget), 5000));
    assert_eq!(echoing(&[json!(2), json!(2)], Budget::default()).await.tool_calls.len(), 1);
}

#[tokio::test]
async fn a_thought_of_agot_can_run_a_program_even_under_a_budget() {
    let layer = r#"{"strategy": "Compute.", "thoughts": [{"title": "Power", "question": "What is 2 to the 70th?"}]}"#;
    let code = calling("python", json!({"code": "print(2 ** 70)"}));
    let conclusion = r#"{"title": "End", "question": "So?", "parents": [1]}"#;
    let (_, run) = saying(&[layer, &code, NO_TOOL, "Final answer: big", conclusion, "Final answer: done"]);
    let run = RunSettings { budget: Budget::default().calls(30), ..run };
    let trace = solve(&run, "agot:max_depth=0,max_layers=1,tools=on", "?").await;
    assert_eq!((answer(&trace), trace.tool_calls[0].node.to_string()), ("done".into(), "1.1/1.1".into()));
    assert_eq!(trace.tool_calls[0].output.as_deref(), Some("1180591620717411303424\n"));
}

#[tokio::test]
async fn auto_takes_a_solver_in_one_call_by_the_questions_words_alone() {
    let (model, run) = saying(&[
        r#"{"meaning": "", "task": "shortest path", "source": "Lyon", "target": "Paris", "without": ["Dijon"]}"#,
    ]);
    let trace = solve(&run, "auto", about_roads("How far is Paris from Lyon, avoiding Dijon?")).await;
    assert_eq!((answer(&trace), trace.usage.calls, trace.confidence), ("600".into(), 1, Some(0.9)));
    assert!(!sent(&model, 0).contains("196"));
}

#[tokio::test]
async fn auto_spends_only_until_its_answers_agree() {
    let prose = |answer: u32| format!("So.\nFinal answer: {answer}");
    let printing = |answer: u32| python(&format!("print({answer}.0)"));
    for (replies, expected, confidence) in [
        (vec![prose(4), printing(4)], "4", 0.75),
        (vec![prose(5), printing(4), prose(4), prose(4)], "4", 4.0 / 6.0),
        // A fifth answer could not settle the vote, so the last is the escalation's.
        (vec![prose(1), printing(2), prose(3), prose(4), prose(4)], "4", 3.0 / 7.0),
    ] {
        let (_, run) = saying(&replies.iter().map(String::as_str).collect::<Vec<_>>());
        let trace = solve(&run, "auto:samples=5,escalate=thinking", "2 + 2?").await;
        assert_eq!(
            (answer(&trace), trace.usage.calls, trace.confidence),
            (expected.into(), replies.len() as u64, Some(confidence))
        );
    }
}

#[tokio::test]
async fn auto_escalates_an_open_vote_to_the_model_that_is_named_for_it() {
    let (_, mut run) = saying(&["Final answer: red", "Final answer: blue"]);
    let stronger = Scripted::saying(&["Final answer: green"]).shared();
    run.models.agents.insert("escalate".into(), Agent { model: Some(stronger.clone()), ..Agent::default() });
    let trace = solve(&run, "auto:samples=2", "Which colour?").await;
    assert_eq!((answer(&trace), stronger.requests().len(), trace.tool_calls.len()), ("green".into(), 1, 0));
}

#[tokio::test]
async fn a_weighted_vote_goes_to_the_surer_answers_where_the_model_says_how_sure() {
    for (confidences, expected) in [([Some(0.3), Some(0.3), Some(0.9)], "2"), ([Some(0.3), None, Some(0.9)], "1")] {
        let reply = |(answer, confidence)| Ok(Reply { confidence, ..Reply::new(format!("Final answer: {answer}")) });
        let model = Scripted::in_turn([1, 1, 2].into_iter().zip(confidences).map(reply).collect()).shared();
        let trace = solve(
            &RunSettings::new(model.clone()),
            "self-consistency:samples=3,early_stop=off,weights=confidence",
            "?",
        )
        .await;
        assert!(answer(&trace) == expected && model.requests()[0].wants_confidence);
    }
}

#[tokio::test]
async fn aggregation_rewrites_each_solution_from_a_group_until_all_agree() {
    let (model, run) = saying(&["Final answer: 1", "Final answer: 2", "Final answer: 3", "Final answer: 9"]);
    let trace = solve(&run, "aggregate:population=3,group=2,steps=5", "?").await;
    assert_eq!((answer(&trace), trace.usage.calls), ("9".into(), 6));
    assert!(
        (3..6).all(|call| sent(&model, call).contains("Solution 2:") && !sent(&model, call).contains("Solution 3:"))
    );
}

#[tokio::test]
async fn a_programs_long_answer_is_whole() {
    let (_, run) = saying(&[&python("print(list(range(3000)))")]);
    let answer = answer(&solve(&run, "program", "List them.").await);
    assert!(answer.starts_with("[0, 1, ") && answer.ends_with("2999]"));
}

#[tokio::test]
async fn auto_shows_no_long_table_and_lets_programs_vote() {
    let rows: String = (0..3000).map(|number| format!("n{number},{number}\n")).collect();
    let question = Question::new("What is the total?").context("a.csv", format!("name,amount\n{rows}"));
    let program = python("print(sum(row['amount'] for row in rows))");
    let (model, run) = saying(&[&program, &program]);
    assert_eq!(answer(&solve(&run, "auto", question).await), "4498500");
    assert!(model.requests().len() == 2 && !sent(&model, 0).contains("n2999") && !sent(&model, 1).contains("n2999"));
}
