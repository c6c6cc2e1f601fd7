//! Loading datasets from text.

#![allow(dead_code, reason = "each test file uses its own part")]

use thoughtloom_eval::{Dataset, Item, LoadOptions};
use thoughtloom_runner::Grade;

pub fn try_load(name: &str, text: impl AsRef<[u8]>, options: &LoadOptions) -> Result<Dataset, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    Dataset::load(&folder.path().join(name), options).map_err(|error| error.to_string())
}

#[track_caller]
pub fn load(text: impl AsRef<[u8]>) -> Dataset {
    try_load("data", text, &LoadOptions::default()).unwrap()
}

#[track_caller]
pub fn only(text: impl AsRef<[u8]>) -> Item {
    load(text).items.swap_remove(0)
}

/// Checks replies that are correct, wrong, and no answer.
#[track_caller]
pub fn check(item: &Item, correct: &[&str], wrong: &[&str], unparsed: &[&str]) {
    let groups = [(Grade::Correct, correct), (Grade::Wrong, wrong), (Grade::Unparsed, unparsed)];
    let marked =
        groups.iter().flat_map(|&(grade, replies)| replies.iter().map(move |reply| (reply, grade, item.mark(reply))));
    let misses: Vec<_> =
        marked.filter(|(_, grade, marks)| marks.grade != *grade).map(|miss| format!("{miss:?}")).collect();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}
