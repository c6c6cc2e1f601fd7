//! A server's settings.

use std::num::NonZeroU32;
use std::time::Duration;

use thoughtloom_hints::Hint;

use crate::loom::Loom;

/// Serves every strategy of a loom's registry behind an OpenAI-compatible address.
///
/// A request's `model` picks the strategy, as in `agot:max_depth=2`. Unless the loom limits calls, a question gets 30 on
/// the embedded model and 200 on a hosted one.
///
/// ```
/// # #[tokio::main]
/// # async fn main() -> Result<(), thoughtloom::Error> {
/// let loom = thoughtloom::Loom::builder().model("ollama/qwen3").build_lazily()?;
/// let listening = loom.server().max_depth(1).bind(([127, 0, 0, 1], 0)).await?;
/// println!("http://{}/v1", listening.address());
/// listening.serve(async { /* Completes when it is time to stop. */ }).await
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Server {
    pub(super) loom: Loom,
    pub(super) models: Vec<String>,
    pub(super) strategy: Option<String>,
    pub(super) api_key: Option<String>,
    pub(super) hosts: Vec<String>,
    pub(super) origins: Vec<String>,
    pub(super) max_depth: usize,
    pub(super) max_requests: NonZeroU32,
    pub(super) max_body: usize,
    pub(super) kept_runs: usize,
    pub(super) is_cached: bool,
    pub(super) keep_alive: Duration,
    pub(super) drain: Duration,
    pub(super) word_hint: Option<fn(Hint, Option<&str>) -> String>,
}

impl Loom {
    /// Starts setting up a server for this loom's strategies and models.
    pub fn server(&self) -> Server {
        Server {
            loom: self.clone(),
            models: Vec::new(),
            strategy: None,
            api_key: None,
            hosts: Vec::new(),
            origins: Vec::new(),
            max_depth: 2,
            max_requests: const { NonZeroU32::new(1024).unwrap() },
            max_body: 32 << 20,
            kept_runs: 100,
            is_cached: false,
            keep_alive: Duration::from_secs(10),
            drain: Duration::from_secs(120),
            word_hint: None,
        }
    }
}

impl Server {
    /// Adds a model to serve. The first is the main one; if none is added, it is the loom's. Configured hosted models are served too.
    pub fn model(mut self, name: impl Into<String>) -> Self {
        self.models.push(name.into());
        self
    }

    /// Has the main model's name stand for a strategy, by its spec. The workflow `NAME.toml` is also served as `NAME`.
    pub fn strategy(mut self, spec: impl Into<String>) -> Self {
        self.strategy = Some(spec.into());
        self
    }

    /// Sets the key that clients must send. Any address but loopback needs one.
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        self.api_key = Some(key.into());
        self
    }

    /// Adds another name by which loopback is reached, such as `host.docker.internal`.
    pub fn allow_host(mut self, name: impl Into<String>) -> Self {
        self.hosts.push(name.into());
        self
    }

    /// Adds a site whose pages may call the server, such as `http://localhost:3000`.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.origins.push(origin.into());
        self
    }

    /// Sets the deepest that a client may nest graphs. The default is 2.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.max_depth = depth;
        self
    }

    /// Sets the most requests at once, with one more counted for each MiB of a body. The default is 1,024.
    pub fn max_requests(mut self, requests: NonZeroU32) -> Self {
        self.max_requests = requests;
        self
    }

    /// Sets the largest body. The default is 32 MiB.
    pub fn max_body(mut self, bytes: usize) -> Self {
        self.max_body = bytes;
        self
    }

    /// Sets how many finished runs the pages show. The default is 100, and 0 keeps and shows none.
    pub fn keep_runs(mut self, runs: usize) -> Self {
        self.kept_runs = runs;
        self
    }

    /// Replays calls from the cache. It is off whatever the loom says, so that asking again gives another answer.
    pub fn cache(mut self, is_on: bool) -> Self {
        self.is_cached = is_on;
        self
    }

    /// Sets how long a silent stream waits before it sends a comment. The default is 10 seconds.
    pub fn keep_alive(mut self, silence: Duration) -> Self {
        self.keep_alive = silence;
        self
    }

    /// Sets how long a shutdown waits for the requests in flight. The default is 2 minutes.
    pub fn drain(mut self, time: Duration) -> Self {
        self.drain = time;
        self
    }

    /// Words the [`Hint`]s in the errors that clients get, as [`Hint::reword`] does.
    pub fn word_hints(mut self, word: fn(Hint, Option<&str>) -> String) -> Self {
        self.word_hint = Some(word);
        self
    }
}

/// Without the key.
impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("models", &self.models).finish_non_exhaustive()
    }
}
