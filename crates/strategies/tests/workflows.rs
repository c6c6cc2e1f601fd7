//! Workflows' scripts, in the real sandbox.

use std::sync::Arc;

use serde_json::json;
use thoughtloom_core::{
    AnyTool, Budget, Message, ModelError, Question, Reply, RunSettings, Schema, Stop, Strategy, Trace,
};
use thoughtloom_sandbox::Sandbox;
use thoughtloom_strategies::built_in;
use thoughtloom_strategies::workflow::Workflow;
use thoughtloom_testkit::Scripted;

const PROMPTS: &str = "[prompts]\nsolve = 'Add.'\ncheck = 'Find a slip.'\nmend = 'Mend it.'";

fn workflow(text: &str) -> Result<Workflow, String> {
    Workflow::new("w.toml", text.parse()?, &built_in())
}

fn scripted(max_calls: u32, script: &str) -> Workflow {
    let file = format!("max_calls = {max_calls}\nscript = '''\n{script}\n'''\n{PROMPTS}").parse().unwrap();
    Workflow::new("w.toml", Workflow::pruned(file, &built_in()).unwrap(), &built_in()).unwrap()
}

fn answering(answers: &[&str]) -> Arc<Scripted> {
    let replies = answers.iter().map(|answer| Ok(Reply::new(format!("Since {answer}.\nFinal answer: {answer}"))));
    Scripted::in_turn(replies.collect()).shared()
}

fn run_of(model: Arc<Scripted>) -> RunSettings {
    let mut run = RunSettings::new(model);
    run.tools.sandbox = Some(AnyTool::new(Sandbox::default()));
    run
}

async fn solve(workflow: &Workflow, model: Arc<Scripted>) -> Trace {
    run_of(model).solve(workflow, &"What is it?".into()).await
}

fn outcome(trace: &Trace) -> (String, Stop, u64) {
    (trace.answer.as_ref().map(ToString::to_string).unwrap_or_default(), trace.stop.unwrap(), trace.usage.calls)
}

#[tokio::test]
async fn a_script_branches_on_its_operators_and_leaves_an_ordinary_trace() {
    let workflow = scripted(
        8,
        "result = vote(generate('solve', n=3))
print(result['text'])
if result['share'] < 0.6:
    critique = review('check', result)
    if not critique['ok']:
        result = revise('mend', result, critique)",
    );
    assert_eq!(outcome(&solve(&workflow, answering(&["5", "4", "4.0"])).await), ("4".into(), Stop::Answered, 3));

    let model = answering(&["1", "2", "3", "no", "7"]);
    let trace = solve(&workflow, model.clone()).await;
    assert_eq!(outcome(&trace), ("7".into(), Stop::Answered, 5));
    let graph: Vec<_> = trace.nodes.iter().map(|node| format!("{} {}", node.title, node.parents.len())).collect();
    assert_eq!(graph, ["solve 0", "solve 0", "solve 0", "Vote 3", "check 1", "mend 2", "Result 1"]);
    let last = model.requests()[4].messages[0].text();
    assert!(["What is it?", "Answer: 1", "Since no.", "Mend it."].iter().all(|words| last.contains(words)), "{last}");
    assert!(trace.tool_calls.is_empty() && !workflow.info().uses_tools);
}

#[tokio::test]
async fn choosing_takes_a_call_only_among_candidates_that_differ() {
    let workflow = scripted(8, "result = choose(generate('solve', n=2) + [strategy('cot')])");
    assert_eq!(outcome(&solve(&workflow, answering(&["8", "8", "9", "3"])).await), ("9".into(), Stop::Answered, 4));
    assert_eq!(outcome(&solve(&workflow, answering(&["8"])).await), ("8".into(), Stop::Answered, 3));
}

#[tokio::test]
async fn a_program_is_a_candidate_and_an_answer_keeps_to_the_schema() {
    let workflow = scripted(8, "result = program()['answer'] + 1");
    let question = Question::new("?").answer_schema(Schema::new(json!({"type": "integer"})).unwrap());
    let trace = run_of(Scripted::saying(&["```python\nprint(6 * 7)\n```"]).shared()).solve(&workflow, &question).await;
    assert_eq!((trace.answer, workflow.info().uses_tools), (Some(json!(43).into()), true));
}

