//! The call cache.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use thoughtloom_core::{Message, Model, ModelError, Reply, Request, Role, RunSettings, Schema};
use thoughtloom_providers::{Cache, CacheError, Cached};
use thoughtloom_strategies::Agot;
use thoughtloom_testkit::{Script, Scripted};

fn counting() -> Scripted {
    let count = AtomicU32::new(0);
    Scripted::new(move |_| Ok(Reply::new(format!("reply {}", count.fetch_add(1, Ordering::Relaxed)))))
}

fn request() -> Request {
    Request { messages: vec![Message::new(Role::User, "2 + 2?")], max_output_tokens: 100, ..Request::default() }
}

fn open(folder: &Path) -> Cache {
    Cache::open(&folder.join("calls.db")).unwrap()
}

#[tokio::test]
async fn whatever_can_change_a_reply_changes_the_key() {
    let folder = tempfile::tempdir().unwrap();
    let model = Cached::new(counting(), open(folder.path()));
    let requests = [
        request(),
        Request { sample: 1, ..request() },
        Request { seed: Some(0), ..request() },
        Request { temperature: Some(0.7), ..request() },
        Request { max_output_tokens: 99, ..request() },
        Request { schema: Some(Schema::of::<bool>()), ..request() },
        Request { messages: vec![Message::new(Role::System, "2 + 2?")], ..request() },
    ];
    for is_second_pass in [false, true] {
        for (number, request) in requests.iter().enumerate() {
            let reply = model.complete(request).await.unwrap();
            assert_eq!((reply.text, reply.replayed.is_some()), (format!("reply {number}"), is_second_pass));
        }
    }
    let other = Cached::new(counting().named("scripted/other"), open(folder.path()));
    assert_eq!(other.complete(&request()).await.unwrap().replayed, None);
}

#[tokio::test]
async fn a_damaged_row_is_made_again_once() {
    let folder = tempfile::tempdir().unwrap();
    let model = Cached::new(counting(), open(folder.path()));
    model.complete(&request()).await.unwrap();
    let file = rusqlite::Connection::open(folder.path().join("calls.db")).unwrap();
    file.execute("UPDATE calls SET reply = substr(reply, 1, 5)", []).unwrap();
    for _ in 0..2 {
        assert_eq!(model.complete(&request()).await.unwrap().text, "reply 1");
    }
}

#[tokio::test]
async fn a_replay_has_the_same_graph_and_usage_and_spends_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let solve = async || {
        RunSettings::new(Arc::new(Cached::new(Scripted::following(Script::COMPLEX), open(folder.path()))))
            .solve(&Agot::default(), &"?".into())
            .await
    };
    let (first, second) = (solve().await, solve().await);
    assert_eq!((first.spent.calls, second.spent.calls), (140, 0));
    assert_eq!((first.nodes, first.usage), (second.nodes, second.usage));
}

#[tokio::test]
async fn failures_are_not_stored() {
    let folder = tempfile::tempdir().unwrap();
    let model = Cached::new(
        Scripted::in_turn(vec![Err(ModelError::Failed("down".into())), Ok(Reply::new("up"))]),
        open(folder.path()),
    );
    assert!(model.complete(&request()).await.is_err());
    assert_eq!(model.complete(&request()).await.unwrap().text, "up");
}

#[tokio::test]
async fn it_can_be_inspected_and_cleared_by_model() {
    let folder = tempfile::tempdir().unwrap();
    let cache = open(folder.path());
    for name in ["a/x", "b/'); DROP TABLE calls; --"] {
        Cached::new(counting().named(name), cache.clone()).complete(&request()).await.unwrap();
    }
    assert_eq!(
        cache.summary().unwrap().iter().map(|model| (model.calls, model.output_tokens)).collect::<Vec<_>>(),
        [(1, 1); 2]
    );
    assert_eq!(cache.clear(Some("a/x")).unwrap(), 1);
    assert_eq!(cache.newest(None, 9).unwrap().iter().map(|entry| &entry.model[..2]).collect::<Vec<_>>(), ["b/"]);
}

#[tokio::test]
async fn version_1_replays_and_a_newer_version_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = rusqlite::Connection::open(folder.path().join("calls.db")).unwrap();
    file.execute_batch(include_str!("fixtures/cache-v1.sql")).unwrap();
    let reply = Cached::new(counting(), open(folder.path())).complete(&request()).await.unwrap();
    assert_eq!(
        (reply.text.as_str(), reply.replayed.unwrap().as_millis(), reply.tokens.unwrap().input),
        ("Four.", 250, 12)
    );

    file.pragma_update(None, "user_version", 2).unwrap();
    assert!(matches!(Cache::open(&folder.path().join("calls.db")), Err(CacheError::Newer { found: 2, .. })));
}
