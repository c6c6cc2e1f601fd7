//! The page, in headless Chromium. Set `SCREENSHOTS` to a folder to keep pictures of it.

mod common;

use common::{MARKUP, trace};
use thoughtloom_core::Trace;
use thoughtloom_strategies::Agot;
use thoughtloom_testkit::{Browser, Script};

const TAB: char = '\u{e004}';
const ENTER: char = '\u{e007}';
const ESCAPE: char = '\u{e00c}';
const RIGHT: char = '\u{e014}';
const DOWN: char = '\u{e015}';

fn open(script: Script) -> (Browser, Trace) {
    let (browser, trace) = (Browser::start(), trace(script, &Agot::default()));
    browser.open(&thoughtloom_view::html(&trace));
    (browser, trace)
}

fn thought(label: &str, part: &str) -> String {
    format!("[data-thought='{label}'] > {part}")
}

fn visible_thoughts(browser: &Browser) -> serde_json::Value {
    browser.eval("[...document.querySelectorAll('.face')].filter((face) => face.offsetParent).length")
}

#[test]
#[ignore = "needs Chromium"]
fn nested_graphs_open_in_place_and_a_click_shows_a_thought() {
    let (browser, trace) = open(Script::COMPLEX);
    assert_eq!((visible_thoughts(&browser), browser.count(".bar")), (10.into(), 140));
    browser.screenshot("closed");

    browser.click(&thought("2.1", ".toggle"));
    assert_eq!(visible_thoughts(&browser), 20);
    browser.click(&thought("2.1/2.3", ".face"));
    browser.click("#details summary");
    let node = trace.nodes.iter().find(|node| node.id.to_string() == "2.1/2.3").unwrap();
    for shown in [&node.content, node.answer.as_ref().unwrap(), "Answer just that", "1 call, ", "cost unknown"] {
        assert!(browser.text("#details").contains(shown), "{shown}");
    }
    browser.screenshot("one-open");
    assert_eq!(browser.errors(), Vec::<serde_json::Value>::new());
}

#[test]
#[ignore = "needs Chromium"]
fn at_140_calls_every_thought_is_legible_and_the_path_is_marked() {
    let (browser, _) = open(Script::COMPLEX);
    browser.click("#open-all");
    assert_eq!(visible_thoughts(&browser), 100);
    let faults = browser.eval(
        "((boxes) => boxes.filter((a) => a.width < 80 || boxes.some((b) =>
            a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length
        )([...document.querySelectorAll('.face')].map((face) => face.getBoundingClientRect()))",
    );
    assert_eq!(faults, 0);
    // The script builds every later thought on 1.1 and 1.3, so each graph's path has three thoughts.
    assert_eq!(browser.count(".thought.on-path"), 3 + 2 * 3);
    browser.screenshot("all-open");
    assert_eq!(browser.count(".edges path"), 10 * 7 * 2);
}

#[test]
#[ignore = "needs Chromium"]
fn a_bar_of_the_timeline_opens_its_call() {
    let (browser, _) = open(Script::COMPLEX);
    browser.click(".bar[title^='evaluate 3.2/1.1']");
    assert_eq!(visible_thoughts(&browser), 20);
    assert!(browser.text("#details h2").starts_with("3.2/1.1") && browser.count("#details details[open]") == 1);
}

#[test]
#[ignore = "needs Chromium"]
fn the_keyboard_reaches_and_opens_thoughts() {
    let (browser, _) = open(Script::COMPLEX);
    let focused = || browser.eval("document.activeElement.parentElement?.dataset.thought");
    assert!((0..12).any(|_| {
        browser.press(&[TAB]);
        focused() == "1.1"
    }));
    browser.press(&[RIGHT, ENTER]);
    assert!(browser.text("#details h2").starts_with("1.2 "));
    browser.press(&[DOWN, ENTER, DOWN]);
    assert_eq!(focused(), "1.2/1.2");
    browser.press(&[ESCAPE]);
    assert_eq!(browser.text("#details h2"), "The run");
}

#[test]
#[ignore = "needs Chromium"]
fn it_follows_the_systems_colours_until_told_otherwise() {
    let (browser, _) = open(Script::SIMPLE);
    let background = || browser.eval("getComputedStyle(document.body).backgroundColor");
    browser.prefer("light");
    let light = background();
    browser.prefer("dark");
    assert_ne!(background(), light);
    browser.screenshot("dark");
    browser.click("#theme");
    assert_eq!(background(), light);
}

#[test]
#[ignore = "needs Chromium"]
fn markup_in_a_thought_stays_text() {
    let (browser, _) = open(Script { suffix: MARKUP, ..Script::SIMPLE });
    browser.click(&thought("2.1", ".face"));
    for place in ["#question", "#answer", "#details h2", "#details details:last-child pre", &thought("2.1", ".face")] {
        assert!(browser.text(place).contains("</script><img src=x"), "{place}");
    }
    browser.screenshot("markup");
    assert_eq!(
        (browser.count("img"), browser.eval("window.hacked"), browser.errors()),
        (0, serde_json::Value::Null, vec![])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_final_thought_and_a_chosen_ones_details_are_at_hand() {
    let (browser, trace) = open(Script::COMPLEX);
    assert!(browser.is_in_view(&thought("4.1", ".face")) && !browser.text("#details").contains(&trace.started_at));
    browser.click("#final");
    browser.press(&[TAB]);
    assert!(browser.text("#details h2").starts_with("4.1 ") && browser.eval("document.activeElement.id") == "details");

    browser.as_phone();
    browser.click(".dismiss");
    browser.click(&thought("1.1", ".face"));
    assert!(browser.is_in_view("#details h2") && browser.is_in_view(&thought("1.1", ".face")));
    browser.screenshot("phone");
}
