//! Asking for text and answers. A model reasons in prose, and is held to a schema only afterwards.
//!
//! Small models reason worse inside JSON, and worse even when the prompt only mentions it.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use thoughtloom_answers::without_thinking;

use super::Context;
use crate::reading::{self, UnusableReply};
use crate::{Answer, ClassifiedDraft, Failure, Finish, Prompt, Reply, Schema, Stop, Worked, answer, prose};

const STEP_BY_STEP: &str = "Work it out step by step, in plain text.";

/// Some hosted models refuse to write their reasoning out, but will give grounds.
const EXPLAIN_BRIEFLY: &str = "Give a short explanation.";

const END_WITH_ANSWER: &str = "End with \"Final answer:\" and then the answer alone.";

/// Told only not to explain, a small model explains all the same. Given a form to fill, it mostly does not.
const ANSWER_AT_ONCE: &str = "Reply with \"Final answer:\" and then the answer alone.";

const ANSWER_NOW: &str =
    "There is no room for more. From what you have so far, write \"Final answer:\" and then your best answer alone.";

const RESTATE_ANSWER: &str = "Now give that answer in the form below, changing nothing in it.";

/// A reply in prose.
pub(super) struct ProseReply {
    text: String,
    is_cut: bool,
    confidence: Option<f64>,
}

impl ProseReply {
    /// It takes a reply even if it is cut off.
    pub fn read(reply: &Reply) -> Result<Self, UnusableReply> {
        let written = without_thinking(&reply.text);
        let is_cut = reply.finish == Finish::Length && !written.is_empty();
        let text = if is_cut { written } else { reading::text(reply)? };
        Ok(Self { text: text.into(), is_cut, confidence: reply.confidence })
    }
}

impl Context {
    /// Asks for free text. A reply that runs out of room is followed by a request for its conclusion.
    pub async fn text(&self, prompt: Prompt) -> Result<String, Failure> {
        match self.write(&prompt).await? {
            ProseReply { text, is_cut: false, .. } => Ok(text),
            ProseReply { text, is_cut: true, .. } => self.close(&prompt, &text).await.map(|answer| answer.to_string()),
        }
    }

    /// Asks for the answer alone. It fits the question's schema, if there is one.
    pub async fn answer(&self, prompt: Prompt) -> Result<Answer, Failure> {
        match prompt.question.schema() {
            Some(schema) => self.structured(&prompt, schema).await,
            None => Ok(self.work_in_words(&prompt.closing(ANSWER_AT_ONCE)).await?.draft.answer),
        }
    }

    /// Asks for reasoning and then the answer. It fits the question's schema, if there is one.
    pub async fn reasoned_answer(&self, prompt: Prompt) -> Result<Answer, Failure> {
        self.worked_answer(prompt).await.map(|worked| worked.answer)
    }

    /// Like [`reasoned_answer`](Self::reasoned_answer), but keeps the reasoning, for other calls to read.
    pub async fn worked_answer(&self, prompt: Prompt) -> Result<Worked, Failure> {
        let schema = prompt.question.schema().cloned();
        self.work(prompt, schema.as_ref()).await
    }

    /// Asks for reasoning and then a result in words, whatever the question's schema: for steps along the way.
    pub async fn reasoned_text(&self, prompt: Prompt) -> Result<String, Failure> {
        self.work(prompt, None).await.map(|worked| worked.answer.to_string())
    }

