//! The report's page, in headless Chromium.

#![cfg(feature = "eval")]

mod common;

use common::quiz::{do_sums, quiz};
use common::{Sandbox, eventually};
use serde_json::Value;
use thoughtloom_testkit::{Browser, Response, Script, Server};

const MARKUP: &str = "</script><img src=x onerror=alert(1)>";
const ESCAPE: char = '\u{e00c}';

fn open(sandbox: &Sandbox) -> Browser {
    std::fs::rename(sandbox.path("run.db"), sandbox.path("my run.db")).unwrap();
    assert_eq!(sandbox.run(&["report", "my run.db", "-o", "report.html"]).code, 0);
    let browser = Browser::start();
    browser.open(&std::fs::read_to_string(sandbox.path("report.html")).unwrap());
    browser
}

/// 41 sums, of which the last is long and ends in markup.
fn sums() -> Sandbox {
    let sandbox = quiz(40);
    let table = std::fs::read_to_string(sandbox.path("quiz.csv")).unwrap();
    sandbox.write("quiz.csv", table + &format!("{MARKUP},What is twice 2? {}needle {MARKUP},4", "Hay. ".repeat(80)));
    sandbox
}

fn find(browser: &Browser, words: &str) {
    browser.click("#find");
    browser.press(&words.chars().collect::<Vec<_>>());
}

#[test]
#[ignore = "needs Chromium"]
fn it_opens_with_its_verdicts_and_shows_every_part() {
    let server = Server::start(|request| match request.body["messages"].to_string().contains("twice") {
        true => do_sums(request),
        false => Response::following(Script { suffix: " so: yes", ..Script::COMPLEX }, request),
    });
    let sandbox = sums();
    sandbox.eval(&server, "--strategy io debate agot:max_layers=1 --equal-cost").json();
    let flags = "--limit 12 -s cot gta --no-cache --json -m openai/m -o run.db";
    sandbox.line(&format!("eval gtbench {flags} --base-url {}", server.url())).json();

    let browser = open(&sandbox);
    assert_eq!((browser.count(".verdict"), browser.count("svg .point")), (2, 5 + 5));
    assert!(browser.is_in_view(".verdict") && browser.text(".headline").contains("se cot. It scores 75.6%"));
    for term in ["(al)", "a list of each vertex's neighbours", "constant guess", "frontier", "shown"] {
        assert!(browser.text("#terms").contains(term), "{term}");
    }
    for part in ["Paired differences", "At equal cost", "By task", "By graph size", "the frontier"] {
        assert!(browser.text("body").contains(part), "{part}");
    }
    assert_eq!((browser.count("#rows tr"), browser.count("#headings th")), (41, 2 + 5));
    browser.screenshot("report");

    browser.click(".heat a");
    assert!(browser.is_in_view("#rows tr") && browser.text("#narrowed").starts_with("Where task is"));
    assert!((1..12).contains(&browser.count("#rows tr")));
    assert_eq!(browser.errors(), Vec::<Value>::new());
}

#[test]
#[ignore = "needs Chromium"]
fn a_difference_leads_to_its_questions_and_back_undoes_each_step() {
    let sandbox = sums();
    sandbox.eval(&Server::start(do_sums), "--strategy io cot").json();
    let browser = open(&sandbox);
    browser.click("a[data-filter*=against]");
    assert_eq!((browser.count("#rows tr"), browser.text("#narrowed")), (21, "Where cot and io differ.".into()));
    browser.screenshot("report-difference");

    find(&browser, "needle");
    assert_eq!((browser.text("#rows small").as_str(), browser.count("#rows tr"), browser.count("img")), (MARKUP, 1, 0));
    let is_open = || browser.count("dialog[open]") == 1;
    browser.click("#rows td:last-child button");
    eventually(is_open);
    assert!(browser.text("#command").starts_with("thoughtloom view 'my run.db' --result "));
    browser.enter_frame();
    eventually(|| browser.count(".thought") > 0);
    assert!(browser.text("#question").ends_with(MARKUP) && browser.count("#answer.bad") == 1);
    assert_eq!(browser.text("#mark"), "Marked wrong. The right answer is: 4");
    browser.screenshot("report-trace");
    browser.click("#question");
    browser.press(&[ESCAPE]);
    browser.leave_frame();
    eventually(|| !is_open() && browser.eval("location.hash.includes('trace')") == false);

    browser.click("#rows button");
    eventually(is_open);
    browser.back();
    eventually(|| !is_open());
    assert_eq!(
        (browser.eval("document.getElementById('find').value"), browser.count("#rows tr")),
        ("needle".into(), 1)
    );
    browser.back();
    eventually(|| browser.count("#rows tr") == 41);
    assert_eq!(browser.eval("document.getElementById('find').value"), "");

    browser.as_phone();
    browser.eval("document.querySelector('#rows tr').scrollIntoView({block: 'center'})");
    assert!(
        browser.is_in_view("#rows td:last-child b") && browser.eval("document.body.scrollWidth <= innerWidth") == true
    );
    browser.screenshot("report-phone");
    assert_eq!(browser.errors(), Vec::<Value>::new());
}
