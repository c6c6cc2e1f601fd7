//! The server's pages, in headless Chromium. Its API is tested with the official client, in `crates/serve/tests`.

#![cfg(all(feature = "cli", feature = "serve"))]

mod common;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use common::{Sandbox, eventually};
use serde_json::{Value, json};
use thoughtloom_testkit::{Browser, Response, Script, Server};

const MARKUP: &str = "<img src=x onerror=alert(1)></script>";

#[test]
#[ignore = "needs Chromium"]
fn a_run_appears_in_the_list_and_grows_in_the_viewer() {
    let allowed = Arc::new(AtomicUsize::new(4));
    let gate = allowed.clone();
    let upstream = Server::start(move |request| {
        eventually(|| request.number < gate.load(Ordering::Relaxed));
        Response::following(Script { suffix: MARKUP, ..Script::SIMPLE }, request)
    });
    let (sandbox, browser) = (Sandbox::new(), Browser::start());
    let served = sandbox.serve(&["--model", "openai/m", "--base-url", upstream.url(), "--concurrency", "1"]);
    browser.visit(&served.url);
    assert!(browser.text("tbody").contains("No question"));

    std::thread::scope(|scope| {
        let question = format!("How many legs have three spiders? {MARKUP}");
        let served = &served;
        let asking = scope
            .spawn(move || served.chat(&json!({"model": "agot", "messages": [{"role": "user", "content": question}]})));
        eventually(|| browser.count("td.running") == 1);
        assert!(browser.text("tbody a").ends_with(MARKUP));
        browser.screenshot("runs");

        browser.click("tbody a");
        eventually(|| browser.count(".thought") == 3);
        browser.click("[data-thought='1.2'] > .face");
        browser.screenshot("live");
        allowed.store(usize::MAX, Ordering::Relaxed);
        let answer = asking.join().unwrap()["choices"][0]["message"]["content"].take();
        eventually(|| browser.text("#answer") == answer);
    });
    assert_eq!((browser.count(".thought"), browser.count(".bar"), browser.count("img")), (10, 23, 0));
    assert!(browser.text("#details h2").contains("1.2"), "the reader's choice is kept");
    browser.screenshot("finished");
    assert_eq!(browser.errors(), Vec::<Value>::new());
}