    /// Asks for reasoning and then a value, such as a score or a yes or no. Gives both.
    pub async fn worked_value<T: DeserializeOwned + JsonSchema + 'static>(
        &self,
        prompt: Prompt,
    ) -> Result<(String, T), Failure> {
        let schema = prompt.schema.clone().unwrap_or_else(Schema::of::<T>);
        let Worked { reasoning, answer, .. } = self.work(prompt, Some(&schema)).await?;
        let misfit =
            |error| Failure::new(Stop::Unreadable, format!("the reply fits its schema but not its type: {error}"));
        Ok((reasoning, T::deserialize(answer.as_json()).map_err(misfit)?))
    }

    /// Makes a result that came from elsewhere, such as a program's output, into the answer to a prompt's question.
    ///
    /// That takes a call only if the question has a schema that the result does not plainly fit.
    pub async fn answer_from(&self, result: &str, prompt: &Prompt) -> Result<Answer, Failure> {
        let Some(schema) = prompt.question.schema() else { return Ok(result.into()) };
        let as_json = || schema.conform(&answer::json_in(result)?).ok().map(Answer::from);
        match answer::spelled_by(result, schema).or_else(as_json) {
            Some(answer) => Ok(answer),
            None => {
                self.structured(&prompt.follow_up(&format!("Final answer: {result}"), RESTATE_ANSWER), schema).await
            }
        }
    }

    async fn work(&self, prompt: Prompt, schema: Option<&Schema>) -> Result<Worked, Failure> {
        if let Some(schema) = schema.filter(|schema| !schema.is_scalar() && self.account.calls_left() == Some(1)) {
            self.cut_short(Failure::new(Stop::Budget, "the call limit left no room to reason before answering"));
            return Ok(Worked::new("", self.structured(&prompt, schema).await?));
        }
        let prompt = self.asking_for_reasoning(prompt, schema.and_then(Schema::in_words));
        self.answer_in(self.write(&prompt).await?, &prompt, schema).await
    }

    /// The answer in a reply to a prompt. One that is missing or is not in the schema's form is asked for.
    pub(super) async fn answer_in(
        &self,
        reply: ProseReply,
        prompt: &Prompt,
        schema: Option<&Schema>,
    ) -> Result<Worked, Failure> {
        let Some(schema) = schema else { return Ok(self.words_in(reply, prompt).await?.draft) };
        let ProseReply { text, is_cut, confidence } = reply;
        let stated = prose::split(&text).unwrap_or_else(|| Worked::new("", text.as_str()));
        if let Some(answer) = answer::spelled_by(&stated.answer.to_string(), schema).filter(|_| !is_cut) {
            return Ok(Worked { answer, confidence, ..stated });
        }
        let answer = self.structured(&prompt.follow_up(&text, RESTATE_ANSWER), schema).await?;
        Ok(Worked { reasoning: text, answer, confidence })
    }

    async fn work_in_words(&self, prompt: &Prompt) -> Result<ClassifiedDraft, Failure> {
        self.words_in(self.write(prompt).await?, prompt).await
    }

    async fn words_in(&self, reply: ProseReply, prompt: &Prompt) -> Result<ClassifiedDraft, Failure> {
        let ProseReply { text, is_cut, confidence } = reply;
        let marked =
            if is_cut { Some(Worked::new(&text, self.close(prompt, &text).await?)) } else { prose::split(&text) };
        let is_complex = marked.is_some();
        let draft = marked.unwrap_or_else(|| Worked::new("", text));
        Ok(ClassifiedDraft { draft: Worked { confidence, ..draft }, is_complex })
    }

    /// Ends a prompt with how to reason and how to answer. A user's own instruction says how to reason itself.
    pub(super) fn asking_for_reasoning(&self, prompt: Prompt, form: Option<String>) -> Prompt {
        let models = &self.shared.models;
        let model = models.model_of(&prompt.agent).info();
        let manner = if models.instruction_of(&prompt.agent).is_some() {
            None
        } else if model.reasons_privately {
            let note =
                format!("{} reasons in its own thinking, so it was asked for an explanation, not steps", model.name);
            self.state().recorder.note(&note);
            Some(EXPLAIN_BRIEFLY)
        } else {
            Some(STEP_BY_STEP)
        };
        let sentences: Vec<_> = [manner, Some(END_WITH_ANSWER), form.as_deref()].into_iter().flatten().collect();
        prompt.closing(sentences.join(" "))
    }

    /// Asks for prose, and takes it even if it is cut off.
    async fn write(&self, prompt: &Prompt) -> Result<ProseReply, Failure> {
        self.ask(prompt, None, ProseReply::read).await
    }

    /// Gets the answer that a reply was cut off before giving.
    async fn close(&self, prompt: &Prompt, cut_reply: &str) -> Result<Answer, Failure> {
        self.note("a reply ran out of room, and was closed with its answer");
        let closing = prompt.follow_up(cut_reply, ANSWER_NOW);
        let text = self.ask(&closing, None, |reply| reading::text(reply).map(String::from)).await?;
        Ok(prose::split(&text).map_or_else(|| text.into(), |worked| worked.answer))
    }

    async fn structured(&self, prompt: &Prompt, schema: &Schema) -> Result<Answer, Failure> {
        let read = |reply: &Reply| -> Result<Answer, UnusableReply> {
            // A bare number, string or list is the envelope's content without the envelope.
            let bare = || answer::bare_value(reading::text(reply).ok()?, schema);
            reading::json(reply, |object| answer::open_envelope(object, schema))
                .or_else(|problem| bare().ok_or(problem))
        };
        self.ask(prompt, Some(&schema.envelope()), read).await
    }
}

impl ClassifiedDraft {
    /// Like [`Context::worked_answer`], but the model may reply without reasoning, as it would to a greeting.
    ///
    /// The prompt's instruction must say when to reason.
    pub async fn ask(cx: &Context, prompt: Prompt) -> Result<Self, Failure> {
        if prompt.question.schema().is_some() {
            return Ok(Self { draft: cx.worked_answer(prompt).await?, is_complex: true });
        }
        cx.work_in_words(&cx.asking_for_reasoning(prompt, None)).await
    }
}