#[tokio::test]
async fn a_program_that_never_runs_is_not_blamed_on_the_budget() {
    let trace = solve(&scripted(8, "result = program()"), Scripted::saying(&["```python\n1 / 0\n```"]).shared()).await;
    let reason = trace.reason.unwrap();
    assert!(trace.stop != Some(Stop::Budget) && reason.contains("ZeroDivisionError"), "{reason}");
}

#[tokio::test]
async fn the_lower_limit_on_calls_holds_and_the_latest_answer_stands() {
    let endless =
        scripted(3, "while True:\n    try:\n        result = generate('solve')\n    except Exception:\n        pass");
    assert_eq!(outcome(&solve(&endless, answering(&["1", "2", "3", "4"])).await), ("3".into(), Stop::Budget, 3));
    let run = RunSettings { budget: Budget::default().calls(2), ..run_of(answering(&["1", "2", "3"])) };
    assert_eq!(outcome(&run.solve(&endless, &"?".into()).await), ("2".into(), Stop::Budget, 2));

    let nested = scripted(4, "result = strategy('self-consistency:samples=9,early_stop=off')");
    assert_eq!(outcome(&solve(&nested, answering(&["1"])).await), ("1".into(), Stop::Budget, 4));
}

#[tokio::test]
async fn a_scripts_fault_names_its_line_and_an_outage_is_no_answer() {
    let trace =
        solve(&scripted(4, "both = generate('solve', n=2)\nresult = review('check', both)"), answering(&["1"])).await;
    let reason = trace.reason.unwrap();
    assert!(trace.answer.is_none() && reason.contains("line 2") && reason.contains("not a list"), "{reason}");

    let down = Scripted::new(|_| Err(ModelError::Failed("down".into()))).shared();
    let trace = solve(&scripted(4, "result = generate('solve')[0]['answer'] or 'a guess'"), down).await;
    assert_eq!((trace.answer, trace.stop), (None, Some(Stop::Outage)));
}

#[tokio::test]
async fn a_prompt_named_after_an_agent_goes_ahead_of_the_question() {
    let model = answering(&["1"]);
    solve(&workflow("strategy = 'cot'\n[prompts]\nanswer = 'Count in octal.'").unwrap(), model.clone()).await;
    run_of(model.clone()).solve(&built_in().build(&"cot".parse().unwrap()).unwrap(), &"What is it?".into()).await;
    let [tuned, plain] = [0, 1].map(|at| model.requests()[at].messages.iter().map(Message::text).collect::<Vec<_>>());
    assert_eq!(tuned, ["Count in octal.", &plain[0]]);
}

#[test]
fn a_wrong_name_is_refused_with_its_cure_before_any_call() {
    let nested = format!("script = 'result = {}1{}'", "(".repeat(8000), ")".repeat(8000));
    let chained = format!("script = 'result = {}ask'", "1+".repeat(8000));
    for (text, expected) in [
        ("version = 2\nsteps = 1", "format version 2"),
        ("scrip = ''", "line 1: scrip = '': unknown field `scrip`"),
        ("max_calls = 0\nstrategy = 'cot'", "line 1"),
        ("", "either a `script` or a `strategy`"),
        ("script = 'result = ('", "line 1 of the script"),
        ("script = 'x = program()'", "never sets `result`"),
        ("script = \"x = 1\\nresult = ask(question)\"", "line 2 of the script: `ask` is not defined"),
        (
            "script = 'result = generate(\"solv\")'\n[prompts]\nsolve = ''",
            "no prompt \"solv\"; add it under [prompts], which has solve",
        ),
        ("script = 'result = strategy(\"tot:width=2\")'", "tot has no setting \"width\""),
        ("script = 'result = strategy(\"./w.toml\")'", "cannot be opened from here"),
        ("script = 'result = strategy(\"c\" + \"ot\")'", "takes a spec in quotes"),
        ("script = 'result = route()'", "[controller]"),
        ("strategy = 'cot'\n[prompts]\nanswr = 'x'", "nothing uses the prompt \"answr\""),
        ("strategy = 'cot'\n[controller]\nembedder = 'hashed-words-128'\nweights = 'AAAA'", "weights are damaged"),
        (&chained, "`ask` is not defined"),
    ] {
        let error = workflow(text).unwrap_err();
        assert!(error.contains(expected), "{text}: {error}");
    }
    assert!(workflow(&nested).err().is_none_or(|error| error.contains("line 1")));
}
