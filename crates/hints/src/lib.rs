//! The settings that a message can point to as its cure.
//!
//! Each front end has its own way to change a setting, so no message below one names a flag. Messages are also stored,
//! in traces and run files, and read later by any front end. A hint is therefore written into the message itself, as
//! the library's method, and is read back from there.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::sync::LazyLock;

use regex::{Captures, Regex};

static WRITTEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"`([a-z_]+)\(([^`\n]+)\)`").expect("the pattern is valid"));

/// A setting that an error or a note points to. Each is named after the method that sets it.
///
/// A message shows it as that method, such as `` `max_output_tokens(…)` ``, until [`Hint::reword`] puts it another way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the name of a documented method")]
pub enum Hint {
    // Models and budgets.
    Model,
    BaseUrl,
    Param,
    Thinking,
    MaxOutputTokens,
    ContextWindow,
    Concurrency,
    Cache,
    Seed,
    AgentModel,
    AgentInstruction,
    AgentThinking,
    MaxCalls,
    MaxToolCalls,
    ToolTimeout,
    MaxTotalTokens,
    MaxCost,
    Timeout,
    // Datasets.
    Kind,
    Sheet,
    Only,
    Exclude,
    Hardest,
    Unshuffled,
    Rule,
    QuestionColumn,
    AnswerColumn,
    IdColumn,
    ContextColumn,
    ChoiceColumns,
    Decimal,
    Prompt,
    // Evaluations and reports.
    Run,
    Judge,
    Representation,
    MaxRunCost,
    RateLimit,
    Dataset,
    By,
    Baseline,
    // Searches.
    Split,
    GroupBy,
    Budget,
    // Workers.
    Workers,
    Store,
    TaskQueue,
    Window,
    Cancel,
    // Graphs.
    Format,
    Directed,
    Header,
    Ends,
    Weight,
    Capacity,
    Repeats,
    Between,
    Source,
    Via,
    Count,
    Root,
    // The server.
    ApiKey,
    AllowHost,
    AllowOrigin,
    KeepRuns,
    // Training.
    MaxLength,
    LearningRate,
}

impl Hint {
    /// The name of its method.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The hint with the value to give it, for a message.
    pub fn set_to(self, value: impl Display) -> String {
        format!("`{}({})`", self.name(), value.to_string().replace(['`', '\n'], " "))
    }

    /// The hints in a message, in order.
    pub fn all_in(message: &str) -> Vec<Self> {
        WRITTEN.captures_iter(message).filter_map(|found| found[1].parse().ok()).collect()
    }

    /// A message with each hint in the words that `word` gives for it and for any value.
    pub fn reword(message: &str, word: impl Fn(Self, Option<&str>) -> String) -> Cow<'_, str> {
        WRITTEN.replace_all(message, |found: &Captures<'_>| match found[1].parse() {
            Ok(hint) => word(hint, Some(&found[2]).filter(|&value| value != "…")),
            Err(_) => found[0].into(),
        })
    }
}

impl Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.set_to("…"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_is_read_back_from_its_message_and_other_code_is_left() {
        let message = format!("`seed` and `f(x)`; pass {} or {}", Hint::Weight.set_to("km (road)"), Hint::MaxCalls);
        assert_eq!(Hint::all_in(&message), [Hint::Weight, Hint::MaxCalls]);
        let worded = Hint::reword(&message, |hint, value| format!("{}={}", hint.name(), value.unwrap_or("?")));
        assert_eq!(worded, "`seed` and `f(x)`; pass weight=km (road) or max_calls=?");
    }
}
