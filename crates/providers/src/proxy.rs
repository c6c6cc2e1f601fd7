//! Sending a request, unread, to an endpoint's OpenAI-style routes.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, Response, StatusCode, Url};
use thread_local::ThreadLocal;

use crate::endpoint::{Endpoint, EndpointError, Provider};
use crate::http;
use crate::secrets::{Secrets, holds_error};

/// A stream may run for as long as it keeps arriving.
const SILENCE: Duration = Duration::from_secs(15 * 60);
const MAX_RESPONSE_BYTES: usize = 64 << 20;

/// The two routes that requests are sent to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// `chat/completions`.
    Chat,
    /// `responses`.
    Responses,
}

/// A way to an endpoint that adds its key and nothing else. It never retries: that is for the client to decide.
pub struct Proxy {
    endpoint: Endpoint,
    /// A connection is driven by the thread that opened it, so each thread keeps its own.
    clients: ThreadLocal<Client>,
    urls: [Url; 2],
    headers: HeaderMap,
    secrets: Arc<Secrets>,
}

/// A reply whose body is still to come, and from which secrets are cut. Dropping it cancels the call.
#[derive(Debug)]
pub struct ProxiedReply {
    response: Response,
    secrets: Arc<Secrets>,
    /// The end of the last part of a stream, which may be the start of a secret.
    held_back: Vec<u8>,
    has_error: bool,
}

impl Proxy {
    /// Nothing is sent yet. Anthropic and Ollama are reached by their compatible routes.
    pub fn new(endpoint: Endpoint) -> Result<Self, EndpointError> {
        let path = endpoint.url.path();
        let key = endpoint.key_header();
        let (base, key) = match endpoint.provider {
            Provider::Anthropic => (path.trim_end_matches("/messages").into(), ("authorization", "Bearer ")),
            Provider::Ollama => (format!("{}/v1", path.trim_end_matches("/api/chat")), key),
            _ => (path.trim_end_matches("/chat/completions").to_owned(), key),
        };
        let urls = ["chat/completions", "responses"].map(|route| {
            let mut url = endpoint.url.clone();
            url.set_path(&format!("{base}/{route}"));
            url
        });
        let mut headers = http::key_header(&endpoint, key);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let proxy =
            Self { secrets: Secrets::of(&endpoint).into(), endpoint, clients: ThreadLocal::new(), urls, headers };
        proxy.client()?;
        Ok(proxy)
    }

    fn client(&self) -> Result<&Client, EndpointError> {
        self.clients.get_or_try(|| http::client(&self.endpoint, |client| client.read_timeout(SILENCE)))
    }

    /// The name that the server knows its model by.
    pub fn model(&self) -> &str {
        &self.endpoint.model
    }

    /// Sends a body, and returns with the reply's head. An error says why there was none.
    pub async fn send(&self, route: Route, body: Bytes) -> Result<ProxiedReply, String> {
        let client = self.client().map_err(|error| error.to_string())?;
        let request = client.post(self.urls[route as usize].clone()).headers(self.headers.clone()).body(body);
        let mut response = request.send().await.map_err(|error| http::unreachable(&self.endpoint, error))?;
        for value in response.headers_mut().values_mut() {
            if let Ok(cut) = HeaderValue::from_bytes(&self.secrets.cut(value.as_bytes(), true)) {
                *value = cut;
            }
        }
        Ok(ProxiedReply { response, secrets: self.secrets.clone(), held_back: Vec::new(), has_error: false })
    }
}

impl std::fmt::Debug for Proxy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Relay").field(&self.endpoint).finish()
    }
}

impl ProxiedReply {
    /// Its status.
    pub fn status(&self) -> StatusCode {
        self.response.status()
    }

    /// Its headers.
    pub fn headers(&self) -> &HeaderMap {
        self.response.headers()
    }

    /// The next part of its body, or `None` at the end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, String> {
        let mut bytes = std::mem::take(&mut self.held_back);
        let Some(chunk) = self.next_bytes().await? else { return Ok((!bytes.is_empty()).then(|| bytes.into())) };
        bytes.extend_from_slice(&chunk);
        self.has_error |= holds_error(&bytes);
        let mut bytes = self.secrets.cut(&bytes, self.has_error);
        self.held_back = bytes.split_off(bytes.len() - self.secrets.unsettled_end_of(&bytes));
        Ok(Some(bytes.into()))
    }

    /// All of its body.
    pub async fn whole(&mut self) -> Result<Bytes, String> {
        let mut body = Vec::new();
        while let Some(chunk) = self.next_bytes().await? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_RESPONSE_BYTES {
                return Err("the upstream sent more than 64 MiB for one reply".into());
            }
        }
        Ok(self.secrets.cut_from_body(&body, self.status().is_success()).into())
    }

    async fn next_bytes(&mut self) -> Result<Option<Bytes>, String> {
        let chunk = self.response.chunk().await;
        chunk.map_err(|error| format!("the upstream's reply broke off: {}", http::root_cause(&error.without_url())))
    }
}
