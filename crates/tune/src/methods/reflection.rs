//! What GEPA shows the proposer of a prompt's work, and reading the new prompt from its reply.

use crate::designer::{feedback, shortened};
use crate::evaluator::{Example, Exchange, Rollout};

const OPENING: &str = "You improve the instructions of an assistant, from feedback on its work.";

/// Unless it is told that the feedback is right, a small model writes rules that defend the wrong replies.
const REWRITE: &str = "The feedback is right, however odd it seems. Find the rules behind the right answers: what broad kind \
    of case gets which answer, or which method? Write them as new instructions for the assistant, a short line for each, such \
    as \"If it is about …, then …\". Join rules that end alike into one. Keep each current rule that the feedback does not \
    contradict. Reply with the new instructions alone, as plain sentences in one ```text block.";

/// How a request for a schema's form starts. A small proposer that is shown one obeys it, and writes its rules in JSON.
const FORM_REQUEST: &str = "Reply with one JSON object";

const CALLS_SHOWN_FOR_AN_ITEM: usize = 2;

/// Room for what frames an answer in a reply, such as `Final answer:` or a JSON key.
const FRAMING_BYTES: usize = 24;

/// Asks for an agent's `current` prompt to be rewritten, in view of these cases.
pub(super) fn reflection(agent: &str, current: &str, mut cases: Vec<(&Example, &Rollout)>) -> String {
    let mut text = match current {
        "" => format!("{OPENING} It has no instructions of yours yet.\n"),
        _ => format!("{OPENING} Its current instructions are:\n```\n{current}\n```\n"),
    };
    // Side by side, cases with the same answer show what they have in common.
    cases.sort_by_key(|(example, _)| &example.reference);
    let calls: Vec<_> = cases.iter().flat_map(|(_, rollout)| calls_of(agent, rollout)).collect();
    let is_standing = |part: &String| calls.len() > 1 && calls.iter().all(|call| call.prompt.contains(part));
    let paragraphs = |call: &Exchange, standing: bool| {
        let parts = call.prompt.iter().filter(|part| *part != current && !part.starts_with(FORM_REQUEST));
        let parts: Vec<_> = parts.filter(|part| is_standing(part) == standing).map(String::as_str).collect();
        shortened(&parts.join("\n"), 2000)
    };
    if let Some(standing) = calls.first().map(|call| paragraphs(call, true)).filter(|words| !words.is_empty()) {
        text += &format!("In every case it was also told: {standing}\n");
    }
    for (number, &(example, rollout)) in (1..).zip(&cases) {
        text += &format!("\nCase {number}\n");
        for call in calls_of(agent, rollout) {
            text += &format!("It was asked: {}\n", paragraphs(call, false));
            if !is_bare_guess(example, rollout) {
                text += &format!("It replied: {}\n", shortened(&call.reply, 800));
            }
        }
        if rollout.exchanges.iter().any(|exchange| exchange.agent != agent) {
            let answer = shortened(rollout.answer.as_deref().unwrap_or("none"), 400);
            text += &format!("After other steps, the final answer was: {answer}\n");
        }
        text += &format!("Feedback: {}\n", feedback(rollout, example));
    }
    format!("{text}\n{REWRITE}")
}

fn calls_of<'r>(agent: &str, rollout: &'r Rollout) -> impl Iterator<Item = &'r Exchange> {
    rollout.exchanges.iter().filter(move |call| call.agent == agent).take(CALLS_SHOWN_FOR_AN_ITEM)
}

/// Whether a reply has no reasoning, and its feedback is whole without it. Shown wrong labels beside the right ones, the
/// default model wrote rules for the wrong ones in most of its tries.
fn is_bare_guess(example: &Example, rollout: &Rollout) -> bool {
    let ([call], Some(answer)) = (&rollout.exchanges[..], &rollout.answer) else { return false };
    let is_whole_mark = rollout.score == 0.0 || rollout.score == 1.0;
    let is_plainly_marked = is_whole_mark && rollout.feedback.is_none() && !example.reference.is_empty();
    is_plainly_marked && call.reply.len() <= answer.len() + FRAMING_BYTES
}

/// What is between the first fence and the last, since instructions may hold blocks of their own. With no fence it is all.
pub(super) fn instructions_in(reply: &str) -> &str {
    let Some((before, rest)) = reply.split_once("```") else { return reply.trim() };
    let inside = match rest.rsplit_once("```") {
        Some((inside, _)) => inside,
        None if rest.trim().is_empty() => before,
        None => rest,
    };
    let is_language = |word: &str| word.trim_end().chars().all(|c| c.is_ascii_alphanumeric());
    inside.split_once('\n').filter(|(first, _)| is_language(first)).map_or(inside, |(_, content)| content).trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_shown_if_it_reasons_or_the_feedback_needs_it() {
        let shows = |reply: &str, reference: &str, feedback: Option<&str>| {
            let exchanges =
                vec![Exchange { agent: "answer".into(), prompt: vec!["Which?".into()], reply: reply.into() }];
            let (answer, feedback) = (Some("red".into()), feedback.map(String::from));
            let example = Example { question: "Which?".into(), reference: reference.into() };
            let rollout = Rollout { answer, feedback, exchanges, ..Rollout::default() };
            reflection("answer", "", vec![(&example, &rollout)]).contains(reply)
        };
        assert!(!shows("Final answer: red", "blue", None));
        assert!(shows("It is late, and late is red.\nFinal answer: red", "blue", None));
        assert!(shows("Final answer: red", "", None) && shows("Final answer: red", "blue", Some("Too short.")));
    }

    #[test]
    fn instructions_are_found_however_they_are_fenced() {
        for reply in [
            "Be brief.",
            "Here:\n```text\nBe brief.\n```\nDone.",
            "```\nBe brief.",
            "Be brief.\n```",
            "```Be brief.```",
        ] {
            assert_eq!(instructions_in(reply), "Be brief.", "{reply:?}");
        }
        assert_eq!(instructions_in("```\nWrite:\n```py\n1\n```\n```"), "Write:\n```py\n1\n```");
    }
}
