//! The settings that bear on results, which a run file holds fixed.

use rusqlite::Connection;
use serde::Serialize;
use serde_json::Value;
use thoughtloom_hints::Hint;

/// A kind of setting. Run files hold these names, so a renamed variant needs `#[serde(rename)]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "`describe` says what each is")]
pub enum Setting {
    Seed,
    MaxCalls,
    MaxToolCalls,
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
    OwnScorer,
    /// Its scope has its name in the place of an agent's.
    Prompt,
    Selector,
    Code,
    Tools,
    ChangedAgents,
    AgentModel,
    AgentInstruction,
    AgentThinking,
    /// One of those of `tune`. Its scope has its name in the place of an agent's.
    Search,
    /// The same, for one that is too long to show.
    SearchHash,
}

/// The results that a setting bears on. An empty part stands for all.
#[derive(Debug, Clone, Copy, Default)]
#[allow(missing_docs, reason = "each is a name")]
pub struct Scope<'a> {
    pub dataset: &'a str,
    pub strategy: &'a str,
    pub model: &'a str,
    pub agent: &'a str,
}

impl Setting {
    pub(super) fn stored_name(self) -> String {
        show(&serde_json::json!(self))
    }

    /// A hash would tell a user nothing.
    pub(super) fn is_stored_as_hash(self) -> bool {
        matches!(
            self,
            Self::AgentInstruction | Self::Prompt | Self::Selector | Self::Code | Self::Tools | Self::SearchHash
        )
    }

    /// How a user knows it.
    pub(super) fn describe(self, Scope { dataset, strategy, model, agent }: Scope<'_>) -> String {
        let of_agent = |hint| format!("{hint} for {agent} in {strategy} on {model}");
        match self {
            Self::Seed => Hint::Seed.to_string(),
            Self::MaxCalls => Hint::MaxCalls.to_string(),
            Self::MaxToolCalls => Hint::MaxToolCalls.to_string(),
            Self::Tools => format!("the list of tools for {strategy} on {model}"),
            Self::MaxTotalTokens => Hint::MaxTotalTokens.to_string(),
            Self::MaxCost => Hint::MaxCost.to_string(),
            Self::TimeoutSeconds => Hint::Timeout.to_string(),
            Self::Identity => {
                format!("the {}, weights, {} or {} of {model}", Hint::BaseUrl, Hint::Param, Hint::ContextWindow)
            }
            Self::MaxOutputTokens => format!("{} for {model}", Hint::MaxOutputTokens),
            Self::Price => format!("the price of {model}"),
            Self::Thinking => format!("{} for {model}", Hint::Thinking),
            Self::DatasetKind => format!("{} for {dataset}", Hint::Kind),
            Self::Metrics => format!("{} and {} for {dataset}", Hint::Rule, Hint::Judge),
            Self::Scorer => format!("{} for {dataset}", Hint::Rule),
            Self::Unshuffled => format!("{} for {dataset}", Hint::Unshuffled),
            Self::Judge => format!("{} for {dataset}", Hint::Judge),
            Self::OwnScorer => format!("the scorer of {dataset}"),
            Self::Prompt => format!("the text or the schema of the prompt {agent}"),
            Self::Search | Self::SearchHash => format!("the search's {agent}"),
            Self::Code => format!("the code of {strategy}"),
            Self::Selector => format!("the selector in {strategy} on {model}"),
            Self::ChangedAgents => format!("the list of changed agents in {strategy} on {model}"),
            Self::AgentModel => of_agent(Hint::AgentModel),
            Self::AgentInstruction => of_agent(Hint::AgentInstruction),
            Self::AgentThinking => of_agent(Hint::AgentThinking),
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

pub(super) fn put_setting(
    connection: &Connection,
    setting: Setting,
    scope: Scope<'_>,
    value: &Value,
) -> rusqlite::Result<()> {
    let values = [&setting.stored_name(), scope.dataset, scope.strategy, scope.model, scope.agent, &value.to_string()];
    connection.execute("REPLACE INTO settings VALUES (?1, ?2, ?3, ?4, ?5, ?6)", values).map(drop)
}
