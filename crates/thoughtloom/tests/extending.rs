//! A user's own strategies and scorers, in every front end of the library.

#![cfg(all(feature = "eval", feature = "serve"))]

mod common;

use common::Sandbox;
use common::own::{Again, Parity, registry};
use common::quiz::{do_sums, each, quiz};
use serde_json::{Value, json};
use thoughtloom::{
    Answer, Budget, Builder, Context, Cot, Dataset, ErrorKind, Evaluation, Failure, Hint, Io, Item, Loom, Prompt,
    Question, Registry, Score, Scorer, Stop, Strategy, Thought,
};
use thoughtloom_testkit::{Response, Server};

fn on(server: &Server) -> Builder {
    Loom::builder().model("openai/m").base_url(server.url()).api_key("none").registry(registry())
}

fn evaluation(builder: Builder, sandbox: &Sandbox) -> Evaluation {
    builder.build_lazily().unwrap().evaluation(Dataset::read(sandbox.path("quiz.csv")).unwrap())
}

#[test]
fn a_name_is_registered_once_and_its_settings_are_checked() {
    let problem = |spec: &str| registry().build(&spec.parse().unwrap()).unwrap_err().to_string();
    assert_eq!(registry().build(&"again:times=2".parse().unwrap()).unwrap().name(), "again");
    assert_eq!(problem("again:times=9"), "again's times must be a whole number from 1 to 5, not \"9\"");
    assert_eq!(problem("again:time=3"), "again has no setting \"time\"; it has times");
    for name in ["cot", "again", "", "a:b", "a/b"] {
        assert!(registry().register(name, |_| Ok(Io::default())).is_err(), "{name:?}");
    }
    assert!(Registry::empty().build(&"cot".parse().unwrap()).is_err());
}

#[tokio::test]
async fn parallel_thoughts_are_as_many_as_the_budget_pays_for() {
    let server = Server::start(do_sums);
    let loom = on(&server).budget(Budget::default().calls(3)).build().await.unwrap();
    let solved = loom.ask(&loom.strategy("again:times=5").unwrap(), "What is twice 1?").await.unwrap();
    assert_eq!((solved.stop, solved.trace.thoughts().len(), server.count()), (Stop::Budget, 3, 3));
}

#[tokio::test]
async fn a_parallel_call_that_fails_is_done_without_unless_it_is_fatal() {
    for (status, expected) in [(400, Ok(Stop::Answered)), (401, Err(Stop::Rejected))] {
        let server = Server::in_turn([Response::error(status, "", "no"), Response::completion("2")]);
        let loom = on(&server).concurrency(1).build().await.unwrap();
        let result = loom.ask(&loom.strategy("again").unwrap(), "What is twice 1?").await;
        assert_eq!(result.map(|solved| solved.stop).map_err(|error| error.trace().unwrap().stop()), expected);
    }
}

struct CotThenIo;

impl Strategy for CotThenIo {
    fn name(&self) -> String {
        "cot-then-io".into()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        cx.delegate(0, Thought::new("First"), &Cot::default(), question).await?;
        cx.delegate(0, Thought::new("Second"), &Io::default(), question).await
    }
}

#[tokio::test]
async fn each_delegated_strategy_keeps_its_own_thoughts() {
    let server = Server::start(do_sums);
    let solved = on(&server).build().await.unwrap().ask(&CotThenIo, "What is twice 2?").await.unwrap();
    let thoughts = solved.trace.thoughts().iter().map(|node| format!("{} {}", node.id, node.answer.as_ref().unwrap()));
    assert_eq!(thoughts.collect::<Vec<_>>(), ["1.1 4", "1.1/1.1 4", "1.2 5", "1.2/1.1 5"]);
}

#[tokio::test]
async fn an_evaluation_of_ones_own_resumes_and_never_mixes_versions() {
    let (server, sandbox) = (Server::start(do_sums), quiz(4));
    let run = async |prompt_version, scorer_version| {
        let strategy = Again { times: 2, prompt_version };
        let evaluation = evaluation(on(&server), &sandbox).strategy(strategy).scorer(Parity(scorer_version));
        evaluation.repeats(prompt_version).run(sandbox.path("run.db")).await
    };
    let first = run(1, 1).await.unwrap();
    let report = first.report.json();
    assert_eq!((each(&report, "metrics/parity"), first.spent.calls), (json!([0.75]), 8));
    assert_eq!(first.report.winner(None).unwrap().strategy(), "again");

    assert_eq!(run(1, 1).await.unwrap().report.json()["results"], report["results"]);
    for (refused, words) in [(run(2, 1).await, "prompts"), (run(1, 2).await, "scorer")] {
        let error = refused.unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(words), "{error}");
    }
    assert_eq!(server.count(), 8);
}

