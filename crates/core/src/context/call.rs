//! One call: reserved, sent, charged and recorded.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tracing::Instrument;
use tracing::field::Empty;

use super::Context;
use crate::hash::hash_json;
use crate::trace::{Call, milliseconds};
use crate::{
    Failure, Finish, Listener, ModelInfo, Prompt, Reply, Request, Schema, Thinking, Tokens, ToolRequest, Usage, lock,
};

/// How a prompt is sent this time.
#[derive(Debug, Clone, Copy)]
pub(super) struct SendOptions<'a> {
    pub schema: Option<&'a Schema>,
    pub attempt: u32,
    /// Whether an earlier attempt was all thinking, so that this one gets the room for that.
    pub thinks_at_length: bool,
}

/// A call whose record is still open. Dropping it records the call as cancelled.
pub(super) struct OpenCall<'a> {
    cx: &'a Context,
    model: &'a ModelInfo,
    index: usize,
    output_cap: u32,
    /// What the cap would be, but for the budget.
    wanted_cap: u32,
    sent: Instant,
    latency: Option<Duration>,
    tokens: Tokens,
    outcome: Result<Reply, String>,
    problem: Option<String>,
}

impl Context {
    /// Sends a prompt once. The caller reads the reply and then ends the call.
    pub(super) async fn call(
        &self,
        prompt: &Prompt,
        SendOptions { schema, attempt, thinks_at_length }: SendOptions<'_>,
    ) -> Result<(Reply, OpenCall<'_>), Failure> {
        let model = self.shared.models.model_of(&prompt.agent);
        let info = model.info();
        let layout = self.lay_out(prompt);
        // A follow-up only restates what has been thought through.
        let thinking = self.shared.models.thinking_for(prompt);
        let thinking = thinking.map(|thinking| if prompt.is_follow_up() { Thinking::Off } else { thinking });
        let wanted_cap = info.output_cap(if thinks_at_length { Some(Thinking::On) } else { thinking });
        let mut request = Request {
            messages: layout.messages,
            tools: prompt.tools.clone(),
            wants_confidence: prompt.wants_confidence && !prompt.is_follow_up(),
            cache_points: layout.cache_points,
            schema: schema.cloned(),
            temperature: prompt.temperature,
            seed: self.shared.seed,
            thinking,
            held_up: self.shared.held_up.clone(),
            ..Request::default()
        };
        let input = request.estimated_input_tokens();
        let reservation = self.account.reserve(input, wanted_cap.into(), info.price)?;
        request.max_output_tokens = reservation.tokens.output.try_into().unwrap_or(wanted_cap);

        let start = self.account.now();
        let time_left = self.account.deadline().map_or(Duration::MAX, |deadline| deadline.saturating_sub(start));
        let mut call = self.open_call(&mut request, &prompt.agent, info, attempt, start);
        call.wanted_cap = wanted_cap;
        // Siblings must read the clock before an instant replay moves it, or they would seem to run in turn.
        tokio::task::yield_now().await;
        // The fields have OpenTelemetry's names.
        let span = tracing::debug_span!(
            "call",
            gen_ai.operation.name = "chat",
            gen_ai.agent.name = &*prompt.agent,
            gen_ai.request.model = info.name,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            otel.status_code = Empty,
            attempt,
        );
        let result = tokio::time::timeout(time_left, model.complete(&request)).instrument(span.clone()).await.ok();

        let replayed = result.as_ref().and_then(|result| result.as_ref().ok()?.replayed);
        let latency = replayed.unwrap_or_else(|| call.sent.elapsed());
        let result = result.filter(|_| replayed.is_none_or(|latency| latency <= time_left));
        call.latency = Some(latency.min(time_left));
        self.account.advance_to(start + latency.min(time_left));
        match result {
            Some(Ok(mut reply)) => {
                call.tokens = count_tokens(&mut reply, input, info);
                self.account.settle(reservation, call.tokens);
                let Tokens { input, output, .. } = call.tokens;
                span.record("gen_ai.usage.input_tokens", input as i64)
                    .record("gen_ai.usage.output_tokens", output as i64);
                tracing::debug!(parent: &span, ?latency, replayed = replayed.is_some(), "replied");
                // A reply that was cut needed more, by an unknown amount.
                let margin = if reply.finish == Finish::Length { 2 } else { 1 };
                self.account.saw_reply_needing(output.saturating_mul(margin));
                let slowest = &mut self.state().slowest_call;
                *slowest = (*slowest).max(Some(latency));
                Ok((reply, call))
            }
            Some(Err(error)) => {
                self.account.settle(reservation, Tokens::default());
                span.record("otel.status_code", "error");
                tracing::debug!(parent: &span, status = error.details().status, "failed");
                call.outcome = Err(error.to_string());
                Err(error.into())
            }
            None => {
                call.outcome = Err("cancelled at the time limit".into());
                Err(Failure::timeout())
            }
        }
    }

