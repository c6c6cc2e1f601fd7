//! Every strategy behind an OpenAI-compatible address.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod admission;
mod answering;
mod api;
mod catalog;
mod connection_threads;
mod error;
mod guard;
mod metrics;
mod proxy;
mod routes;
mod runs;

use std::io;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use thoughtloom_hints::Hint;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot, watch};

use self::admission::Admission;
pub use self::catalog::{Backend, Catalog, OtherModels, ServedStrategies};
use self::error::ApiError;
pub use self::guard::Guard;
use self::metrics::Metrics;
use self::runs::Runs;

/// How long the last responses of a shutdown are given to get out.
const FLUSH_TIME: Duration = Duration::from_secs(2);

/// The embedded model keeps 16 prompts. With more questions than this under way, each pushes the others' out.
const EMBEDDED_QUESTIONS: usize = 8;

/// A server's settings.
#[derive(Debug)]
pub struct Server {
    /// The models that it serves.
    pub catalog: Catalog,
    /// Who may use it.
    pub guard: Guard,
    /// The most requests at once. One more counts for each MiB of a body.
    pub max_requests: NonZeroU32,
    /// The most bytes in a body.
    pub max_body: usize,
    /// The most finished traces that are kept. With 0, running ones are not shown either.
    pub kept_runs: usize,
    /// Whether calls are cached, so that the same question should get the same samples.
    pub is_cached: bool,
    /// How long a silent stream waits before it sends a comment.
    pub keep_alive: Duration,
    /// How long a shutdown waits for the requests in flight.
    pub drain: Duration,
    /// Words the hints in errors as the operator's front end does.
    pub word_hint: Option<fn(Hint, Option<&str>) -> String>,
}

/// What every request shares.
#[derive(Debug)]
struct App {
    settings: Server,
    admission: Admission,
    /// One for each question that the embedded model works on.
    embedded_turns: Semaphore,
    runs: Runs,
    metrics: Metrics,
    /// Where questions are worked on, so that they hold up no connection.
    workers: Handle,
    /// Turns true when the requests in flight can be waited for no longer.
    halt: watch::Sender<bool>,
}

/// Listens with a queue that is long enough for a burst of connections.
pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(4096)
}

impl Server {
    /// Serves until `stop` completes, and then drains. `stop_now` cuts the draining short.
    pub async fn serve(
        self,
        listener: TcpListener,
        stop: impl Future<Output = ()>,
        stop_now: impl Future<Output = ()>,
    ) -> io::Result<()> {
        let (admission, runs) = (Admission::new(self.max_requests), Runs::new(self.kept_runs));
        let app = Arc::new(App {
            settings: self,
            admission,
            embedded_turns: Semaphore::new(EMBEDDED_QUESTIONS),
            runs,
            metrics: Metrics::new(),
            workers: Handle::current(),
            halt: watch::Sender::new(false),
        });
        let (begin_draining, draining) = oneshot::channel::<()>();
        let serving = connection_threads::serve(listener, routes::router(app.clone()), async { _ = draining.await });
        let ending = async {
            stop.await;
            drop(begin_draining);
            tokio::select! {
                () = stop_now => {}
                () = tokio::time::sleep(app.settings.drain) => {}
                // What is left is connections that have not finished asking.
                () = app.admission.until_idle() => {}
            }
            app.halt.send_replace(true);
            tokio::time::sleep(FLUSH_TIME).await;
        };
        tokio::select! {
            served = serving => served,
            () = ending => Ok(()),
            never = app.admission.release_memory_when_idle() => never,
        }
    }
}

impl App {
    fn reword(&self, mut error: ApiError) -> ApiError {
        if let Some(word) = self.settings.word_hint {
            error.message = Hint::reword(&error.message, word).into();
        }
        error
    }

    /// Completes when a shutdown can wait no longer.
    fn halted(&self) -> impl Future<Output = ()> + use<> {
        let mut halt = self.halt.subscribe();
        async move { _ = halt.wait_for(|&is_halted| is_halted).await }
    }
}

fn unix_time() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}
