//! Finding what was asked for in what a model wrote.

use serde_json::Value;
use thoughtloom_answers::without_thinking;

use crate::{Finish, Reply, pattern};

/// Why a reply was of no use. The texts are shown to the model when it is asked again.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum UnusableReply {
    #[error("it was cut off before its end")]
    Cut,
    #[error("it was empty")]
    Empty,
    #[error("it held no JSON object")]
    Prose,
    #[error("{0}")]
    Misfit(String),
}

/// The reply as whole, non-empty text.
pub(crate) fn text(reply: &Reply) -> Result<&str, UnusableReply> {
    match (reply.finish, without_thinking(&reply.text)) {
        (Finish::Length, _) => Err(UnusableReply::Cut),
        (Finish::Discarded, _) | (_, "") => Err(UnusableReply::Empty),
        (_, text) => Ok(text),
    }
}

/// Whether the reply ran out of room before it had done anything but think.
pub(crate) fn is_unfinished_thinking(reply: &Reply) -> bool {
    reply.finish == Finish::Length && without_thinking(&reply.text).is_empty()
}

/// The last JSON object in the reply that `accept` takes; earlier ones are usually drafts or examples.
pub(crate) fn json<T>(reply: &Reply, accept: impl Fn(&Value) -> Result<T, String>) -> Result<T, UnusableReply> {
    if reply.finish == Finish::Discarded {
        return Err(UnusableReply::Misfit("it did not follow the schema".into()));
    }
    let content = without_thinking(&reply.text);
    // An object that the model went on from, and was then cut off, is a draft.
    if reply.finish == Finish::Length && !content.trim_end_matches('`').trim_end().ends_with('}') {
        return Err(UnusableReply::Cut);
    }
    let mut misfit = None;
    for object in objects(content)?.iter().rev() {
        match accept(object) {
            Ok(value) => return Ok(value),
            Err(problem) => misfit = misfit.or(Some(problem)),
        }
    }
    text(reply)?;
    Err(misfit.map_or(UnusableReply::Prose, UnusableReply::Misfit))
}

/// The outermost JSON objects in the text, in order. Each byte is visited a bounded number of times.
fn objects(mut text: &str) -> Result<Vec<Value>, UnusableReply> {
    let mut found = Vec::new();
    let mut broken = None;
    while let Some(start) = text.find('{') {
        text = &text[start..];
        if !text[1..].trim_start().starts_with(['"', '}']) {
            text = &text[1..];
            continue;
        }
        let (object, rest) = mended_object(text).ok_or(UnusableReply::Cut)?;
        // If the last object is broken, an earlier one must not stand in for it.
        broken = serde_json::from_str(&object).map(|object| found.push(object)).err();
        text = rest;
    }
    broken.map_or(Ok(found), |error| Err(UnusableReply::Misfit(format!("its JSON was malformed: {error}"))))
}

/// Splits the object that starts `text` from what follows it, or gives `None` if it never closes.
///
/// It mends the slips that leave the meaning clear: line breaks in strings, LaTeX with single backslashes, and trailing
/// commas. An integer too long for 64 bits becomes a string, since it would otherwise be rounded.
fn mended_object(text: &str) -> Option<(String, &str)> {
    let mut object = String::new();
    let mut depth = 0_usize;
    let mut in_string = false;
    let mut has_bare_latex = false;
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' if in_string => {
                object.push('\\');
                let escaped = chars.next_if(|&(at, _)| starts_with_escape(&text[at..], has_bare_latex));
                object.push(escaped.map_or('\\', |(_, c)| c));
                continue;
            }
            ..' ' if in_string => {
                object.push_str(&format!("\\u{:04x}", u32::from(c)));
                continue;
            }
            '-' | '0'..='9' if !in_string => {
                let length = text[at..].find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c))?;
                let number = &text[at..at + length];
                let is_too_long = !number.contains(['.', 'e', 'E'])
                    && number.parse::<i64>().is_err()
                    && number.parse::<u64>().is_err();
                object += &if is_too_long { format!("\"{number}\"") } else { number.into() };
                chars.by_ref().take(length - 1).for_each(drop);
                continue;
            }
            '"' => {
                in_string = !in_string;
                has_bare_latex = in_string && shows_bare_latex(&text[at + 1..]);
            }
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

