//! Downloads, from a scripted hub.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use thoughtloom_local::{Embedded, Hub, LocalError, Options, Progress, Source, Store};
use thoughtloom_testkit::tiny::Files;
use thoughtloom_testkit::{Received, Response, Server, tiny};

/// Serves `files` as the repository `a/b`. `tamper` may change the bytes of each download.
fn hub(files: Files, tamper: impl Fn(&mut Vec<u8>) + Send + Sync + 'static) -> Server {
    hub_of("a/b", files, tamper)
}

fn hub_of(repository: &'static str, files: Files, tamper: impl Fn(&mut Vec<u8>) + Send + Sync + 'static) -> Server {
    Server::start(move |request| {
        let Some(name) = request.path.strip_prefix(&format!("/{repository}/resolve/main/")) else {
            let entry = |(name, bytes): (&&str, &Vec<u8>)| {
                let sha256: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
                json!({"path": name, "size": bytes.len(), "oid": sha256, "lfs": {"oid": sha256}})
            };
            return Response::json(
                if request.path.starts_with(&format!("/api/models/{repository}/")) { 200 } else { 404 },
                &files.iter().map(entry).collect(),
            );
        };
        let start = range_start(request);
        let mut bytes = files[name][start.unwrap_or(0)..].to_vec();
        tamper(&mut bytes);
        Response::new(if start.is_some() { 206 } else { 200 }, bytes)
    })
}

fn range_start(request: &Received) -> Option<usize> {
    request.header("range")?.strip_prefix("bytes=")?.trim_end_matches('-').parse().ok()
}

fn gguf_files() -> Files {
    Files::from([("m-Q8_0.gguf", (0..=255).cycle().take(1000).collect()), ("m-Q2_K.gguf", vec![2; 10])])
}

async fn prepare(home: &TempDir, server: &Server, name: &str) -> Result<PathBuf, LocalError> {
    let store = Store::new(home.path(), Hub::new(server.url(), Some("hf_token")).first_pause(Duration::from_millis(1)));
    store.prepare(&Source::parse(name)?, &|_| {}).await
}

fn names_under(folder: &std::path::Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .flat_map(|entry| {
            if entry.path().is_dir() {
                names_under(&entry.path())
            } else {
                vec![entry.file_name().into_string().unwrap()]
            }
        })
        .collect()
}

#[tokio::test]
async fn one_gguf_is_fetched_once_with_the_token_even_by_two_at_a_time() {
    let (home, server) = (TempDir::new().unwrap(), hub(gguf_files(), |_| {}));
    let (first, second) = tokio::try_join!(prepare(&home, &server, "a/b"), prepare(&home, &server, "a/b")).unwrap();
    assert_eq!((std::fs::read(&first).unwrap(), &second), (gguf_files()["m-Q8_0.gguf"].clone(), &first));
    assert_eq!(prepare(&home, &server, "a/b").await, Ok(first));
    assert_eq!(
        server.received().iter().map(|request| request.header("authorization").unwrap()).collect::<Vec<_>>(),
        ["Bearer hf_token"; 2]
    );
}

#[tokio::test]
async fn a_broken_download_leaves_no_whole_looking_file_and_resumes() {
    let (home, is_broken) = (TempDir::new().unwrap(), Arc::new(AtomicBool::new(true)));
    let switch = is_broken.clone();
    let server =
        hub(gguf_files(), move |bytes| bytes.truncate(if switch.load(Ordering::Relaxed) { 100 } else { usize::MAX }));
    assert!(matches!(prepare(&home, &server, "a/b").await, Err(LocalError::Failed(_))));
    assert!(!names_under(home.path()).iter().any(|name| name.ends_with(".gguf")));

    is_broken.store(false, Ordering::Relaxed);
    let file = prepare(&home, &server, "a/b").await.unwrap();
    assert_eq!(std::fs::read(file).unwrap(), gguf_files()["m-Q8_0.gguf"]);
    assert_eq!(server.received().iter().filter_map(range_start).collect::<Vec<_>>(), [100, 200, 300, 400, 500]);
}

#[tokio::test]
async fn a_download_with_the_wrong_checksum_is_thrown_away() {
    let (home, server) = (TempDir::new().unwrap(), hub(gguf_files(), |bytes| bytes[7] ^= 1));
    assert!(prepare(&home, &server, "a/b").await.unwrap_err().to_string().contains("checksum"));
    assert_eq!(names_under(home.path()), ["a--b--default.lock"]);
}

#[tokio::test]
async fn an_unknown_repository_is_not_retried() {
    let (home, server) = (TempDir::new().unwrap(), hub(gguf_files(), |_| {}));
    assert!(
        matches!(prepare(&home, &server, "a/c").await, Err(LocalError::BadModel(message)) if message.contains("HF_TOKEN"))
    );
    assert_eq!(server.count(), 1);
}

