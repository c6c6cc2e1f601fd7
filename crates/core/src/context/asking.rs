//! Asking for typed replies, and asking again when a reply is of no use.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use thoughtloom_hints::Hint;

use super::Context;
use super::call::SendOptions;
use crate::reading::{self, UnusableReply};
use crate::text::excerpt;
use crate::{Failure, Finish, Prompt, Reply, Schema, Stop};

/// How often one prompt is sent at most.
const ATTEMPTS: u32 = 3;

impl Context {
    /// Asks for a JSON object that deserializes as `T`.
    pub async fn json<T: DeserializeOwned + JsonSchema + 'static>(&self, prompt: Prompt) -> Result<T, Failure> {
        let schema = prompt.schema.clone().unwrap_or_else(Schema::of::<T>);
        let parse = |object: &_| {
            let object = schema.without_stand_in_nulls(object);
            serde_json::from_value(object).map_err(|error| excerpt(&error.to_string(), 200))
        };
        self.ask(&prompt, Some(&schema), |reply| reading::json(reply, parse)).await
    }

    /// Sends a prompt until `read` takes the reply, each time saying what was wrong with the last.
    pub(super) async fn ask<T>(
        &self,
        prompt: &Prompt,
        schema: Option<&Schema>,
        read: impl Fn(&Reply) -> Result<T, UnusableReply>,
    ) -> Result<T, Failure> {
        let mut prompt = prompt.clone();
        if let Some(schema) = schema.filter(|_| !prompt.shows_shape) {
            prompt = prompt.closing(schema.sketch());
        }
        let mut amended = None;
        let mut options = SendOptions { schema, attempt: 1, thinks_at_length: false };
        loop {
            let (reply, call) = self.call(amended.as_ref().unwrap_or(&prompt), options).await?;
            if reply.finish == Finish::Refused {
                let words = excerpt(&reply.text, 300);
                let message =
                    format!("{} declined to reply{}{words}", call.model(), if words.is_empty() { "" } else { ": " });
                call.end(&reply, Some(message.clone()));
                return Err(Failure::new(Stop::Refused, message));
            }
            let problem = match read(&reply) {
                Ok(value) => {
                    call.end(&reply, None);
                    return Ok(value);
                }
                Err(problem) => problem,
            };
            let model = call.model();
            let was_capped_by_budget = call.was_capped_by_budget();
            let needs_room = reading::is_unfinished_thinking(&reply) && call.could_have_more_room();
            call.end(&reply, Some(format!("the reply was of no use: {problem}")));
            if options.attempt == ATTEMPTS {
                return Err(give_up(model, &problem, was_capped_by_budget));
            }
            options.attempt += 1;
            if needs_room {
                options.thinks_at_length = true;
                self.note(format!("{model} spent a whole reply on thinking, so its output cap was raised"));
            } else {
                let advice =
                    if problem == UnusableReply::Cut { "Reply again, much more briefly." } else { "Reply again." };
                amended =
                    Some(prompt.clone().closing(format!("Your last reply could not be used: {problem}. {advice}")));
            }
        }
    }
}

fn give_up(model: &str, problem: &UnusableReply, was_capped_by_budget: bool) -> Failure {
    let (stop, cure) = match problem {
        UnusableReply::Cut if was_capped_by_budget => (Stop::Budget, "raise the limit on tokens or cost".into()),
        UnusableReply::Cut => {
            (Stop::Truncated, format!("raise {}, or lower {}", Hint::MaxOutputTokens, Hint::Thinking))
        }
        _ => (Stop::Unreadable, "try a stronger model".into()),
    };
    Failure::new(stop, format!("{model} gave no usable reply in {ATTEMPTS} tries (the last: {problem}); {cure}"))
}
