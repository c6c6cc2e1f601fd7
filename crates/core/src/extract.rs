//! Finding the final answer in a reply that was written for people. Votes and scorers both start from it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::answer::json_in;
use crate::reading;

/// A regular expression that is compiled once.
#[macro_export]
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*PATTERN
    }};
}

const MOST_THINKING_BLOCKS: usize = 4;

/// Commands that stand for a plain character, or for nothing.
const LATEX: [(&str, &str); 16] = [
    ("\\times", "×"),
    ("\\cdot", "×"),
    ("\\div", "÷"),
    ("\\rightarrow", "→"),
    ("\\left", ""),
    ("\\right", ""),
    ("\\(", ""),
    ("\\)", ""),
    ("\\[", ""),
    ("\\]", ""),
    ("\\,", ""),
    ("\\!", ""),
    ("\\ ", " "),
    ("\\%", "%"),
    ("\\$", "$"),
    ("{,}", ","),
];

/// Words that announce an answer. A colon needs `answer` to open its line, or to be called final.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let spoken = r"\banswer(?: to (?:the|this|your) question)? (?:is|would be|should be|must be)\b:?";
    let labelled = r"(?:^|[.!] |\b(?:final|correct|my|the) )[ \t]*answer[ \t]*(?:[:=：]|$)";
    Regex::new(&format!("(?im){spoken}|{labelled}")).expect("the pattern is valid")
});

/// What a reply ends on, without thinking, Markdown or LaTeX.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Final {
    /// All that follows the last announcement of an answer, or else the whole reply.
    pub text: String,
    /// Whether the reply announced it, so that the answer is at the start of the text and not at its end.
    pub is_marked: bool,
    /// The whole reply.
    pub whole: String,
    /// The one phrase that is in bold, if there is just one.
    pub emphasised: Option<String>,
}

impl Final {
    /// The same reply, read as if it had announced nothing.
    #[must_use]
    pub fn unmarked(&self) -> Self {
        Self { text: self.whole.clone(), is_marked: false, ..self.clone() }
    }

    /// The line that holds an answer of one line.
    pub fn line(&self) -> &str {
        let mut lines = self.text.lines().map(str::trim).filter(|line| !line.is_empty());
        if self.is_marked { lines.next() } else { lines.next_back() }.unwrap_or_default()
    }
}

/// Finds the final answer. It is the last that is tagged, boxed or announced, unless the reply then takes it back.
pub fn final_answer(reply: &str) -> Final {
    let mut text = without_thinking(reply).to_owned();
    let mut is_marked = false;
    if let Some(inner) = answer_field(&text).or_else(|| last_tagged(&text)) {
        // A field may hold a whole explanation, which then ends on its answer.
        (is_marked, text) = (!inner.trim().contains('\n') && inner.len() < 60, inner);
    }
    let closing_words = pattern!(r"(?i)\n\s*(?:let me know|i hope|hope th|feel free|done[.!])[^\n]*\s*\z");
    text.truncate(closing_words.find(&text).map_or(text.len(), |closing| closing.start()));
    let (whole, emphasised) = (unadorned(&text), only_bold(&text));
    let boxed = text.rfind("\\boxed{").and_then(|at| braced(&text[at + "\\boxed".len()..]));
    let plain = boxed.map_or_else(|| whole.clone(), |(_, after)| unadorned(after));
    let announced =
        MARKER.find_iter(&plain).map(|marker| plain[marker.end()..].trim()).filter(|rest| is_assertion(rest)).last();
    let retraction = pattern!(
        r"(?i)\b(?:i (?:made|see|found) (?:a|an|my) (?:mistake|error)|(?:that|this)(?:'s| is| was) (?:wrong|not right)|i was wrong|wait,? no|correction|on second thought)\b"
    );
    let since_the_answer = announced.or(boxed.map(|_| plain.as_str())).unwrap_or_default();
    let numbered = || pattern!(r"(?m)^#### ([-$\d][\d.,]*)\s*\z").captures(&text).map(|found| found[1].to_owned());
    let (text, is_marked) = match retraction.find_iter(since_the_answer).last() {
        Some(retracted) => {
            (since_the_answer[retracted.end()..].trim_start_matches(['.', ',', ':', '!', ' ']).into(), false)
        }
        None => announced
            .map(String::from)
            .or_else(|| Some(unadorned(boxed?.0)))
            .or_else(numbered)
            .map_or((plain.clone(), is_marked), |text| (text, true)),
    };
    Final { text, is_marked, whole, emphasised }
}

