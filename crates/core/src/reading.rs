//! Finding what was asked for in what a model wrote.

use serde_json::Value;

use crate::{Finish, Reply};

/// Why a reply was of no use. The texts are shown to the model when it is asked again.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Misread {
    #[error("it was cut off before its end")]
    Cut,
    #[error("it was empty")]
    Empty,
    #[error("it held no JSON object")]
    Prose,
    #[error("{0}")]
    Misfit(String),
}

/// The reply without any thinking written into it.
pub(crate) fn content(text: &str) -> &str {
    let text = text.trim();
    // In a reply that starts as JSON, the tags can only be quoted.
    if text.starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
        return text;
    }
    for (open, close) in [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("[THINK]", "[/THINK]")] {
        match text.split_once(close) {
            // Some templates put the opening tag in the prompt, so it may be missing.
            Some((before, after)) if before.starts_with(open) || !before.contains(open) => return after.trim(),
            None if text.starts_with(open) => return "",
            _ => {}
        }
    }
    text
}

/// The reply as whole, non-empty text.
pub(crate) fn text(reply: &Reply) -> Result<&str, Misread> {
    match (reply.finish, content(&reply.text)) {
        (Finish::Length, _) => Err(Misread::Cut),
        (Finish::Discarded, _) | (_, "") => Err(Misread::Empty),
        (_, text) => Ok(text),
    }
}

/// The last JSON object in the reply that `accept` takes; earlier ones are usually drafts or examples.
pub(crate) fn json<T>(reply: &Reply, accept: impl Fn(&Value) -> Result<T, String>) -> Result<T, Misread> {
    if reply.finish == Finish::Discarded {
        return Err(Misread::Misfit("it did not follow the schema".into()));
    }
    let mut misfit = None;
    for object in objects(content(&reply.text))?.iter().rev() {
        match accept(object) {
            Ok(value) => return Ok(value),
            Err(problem) => misfit = misfit.or(Some(problem)),
        }
    }
    text(reply)?;
    Err(misfit.map_or(Misread::Prose, Misread::Misfit))
}

/// The outermost JSON objects in the text, in order. Each byte is visited a bounded number of times.
fn objects(mut text: &str) -> Result<Vec<Value>, Misread> {
    let mut found = Vec::new();
    let mut broken = None;
    while let Some(start) = text.find('{') {
        text = &text[start..];
        if !text[1..].trim_start().starts_with(['"', '}']) {
            text = &text[1..];
            continue;
        }
        let (object, rest) = mended_object(text).ok_or(Misread::Cut)?;
        match serde_json::from_str(&object) {
            Ok(object) => found.push(object),
            Err(error) => broken = Some(Misread::Misfit(format!("its JSON was malformed: {error}"))),
        }
        text = rest;
    }
    broken.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

/// Splits the object that starts `text` from what follows it, or gives `None` if it never closes.
///
/// It mends the three slips that leave the meaning clear: line breaks in strings, backslashes that escape nothing
/// (as in LaTeX), and trailing commas.
fn mended_object(text: &str) -> Option<(String, &str)> {
    let mut object = String::new();
    let (mut depth, mut in_string) = (0_usize, false);
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' if in_string => {
                object.push('\\');
                let escaped = chars.next_if(|&(at, _)| starts_with_escape(&text[at..]));
                object.push(escaped.map_or('\\', |(_, c)| c));
                continue;
            }
            ..' ' if in_string => {
                object.push_str(&format!("\\u{:04x}", u32::from(c)));
                continue;
            }
            '"' => in_string = !in_string,
            '{' | '[' if !in_string => depth += 1,
            '}' | ']' if !in_string => {
                depth -= 1;
                object.truncate(object.trim_end().trim_end_matches(',').len());
            }
            _ => {}
        }
        object.push(c);
        if depth == 0 {
            return Some((object, &text[at + 1..]));
        }
    }
    None
}

fn starts_with_escape(after_backslash: &str) -> bool {
    match after_backslash.as_bytes() {
        [b'u', digits @ ..] => digits.first_chunk::<4>().is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
        [first, ..] => b"\"\\/bfnrt".contains(first),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<String, Misread> {
        json(&Reply::new(text), |object| Ok(object["answer"].as_str().ok_or("no answer")?.to_owned()))
    }

    #[track_caller]
    fn check(text: &str, expected: Result<&str, Misread>) {
        assert_eq!(read(text), expected.map(String::from));
    }

    #[test]
    fn sees_through_fences_and_prose() {
        check("```json\n{\"answer\": \"4\"}\n```", Ok("4"));
        check("The set {1, 2} gives:\n{\"answer\": \"4\"}\nHope that helps :-}", Ok("4"));
        check(r#"Like {"answer": "draft"}, or rather {"answer": "4"}, and {"note": 1}"#, Ok("4"));
    }

    #[test]
    fn never_reads_thinking_as_the_reply() {
        check(r#"<think>maybe {"answer": "5"}</think>{"answer": "4"}"#, Ok("4"));
        check(r#"maybe {"answer": "5</think>{"answer": "4"}"#, Ok("4"));
        check(r#"<think>maybe {"answer": "5"}</think>"#, Err(Misread::Empty));
        check(r#"<think>maybe {"answer": "5"}"#, Err(Misread::Empty));
        check(r#"{"answer": "use </think> to end"}"#, Ok("use </think> to end"));
    }

    #[test]
    fn never_takes_a_piece_of_a_cut_or_broken_object() {
        check(r#"{"steps": [{"answer": "5"}], "answer": "4"#, Err(Misread::Cut));
        check(r#"{"answer": "draft"} so {"answer": "4"#, Err(Misread::Cut));
        assert!(matches!(read(r#"{"steps" [{"answer": "5"}]}"#), Err(Misread::Misfit(_))));
    }

    #[test]
    fn mends_slips_that_leave_the_meaning_clear() {
        check("{\"answer\": \"a\nb\",\n}", Ok("a\nb"));
        check(r#"{"answer": "\(x\) \underline \u00e9 \\"}"#, Ok(r"\(x\) \underline é \"));
    }

    #[test]
    fn tells_prose_from_a_wrong_object() {
        check("It is four.", Err(Misread::Prose));
        check(r#"{"result": 4}"#, Err(Misread::Misfit("no answer".into())));
    }

    proptest! {
        #![proptest_config(thoughtloom_testkit::seeded(512))]

        #[test]
        fn any_answer_survives_a_fence(answer in r#"(\PC|[\\"{}\[\],\n]){0,30}"#) {
            prop_assert_eq!(read(&format!("Here:\n```json\n{:#}\n```", json!({"answer": answer}))), Ok(answer));
        }

        #[test]
        fn whatever_is_found_is_an_object(text in r#"([{}\[\]",:\\ué1 \n]|"a"){0,40}"#) {
            prop_assert!(objects(&text).unwrap_or_default().iter().all(Value::is_object));
        }
    }
}
