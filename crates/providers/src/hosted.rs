//! One call to a model over HTTP.

use std::borrow::Cow;
use std::error::Error;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::Duration;

use async_trait::async_trait;
use reqwest::header::{HeaderMap, HeaderValue, SERVER};
use serde_json::Value;
use thoughtloom_core::text::excerpt;
use thoughtloom_core::{Finish, Model, ModelError, ModelInfo, Reply, Request, lock};

use crate::endpoint::{Endpoint, EndpointError};
use crate::fault::{Fault, Kind};
use crate::quirks::{Quirk, Quirks, SMALLEST_USEFUL_CAP};
use crate::wire::{self, Outgoing, Wire};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A total, not an idle limit: a queued request can be kept alive with blank lines for ten minutes.
const CALL_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const MAX_RESPONSE_BYTES: usize = 16 << 20;
const OUTPUT_CAP: u32 = 4096;
/// The cap includes thinking.
const REASONING_OUTPUT_CAP: u32 = 16_384;

/// A model behind an HTTP API. It adapts to what the server refuses, but does not retry: wrap it in
/// [`Retry`](crate::Retry).
#[derive(Debug)]
pub struct Hosted {
    info: ModelInfo,
    endpoint: Endpoint,
    wire: Box<dyn Wire>,
    client: reqwest::Client,
    quirks: Mutex<Quirks>,
}

impl Endpoint {
    /// What is known about the model without calling it.
    pub fn info(&self) -> ModelInfo {
        let default_cap = if self.is_reasoning_model() { REASONING_OUTPUT_CAP } else { OUTPUT_CAP };
        // The query can pick the API's version, but may also hold a key.
        let query = blake3::hash(self.url.query().unwrap_or_default().as_bytes());
        ModelInfo {
            name: self.spec.clone(),
            identity: format!("{} {} {query} {:?}", self.spec, self.address(), self.options.context_window),
            price: self.options.price,
            max_output_tokens: self.options.max_output_tokens.unwrap_or(default_cap),
        }
    }
}

