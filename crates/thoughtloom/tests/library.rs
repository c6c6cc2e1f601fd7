//! The public library, as a user's program sees it.

use std::time::Duration;

use thoughtloom::{Agot, Budget, Builder, Cot, ErrorKind, Loom, Stop};
use thoughtloom_testkit::{Response, Script, Server};

fn on(server: &Server) -> Builder {
    Loom::builder().model("openai/m").base_url(server.url()).api_key("none")
}

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
struct Animal {
    legs: u32,
    kind: Kind,
    #[serde(default)]
    names: Vec<String>,
}

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
enum Kind {
    Spider,
    Insect,
}

#[tokio::test]
async fn an_answer_comes_back_typed_from_a_spawned_task() {
    let server = Server::in_turn([
        Response::completion("It spins webs.\nFinal answer: a spider, with 8 legs"),
        Response::completion(r#"{"answer": {"legs": 8, "kind": "Spider", "names": null}}"#),
    ]);
    let loom = on(&server).price(1.0, 5.0).build().await.unwrap();
    let solved = tokio::spawn(async move { loom.ask_as::<Animal>(&Cot::default(), "What spins?").await })
        .await
        .unwrap()
        .unwrap();
    assert_eq!(solved.answer, Animal { legs: 8, kind: Kind::Spider, names: Vec::new() });
    assert_eq!((solved.stop, solved.usage.cost), (Stop::Answered, Some(0.0004)));
    assert_eq!(
        server.received()[1].schema().unwrap()["properties"]["answer"]["properties"]["kind"]["enum"][1],
        "Insect"
    );
}

#[tokio::test]
async fn a_run_without_an_answer_is_an_error_that_holds_its_trace() {
    let server = Server::in_turn([Response::new(402, "")]);
    let error =
        tokio::spawn(on(&server).build()).await.unwrap().unwrap().ask(&Agot::default(), "Why?").await.unwrap_err();
    assert_eq!((error.kind(), error.trace().unwrap().stop()), (ErrorKind::Unanswered, Stop::Rejected));
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused_when_building() {
    let server = Server::following(Script::SIMPLE);
    for builder in [
        on(&server).concurrency(0),
        on(&server).price(f64::NAN, 1.0),
        on(&server).budget(Budget::default().dollars(1.0)),
    ] {
        assert_eq!(builder.build().await.unwrap_err().kind(), ErrorKind::Input);
    }
}

#[tokio::test]
async fn dropping_the_future_cancels_the_calls_in_flight() {
    let server = Server::start(|request| {
        Response::following(Script::SIMPLE, request).after(Duration::from_secs(3600 * request.number as u64))
    });
    let (loom, strategy) = (on(&server).build().await.unwrap(), Agot::default());
    let in_flight_reaches = async |count| {
        while server.in_flight() != count {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::select! {
        _ = loom.ask(&strategy, "Why?") => panic!("the server never answers"),
        () = in_flight_reaches(3) => {}
    }
    tokio::time::timeout(Duration::from_secs(60), in_flight_reaches(0)).await.unwrap();
    assert_eq!(server.count(), 4);
}