/// Whether the string that `text` is inside has LaTeX with single backslashes, and not only what could be escapes.
fn shows_bare_latex(text: &str) -> bool {
    let string = pattern!(r#"(?s)\A(?:[^"\\]|\\.)*"#).find(text).map_or("", |string| string.as_str());
    let mut backslashes = pattern!(r"(?s)\\.").find_iter(string);
    backslashes.any(|backslash| !starts_with_escape(&text[backslash.start() + 1..], false))
        || pattern!(r"\$[^$\\]{0,30}\\(?:to|top|tan|tau|nu|ne|neg|not)[^a-z$][^$]{0,30}\$(?:\W|\z)|\$\\(?:tau|nu)\$")
            .is_match(string)
}

fn starts_with_escape(after_backslash: &str, is_among_latex: bool) -> bool {
    /// LaTeX commands that start like a tab or a line break. Nobody means a backspace or a form feed before a letter.
    const COMMANDS: &str =
        "times textbf textit theta tfrac tilde triangle nabla notin right rightarrow rho rm rangle rceil rfloor";
    /// These are as likely to be an escape before a word, as in code that is indented with tabs.
    const DOUBTFUL: &str = "text tan tanh tau to top neq neg ne ni not nu";
    let word = after_backslash.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let is_among = |commands: &str| commands.split(' ').any(|command| command == word);
    let is_command =
        is_among(COMMANDS) || after_backslash.starts_with("text{") || (is_among_latex && is_among(DOUBTFUL));
    match after_backslash.as_bytes() {
        [b'b' | b'f', ..] => word.len() == 1,
        [b't' | b'n' | b'r', ..] => !is_command,
        [b'u', digits @ ..] => digits.first_chunk::<4>().is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
        [first, ..] => b"\"\\/".contains(first),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<String, UnusableReply> {
        json(&Reply::new(text), |object| Ok(object["answer"].as_str().ok_or("no answer")?.to_owned()))
    }

    #[track_caller]
    fn check(text: &str, expected: Result<&str, UnusableReply>) {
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
        check(r#"<think>maybe {"answer": "5"}</think>"#, Err(UnusableReply::Empty));
        check(r#"<think>maybe {"answer": "5"}"#, Err(UnusableReply::Empty));
        check(r#"{"answer": "use </think> to end"}"#, Ok("use </think> to end"));
    }

    #[test]
    fn never_takes_a_piece_of_a_cut_or_broken_object() {
        check(r#"{"steps": [{"answer": "5"}], "answer": "4"#, Err(UnusableReply::Cut));
        check(r#"{"answer": "draft"} so {"answer": "4"#, Err(UnusableReply::Cut));
        assert!(matches!(read(r#"{"steps" [{"answer": "5"}]}"#), Err(UnusableReply::Misfit(_))));
    }

    #[test]
    fn mends_slips_that_leave_the_meaning_clear() {
        check("{\"answer\": \"a\nb\",\n}", Ok("a\nb"));
        check(r#"{"answer": "\(x\) \underline \u00e9 \\"}"#, Ok(r"\(x\) \underline é \"));
    }

    #[test]
    fn latex_and_long_integers_lose_nothing() {
        let latex = r"\frac{1}{2} \times \beta \neq \boxed{\rho}";
        check(&format!(r#"{{"answer": "{latex}\nnext\tone"}}"#), Ok(&format!("{latex}\nnext\tone")));
        check(r#"{"count": -1.5e3, "answer": 15511210043330985984000000}"#, Ok("15511210043330985984000000"));
    }

    #[test]
    fn an_escape_is_latex_only_among_latex() {
        let code = "for {\n\top := next()\n\to.Run(op)\n}\neg\not";
        for valid in [code, "echo $b\nu=1\n\ttext=$c", "price $5\not $6"] {
            check(&json!({"answer": valid}).to_string(), Ok(valid));
        }
        for latex in [r"$\nu$", r"\rm kg", r"\alpha \to \nu", r"$x \to 0$"] {
            check(&format!(r#"{{"answer": "{latex}"}}"#), Ok(latex));
        }
    }

    #[test]
    fn never_takes_a_draft_for_a_later_reply_that_failed() {
        check("Sure.\n<think>maybe {\"answer\": \"5\"} or not", Err(UnusableReply::Empty));
        assert!(matches!(read(r#"Like {"answer": "5"}. Mine: {"answer" "4"}"#), Err(UnusableReply::Misfit(_))));
        let cut = Reply { finish: Finish::Length, ..Reply::new(r#"{"answer": "5"} wait, that is wrong"#) };
        assert_eq!(json(&cut, |_| Ok(())), Err(UnusableReply::Cut));
    }

    #[test]
    fn tells_prose_from_a_wrong_object() {
        check("It is four.", Err(UnusableReply::Prose));
        check(r#"{"result": 4}"#, Err(UnusableReply::Misfit("no answer".into())));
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
