//! Real questions on the real small model, which is downloaded once into Cargo's target folder.

#![cfg(all(feature = "cli", feature = "local"))]

mod common;

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard};

use common::{Sandbox, eventually};
use thoughtloom_local::{Hub, SMALL_MODEL, Source, Store};

const QUESTION: &str = "Who was born first, the author of Hamlet or the painter of the Mona Lisa?";

/// The model's file, and a turn on the processor: two models at once would each crawl.
fn model() -> (PathBuf, MutexGuard<'static, ()>) {
    static PROCESSOR: Mutex<()> = Mutex::new(());
    let turn = thoughtloom_core::lock(&PROCESSOR);
    let store = Store::new(Path::new(env!("CARGO_TARGET_TMPDIR")).join("models"), Hub::from_env());
    let source = Source::parse(SMALL_MODEL.trim_start_matches("local/")).unwrap();
    (tokio::runtime::Runtime::new().unwrap().block_on(store.prepare(&source, &|_| {})).unwrap(), turn)
}

#[track_caller]
fn check_answers_through_a_graph(flags: &[&str]) {
    let sandbox = Sandbox::new();
    let result = sandbox.run(&[&["ask", QUESTION, "--json", "--trace", "run.json"], flags].concat()).json();
    let trace = sandbox.read_json("run.json");
    let last = trace["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .rfind(|node| node["final"] == true && node["state"] == "answered")
        .unwrap();
    assert!(last["id"][0][0].as_u64() >= Some(1) && last["answer"] == result["answer"], "{trace:#}");
    assert!(
        result["usage"]["calls"].as_u64() <= Some(30) && result["usage"]["cached_tokens"].as_u64() > Some(0),
        "{result}"
    );
}

#[test]
#[ignore = "downloads a model"]
fn the_converted_model_still_knows_what_it_knew() {
    let (file, _turn) = model();
    let flags = [
        "ask",
        "What is the capital of France?",
        "--strategy",
        "io:temperature=0",
        "--model",
        &format!("local/{}", file.display()),
    ];
    let ran = Sandbox::new().run(&flags);
    assert!(ran.stdout.contains("Paris"), "{ran:?}");
}

#[test]
#[ignore = "downloads a model"]
fn the_embedded_model_answers_through_a_graph() {
    let (file, _turn) = model();
    check_answers_through_a_graph(&["--model", &format!("local/{}", file.display())]);
}

struct LlamaServer(Child);

impl Drop for LlamaServer {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "downloads a model, and needs llama-server"]
fn llama_server_answers_through_a_graph() {
    let (file, _turn) = model();
    let sandbox = Sandbox::new();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut command = Command::new(std::env::var_os("LLAMA_SERVER").unwrap_or("llama-server".into()));
    command.args(["--host", "127.0.0.1", "--port", &port, "--ctx-size", "8192", "--model"]).arg(file);
    command.stdout(Stdio::null()).stderr(std::fs::File::create(sandbox.path("log")).unwrap());
    let mut server = LlamaServer(command.spawn().expect("llama-server must be on PATH or named by LLAMA_SERVER"));
    eventually(|| {
        let log = std::fs::read_to_string(sandbox.path("log")).unwrap();
        assert!(server.0.try_wait().unwrap().is_none(), "{log}");
        log.contains("model loaded")
    });
    let url = format!("http://127.0.0.1:{port}/v1");
    // This server may be built without vector instructions, so the run is kept short.
    let short = ["--max-calls", "14", "--max-output-tokens", "400", "--seed", "1"];
    check_answers_through_a_graph(&[["--model", "openai/smollm2", "--base-url", &url].as_slice(), &short].concat());
}

#[test]
#[ignore = "downloads a model"]
fn the_embedded_model_reads_a_graph_question_and_reasons_about_one() {
    let (file, _turn) = model();
    let (sandbox, model) = (Sandbox::new(), format!("local/{}", file.display()));
    sandbox.write("g.csv", "A,B\nB,C\nC,A\nC,D\n");
    let ask =
        |flags: &[&str]| sandbox.run(&[&["graph", "ask", "g.csv", "--json", "--model", &model], flags].concat()).json();
    let read = ask(&["Is this graph bipartite?"]);
    assert_eq!(
        (&read["reading"]["task"], &read["answer"], &read["usage"]["calls"]),
        (&"bipartite".into(), &false.into(), &1.into())
    );
    let reasoned = ask(&["--task", "bipartite", "--strategy", "gta", "--max-output-tokens", "300"]);
    assert_eq!(reasoned["correct"], !reasoned["answer"].as_bool().unwrap());
}

#[cfg(feature = "eval")]
#[test]
#[ignore = "downloads a model"]
fn every_strategy_answers_on_the_embedded_model() {
    let (file, _turn) = model();
    let sandbox = Sandbox::new();
    sandbox.write("pair.txt", "a b");
    let question = sandbox.line("graph render pair.txt --as nl").stdout + "Is a joined to b?";
    sandbox.write("quiz.json", serde_json::json!({"question": question, "answer": "yes"}).to_string());
    let registry = thoughtloom::Registry::built_in();
    let names: Vec<_> = registry.names().collect();
    let flags = ["--strategy", &names.join(","), "--max-calls", "6", "--model", &format!("local/{}", file.display())];
    sandbox.run(&[&["eval", "quiz.json", "--out", "run.db", "--json"][..], &flags].concat()).json();
    assert_eq!(sandbox.query("SELECT strategy FROM results WHERE answer IS NULL"), [""; 0]);
    assert_eq!(sandbox.query("SELECT strategy FROM results").len(), names.len());
}

#[cfg(feature = "serve")]
#[test]
#[ignore = "downloads a model"]
fn the_server_fronts_the_embedded_model_and_loads_no_other() {
    let (file, _turn) = model();
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&["--model", &format!("local/{}", file.display())]);
    let messages = serde_json::json!([{"role": "user", "content": "What is the capital of France?"}]);
    let ask = |model| served.chat(&serde_json::json!({"model": model, "messages": messages, "temperature": 0}));
    for model in ["io", "an-apps-own-name"] {
        assert!(ask(model)["choices"][0]["message"]["content"].to_string().contains("Paris"), "{model}");
    }
    assert_eq!(ask("io/local/owner/repository")["error"]["code"], "model_not_found");
}
