//! The server's pages, in headless Chromium. Its API is tested with the official client, in `crates/serve/tests`.

#![cfg(all(feature = "cli", feature = "serve"))]

mod common;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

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
        browser.eval("document.getElementById('details').focus()");
        allowed.store(usize::MAX, Ordering::Relaxed);
        let answer = asking.join().unwrap()["choices"][0]["message"]["content"].take();
        eventually(|| browser.text("#answer") == answer);
    });
    assert_eq!((browser.count(".thought"), browser.count(".bar"), browser.count("img")), (10, 23, 0));
    assert!(browser.text("#details h2").contains("1.2"), "the reader's choice is kept");
    assert_eq!(browser.eval("document.activeElement.id"), "details");
    browser.screenshot("finished");
    assert_eq!(browser.errors(), Vec::<Value>::new());
}

#[test]
#[ignore = "needs Chromium"]
fn failures_and_a_lost_server_look_like_what_they_are() {
    let upstream = Server::start(|request| match request.number {
        0 | 1 => Response::error(402, "insufficient_quota", "Pay up"),
        _ => Response::completion("Late").after(Duration::from_secs(600)),
    });
    let (sandbox, browser) = (Sandbox::new(), Browser::start());
    let served = sandbox.serve(&["--model", "openai/m", "--base-url", upstream.url()]);
    let question = json!({"model": "io", "messages": [{"role": "user", "content": "Why?"}]});
    served.chat(&question);
    browser.visit(&format!("{}/runs/gone", served.url));
    browser.click("a");
    browser.visit(&format!("{}/runs/", served.url));
    assert!(browser.text(".failed").contains("No answer: "));

    browser.eval("document.querySelector('tbody a').focus()");
    served.chat(&question);
    eventually(|| browser.count(".failed") == 2);
    assert_eq!(browser.eval("document.activeElement.closest('tr').rowIndex"), 2);
    browser.as_phone();
    assert!(browser.eval("document.querySelector('td:nth-child(4)').offsetWidth").as_u64() > Some(300));

    let address = format!("{}/v1/chat/completions", served.url);
    std::thread::spawn(move || {
        reqwest::blocking::Client::builder().no_proxy().build()?.post(address).json(&question).send()
    });
    eventually(|| browser.count("td.running") == 1);
    browser.visit(browser.eval("document.querySelector('tbody a').href").as_str().unwrap());
    drop(served);
    eventually(|| browser.text("#answer").starts_with("Connection lost"));
}
