//! One call to a model over HTTP.

use std::borrow::Cow;
use std::sync::Mutex;
use std::time::Duration;

use async_trait::async_trait;
use reqwest::header::{HeaderMap, SERVER};
use serde_json::Value;
use thoughtloom_core::text::excerpt;
use thoughtloom_core::{ErrorDetails, Finish, Model, ModelError, ModelInfo, Reply, Request, Role, Thinking, lock};
use thoughtloom_hints::Hint;

use crate::endpoint::{Endpoint, EndpointError, Provider};
use crate::fault::{ErrorResponse, Kind};
use crate::http;
use crate::quirks::{Quirk, Quirks, SMALLEST_USEFUL_CAP};
use crate::secrets::Secrets;
use crate::wire::format::{OutgoingCall, WireFormat};
use crate::wire::{self};

/// A total, not an idle limit: a queued request can be kept alive with blank lines for ten minutes.
const CALL_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const MAX_RESPONSE_BYTES: usize = 16 << 20;
/// Servers that take no tools say so with all kinds of status; `llama-server` without Jinja templates gives 500.
const TOOL_WORDS: [&str; 2] = ["tool", "function call"];
const OUTPUT_CAP: u32 = 4096;
/// The cap includes thinking.
const THINKING_OUTPUT_CAP: u32 = 16_384;

/// A model behind an HTTP API. It adapts to what the server refuses, but does not retry: wrap it in
/// [`Retry`](crate::Retry).
#[derive(Debug)]
pub struct Hosted {
    info: ModelInfo,
    endpoint: Endpoint,
    wire: Box<dyn WireFormat>,
    client: reqwest::Client,
    quirks: Mutex<Quirks>,
    secrets: Secrets,
}

impl Endpoint {
    /// What is known about the model without calling it.
    pub fn info(&self) -> ModelInfo {
        let (max_output_tokens, thinking_room) = match self.options.max_output_tokens {
            Some(chosen) => (chosen, 0),
            None if self.may_think_by_default() => (THINKING_OUTPUT_CAP, THINKING_OUTPUT_CAP),
            None => (OUTPUT_CAP, THINKING_OUTPUT_CAP - OUTPUT_CAP),
        };
        // Stored cache keys hold this spelling.
        let window = self.options.context_window.map_or("None".into(), |tokens| format!("Some({tokens})"));
        // The query can pick the API's version, but may also hold a key.
        let query = blake3::hash(self.url.query().unwrap_or_default().as_bytes());
        ModelInfo {
            name: self.spec.clone(),
            identity: format!("{} {} {query} {window}", self.spec, self.address()),
            price: self.options.price,
            max_output_tokens,
            thinking_room,
            reasons_privately: self.reasons_privately(),
            has_tool_calls: true,
        }
    }
}

impl Hosted {
    /// Prepares to call an endpoint. Nothing is sent yet.
    pub fn new(endpoint: Endpoint) -> Result<Self, EndpointError> {
        let client = http::client(&endpoint, |client| client.timeout(CALL_TIMEOUT))?;
        let quirks = Quirks::documented(&endpoint).into();
        Ok(Self {
            info: endpoint.info(),
            wire: wire::of(endpoint.provider),
            secrets: Secrets::of(&endpoint),
            endpoint,
            client,
            quirks,
        })
    }

