//! Asking for text, typed replies and answers, and asking again when a reply is of no use.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::Context;
use crate::answer::{self, Working};
use crate::reading::{self, Misread};
use crate::text::excerpt;
use crate::{Answer, Failure, Finish, Prompt, Reply, Schema, Stop, Triaged, Worked};

/// How often one prompt is sent at most.
const ATTEMPTS: u32 = 3;

impl Context {
    /// Asks for free text.
    pub async fn text(&self, prompt: Prompt) -> Result<String, Failure> {
        self.ask(&prompt, None, |reply| reading::text(reply).map(String::from)).await
    }

    /// Asks for a JSON object that deserializes as `T`.
    pub async fn json<T: DeserializeOwned + JsonSchema + 'static>(&self, prompt: Prompt) -> Result<T, Failure> {
        let schema = prompt.schema.clone().unwrap_or_else(Schema::of::<T>);
        let parse = |object: &_| {
            let object = schema.without_stand_in_nulls(object);
            serde_json::from_value(object).map_err(|error| excerpt(&error.to_string(), 200))
        };
        self.ask(&prompt, Some(&schema), |reply| reading::json(reply, parse)).await
    }

    /// Asks for the answer alone. It fits the question's schema, if there is one.
    pub async fn answer(&self, prompt: Prompt) -> Result<Answer, Failure> {
        match prompt.question.schema() {
            Some(schema) => Ok(self.enveloped(&prompt, Some(schema), Working::Omitted).await?.draft.answer),
            None => self.text(prompt).await.map(Answer::from),
        }
    }

    /// Asks for reasoning and then the answer. It fits the question's schema, if there is one.
    pub async fn reasoned_answer(&self, prompt: Prompt) -> Result<Answer, Failure> {
        self.worked_answer(prompt).await.map(|worked| worked.answer)
    }

    /// Like [`reasoned_answer`](Self::reasoned_answer), but keeps the reasoning, for other calls to read.
    pub async fn worked_answer(&self, prompt: Prompt) -> Result<Worked, Failure> {
        Ok(self.enveloped(&prompt, prompt.question.schema(), Working::Shown).await?.draft)
    }

    /// Asks for reasoning and then a result in words, whatever the question's schema: for steps along the way.
    pub async fn reasoned_text(&self, prompt: Prompt) -> Result<String, Failure> {
        self.enveloped(&prompt, None, Working::Shown).await.map(|answer| answer.to_string())
    }

    async fn enveloped(&self, prompt: &Prompt, schema: Option<&Schema>, working: Working) -> Result<Triaged, Failure> {
        let bare = |answer| Triaged::new(answer, &serde_json::Value::Null);
        let mut prose = None;
        let read = |reply: &Reply| {
            let answer =
                reading::json(reply, |object| Ok(Triaged::new(answer::open_envelope(object, schema)?, object)));
            match (&answer, schema) {
                (Err(Misread::Prose), None) => prose = Some(Answer::from(reading::content(&reply.text))),
                // A bare number, string or list is the envelope's content without the envelope.
                (Err(_), Some(schema)) => return bare_value(reply, schema).map(bare).map_or(answer, Ok),
                _ => {}
            }
            answer
        };
        let result = self.ask(prompt, Some(&answer::envelope(schema, working)), read).await;
        match (result, prose) {
            (Err(failure), Some(prose)) if !failure.is_fatal() => {
                self.note("the model would not reply in JSON, so its prose stands as the answer");
                Ok(bare(prose))
            }
            (result, _) => result,
        }
    }

    async fn ask<T>(
        &self,
        prompt: &Prompt,
        schema: Option<&Schema>,
        mut read: impl FnMut(&Reply) -> Result<T, Misread>,
    ) -> Result<T, Failure> {
        let mut closing: Vec<Arc<str>> =
            schema.filter(|_| !prompt.shows_shape).map(Schema::sketch).into_iter().collect();
        let plain_closing = closing.len();
        let mut attempt = 1;
        loop {
            let (reply, call) = self.call(prompt, schema, &closing, attempt).await?;
            if reply.finish == Finish::Refused {
                let words = excerpt(&reply.text, 300);
                let message =
                    format!("{} declined to reply{}{words}", call.model(), if words.is_empty() { "" } else { ": " });
                call.end(&reply, Some(message.clone()));
                return Err(Failure::new(Stop::Refused, message));
            }
            let misread = match read(&reply) {
                Ok(value) => {
                    call.end(&reply, None);
                    return Ok(value);
                }
                Err(misread) => misread,
            };
            let (model, was_capped_by_budget) = (call.model(), call.was_capped_by_budget());
            call.end(&reply, Some(format!("the reply was of no use: {misread}")));
            if attempt == ATTEMPTS {
                return Err(give_up(model, &misread, was_capped_by_budget));
            }
            let advice = if misread == Misread::Cut { "Reply again, much more briefly." } else { "Reply again." };
            closing.truncate(plain_closing);
            closing.push(format!("Your last reply could not be used: {misread}. {advice}").into());
            attempt += 1;
        }
    }
}

impl Triaged {
    /// Like [`Context::worked_answer`], but also asks in `complex` whether the request needed working out.
    pub async fn ask(cx: &Context, prompt: Prompt) -> Result<Self, Failure> {
        cx.enveloped(&prompt, prompt.question.schema(), Working::Triaged).await
    }
}

fn bare_value(reply: &Reply, schema: &Schema) -> Option<Answer> {
    let text = reading::text(reply).ok()?;
    let unfenced = text.trim_start_matches("```json").trim_matches('`');
    let value: serde_json::Value = serde_json::from_str(unfenced).ok()?;
    if value.is_object() { None } else { schema.conform(&value).ok().map(Answer::from) }
}

fn give_up(model: &str, misread: &Misread, was_capped_by_budget: bool) -> Failure {
    let (stop, cure) = match misread {
        Misread::Cut if was_capped_by_budget => (Stop::Budget, "raise the limit on tokens or cost"),
        Misread::Cut => (Stop::Truncated, "raise --max-output-tokens"),
        _ => (Stop::Unreadable, "try a stronger model"),
    };
    Failure::new(stop, format!("{model} gave no usable reply in {ATTEMPTS} tries (the last: {misread}); {cure}"))
}
