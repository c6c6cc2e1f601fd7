//! The manual's `console` blocks print what they show.
//!
//! `RECORD=PAGE scripts/test --all docs` runs a page on the default model, and writes its output and the model's replies.
//! Otherwise a server on loopback replays those replies, so a page that changes its prompts must be recorded again.

#![cfg(all(unix, feature = "cluster", feature = "train"))]

#[path = "../common/mod.rs"]
mod common;
mod page;
mod replies;
mod shell;

use std::path::{Path, PathBuf};

use self::page::{Page, comparable};
use self::replies::Replies;
use self::shell::Shell;

/// These go on in the tutorial's folder, with its run file. Any other page starts afresh.
const AFTER_THE_TUTORIAL: [&str; 2] = ["reports", "run-files"];

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn page_names() -> Vec<String> {
    let files = std::fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    files.filter_map(|file| Some(file.to_str()?.strip_suffix(".md")?.to_owned())).collect()
}

fn pages_from(first: &str) -> Vec<Page> {
    let later = if first == "tutorial" { &AFTER_THE_TUTORIAL[..] } else { &[] };
    [first].iter().chain(later).map(|name| Page::read(project().join(format!("docs/{name}.md")))).collect()
}

fn replies_file(first: &str) -> PathBuf {
    project().join(format!("crates/thoughtloom/tests/docs/replies/{first}.jsonl"))
}

fn record(first: &str) {
    let mut shell = Shell::on_the_default_model();
    let mut replies = Replies::default();
    for mut page in pages_from(first) {
        for example in &mut page.examples {
            example.output = shell.run(&example.command);
            replies.collect(shell.traces());
        }
        shell.stop_background();
        page.write();
    }
    replies.write(&replies_file(first));
}

/// What is wrong with these pages.
fn check(first: &str) -> Vec<String> {
    let mut shell = Shell::replaying(Replies::read(&replies_file(first)));
    let mut problems = Vec::new();
    for page in pages_from(first) {
        for example in &page.examples {
            let output = shell.run(&example.command);
            if comparable(&output) != comparable(&example.output) {
                problems.push(format!("{}: `{}` now prints:\n{output}", page.path.display(), example.command));
            }
        }
        shell.stop_background();
    }
    problems
}

#[test]
#[ignore = "needs curl, jq, sqlite3, Python and Temporal"]
fn the_docs_print_what_they_show() {
    let mut firsts = page_names();
    firsts.retain(|name| !AFTER_THE_TUTORIAL.contains(&name.as_str()));
    if let Ok(names) = std::env::var("RECORD") {
        firsts = names.split(',').map(String::from).collect();
        for first in &firsts {
            record(first);
        }
    }
    let problems: Vec<_> = firsts.iter().flat_map(|first| check(first)).collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn the_docs_links_lead_somewhere() {
    let pages = page_names().into_iter().map(|name| format!("docs/{name}.md"));
    let mut broken = Vec::new();
    for name in pages.chain(["README.md", "ARCHITECTURE.md", "CHANGELOG.md"].map(String::from)) {
        let page = Page::read(project().join(&name));
        broken.extend(page.broken_links().into_iter().map(|link| format!("{name}: {link}")));
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_docs_library_page_holds_its_example_whole() {
    let page = std::fs::read_to_string(project().join("docs/library.md")).unwrap();
    let example = include_str!("../../examples/evaluate_and_serve.rs");
    assert!(page.contains(example) && example.lines().count() < 100);
}