/// Labels and headings in bold do not count.
fn only_bold(text: &str) -> Option<String> {
    let spans = pattern!(r"\*\*([^*\n]+)\*\*(:?)")
        .captures_iter(text)
        .filter(|span| !span[1].ends_with(':') && span[2].is_empty());
    let mut spans = spans.map(|span| unadorned(&span[1]));
    spans.next().filter(|first| spans.all(|other| other == *first))
}

/// `The answer is correct` says something about an answer, and gives none.
fn is_assertion(rest: &str) -> bool {
    let is_remark =
        pattern!(r"(?i)^(?:correct|consistent|verified|confirmed|based on|derived|obtained|found|supported)\b");
    !rest.trim_matches(['.', ' ']).is_empty() && !is_remark.is_match(rest)
}

/// A reply may think several times over.
fn without_thinking(reply: &str) -> &str {
    (0..MOST_THINKING_BLOCKS).fold(reply, |text, _| reading::content(text))
}

/// The `answer` of a reply that is one JSON object.
fn answer_field(text: &str) -> Option<String> {
    let Value::Object(fields) = json_in(text)? else { return None };
    Some(match fields.get("final_answer").or_else(|| fields.get("answer"))? {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    })
}

fn last_tagged(text: &str) -> Option<String> {
    Some(pattern!(r"(?is)<answer>(.*?)</answer>").captures_iter(text).last()?[1].to_owned())
}

/// Splits `{inside}after`, where braces may nest.
fn braced(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    let closes = |byte: u8| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    };
    let end = text.bytes().position(closes)?;
    Some((text.get(1..end)?, &text[end + 1..]))
}

/// The text without Markdown and LaTeX. Operators stay, so an expression keeps its meaning.
fn unadorned(text: &str) -> String {
    let mut text = text.to_owned();
    if text.contains(['\\', '{']) {
        text = LATEX.iter().fold(text, |text, (command, plain)| text.replace(command, plain));
        // From the inside out.
        for _ in 0..4 {
            text = pattern!(r"\\(?:text\w*|math\w*|boxed|mbox)\{([^{}]*)\}").replace_all(&text, "$1").into();
            text = pattern!(r"\\[dt]?frac\{([\d.]+)\}\{([\d.]+)\}").replace_all(&text, "($1/$2)").into();
            text = pattern!(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}").replace_all(&text, "(($1)/($2))").into();
        }
        text = pattern!(r"\\to\b").replace_all(&text, "→").into();
    }
    if text.contains(['*', '_', '`', '$', '#', '>']) {
        for (markup, plain) in [
            (pattern!(r"(?m)^[ \t]*(?:```\w*$|#{1,6} |> )"), ""),
            // Between two operands, stars are a power.
            (pattern!(r"([\d)]) ?\*\* ?([\d(])"), "$1^$2"),
            (pattern!(r"\*\*+|`|\$\$"), ""),
            (pattern!(r"(?m)(^|\s)(?:\*([^\s*][^*\n]*)\*|__?([^\s_][^_\n]*)__?)($|[\s.,!])"), "$1$2$3$4"),
            (pattern!(r"(?m)\$([^$\n]*)\$($|\D)"), "$1$2"),
        ] {
            text = markup.replace_all(&text, plain).into();
        }
    }
    text.trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(expected: &str, replies: &[&str]) {
        for reply in replies {
            assert_eq!(final_answer(reply).line().trim_end_matches('.'), expected, "{reply:?}");
        }
    }

    #[test]
    fn the_last_answer_counts_however_it_is_dressed() {
        check(
            "42",
            &[
                "42",
                "The answer is 7. Wait, no. The answer is **42**.\nHope that helps!",
                "**Final Answer:**\n\n$42$",
                "## Answer\n`42`",
                "So \\boxed{7} is wrong, and it is \\(\\boxed{\\text{42}}\\). The answer is correct.",
                "\\boxed{7}, or so I thought. Answer: *42*",
                "<answer>7</answer> <answer>\n42\n</answer> Done.",
                "<think>The answer is 7.</think>\n<think>Or 8.</think>\n42",
                "```json\n{\"reasoning\": \"the answer is 7\", \"answer\": 42}\n```",
                "6 * 7\n#### 42",
            ],
        );
    }

    #[test]
    fn thinking_that_never_ends_holds_no_answer() {
        check("", &["<think>The answer is 42", "{\"answer\": null}"]);
    }

    #[test]
    fn operators_and_money_are_not_markup() {
        check("2*3*4 and 2 * 3 * 4 and 2^3", &["2*3*4 and 2 * 3 * 4 and 2**3"]);
        check("$5 or $6 for a_b_c", &["$5 or $6 for a_b_c"]);
        check("((8)/(3 - (8/3))) × 1", &["$\\frac{8}{3 - \\frac{8}{3}} \\times 1$"]);
    }
}
