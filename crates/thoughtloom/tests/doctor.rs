//! `doctor` and `completions`, on the real binary.

mod common;

use std::process::Command;

use common::{Ran, Sandbox, run};
use serde_json::Value;
use thoughtloom_testkit::{Response, Server};

/// The checks that failed, each as its name and what was found.
fn failures(ran: &Ran) -> Vec<String> {
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let failed = report["checks"].as_array().unwrap().iter().filter(|check| check["ok"] == false);
    let failed: Vec<_> = failed.map(|check| format!("{}: {}", check["name"], check["detail"])).collect();
    assert_eq!((report["ok"] == true, ran.code), (failed.is_empty(), i32::from(!failed.is_empty())), "{ran:?}");
    failed
}

#[test]
fn a_new_installation_is_sound_and_is_left_as_it_was() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["doctor"]);
    assert!(ran.code == 0 && ran.stdout.contains(": not downloaded yet"), "{ran:?}");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[test]
fn each_fault_is_named_and_none_hides_another() {
    let sandbox = Sandbox::new();
    sandbox.write("calls.db", "not a database, though long enough to have had its header");
    sandbox.write("traces", "a file in the folder's place");
    sandbox.write(
        "config.toml",
        "[models.paid]\nmodel = 'anthropic/m'\nstrategy = 'agot:depth=2'\n[models.gone]\nmodel = 'local/./gone.gguf'",
    );
    let found = failures(&sandbox.run(&["doctor", "--json"]));
    let expected = ["THOUGHTLOOM_HOME", "calls.db", "max_depth", "gone.gguf", "set ANTHROPIC_API_KEY"];
    assert!(found.len() == 5 && found.iter().zip(expected).all(|(found, words)| found.contains(words)), "{found:#?}");

    sandbox.write("config.toml", "\n[default]");
    assert!(failures(&sandbox.run(&["doctor", "--json"]))[2].contains("config.toml: line 2"));
}

#[test]
fn a_model_is_called_only_on_request_and_never_from_the_cache_and_its_key_stays_unseen() {
    let (sandbox, key) = (Sandbox::new(), "sk-a-key-of-the-usual-length");
    let refusal = Response::error(401, "invalid_api_key", &format!("{key} is wrong"));
    let server = Server::in_turn([Response::completion("Yes"), refusal]);
    let examine = |flags: &[&str]| {
        let arguments = [&["doctor", "--json", "--model", "openai/m", "--base-url", server.url()], flags].concat();
        let ran = run(sandbox.command(&arguments).env("OPENAI_API_KEY", key), b"");
        assert!(ran.stdout.contains("OPENAI_API_KEY") && !format!("{ran:?}").contains(key), "{ran:?}");
        (failures(&ran), server.count())
    };
    assert_eq!(examine(&[]), (vec![], 0));
    assert_eq!(examine(&["--call"]), (vec![], 1));
    assert!(examine(&["--call"]).0[0].contains("refused the API key"));
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("script", sandbox.run(&["completions", "bash"]).stdout);
    let complete = |words: &str| {
        let script = format!(
            "source ./script; COMP_WORDS=(thoughtloom {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _thoughtloom thoughtloom ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[@]}}"
        );
        let output = Command::new("bash").args(["-c", &script]).current_dir(sandbox.path("")).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(complete("doc"), "doctor\n");
    assert_eq!(complete("graph solve --ta"), "--task --target\n");
}
