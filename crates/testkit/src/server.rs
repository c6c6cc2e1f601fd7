//! An HTTP server on loopback whose responses a test decides.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Uri};
use serde_json::{Value, json};
use thoughtloom_core::lock;
use tokio::sync::oneshot;

use crate::Script;

/// A request that a [`Server`] got.
#[derive(Debug, Clone)]
pub struct Received {
    /// How many requests came before it.
    pub number: usize,
    /// The path and query.
    pub path: String,
    /// The body, or null if it was not JSON.
    pub body: Value,
    /// When it arrived.
    pub at: Instant,
    headers: HeaderMap,
}

impl Received {
    /// A header's value.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Whether it asks for reasoning that ends in an answer.
    pub fn asks_for_reasoning(&self) -> bool {
        crate::asks_for_reasoning(&self.body["messages"].to_string())
    }

    /// The schema of an OpenAI-style request.
    pub fn schema(&self) -> Option<&Value> {
        self.body.pointer("/response_format/json_schema/schema")
    }
}

/// What a [`Server`] sends back.
#[derive(Debug, Clone)]
pub struct Response {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
    delay: Duration,
}

impl Response {
    /// Any status and bytes.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into(), delay: Duration::ZERO }
    }

    /// Any status and JSON.
    pub fn json(status: u16, body: &Value) -> Self {
        Self::new(status, body.to_string()).header("content-type", "application/json")
    }

    /// An OpenAI-style completion that used 100 tokens in and 20 out.
    pub fn completion(content: &str) -> Self {
        let choice = json!({"message": {"role": "assistant", "content": content}, "finish_reason": "stop"});
        Self::json(200, &json!({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}))
    }

    /// The completion that `script` gives for an OpenAI-style request.
    pub fn following(script: Script, request: &Received) -> Self {
        Self::completion(&script.reply(request.schema(), &request.body["messages"].to_string()))
    }

    /// An OpenAI-style error.
    pub fn error(status: u16, code: &str, message: &str) -> Self {
        Self::json(status, &json!({"error": {"message": message, "type": code, "code": code}}))
    }

    /// Adds a header.
    #[must_use]
    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// Waits before sending it.
    #[must_use]
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    async fn send(self) -> axum::response::Response {
        tokio::time::sleep(self.delay).await;
        let start = axum::response::Response::builder().status(self.status);
        let head = self.headers.into_iter().fold(start, |head, (name, value)| head.header(name, value));
        head.body(Body::from(self.body)).expect("the test's status and headers are valid")
    }
}

#[derive(Debug, Default)]
struct Log {
    received: Vec<Received>,
    in_flight: usize,
    most_in_flight: usize,
}

/// Counts a request as in flight until it is answered or its client leaves.
struct InFlight(Arc<Mutex<Log>>);

impl Drop for InFlight {
    fn drop(&mut self) {
        lock(&self.0).in_flight -= 1;
    }
}

/// A server on a thread of its own, so that both plain and async tests can use it. It stops when dropped.
#[derive(Debug)]
pub struct Server {
    url: String,
    log: Arc<Mutex<Log>>,
    _stop: oneshot::Sender<()>,
}

impl Server {
    /// Answers every request by a rule.
    pub fn start(respond: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        listener.set_nonblocking(true).expect("a new socket can be made non-blocking");
        let url = format!("http://{}", listener.local_addr().expect("a bound socket has an address"));
        let log = Arc::<Mutex<Log>>::default();
        let respond = Arc::new(respond);

        let shared_log = log.clone();
        let handle = move |uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let body = serde_json::from_slice(&body).unwrap_or_default();
            let request = {
                let mut log = lock(&shared_log);
                let request =
                    Received { number: log.received.len(), path: uri.to_string(), body, at: Instant::now(), headers };
                log.received.push(request.clone());
                log.in_flight += 1;
                log.most_in_flight = log.most_in_flight.max(log.in_flight);
                request
            };
            let _in_flight = InFlight(shared_log);
            respond(&request).send().await
        };
        let (stop, stopped) = oneshot::channel();
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("a runtime builds").block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).expect("the socket is non-blocking");
                let app = axum::Router::new().fallback(handle).layer(axum::extract::DefaultBodyLimit::disable());
                tokio::select! {
                    _ = axum::serve(listener, app).into_future() => {}
                    _ = stopped => {}
                }
            });
        });
        Self { url, log, _stop: stop }
    }

    /// An OpenAI-compatible server that fills in whatever schema it is given.
    pub fn following(script: Script) -> Self {
        Self::start(move |request| Response::following(script, request))
    }

    /// Sends these responses in turn, and the last one from then on.
    pub fn in_turn(responses: impl Into<Vec<Response>>) -> Self {
        let responses = responses.into();
        Self::start(move |request| responses[request.number.min(responses.len() - 1)].clone())
    }

    /// `http://127.0.0.1:PORT`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The requests so far, in order of arrival.
    pub fn received(&self) -> Vec<Received> {
        lock(&self.log).received.clone()
    }

    /// How many requests have arrived.
    pub fn count(&self) -> usize {
        lock(&self.log).received.len()
    }

    /// How many requests are waiting for their response with the client still there.
    pub fn in_flight(&self) -> usize {
        lock(&self.log).in_flight
    }

    /// The most requests that were ever in flight at once.
    pub fn most_in_flight(&self) -> usize {
        lock(&self.log).most_in_flight
    }
}
