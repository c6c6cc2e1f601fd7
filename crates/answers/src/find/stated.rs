//! The answer that a reply ends on: the last that is tagged, boxed or announced, unless the reply then takes it back.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::sentences::{concludes, declines, split};
use super::thinking::without_thinking;
use crate::markup::{group, plain};
use crate::math::number_in_words;
use crate::{is_among, pattern};

/// A field or tag with more than this is an explanation that ends on its answer.
const LONGEST_BARE_FIELD: usize = 60;

/// Words that announce an answer. A colon needs `answer` to open its line, or to be called final.
static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let spoken = r"(?-u:\b)(?:answer(?: to (?:the|this|your) question)?|(?:correct|right|best) (?:option|choice)) (?:is|would be|should be|must be)(?-u:\b):?";
    let labelled = r"(?:^|[.!] |(?-u:\b)(?:final|correct|my|the) )[ \t]*answer[ \t]*(?:[:=：]|$)";
    let european = r"(?:antwort|antwoord|réponse|respuesta|resposta|risposta|ответ)(?: (?:final|correct)[ea]?)?(?: ?:| (?:ist|is|lautet|est|es|é|è)[ :])";
    let asian = r"(?:答案|答え|解答|정답|الإجابة|उत्तर)(?: ?[:：]|[是为為は은][:：]?| هي| है)";
    Regex::new(&format!("(?im){spoken}|{labelled}|{european}|{asian}")).expect("the pattern is valid")
});

/// What a reply ends on, without thinking, Markdown or LaTeX.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StatedAnswer {
    /// All that follows the last announcement of an answer, or else the whole reply.
    pub text: String,
    /// Whether the reply announced it, so that the answer is at the start of the text and not at its end.
    pub is_marked: bool,
    /// Whether it was in a box, where every sign is mathematics and none is punctuation.
    pub(crate) is_boxed: bool,
    whole: String,
    /// The one phrase that is in bold, if there is just one.
    pub(crate) emphasised: Option<String>,
}

impl StatedAnswer {
    /// Finds the answer of a reply.
    pub fn in_reply(reply: &str) -> Self {
        let reply = without_thinking(reply);
        let field = answer_field(reply).or_else(|| last_tagged(reply));
        let is_bare_field =
            field.as_ref().is_some_and(|field| !field.trim().contains('\n') && field.len() < LONGEST_BARE_FIELD);
        let reply = without_courtesies(field.as_deref().unwrap_or(reply));
        let whole = plain(reply);
        let (boxed, after_box) =
            last_boxes(reply).map_or((None, whole.clone()), |(boxed, after)| (Some(boxed), plain(after)));
        let announced = last_announced(&after_box, boxed.as_deref()).map(unbulleted);
        let announced = announced.as_deref();
        let since_the_answer = announced.or(boxed.as_ref().map(|_| &*after_box));
        let stated = |text: &str, is_marked, is_boxed| Self {
            text: text.into(),
            is_marked,
            is_boxed,
            whole: whole.clone(),
            emphasised: only_bold(reply),
        };
        if let Some(correction) = since_the_answer.and_then(after_retraction) {
            return stated(correction, false, false);
        }
        // GSM8K's solutions end in `#### 42`.
        let numbered = || Some(pattern!(r"(?m)^#### ([-$\d][\d.,]*)\s*\z").captures(reply)?.get(1)?.as_str());
        match (announced, &boxed) {
            (None, Some(boxed)) => stated(boxed, true, true),
            _ => announced
                .or_else(numbered)
                .or_else(|| opening_answer(&whole))
                .map_or_else(|| stated(&whole, is_bare_field, false), |text| stated(text, true, false)),
        }
    }

    /// The same reply, read as if it had announced nothing.
    #[must_use]
    pub fn unmarked(&self) -> Self {
        Self { text: self.whole.clone(), is_marked: false, is_boxed: false, ..self.clone() }
    }

    /// The line that holds an answer of one line.
    pub fn line(&self) -> &str {
        let mut lines = self.text.lines().map(str::trim).filter(|line| !line.is_empty());
        if self.is_marked { lines.next() } else { lines.next_back() }.unwrap_or_default()
    }