    async fn post(&self, body: &Value) -> Result<(u16, HeaderMap, String), ModelError> {
        let mut request = self.client.post(self.endpoint.url.clone()).json(body);
        for &(name, value) in self.wire.headers() {
            request = request.header(name, value);
        }
        let request = request.headers(http::key_header(&self.endpoint, self.endpoint.key_header()));
        let unreachable = |error| self.transient(&http::unreachable(&self.endpoint, error));
        let mut response = request.send().await.map_err(unreachable)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_RESPONSE_BYTES {
                return Err(ModelError::Failed(
                    format!("{} sent more than 16 MiB for one reply", self.info.name).into(),
                ));
            }
        }
        let text = String::from_utf8_lossy(&self.secrets.cut_from_body(&bytes, response.status().is_success())).into();
        Ok((response.status().as_u16(), std::mem::take(response.headers_mut()), text))
    }

    /// A secret that came in several events is whole only once they are joined.
    fn join_events(&self, text: &str) -> Option<Value> {
        let joined = wire::join_events(text)?.to_string();
        serde_json::from_slice(&self.secrets.cut_from_body(joined.as_bytes(), true)).ok()
    }

    fn read_reply(&self, outgoing: OutgoingCall<'_>, text: &str, body: &Value) -> Result<Reply, ModelError> {
        let mut reply = self.wire.decode(body).ok_or_else(|| {
            self.transient(&format!(
                "{} sent something other than a reply: {:?}",
                self.endpoint.address(),
                excerpt(text, 120)
            ))
        })?;
        let request = outgoing.request;
        let affects_request = |quirk: &Quirk| match quirk {
            Quirk::NoTemperature => request.temperature.is_some(),
            Quirk::NoSeed => request.seed.is_some(),
            Quirk::NoLogprobs => request.wants_confidence,
            Quirk::NoSchema | Quirk::NoJsonMode => request.schema.is_some(),
            Quirk::NoThinking => request.thinking.is_some(),
            Quirk::NoThinkingOff => request.thinking == Some(Thinking::Off) && !outgoing.quirks.has(Quirk::NoThinking),
            Quirk::NoThinkingLimit => request.thinking.and_then(Thinking::limit).is_some(),
            _ => true,
        };
        let mut notes: Vec<_> = outgoing.quirks.iter().filter(affects_request).filter_map(Quirk::note).collect();
        notes.append(&mut reply.notes);
        if request.schema.is_some() {
            notes.extend(self.mend_structured(&mut reply).map(String::from));
        }
        if request.temperature.is_some() && outgoing.thinks_without_temperature() {
            notes.push("ignores `temperature` while it thinks, so it was not sent".into());
        }
        let lacks_write_price = self.info.price.is_some_and(|price| price.cache_write.is_none());
        if lacks_write_price && reply.tokens.is_some_and(|tokens| tokens.cache_written > 0) {
            notes.push(
                "wrote to its prompt cache, and its price has no `cache_write`, so the cost shown may be too low"
                    .into(),
            );
        }
        if outgoing.output_cap < outgoing.quirks.output_cap(request.max_output_tokens) {
            notes.push("had no room in its window for the output cap, so that was lowered".into());
        }
        if request.schema.is_some() && outgoing.schema().is_none() && !outgoing.quirks.has(Quirk::NoSchema) {
            notes.push("cannot enforce the answer's schema, so replies were checked afterwards".into());
        }
        reply.notes = notes.iter().map(|note| format!("{} {note}", self.info.name)).collect();
        Ok(reply)
    }

    /// Undoes what a schema does to thinking on some servers, and says what was done.
    fn mend_structured(&self, reply: &mut Reply) -> Option<&'static str> {
        let thinking = reply.thinking.as_deref()?;
        let is_the_reply = || serde_json::from_str::<Value>(thinking).is_ok_and(|json| json.is_object());
        if reply.text.trim().is_empty() && reply.finish == Finish::Complete && is_the_reply() {
            reply.text = reply.thinking.take()?;
            return Some("sent its reply as thinking, so it was read from there");
        }
        // Ollama thinks in a first run, applies the schema in a second, and counts only the second.
        let estimate = reply.estimated_tokens(0);
        let is_uncounted =
            |output| self.endpoint.provider == Provider::Ollama && output < estimate.output - estimate.thinking / 2;
        let tokens = reply.tokens.as_mut().filter(|tokens| is_uncounted(tokens.output))?;
        tokens.thinking = estimate.thinking;
        tokens.output += estimate.thinking;
        Some("left its thinking out of its count, so that is an estimate")
    }

    fn transient(&self, problem: &str) -> ModelError {
        ModelError::Transient { message: format!("{}: {problem}", self.info.name).into(), retry_after: None }
    }

    /// What a fault that no change to the request can cure comes to.
    fn give_up(&self, fault: &ErrorResponse) -> Result<Reply, ModelError> {
        let name = &self.info.name;
        let address = self.endpoint.address();
        let said = format!("The server said ({}): {}", fault.status, fault.message);
        let complain = |problem: &str| ErrorDetails {
            message: format!("{problem}. {said}"),
            status: Some(fault.status),
            code: fault.code.clone(),
        };
        Err(match fault.kind() {
            Kind::Filtered => return Ok(Reply { finish: Finish::Refused, ..Reply::new(&fault.message) }),
            Kind::MissedSchema => return Ok(Reply { finish: Finish::Discarded, ..Reply::default() }),
            Kind::BadKey => ModelError::Rejected(complain(&format!(
                "{name} refused the API key; check {} and what it may access",
                self.endpoint.key_variable
            ))),
            Kind::NoCredit => ModelError::Rejected(complain(&format!(
                "{name} is out of credit; add some or raise the spending limit"
            ))),
            Kind::DailyQuota => ModelError::Rejected(complain(&format!(
                "{name} has used up its quota for the day; go on tomorrow, or raise the quota"
            ))),
            Kind::SharedCacheFull => {
                let problem = format!(
                    "{name} has no room for so many calls at once; lower {}, or give it a larger window",
                    Hint::Concurrency
                );
                // As an overload, it lowers the calls in flight.
                ModelError::Transient {
                    message: ErrorDetails { status: Some(503), ..complain(&problem) },
                    retry_after: None,
                }
            }
            Kind::NotFound => ModelError::Rejected(complain(&format!(
                "{name} was not found at {address}; check the model's name and the base URL"
            ))),
            Kind::Overflow => ModelError::ContextFull(complain(&format!(
                "the prompt is too long for the context window of {name}; shorten it or pick a model with a longer window"
            ))),
            Kind::Transient => {
                ModelError::Transient { message: complain(&format!("{name} failed")), retry_after: fault.retry_after }
            }
            Kind::Invalid => ModelError::Failed(complain(&format!("{name} failed"))),
        })
    }
}

