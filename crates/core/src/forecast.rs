//! What a question may cost.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::{Budget, ModelInfo, Prompt, Question, Request, Tokens};

/// What a question may cost, worked out without a call.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The fewest calls.
    pub min_calls: u64,
    /// The most calls, not counting any that ask again.
    pub max_calls: u64,
    /// Dollars for the fewest calls with short replies; `None` if a price is unknown.
    pub min_cost: Option<f64>,
    /// Dollars for the most calls with every reply at its cap; `None` if a price is unknown.
    pub max_cost: Option<f64>,
}

impl Forecast {
    /// That of an answer which needs no call.
    pub const FREE: Self = Self { min_calls: 0, max_calls: 0, min_cost: Some(0.0), max_cost: Some(0.0) };

    /// The forecast for a strategy that makes `calls` calls, any of which may go to any of `models`.
    #[doc(hidden)]
    pub fn new(calls: &RangeInclusive<u64>, question: &Question, models: &[ModelInfo], budget: &Budget) -> Self {
        const SHORT_REPLY: u64 = 50;
        /// An allowance for the instructions and the work so far, which prompts carry beside the question.
        const WORK_SO_FAR: u64 = 2000;

        let limit = budget.max_calls.unwrap_or(u64::MAX);
        // An answer that must fit a schema may take a second call, after its reasoning.
        let most = calls.end().saturating_mul(if question.schema().is_some() { 2 } else { 1 });
        let min_calls = limit.min(*calls.start());
        let max_calls = limit.min(most);
        let messages = Prompt::new("", question, "").lay_out(None).messages;
        let input = Request { messages, ..Request::default() }.estimated_input_tokens();
        let cost = |calls: u64, input: u64, output: fn(&ModelInfo) -> u64, pick: fn(f64, f64) -> f64| {
            let of_call =
                |model: &ModelInfo| Some(model.price?.of(Tokens { input, output: output(model), ..Tokens::default() }));
            let each = models.iter().map(of_call).collect::<Option<Vec<_>>>()?.into_iter().reduce(pick)?;
            Some((each * calls as f64).min(budget.max_cost.unwrap_or(f64::INFINITY)))
        };
        let longest_input = if max_calls > 1 { input + WORK_SO_FAR } else { input };
        Self {
            min_calls,
            max_calls,
            min_cost: cost(min_calls, input, |model| SHORT_REPLY.min(model.max_output_tokens.into()), f64::min),
            max_cost: cost(max_calls, longest_input, |model| model.max_output_tokens.into(), f64::max),
        }
    }
}