    /// The answer, if it is a few words: that line without any remark after it, or the words in bold.
    pub fn phrase(&self) -> Option<&str> {
        let line = self.line();
        let remark =
            pattern!(r"\. (?:It|This|That|He|She|They|I|Let|Note|Hope)\b").find(line).filter(|_| self.is_marked);
        let shortened = &line[..remark.map_or(line.len(), |remark| remark.start())];
        let is_answer = |bold: &&str| {
            if self.is_marked { shortened.contains(bold) } else { self.text.contains(bold) && !declines(line) }
        };
        let phrase = self.emphasised.as_deref().filter(is_answer).unwrap_or(shortened);
        Some(phrase).filter(|phrase| !phrase.is_empty() && !declines(phrase))
    }

    /// Whether the reply says that it has no answer to give.
    pub fn declines(&self) -> bool {
        declines(self.line())
    }
}

/// The `answer` of a reply that is one JSON object.
fn answer_field(text: &str) -> Option<String> {
    let Ok(Value::Object(fields)) = serde_json::from_str(text.trim_start_matches("```json").trim_matches('`')) else {
        return None;
    };
    Some(match fields.get("final_answer").or_else(|| fields.get("answer"))? {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    })
}

fn last_tagged(text: &str) -> Option<String> {
    let (before_end, _) = text.rsplit_once("</answer>").or_else(|| text.rsplit_once("</ANSWER>"))?;
    pattern!(r"(?i)<answer>").find_iter(before_end).last().map(|tag| before_end[tag.end()..].into())
}

fn without_courtesies(text: &str) -> &str {
    let courtesy = pattern!(r"(?i)\A\s*(?:let me know|i hope|hope th|feel free|done[.!])");
    text.trim_end().rsplit_once('\n').filter(|(_, last)| courtesy.is_match(last)).map_or(text, |(rest, _)| rest)
}

/// What the last box holds, and the text after it. Boxes that are listed together are one answer.
fn last_boxes(text: &str) -> Option<(String, &str)> {
    let openings: Vec<_> = pattern!(r"\\(?:boxed|fbox) *").find_iter(text).collect();
    let (last, earlier) = openings.split_last()?;
    let (inside, after) = group(&text[last.end()..])?;
    let mut items = vec![plain(inside)];
    let mut start = last.start();
    let mut joint = ", ";
    for opening in earlier.iter().rev() {
        let link = pattern!(r"\A[\s$\\()\[\]]*(?:,|;|,? ?and|,? ?(or))[\s$\\()\[\]]*(?:\w ?= ?)?[\s$\\(]*\z");
        let listed =
            group(&text[opening.end()..start]).and_then(|(inside, between)| Some((inside, link.captures(between)?)));
        let Some((inside, link)) = listed else { break };
        joint = if link.get(1).is_some() { " or " } else { joint };
        items.push(plain(inside));
        start = opening.start();
    }
    items.dedup();
    items.reverse();
    Some((items.join(joint).split_whitespace().collect::<Vec<_>>().join(" "), after))
}

/// All that follows the last announcement that gives an answer. `boxed` is an answer that came before the text.
fn last_announced<'t>(text: &'t str, boxed: Option<&str>) -> Option<&'t str> {
    // `The answer is correct` and `a common wrong answer is 7` speak of an answer, and give none.
    let gives_none = pattern!(
        r"(?i)\A\s*(?:(?:correct|consistent|verified|confirmed|based on|derived|obtained|found|supported)(?-u:\b)|[.\s]*\z)"
    );
    let is_another = pattern!(r"(?i)\b(?:wrong|incorrect|tempting|naive|previous|earlier) \z");
    let mut last = None;
    for found in ANNOUNCEMENT.find_iter(text) {
        let before = &text[text.floor_char_boundary(found.start().saturating_sub(12))..found.start()];
        let rest = &text[found.end()..];
        let is_spoken = !found.as_str().ends_with([':', '=']);
        let is_remark = is_spoken && last.or(boxed).is_some_and(|earlier| describes(rest, earlier));
        if !is_remark && !gives_none.is_match(rest) && !is_another.is_match(before) {
            // `The answer is 42!` is no factorial.
            last = Some(if is_spoken { rest.trim_end_matches('!') } else { rest });
        }
    }
    last
}