struct AsksAModel;

impl Scorer for AsksAModel {
    fn name(&self) -> String {
        "polite".into()
    }

    async fn score(&self, _: &Item, answer: &Answer, cx: &Context) -> Result<Score, Failure> {
        let rating = cx.text(Prompt::new("rate", &Question::new(answer.to_string()), "How polite is that?")).await?;
        Ok(rating.parse().map_or_else(|_| Score::unparsed(), Score::credit))
    }
}

#[tokio::test]
async fn a_scorers_calls_go_to_the_judge_and_are_counted_apart() {
    let server =
        Server::start(
            |request| {
                if request.body["model"] == "judge" { Response::completion("0.5") } else { do_sums(request) }
            },
        );
    let sandbox = quiz(3);
    let evaluation = evaluation(on(&server), &sandbox).strategy(Io::default()).scorer(AsksAModel).judge("openai/judge");
    let report = evaluation.run(sandbox.path("run.db")).await.unwrap().report.json();
    let found = ["metrics/polite", "usage/calls", "judge_usage/calls"].map(|field| each(&report, field));
    assert_eq!(found, [json!([0.5]), json!([3]), json!([3])]);
}

#[tokio::test]
async fn a_misspelt_agent_is_refused_by_evaluations_and_servers_and_noted_by_a_question() {
    let (server, sandbox) = (Server::start(do_sums), quiz(1));
    let builder = on(&server).agent_instruction("smaple", "Be brief.");
    let loom = builder.clone().build().await.unwrap();
    let again = loom.strategy("again").unwrap();

    let evaluated = evaluation(builder, &sandbox).strategy(again.clone()).run(sandbox.path("run.db")).await;
    let bound = loom.server().bind(([127, 0, 0, 1], 0)).await;
    for error in [evaluated.unwrap_err(), bound.unwrap_err()] {
        assert!(error.to_string().contains("\"smaple\""), "{error}");
    }
    assert_eq!(server.count(), 0);
    let solved = loom.ask(&again, "What is twice 1?").await.unwrap();
    assert!(solved.trace.notes().concat().contains("\"smaple\""), "{:?}", solved.trace.notes());
}

#[tokio::test]
async fn a_server_offers_what_its_registry_holds() {
    let server = Server::start(do_sums);
    let listening = on(&server).build().await.unwrap().server().bind(([127, 0, 0, 1], 0)).await.unwrap();
    let url = format!("http://{}/v1", listening.address());
    tokio::spawn(listening.serve(std::future::pending()));

    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let models = client.get(format!("{url}/models")).send().await.unwrap().text().await.unwrap();
    assert!(models.contains("\"again\""), "{models}");
    let body = json!({"model": "again:times=3", "messages": [{"role": "user", "content": "What is twice 1?"}]});
    let reply: Value =
        client.post(format!("{url}/chat/completions")).json(&body).send().await.unwrap().json().await.unwrap();
    assert_eq!((&reply["choices"][0]["message"]["content"], &reply["thoughtloom"]["calls"]), (&json!("2"), &json!(3)));
}

#[tokio::test]
async fn an_error_names_a_method_to_a_program_and_a_flag_to_the_command() {
    let (server, sandbox) = (Server::start(do_sums), quiz(1));
    sandbox.write("quiz.csv", "x,y,answer\nWhat is twice 1?,easy,2\n");
    let error = Dataset::read(sandbox.path("quiz.csv")).unwrap_err();
    assert!(error.hints().contains(&Hint::QuestionColumn) && !error.to_string().contains("--"), "{error}");
    sandbox.eval(&server, "--strategy io").assert_refused("--question-column");
}

#[tokio::test]
async fn a_key_goes_only_to_the_server_that_it_was_given_for() {
    let (main, other, sandbox) = (Server::start(do_sums), Server::start(do_sums), quiz(1));
    sandbox.write("config.toml", format!("[models.other]\nmodel = \"openai/m\"\nbase_url = {:?}", other.url()));
    let builder = on(&main).api_key("sk-for-main").config_file(sandbox.path("config.toml"));
    let evaluation = evaluation(builder, &sandbox).strategy(Io::default()).model("openai/m").model("other");
    assert!(evaluation.run(sandbox.path("run.db")).await.unwrap().is_complete());
    let has_key = |server: &Server| server.received()[0].header("authorization") == Some("Bearer sk-for-main");
    assert_eq!((has_key(&main), has_key(&other)), (true, false));
}