#[async_trait]
impl Model for Hosted {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let mut room_in_window = None;
        let mut own_quirks = Vec::new();
        // Each turn of the loop takes something out of the request or widens a bounded window, so it ends.
        loop {
            let mut quirks = lock(&self.quirks).clone();
            for &quirk in &own_quirks {
                quirks.insert(quirk);
            }
            let output_cap = quirks.output_cap(room_in_window.unwrap_or(request.max_output_tokens));
            let request =
                &*if quirks.has(Quirk::NoSystemRole) { without_system_turn(request) } else { Cow::Borrowed(request) };
            let outgoing = OutgoingCall { endpoint: &self.endpoint, quirks: &quirks, request, output_cap };
            let mut sent = self.wire.encode(outgoing)?;
            wire::add_thinking(outgoing, &mut sent);
            wire::add_parameters(outgoing, &mut sent);
            let (status, headers, text) = self.post(&sent).await?;
            let body = serde_json::from_str(&text).ok().or_else(|| self.join_events(&text)).unwrap_or_default();
            if headers.get(SERVER).is_some_and(|server| server == "llama.cpp") {
                lock(&self.quirks).insert(Quirk::EnforcesBounds);
            }
            let Some(fault) = ErrorResponse::find(status, &headers, &text, &body) else {
                return self.read_reply(outgoing, &text, &body);
            };
            let room =
                fault.room_for_output(output_cap).filter(|room| (SMALLEST_USEFUL_CAP..output_cap).contains(room));
            match (fault.kind(), quirks.explain(&fault, &sent, output_cap)) {
                (Kind::Overflow, _) if self.wire.widen(outgoing, &sent) => {}
                (Kind::Overflow, _) if room.is_some() => room_in_window = room,
                // One caller's odd value must not change what all others send.
                (Kind::Invalid, Some(quirk)) if quirk.is_about_value(&fault) => own_quirks.push(quirk),
                (Kind::Invalid, Some(quirk)) => lock(&self.quirks).insert(quirk),
                // OpenRouter says that no backend takes a parameter with a 404.
                (Kind::NotFound, Some(quirk)) if fault.mentions(&["requested parameters"]) => {
                    lock(&self.quirks).insert(quirk);
                }
                (Kind::Invalid | Kind::NotFound | Kind::Transient, _)
                    if !request.tools.is_empty() && fault.mentions(&TOOL_WORDS) =>
                {
                    return Err(ModelError::NoTools(
                        format!("{} takes no tools: {}", self.info.name, fault.message).into(),
                    ));
                }
                _ => return self.give_up(&fault),
            }
        }
    }
}

/// The same request, with its system text at the start of the turn after it.
fn without_system_turn(request: &Request) -> Cow<'_, Request> {
    let [system, _, later @ ..] = &request.messages[..] else { return Cow::Borrowed(request) };
    if system.role != Role::System {
        return Cow::Borrowed(request);
    }
    let mut moved = request.clone();
    moved.messages.remove(0);
    moved.messages[0].parts.splice(..0, system.parts.iter().cloned());
    if later.is_empty() {
        for point in &mut moved.cache_points {
            *point += system.parts.len();
        }
    }
    Cow::Owned(moved)
}