/// Whether the words after `answer is` describe an earlier answer, as `rounded to 2 places` does, and give no new one.
fn describes(words: &str, earlier: &str) -> bool {
    let Some(found) = pattern!(r"\A\s*(\p{Ll}{2,}|a )").captures(words) else { return false };
    let first = found[1].trim();
    let leads_to_value = "the not yes no true false none option choice actually really indeed therefore thus then now \
        still simply just instead exactly approximately about around roughly equal negative minus pi sqrt sin cos tan ln log";
    let is_value = is_among(first, leads_to_value) || (first != "a" && number_in_words(&[first]).is_some());
    !is_value && !earlier.trim_start().starts_with(char::is_lowercase)
}

/// A list that starts on the line below its label, as one line. Its dashes are no minus signs.
fn unbulleted(text: &str) -> String {
    let Some(list) = pattern!(r"\A[ \t\r]*\n\s*(?:[-*•] +.+(?:\n|\z))+").find(text) else {
        return text.trim().into();
    };
    let items: Vec<_> = list.as_str().trim().lines().filter_map(|line| Some(line.split_once(' ')?.1.trim())).collect();
    format!("{}\n{}", items.join(", "), &text[list.end()..]).trim().into()
}

/// A reply whose first line is a number or an option alone, unless that starts a list or a later sentence concludes.
fn opening_answer(text: &str) -> Option<&str> {
    let (first, rest) = text.split_once('\n')?;
    let is_number = |line: &str| pattern!(r"\A\s*[-$€£]?\d(?:[\d.,/]*\d)?%?[ \r]*(?:\n|\z)").is_match(line);
    let is_option = pattern!(r"\A\(?[B-Z]\)[^:]{0,60}\z").is_match(first)
        || (pattern!(r"\A\(?A\)[^:]{0,60}\z").is_match(first) && !pattern!(r"\A\s*\(?B\)").is_match(rest));
    let goes_on_to_calculate = pattern!(r"\A\s*[-+×*/=]\s*[\d$]").is_match(rest);
    let is_answer = is_option || (is_number(first) && !is_number(rest) && !goes_on_to_calculate);
    (is_answer && !split(rest).any(concludes) && after_retraction(rest).is_none()).then_some(text)
}

fn after_retraction(text: &str) -> Option<&str> {
    let retraction = pattern!(
        r"(?i)\b(?:i (?:made|see|found) (?:a|an|my) (?:mistake|error)|(?:that|this)(?:'s| is| was) (?:wrong|not right)|i was wrong|wait,? no|on second thought|(?-i:Correction))\b|\bcorrection:"
    );
    retraction.find_iter(text).last().map(|found| text[found.end()..].trim_start_matches(['.', ',', ':', '!', ' ']))
}

/// Labels and headings in bold do not count.
fn only_bold(text: &str) -> Option<String> {
    let spans = pattern!(r"\*\*([^*\n]+)\*\*(:?)").captures_iter(text);
    let mut spans = spans.filter(|span| !span[1].ends_with(':') && span[2].is_empty()).map(|span| plain(&span[1]));
    spans.next().filter(|first| spans.all(|other| other == *first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(expected: &str, replies: &[&str]) {
        for reply in replies {
            assert_eq!(StatedAnswer::in_reply(reply).line().trim_end_matches('.'), expected, "{reply:?}");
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
                "The answer is 42!",
            ],
        );
    }

    #[test]
    fn thinking_is_dropped_under_any_marks() {
        check(
            "42",
            &[
                "<seed:think>The answer is 7. Hmm.</seed:think>42",
                "<thought>The answer is 7.</thought>42",
                "◁think▷The answer is 7.◁/think▷42",
                "<|channel>thought\nThe answer is 7.<channel|>42",
                "<|channel|>analysis<|message|>The answer is 7.<|end|><|start|>assistant<|channel|>final<|message|>42",
                "The answer is 7.</think>42",
            ],
        );
        check("It ends with </think> and answers", &["It ends with </think> and answers."]);
    }

    #[test]
    fn thinking_that_never_ends_holds_no_answer() {
        check("", &["<think>The answer is 42", "<seed:think>The answer is 7.", "<|channel|>analysis<|message|>7"]);
        check("", &["{\"answer\": null}"]);
    }
}
