//! Majorities among answers that may be spelt differently.

use std::cmp::Reverse;

use serde_json::Value;
use thoughtloom_core::extract::final_answer;
use thoughtloom_core::{Answer, Thought, Worked, pattern};

use crate::rounds::{Done, Rounds};

pub(crate) type Ballot = Done<Worked>;

/// The ballots in groups that agree, the largest first. Of equal groups, the one that began earlier leads.
pub(crate) fn tally(ballots: &[Ballot]) -> Vec<Vec<&Ballot>> {
    let mut groups: Vec<(Value, Vec<&Ballot>)> = Vec::new();
    for ballot in ballots {
        let key = normalise(ballot.value.answer.as_json());
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, group)) => group.push(ballot),
            None => groups.push((key, vec![ballot])),
        }
    }
    groups.sort_by_key(|(_, group)| Reverse(group.len()));
    groups.into_iter().map(|(_, group)| group).collect()
}

/// The leading answer.
pub(crate) fn leader(ballots: &[Ballot]) -> Option<Answer> {
    Some(tally(ballots).first()?[0].value.answer.clone())
}

/// Ends a run with the majority's answer, in a thought that builds on those who gave it.
pub(crate) fn decide(rounds: Rounds<'_>, ballots: &[Ballot]) -> Result<Answer, thoughtloom_core::Failure> {
    let groups = tally(ballots);
    let Some(winners) = groups.first() else { return Err(rounds.failure()) };
    let thought = Thought::new("Majority")
        .content(format!("{} of {} answers agree.", winners.len(), ballots.len()))
        .parents(winners.iter().map(|ballot| ballot.place));
    Ok(rounds.conclude(thought, winners[0].value.answer.clone()))
}

/// Removes what does not change an answer's meaning. Signs and operators stay, so that -5 is not 5.
fn normalise(answer: &Value) -> Value {
    match answer {
        Value::String(text) => normalise_text(text).into(),
        Value::Number(number) => normalise_text(&number.to_string()).into(),
        Value::Array(items) => items.iter().map(normalise).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), normalise(field))).collect(),
        other => other.clone(),
    }
}

fn normalise_text(text: &str) -> String {
    let spelled = final_answer(text).text;
    let text = spelled.to_lowercase();
    let mut words: Vec<_> =
        text.trim_matches(|c: char| c.is_whitespace() || "\"'“”!".contains(c)).split_whitespace().collect();
    // `A` is also a name, an option and a key, so it is an article only in lower case and before a word.
    if pattern!(r#"\A[\s"'“]*(?:(?i:the|an)|a)\s+\p{L}{3}"#).is_match(&spelled) {
        words.remove(0);
    }
    let joined = words.concat();
    let bare = joined.trim_end_matches('.');
    let letter = bare.strip_prefix('(').unwrap_or(bare).strip_suffix(')').filter(|letter| letter.len() == 1);
    let is_grouped = bare.split('.').take(1).flat_map(|whole| whole.split(',').skip(1)).all(|group| group.len() == 3);
    let number =
        Some(bare.replace(',', "")).filter(|digits| is_grouped && words.len() == 1 && digits.parse::<f64>().is_ok());
    match (letter, number) {
        (Some(letter), _) => letter.into(),
        (_, Some(number)) if number.contains('.') && !number.contains('e') => {
            number.trim_end_matches('0').trim_end_matches('.').into()
        }
        (_, Some(number)) => number,
        // Spaces matter only between digits.
        _ if words
            .windows(2)
            .any(|pair| pair[0].ends_with(char::is_numeric) && pair[1].starts_with(char::is_numeric)) =>
        {
            words.join(" ").trim_end_matches('.').into()
        }
        _ => bare.into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn spellings_of_one_answer_agree_and_different_answers_do_not() {
        let groups = [
            json!(["1200", "1,200.", "**1200.00**", "The answer is $\\boxed{1200}$.", 1200.0]),
            json!(["-1200"]),
            json!(["12 00"]),
            json!(["1,2"]),
            json!(["12"]),
            json!(["B", "(B)", "b)", "B."]),
            json!(["The Nile", "\"nile\""]),
            json!(["A B C"]),
            json!(["a b"]),
            json!(["B C"]),
            json!(["A -> B", "A->B"]),
            json!(["A minor"]),
            json!(["minor", "a minor"]),
            json!(["(1 + 2) * 8", "(1+2)*8"]),
            json!(["1 + 2 * 8"]),
            json!([{"a": 1, "b": "X"}, {"b": "x", "a": 1.0}]),
        ];
        let keys: Vec<Vec<_>> =
            groups.iter().map(|group| group.as_array().unwrap().iter().map(normalise).collect()).collect();
        for (at, group) in keys.iter().enumerate() {
            assert!(group.iter().all(|key| *key == group[0]), "{group:?}");
            assert!(keys[..at].iter().all(|other| other[0] != group[0]), "{group:?}");
        }
    }
}
