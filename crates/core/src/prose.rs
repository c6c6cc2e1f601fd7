//! Splitting a reply in prose into its reasoning and the answer that it ends with.

use regex::Match;
use thoughtloom_answers::StatedAnswer;

use crate::{Worked, pattern};

/// The reasoning and the answer, if the reply marks an answer.
///
/// All that follows the label is kept as it was written, since an answer may be a program or a letter.
pub(crate) fn split(reply: &str) -> Option<Worked> {
    let (reasoning, answer) = match last_label(reply) {
        Some(label) => {
            let (answer, explanation) = without_explanation(&reply[label.end()..]);
            ([&reply[..label.start()], explanation].concat(), undecorated(answer, label.as_str()))
        }
        None => (reply.into(), announced_at_end(reply)?),
    };
    Some(Worked::new(reasoning.trim(), answer)).filter(|worked| worked.answer != "".into())
}

/// The label that was asked for wins, so that a plain `Answer:` may be part of the answer, as in a quiz.
fn last_label(reply: &str) -> Option<Match<'_>> {
    let asked_for = pattern!(r"(?im)(?:^[ \t>#*_-]*|[*_]*\b)final answer[ \t*_]*(?:[:：][*_]*|\r?$)");
    let plain = pattern!(r"(?m)(?:^[ \t>#*_-]*(?i:answer)|[*_]*\bAnswer)[ \t*_]*[:：][*_]*|^#+ *Answer\r?$");
    let has_answer = |label: &Match<'_>| !reply[label.end()..].trim().is_empty();
    [asked_for, plain].into_iter().find_map(|label| label.find_iter(reply).filter(has_answer).last())
}

/// Splits off the paragraphs after a number, a yes or no, or an option. Any other line may start a longer answer.
fn without_explanation(answer: &str) -> (&str, &str) {
    let plain = pattern!(r"\A\s*\**(?:[-$]*\d[\d.,/]*%?|(?i:yes|no|true|false)|\([A-Z]\)[^\n]*)[.*]*[ \r]*\n\s*\n");
    let is_list = |rest: &str| pattern!(r"\A(?:\([A-Z]\)|[-$]*\d[\d.,/]*\s*(?:\n|\z))").is_match(rest);
    plain
        .find(answer)
        .map(|line| answer.split_at(line.end()))
        .filter(|(_, rest)| !is_list(rest))
        .unwrap_or((answer, ""))
}

/// The answer without emphasis or a box that goes round all of it.
fn undecorated(answer: &str, label: &str) -> String {
    let answer = answer.trim_start_matches([' ', '\t']).trim_start_matches(['\r', '\n']).trim_end();
    if answer.contains("\\boxed{") {
        return StatedAnswer::in_reply(answer).text;
    }
    let is_label_open = label.matches("**").count() == 1;
    let emphasised = if is_label_open { pattern!(r"\A([^*]+)\*\*\.?\z") } else { pattern!(r"\A\*\*([^*]+)\*\*\.?\z") };
    emphasised.captures(answer).map_or(answer, |found| found.extract::<1>().1[0].trim()).into()
}

/// An answer that the last paragraph boxes or announces. Earlier on, such words may be part of a longer answer.
fn announced_at_end(reply: &str) -> Option<String> {
    let found = StatedAnswer::in_reply(reply.rsplit("\n\n").next()?);
    found.is_marked.then(|| found.line().to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn answer(reply: &str) -> Option<String> {
        split(reply).map(|worked| worked.answer.to_string())
    }

    #[test]
    fn the_last_answer_is_found_however_it_is_dressed() {
        for reply in [
            "6 * 7 = 42\nFinal answer: 42",
            "Final answer: 41. No, wait.\n\n**Final Answer:** 42",
            "So it is 42.\n\n**Final answer: 42**",
            "### Final Answer\r\n\r\n**42**.",
            "Final answer: 42\n\nThat is 6 times 7.",
            "Six sevens make 42. Answer: 42",
            "**Final answer**: $\\boxed{42}$",
            "Multiply.\n\n\\[\n\\boxed{42}\n\\]",
            "Multiply.\n\nSo the answer is 42",
        ] {
            assert_eq!(answer(reply).as_deref(), Some("42"), "{reply:?}");
        }
    }

    #[test]
    fn a_long_answer_is_kept_whole() {
        for whole in
            ["```python\ndef f(*a, **b):\n    return 2**3\n```", "1. Why?\nAnswer: So.\n\n2. How?\nAnswer: Thus."]
        {
            assert_eq!(answer(&format!("Plan it.\nFinal answer:\n{whole}")).as_deref(), Some(whole));
        }
    }

    #[test]
    fn a_reply_that_marks_no_answer_has_none() {
        for reply in ["Hello!", "The answer is blowing in the wind.\n\nIt is a song.", "Let me see.\nFinal answer:"] {
            assert_eq!(answer(reply), None, "{reply:?}");
        }
    }

    proptest! {
        #![proptest_config(thoughtloom_testkit::seeded(256))]

        #[test]
        fn both_halves_come_back(reasoning in r"\w[\PC\n]{0,40}\w", answer in r"-?\w[\w ,./\n]{0,20}\w") {
            let worked = split(&format!("{reasoning}\n\nFinal answer: {answer}")).unwrap();
            prop_assert_eq!((worked.reasoning, worked.answer), (reasoning, answer.into()));
        }
    }
}
