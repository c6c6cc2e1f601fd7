//! Thinking that a server left in a reply's text.

/// What opens and what closes thinking, in each family of models.
const MARKS: [(&str, &str); 10] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
];

/// A reply may think several times over.
const MOST_BLOCKS: usize = 8;

/// What follows a reply's thinking. That is nothing if the thinking never ends.
pub fn without_thinking(reply: &str) -> &str {
    let mut text = reply.trim();
    // In a reply that is JSON, the marks can only be quoted.
    let is_json = |text: &str| text.starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    for _ in 0..MOST_BLOCKS {
        match MARKS.iter().find_map(|&marks| after_block(text, marks)).filter(|_| !is_json(text)) {
            Some(rest) => text = rest.trim(),
            None => break,
        }
    }
    text.trim_end_matches("<|return|>").trim_end_matches("<|end|>")
}

fn after_block<'t>(text: &'t str, (open, close): (&str, &str)) -> Option<&'t str> {
    let Some((before, after)) = text.split_once(close) else { return opens_a_line(text, open).then_some("") };
    // Some templates put the opening mark in the prompt. In the middle of a sentence, a mark is only mentioned.
    let is_mentioned = before.contains(open)
        || before.ends_with(['`', '"', '\''])
        || crate::pattern!(r"\A(?: +\p{Ll}|[.,;)])").is_match(after);
    (opens_a_line(before, open) || !is_mentioned).then_some(after)
}

fn opens_a_line(text: &str, mark: &str) -> bool {
    text.lines().any(|line| line.trim_start_matches("<|start|>assistant").starts_with(mark))
}
