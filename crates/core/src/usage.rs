//! Counting tokens and money.

use std::fmt;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::text::{dollars, plural, thousands};

/// The tokens of one call.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// All of the prompt, cached or not.
    pub input: u64,
    /// All of the reply, thinking included.
    pub output: u64,
    /// The part of `input` that the model's prefix cache served.
    pub cached: u64,
    /// The part of `input` written to the model's prefix cache, where that is billed apart.
    pub cache_written: u64,
    /// The part of `output` that was thinking.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub thinking: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// What a model charges, in dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// For the prompt.
    pub input: f64,
    /// For the reply.
    pub output: f64,
    /// For prompt tokens read from the provider's cache; `input` if unset.
    pub cached_input: Option<f64>,
    /// For prompt tokens written to the provider's cache; `input` if unset.
    pub cache_write: Option<f64>,
}

impl Price {
    /// The price of a model that runs on the user's own machine.
    pub const FREE: Self = Self::new(0.0, 0.0);

    /// A price with no cache rates.
    pub const fn new(input: f64, output: f64) -> Self {
        Self { input, output, cached_input: None, cache_write: None }
    }

    /// Whether every rate is a finite number, zero or more.
    pub fn is_valid(&self) -> bool {
        let rates = [Some(self.input), Some(self.output), self.cached_input, self.cache_write];
        rates.into_iter().flatten().all(|rate| rate.is_finite() && rate >= 0.0)
    }

    /// The cost in dollars.
    pub fn of(&self, tokens: Tokens) -> f64 {
        let uncached = tokens.input.saturating_sub(tokens.cached.saturating_add(tokens.cache_written));
        let microdollars = uncached as f64 * self.input
            + tokens.cached as f64 * self.cached_input.unwrap_or(self.input)
            + tokens.cache_written as f64 * self.cache_write.unwrap_or(self.input)
            + tokens.output as f64 * self.output;
        to_whole_nanodollars(microdollars / 1e6)
    }
}

/// Rounding keeps a sum the same whatever order the calls end in.
fn to_whole_nanodollars(dollars: f64) -> f64 {
    (dollars * 1e9).round() / 1e9
}

/// What some calls used.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// Calls made. Asking again counts; retrying a failed connection does not.
    pub calls: u64,
    /// Prompt tokens, cached or not.
    pub input_tokens: u64,
    /// Reply tokens, thinking included.
    pub output_tokens: u64,
    /// The part of `input_tokens` that the model's own prefix cache served.
    pub cached_tokens: u64,
    /// The part of `output_tokens` that was thinking.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub thinking_tokens: u64,
    /// Dollars, or `None` if a model's price is unknown.
    pub cost: Option<f64>,
}

impl Usage {
    /// Prompt and reply tokens together.
    pub fn total_tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl Tokens {
    /// The usage of one call that had these tokens.
    pub fn usage(self, price: Option<Price>) -> Usage {
        Usage {
            calls: 1,
            input_tokens: self.input,
            output_tokens: self.output,
            cached_tokens: self.cached,
            thinking_tokens: self.thinking,
            cost: price.map(|price| price.of(self)),
        }
    }
}

impl Default for Usage {
    fn default() -> Self {
        Self { calls: 0, input_tokens: 0, output_tokens: 0, cached_tokens: 0, thinking_tokens: 0, cost: Some(0.0) }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.thinking_tokens = self.thinking_tokens.saturating_add(other.thinking_tokens);
        self.cost = self.cost.zip(other.cost).map(|(ours, theirs)| to_whole_nanodollars(ours + theirs));
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} tokens in", plural(self.calls, "call"), thousands(self.input_tokens))?;
        if self.cached_tokens > 0 {
            write!(f, " ({} cached)", thousands(self.cached_tokens))?;
        }
        write!(f, ", {} out", thousands(self.output_tokens))?;
        if self.thinking_tokens > 0 {
            write!(f, " ({} thinking)", thousands(self.thinking_tokens))?;
        }
        write!(f, ", {}", self.cost.map_or_else(|| "cost unknown".into(), dollars))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKENS: Tokens =
        Tokens { input: 1_000_000, output: 100_000, cached: 600_000, cache_written: 100_000, thinking: 0 };

    #[test]
    fn cached_and_written_tokens_are_parts_of_the_input_with_rates_of_their_own() {
        let price = Price { cached_input: Some(0.1), cache_write: Some(1.25), ..Price::new(1.0, 5.0) };
        assert_eq!(price.of(TOKENS), 0.985);
        assert_eq!(Price::new(1.0, 5.0).of(TOKENS), 1.5);
    }

    #[test]
    fn one_unknown_price_makes_the_sum_unknown() {
        let mut usage = TOKENS.usage(Some(Price::FREE));
        usage += TOKENS.usage(None);
        assert_eq!(usage.to_string(), "2 calls, 2,000,000 tokens in (1,200,000 cached), 200,000 out, cost unknown");
    }
}
