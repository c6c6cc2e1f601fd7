//! The limits on one question.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Usage;
use crate::text::{dollars, plural};

/// Limits on one question. The default has none.
///
/// Each call reserves its part before it is made. A budget that runs out ends in the best answer so far, marked
/// [`Stop::Budget`](crate::Stop::Budget).
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Budget {
    /// The most calls. It is exact: asking again counts, and retrying a failed connection does not.
    pub max_calls: Option<u64>,
    /// The most calls of tools, programs included. They are not counted among `max_calls`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_tool_calls: Option<u64>,
    /// The most tokens, prompts and replies together. Prompts are estimated, so a small excess is possible.
    pub max_total_tokens: Option<u64>,
    /// The most dollars. It needs a price for every model, and is as exact as the token limit.
    pub max_cost: Option<f64>,
    /// A deadline, counted from the start of the question.
    #[serde(rename = "timeout_ms", with = "milliseconds")]
    pub timeout: Option<Duration>,
}

impl Budget {
    /// Sets [`max_calls`](Self::max_calls).
    #[must_use]
    pub fn calls(self, limit: u64) -> Self {
        Self { max_calls: Some(limit), ..self }
    }

    /// Sets [`max_tool_calls`](Self::max_tool_calls).
    #[must_use]
    pub fn tool_calls(self, limit: u64) -> Self {
        Self { max_tool_calls: Some(limit), ..self }
    }

    /// Sets [`max_total_tokens`](Self::max_total_tokens).
    #[must_use]
    pub fn tokens(self, limit: u64) -> Self {
        Self { max_total_tokens: Some(limit), ..self }
    }

    /// Sets [`max_cost`](Self::max_cost).
    #[must_use]
    pub fn dollars(self, limit: f64) -> Self {
        Self { max_cost: Some(limit), ..self }
    }

    /// Sets [`timeout`](Self::timeout).
    #[must_use]
    pub fn time(self, limit: Duration) -> Self {
        Self { timeout: Some(limit), ..self }
    }

    /// A sentence for each limit that `usage` went past.
    pub(crate) fn excess(&self, usage: &Usage) -> impl Iterator<Item = String> + use<> {
        let tokens = self.max_total_tokens.and_then(|limit| usage.total_tokens().checked_sub(limit));
        let tokens = tokens.filter(|&over| over > 0).map(|over| plural(over, "token"));
        let cost = self.max_cost.zip(usage.cost).map(|(limit, cost)| cost - limit);
        let cost = cost.filter(|&over| over > 0.0).map(dollars);
        let explain = |over| format!("the budget was exceeded by {over}: the model counted more than was reserved");
        tokens.into_iter().chain(cost).map(explain)
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limits = [
            self.max_calls.map(|limit| plural(limit, "call")),
            self.max_tool_calls.map(|limit| plural(limit, "tool call")),
            self.max_total_tokens.map(|limit| plural(limit, "token")),
            self.max_cost.map(dollars),
            self.timeout.map(|limit| humantime::format_duration(limit).to_string()),
        ];
        let limits: Vec<_> = limits.into_iter().flatten().collect();
        if limits.is_empty() { f.write_str("no limit") } else { f.write_str(&limits.join(", ")) }
    }
}

mod milliseconds {
    use super::{Deserialize, Duration, Serialize};

    pub fn serialize<S: serde::Serializer>(time: &Option<Duration>, to: S) -> Result<S::Ok, S::Error> {
        time.map(|time| u64::try_from(time.as_millis()).unwrap_or(u64::MAX)).serialize(to)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
        Ok(Option::deserialize(from)?.map(Duration::from_millis))
    }
}
