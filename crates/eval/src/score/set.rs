//! Answers that list members in any order.

use serde_json::Value;
use thoughtloom_answers::{Reference, StatedAnswer, without_thinking};
use thoughtloom_core::pattern;

use super::result::Score;

/// Each member may be compared with every other, so a longer list is not read.
const MOST_MEMBERS: usize = 500;

/// The different members of a JSON array, or of a list that commas, semicolons or lines part.
pub(crate) fn members_of(text: &str) -> Vec<String> {
    let as_text = |member: &Value| member.as_str().map_or_else(|| member.to_string(), String::from);
    let mut members: Vec<String> = match serde_json::from_str(text) {
        Ok(Value::Array(members)) => members.iter().map(as_text).collect(),
        _ => {
            let text = text.trim().trim_end_matches('.').trim_matches(['{', '}', '[', ']']);
            // Where members are parted otherwise, a bare comma is that of `1,000`.
            let spaced = pattern!(r",\s+|[;|\n]");
            let separator = if spaced.is_match(text) { spaced } else { pattern!(",") };
            let plain = |member| pattern!(r"^\s*(?:[-*•]|\d+[.)]|and)\s+").replace(member, "");
            separator.split(text).map(|member| plain(member).trim().trim_matches(['"', '\'']).into()).collect()
        }
    };
    let mut seen = std::collections::HashSet::new();
    members.retain(|member| !member.is_empty() && seen.insert(member.to_lowercase()));
    members
}

/// Right if the members are the same. The metric `f1` gives credit for those that are.
pub(super) fn mark(reply: &str, right: &[String]) -> Option<Score> {
    let stated = StatedAnswer::in_reply(reply);
    let mut given = members_of(if stated.is_marked { &stated.text } else { without_thinking(reply) });
    if given.is_empty() || given.len() > MOST_MEMBERS {
        return None;
    }
    let is_same = |given: &str, right: &String| {
        given.eq_ignore_ascii_case(right) || Reference::new(right).mark("", given).is_some_and(|mark| mark.is_right)
    };
    // The last two may be joined by `and`, but so may the words of one.
    if let Some(last) =
        given.pop_if(|last| last.contains(" and ") && !right.iter().any(|right| right.contains(" and ")))
    {
        given.extend(last.split(" and ").map(String::from));
    }
    let mut unmatched = given.clone();
    let mut missing = Vec::new();
    for member in right {
        match unmatched.iter().position(|given| is_same(given, member)) {
            Some(at) => drop(unmatched.remove(at)),
            None => missing.push(member.clone()),
        }
    }
    let f1 = 2.0 * (right.len() - missing.len()) as f64 / (right.len() + given.len()) as f64;
    let mut score = Score::of(given.join(", "), f1 == 1.0).with_metric("f1", f1);
    let faults = [("missing", missing), ("extra", unmatched)].into_iter().filter(|(_, members)| !members.is_empty());
    score.feedback =
        faults.map(|(fault, members)| format!("{fault}: {}", members.join(", "))).reduce(|a, b| a + "; " + &b);
    Some(score)
}