#[tokio::test]
async fn safetensors_are_converted_once_and_then_deleted() {
    let (home, server) = (TempDir::new().unwrap(), hub(tiny::files(), |_| {}));
    let (store, source) = (Store::new(home.path(), Hub::new(server.url(), None)), Source::parse("a/b:Q4_0").unwrap());
    let steps = std::sync::Mutex::new(Vec::new());
    let record = |step: Progress<'_>| steps.lock().unwrap().push(format!("{step:?}"));
    store.prepare(&source, &record).await.unwrap();
    let file = store.prepare(&source, &record).await.unwrap();

    let size = tiny::files()["model.safetensors"].len();
    let steps = steps.into_inner().unwrap();
    assert!(steps.contains(&format!("Downloading {{ name: \"model.safetensors\", done: {size}, total: {size} }}")));
    assert!(steps.last().unwrap().starts_with("Converting"));
    assert_eq!(names_under(file.parent().unwrap()), ["model.gguf"]);
    assert!(file.metadata().unwrap().len() < size as u64 / 3);
    Embedded::load("tiny", &file, None, Options::default()).await.unwrap();
}

#[tokio::test]
async fn another_architecture_is_refused_before_its_weights_are_fetched() {
    let mut files = tiny::files();
    files.insert("config.json", br#"{"model_type": "gpt2"}"#.into());
    let (home, server) = (TempDir::new().unwrap(), hub(files, |_| {}));
    assert!(prepare(&home, &server, "a/b").await.unwrap_err().to_string().contains("only these can be converted"));
    assert!(!server.received().iter().any(|request| request.path.ends_with("safetensors")));
}

#[tokio::test]
async fn the_default_model_is_a_ready_build_where_one_is_served_and_is_otherwise_converted() {
    let name = thoughtloom_local::CAPABLE_MODEL.trim_start_matches("local/");
    let builds = Files::from([("m-Q8_0.gguf", vec![8; 10]), ("m-Q4_K_M.gguf", vec![4; 10])]);
    for (repository, files, expected) in
        [("unsloth/SmolLM3-3B-GGUF", builds, "m-Q4_K_M.gguf"), (name, tiny::files(), "model.gguf")]
    {
        let (home, server) = (TempDir::new().unwrap(), hub_of(repository, files, |_| {}));
        assert!(prepare(&home, &server, name).await.unwrap().ends_with(expected));
    }
}

#[tokio::test]
async fn a_model_that_the_disk_cannot_hold_is_refused_before_it_is_fetched() {
    let listing = json!([{"path": "model.safetensors", "size": 1_u64 << 60}, {"path": "config.json"}]);
    let (home, server) = (TempDir::new().unwrap(), Server::start(move |_| Response::json(200, &listing)));
    assert!(prepare(&home, &server, "a/b").await.unwrap_err().to_string().contains("GB of disk"));
    assert_eq!(server.count(), 1);
}

async fn prepare_with(home: &TempDir, variables: &[(&str, &str)]) -> Result<PathBuf, LocalError> {
    let variable = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
    Store::new(home.path().join("models"), Hub::from_variables(variable)).prepare(&Source::parse("a/b")?, &|_| {}).await
}

#[tokio::test]
async fn the_token_and_the_cache_of_the_hubs_own_client_are_used() {
    let (home, server) = (TempDir::new().unwrap(), hub(gguf_files(), |_| {}));
    let weights = &gguf_files()["m-Q8_0.gguf"];
    let sha256: String = Sha256::digest(weights).iter().map(|byte| format!("{byte:02x}")).collect();
    let blobs = home.path().join("hub/models--a--b/blobs");
    std::fs::create_dir_all(&blobs).unwrap();
    std::fs::write(blobs.join(sha256), weights).unwrap();
    std::fs::write(home.path().join("token"), "hf_stored\n").unwrap();
    let variables =
        [("HF_ENDPOINT", server.url()), ("HF_HOME", home.path().to_str().unwrap()), ("HF_HUB_OFFLINE", "1")];

    let offline = prepare_with(&home, &variables).await.unwrap_err().to_string();
    assert!(offline.contains("HF_HUB_OFFLINE") && server.count() == 0, "{offline}");
    let file = prepare_with(&home, &variables[..2]).await.unwrap();
    assert_eq!((&std::fs::read(file).unwrap(), server.count()), (weights, 1));
    assert_eq!(server.received()[0].header("authorization"), Some("Bearer hf_stored"));
}

#[tokio::test]
async fn a_list_is_read_to_its_last_page_and_a_long_wait_is_named() {
    let server = Server::in_turn([
        Response::new(429, "").header("ratelimit", r#""api";r=0;t=0"#),
        Response::json(200, &json!([])).header("link", r#"</api/models/a/b/tree/main?cursor=2>; rel="next""#),
        Response::json(200, &json!([{"path": "m-Q8_0.gguf", "size": 4}])),
        Response::new(429, "").header("retry-after", "3600"),
    ]);
    let error = prepare(&TempDir::new().unwrap(), &server, "a/b").await.unwrap_err().to_string();
    assert!(error.contains("m-Q8_0.gguf") && error.contains("wait of 3600 s"), "{error}");
}
