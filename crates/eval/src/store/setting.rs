//! The settings that bear on results, which a run file holds fixed.

use serde::Serialize;
use serde_json::Value;

/// A kind of setting. Run files hold these names, so a renamed variant needs `#[serde(rename)]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Setting {
    Seed,
    MaxCalls,
    MaxTotalTokens,
    MaxCost,
    TimeoutSeconds,
    Identity,
    MaxOutputTokens,
    Price,
    Thinking,
    DatasetKind,
    Metrics,
    Scorer,
    Unshuffled,
    Judge,
    Selector,
    AgentModel,
    AgentInstruction,
    AgentThinking,
}

/// The results that a setting bears on. An empty part stands for all.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Scope<'a> {
    pub dataset: &'a str,
    pub strategy: &'a str,
    pub model: &'a str,
    pub agent: &'a str,
}

impl Setting {
    pub(super) fn stored_name(self) -> String {
        show(&serde_json::json!(self))
    }

    /// How a user knows it.
    pub(super) fn describe(self, Scope { dataset, strategy, model, agent }: Scope<'_>) -> String {
        let of_agent = |flag| format!("{flag} for {agent} in {strategy} on {model}");
        match self {
            Self::Seed => "--seed".into(),
            Self::MaxCalls => "--max-calls".into(),
            Self::MaxTotalTokens => "--max-total-tokens".into(),
            Self::MaxCost => "--max-cost".into(),
            Self::TimeoutSeconds => "--timeout".into(),
            Self::Identity => format!("the --base-url, weights, --param or --context-window of {model}"),
            Self::MaxOutputTokens => format!("--max-output-tokens for {model}"),
            Self::Price => format!("the price of {model}"),
            Self::Thinking => format!("--thinking for {model}"),
            Self::DatasetKind => format!("--dataset for {dataset}"),
            Self::Metrics => format!("--scorer and --judge for {dataset}"),
            Self::Scorer => format!("--scorer for {dataset}"),
            Self::Unshuffled => format!("--unshuffled for {dataset}"),
            Self::Judge => format!("--judge for {dataset}"),
            Self::Selector => format!("the hash of the selector in {strategy} on {model}"),
            Self::AgentModel => of_agent("--agent-model"),
            Self::AgentInstruction => of_agent("--agent-instruction"),
            Self::AgentThinking => of_agent("--agent-thinking"),
        }
    }
}

/// A setting's value, for a user.
pub(super) fn show(value: &Value) -> String {
    match value {
        Value::Null => "not set".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
