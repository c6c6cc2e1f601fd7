//! The Graph Theory Agent against scripted models.

use thoughtloom_core::{Agent, Budget, ModelError, Question, Reply, RunSettings, Stop, Strategy, Trace};
use thoughtloom_graphs::{GraphProblem, Query, Representation, Task, read};
use thoughtloom_strategies::built_in;
use thoughtloom_testkit::{Script, Scripted, block_on_paused, fields};

fn question(edges: &str) -> Question {
    let graph = read(edges, &Default::default()).unwrap().graph;
    let (task, representation) = (Task::EulerianPath, Representation::Sl);
    let wording = Query::new(task, None).wording(&graph);
    let problem = GraphProblem { shape: graph.shape(), graph: graph.into(), wording, task: Some(task), representation };
    Question::new(problem.text(representation).unwrap()).attach(problem)
}

fn solve_with(run: &RunSettings, spec: &str, question: &Question) -> Trace {
    block_on_paused(run.solve(&built_in().build(&spec.parse().unwrap()).unwrap(), question))
}

fn scripted() -> RunSettings {
    RunSettings::new(Scripted::following(Script::SIMPLE).shared())
}

fn solve(spec: &str) -> Trace {
    solve_with(&scripted(), spec, &question("a b\nb c\nc a"))
}

fn prompts(trace: &Trace) -> Vec<String> {
    let text =
        |parts: &[usize]| parts.iter().filter_map(|&part| trace.parts[part].as_text()).collect::<Vec<_>>().join("\n");
    trace.calls.iter().map(|call| text(&call.prompt.last().unwrap().parts)).collect()
}

#[test]
fn each_ablation_calls_its_own_stages_and_shows_its_own_representation() {
    for (spec, agents, shown) in [
        ("gta", "generator decomposer executor executor executor", "Matrix of edges"),
        ("gta:selector=prompted", "selector generator decomposer executor executor executor", "is joined to"),
        ("gta:selector=none", "generator decomposer executor executor executor", "Edges (from, to)"),
        ("gta:generator=off", "decomposer executor executor executor", "Matrix of edges"),
        ("gta:decomposer=off", "generator executor", "Matrix of edges"),
        ("gta:generator=off,decomposer=off", "executor", "Matrix of edges"),
        ("gta:max_steps=2", "generator decomposer executor executor", "Matrix of edges"),
    ] {
        let trace = solve(spec);
        assert_eq!((trace.strategy.as_str(), trace.stop), (spec, Some(Stop::Answered)));
        assert_eq!(trace.calls.iter().map(|call| call.agent.as_str()).collect::<Vec<_>>().join(" "), agents);
        assert_eq!(trace.usage.calls, *built_in().build(&spec.parse().unwrap()).unwrap().calls().unwrap().end());
        for (call, prompt) in trace.calls.iter().zip(prompts(&trace)) {
            let graphs = prompt.matches("This is an undirected graph").count();
            assert_eq!(
                (prompt.contains(shown), graphs),
                if call.agent == "executor" { (true, 1) } else { (false, 0) },
                "{spec}: {prompt}"
            );
        }
    }
}

#[test]
fn each_stage_is_given_the_results_before_it() {
    let trace = solve("gta");
    let (prompts, answer) = (prompts(&trace), |node: usize| trace.nodes[node].answer.as_deref().unwrap());
    assert!(prompts[1].contains(answer(1)));
    assert!(
        prompts[4].contains(answer(3))
            && prompts[4].contains(answer(4))
            && prompts[4].contains(answer(2).lines().last().unwrap())
    );
    assert_eq!(trace.answer.as_ref().unwrap().to_string(), answer(5));

    let undecomposed = solve("gta:decomposer=off");
    assert!(self::prompts(&undecomposed)[1].contains(undecomposed.nodes[1].answer.as_ref().unwrap()));
}

#[test]
fn a_stage_can_have_its_own_model() {
    let mut run = scripted();
    let planner = Scripted::following(Script::SIMPLE).shared();
    run.models.agents.insert("decomposer".into(), Agent { model: Some(planner.clone()), ..Agent::default() });
    solve_with(&run, "gta", &question("a b"));
    assert_eq!(planner.requests().iter().map(fields).collect::<Vec<_>>(), [["steps"]]);
}

#[test]
fn every_call_limit_is_kept_and_still_answers() {
    for limit in 1..=6 {
        let trace = solve_with(
            &RunSettings { budget: Budget::default().calls(limit), ..scripted() },
            "gta:selector=prompted",
            &question("a b"),
        );
        assert!(trace.usage.calls <= limit && trace.answer.is_some());
        assert_eq!(trace.stop, Some(if limit < 6 { Stop::Budget } else { Stop::Answered }));
    }
}

#[test]
fn a_step_that_fails_is_left_to_the_next() {
    let model = Scripted::new(|request| match (fields(request).as_slice(), request.messages[0].text()) {
        (["steps"], _) => Ok(Reply::new(r#"{"steps": ["Count.", "Decide."]}"#)),
        (_, prompt) if prompt.contains("is this. Count.\n") => Err(ModelError::Failed("down".into())),
        _ => Ok(Script::SIMPLE.reply_to(request)),
    });
    let trace = solve_with(&RunSettings::new(model.shared()), "gta", &question("a b"));
    assert!(trace.answer.is_some() && prompts(&trace)[3].contains("is this. Count. Then: Decide."));
}

#[test]
fn a_graph_that_a_matrix_cannot_show_stays_as_it_was() {
    let trace = solve_with(&scripted(), "gta", &question("a b\na b"));
    assert!(trace.notes[0].starts_with("the graph stays as sl") && prompts(&trace)[2].contains("Edges (from, to)"));
}

#[test]
fn without_an_attachment_it_reads_the_text_or_refuses() {
    let attached = question("a b\nb c\nc a");
    assert_eq!(prompts(&solve_with(&scripted(), "gta", &attached.text().into())), prompts(&solve("gta")));
    let refused = solve_with(&scripted(), "gta", &"Is it bipartite?".into());
    assert_eq!((refused.stop, refused.usage.calls), (Some(Stop::Refused), 0));
}