impl Hosted {
    /// Prepares to call an endpoint. Nothing is sent yet.
    pub fn new(endpoint: Endpoint) -> Result<Self, EndpointError> {
        if endpoint.key_is_missing {
            return Err(EndpointError(format!("{} needs a key; set {}", endpoint.spec, endpoint.key_variable)));
        }
        let mut client = reqwest::Client::builder()
            .user_agent(concat!("thoughtloom/", env!("CARGO_PKG_VERSION")))
            // A redirect would carry the key to another host.
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(CALL_TIMEOUT);
        let host = endpoint.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified()) {
            client = client.no_proxy();
            if endpoint.url.scheme() == "http" {
                // Loading the system's certificates is slow, and fails where there are none.
                client = client.tls_certs_only([]);
            }
        }
        let client = client
            .build()
            .map_err(|error| EndpointError(format!("HTTP could not be set up: {}", root_cause(&error))))?;
        let quirks = Quirks::documented(&endpoint).into();
        Ok(Self { info: endpoint.info(), wire: wire::of(endpoint.provider), endpoint, client, quirks })
    }

    async fn post(&self, body: &Value) -> Result<(u16, HeaderMap, String), ModelError> {
        let mut request = self.client.post(self.endpoint.url.clone()).json(body);
        for &(name, value) in self.wire.headers() {
            request = request.header(name, value);
        }
        let (key_header, scheme) = self.endpoint.key_header();
        if let Some(Ok(mut value)) =
            self.endpoint.key.as_ref().map(|key| HeaderValue::try_from(format!("{scheme}{}", key.expose())))
        {
            value.set_sensitive(true);
            request = request.header(key_header, value);
        }
        let unreachable = |error: reqwest::Error| {
            let cure = if error.is_connect() { "; check that the server is running at that address" } else { "" };
            self.transient(&format!(
                "no reply from {}: {}{cure}",
                self.endpoint.address(),
                root_cause(&error.without_url())
            ))
        };
        let mut response = request.send().await.map_err(unreachable)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_RESPONSE_BYTES {
                return Err(ModelError::Failed(format!("{} sent more than 16 MiB for one reply", self.info.name)));
            }
        }
        let text = self.without_secrets(String::from_utf8_lossy(&bytes).into_owned(), response.status().is_success());
        Ok((response.status().as_u16(), std::mem::take(response.headers_mut()), text))
    }

    /// Servers echo keys. Stand-in keys such as `none` are ordinary words, so a reply keeps short ones.
    fn without_secrets(&self, text: String, is_success: bool) -> String {
        let is_reply = is_success && !text.contains("\"error\"");
        // Writing an error out again undoes escapes that would hide a key.
        let plainly = || serde_json::from_str::<Value>(&text).ok().map(|body| body.to_string());
        let text = (!is_reply).then(plainly).flatten().unwrap_or(text);
        let url = &self.endpoint.url;
        let in_query = url.query_pairs().filter(|(name, _)| name != "api-version").map(|(_, value)| value);
        let secrets =
            self.endpoint.key.iter().map(|key| key.expose()).chain(url.password()).map(Cow::from).chain(in_query);
        let shortest = if is_reply { 16 } else { 6 };
        secrets.filter(|secret| secret.len() >= shortest).fold(text, |text, secret| text.replace(&*secret, "[key]"))
    }

    fn read_reply(&self, outgoing: Outgoing<'_>, text: &str, body: &Value) -> Result<Reply, ModelError> {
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
            Quirk::NoSchema | Quirk::NoJsonMode => request.schema.is_some(),
            _ => true,
        };
        let mut notes: Vec<_> = outgoing.quirks.iter().filter(affects_request).filter_map(Quirk::note).collect();
        if outgoing.output_cap < outgoing.quirks.output_cap(request.max_output_tokens) {
            notes.push("had no room in its window for the output cap, so that was lowered".into());
        }
        if request.schema.is_some() && outgoing.schema().is_none() && !outgoing.quirks.has(Quirk::NoSchema) {
            notes.push("cannot enforce the answer's schema, so replies were checked afterwards".into());
        }
        reply.notes = notes.iter().map(|note| format!("{} {note}", self.info.name)).collect();
        Ok(reply)
    }

    fn transient(&self, problem: &str) -> ModelError {
        ModelError::Transient { message: format!("{}: {problem}", self.info.name), retry_after: None }
    }

    /// What a fault that no change to the request can cure comes to.
    fn give_up(&self, fault: &Fault) -> Result<Reply, ModelError> {
        let (name, address) = (&self.info.name, self.endpoint.address());
        let said = format!("The server said ({}): {}", fault.status, fault.message);
        Err(match fault.kind() {
            Kind::Filtered => return Ok(Reply { finish: Finish::Refused, ..Reply::new(&fault.message) }),
            Kind::MissedSchema => return Ok(Reply { finish: Finish::Discarded, ..Reply::default() }),
            Kind::BadKey => ModelError::Rejected(format!(
                "{name} refused the API key; check {} and what it may access. {said}",
                self.endpoint.key_variable
            )),
            Kind::NoCredit => {
                ModelError::Rejected(format!("{name} is out of credit; add some or raise the spending limit. {said}"))
            }
            Kind::NotFound => ModelError::Rejected(format!(
                "{name} was not found at {address}; check the model's name and the base URL. {said}"
            )),
            Kind::Overflow => ModelError::ContextFull(format!(
                "the prompt is too long for the context window of {name}; shorten it or pick a model with a longer window. {said}"
            )),
            Kind::Transient => {
                ModelError::Transient { message: format!("{name} failed. {said}"), retry_after: fault.retry_after }
            }
            Kind::Invalid => ModelError::Failed(format!("{name} failed. {said}")),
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
        // Each turn of the loop takes something out of the request, so it ends.
        loop {
            let quirks = lock(&self.quirks).clone();
            let output_cap = quirks.output_cap(room_in_window.unwrap_or(request.max_output_tokens));
            let outgoing = Outgoing { endpoint: &self.endpoint, quirks: &quirks, request, output_cap };
            let sent = self.wire.encode(outgoing)?;
            let (status, headers, text) = self.post(&sent).await?;
            let body = serde_json::from_str(&text).unwrap_or_default();
            if headers.get(SERVER).is_some_and(|server| server == "llama.cpp") {
                lock(&self.quirks).insert(Quirk::EnforcesBounds);
            }
            let Some(fault) = Fault::find(status, &headers, &text, &body) else {
                return self.read_reply(outgoing, &text, &body);
            };
            let room = fault.room_for_output().filter(|room| (SMALLEST_USEFUL_CAP..output_cap).contains(room));
            match (fault.kind(), quirks.explain(&fault, &sent, output_cap)) {
                (Kind::Overflow, _) if room.is_some() && room_in_window.is_none() => room_in_window = room,
                (Kind::Invalid, Some(quirk)) => lock(&self.quirks).insert(quirk),
                // OpenRouter says that no backend takes a schema with a 404.
                (Kind::NotFound, Some(quirk)) if fault.mentions(&["requested parameters"]) => {
                    lock(&self.quirks).insert(quirk)
                }
                _ => return self.give_up(&fault),
            }
        }
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