    /// Records the start of a call, and numbers it among the samples of its prompt.
    fn open_call<'a>(
        &'a self,
        request: &mut Request,
        agent: &str,
        model: &'a ModelInfo,
        attempt: u32,
        start: Duration,
    ) -> OpenCall<'a> {
        let mut state = self.state();
        let prompt = state.recorder.intern_prompt(&request.messages);
        // Counting by place and prompt gives a call the same number on every run, whatever order others return in.
        let times_sent = state.times_sent.entry((self.node.clone(), prompt.clone())).or_default();
        request.sample = hash_json(&(&self.node, *times_sent + (u64::from(self.shared.repeat) << 32)));
        *times_sent += 1;
        let schema = request.schema.as_ref().map(|schema| state.recorder.intern_schema(schema));
        let index = state.recorder.start_call(Call {
            node: self.node.clone(),
            agent: agent.into(),
            model: model.name.clone(),
            attempt,
            prompt,
            schema,
            temperature: request.temperature,
            max_output_tokens: request.max_output_tokens,
            start_ms: milliseconds(start),
            latency_ms: 0,
            reply: None,
            thinking: None,
            finish: None,
            error: None,
            usage: Usage::default(),
            replayed: false,
        });
        if state.recorder.is_observed() {
            // The run owns its model, so a model that kept the run alive could end up dropping itself.
            let state = Arc::downgrade(&self.shared.state);
            request.listener = Some(Listener(Arc::new(move |text| {
                if let Some(state) = state.upgrade() {
                    lock(&state).recorder.written(index, text);
                }
            })));
        }
        OpenCall {
            cx: self,
            model,
            index,
            output_cap: request.max_output_tokens,
            wanted_cap: request.max_output_tokens,
            sent: Instant::now(),
            latency: None,
            tokens: Tokens::default(),
            outcome: Err("cancelled".into()),
            problem: None,
        }
    }
}

/// The server's count, or else an estimate that is noted as one.
fn count_tokens(reply: &mut Reply, estimated_input: u64, model: &ModelInfo) -> Tokens {
    let estimate = reply.estimated_tokens(estimated_input);
    let Some(mut tokens) = reply.tokens else {
        reply.notes.push(format!("{} reported no usage, so its token counts are estimates", model.name));
        return estimate;
    };
    // Several servers show thinking without counting it apart, so it gets its share by length.
    if tokens.thinking == 0 && estimate.thinking > 0 {
        tokens.thinking = tokens.output.saturating_mul(estimate.thinking) / estimate.output;
    }
    tokens
}

impl<'a> OpenCall<'a> {
    pub fn model(&self) -> &'a str {
        &self.model.name
    }

    pub fn was_capped_by_budget(&self) -> bool {
        self.output_cap < self.wanted_cap
    }

    pub fn could_have_more_room(&self) -> bool {
        !self.was_capped_by_budget() && self.output_cap < self.model.output_cap(Some(Thinking::On))
    }

    /// Closes the record with the reply and, if it was of no use, the reason.
    pub fn end(mut self, reply: &Reply, problem: Option<String>) {
        self.outcome = Ok(reply.clone());
        self.problem = problem;
    }
}

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        let recorder = &mut self.cx.state().recorder;
        for note in self.outcome.iter().flat_map(|reply| &reply.notes) {
            recorder.note(note);
        }
        recorder.end_call(self.index, |call| {
            call.latency_ms = milliseconds(self.latency.unwrap_or_else(|| self.sent.elapsed()));
            call.usage = self.tokens.usage(self.model.price);
            match std::mem::replace(&mut self.outcome, Err(String::new())) {
                Ok(reply) => {
                    call.replayed = reply.replayed.is_some();
                    call.finish = Some(reply.finish);
                    call.thinking = reply.thinking;
                    let requests = reply.tool_requests.iter().map(ToolRequest::in_words);
                    call.reply = Some([reply.text].into_iter().chain(requests).collect::<Vec<_>>().join("\n"));
                    call.error = self.problem.take();
                }
                Err(error) => call.error = Some(error),
            }
        });
    }
}
