//! Every strategy behind an OpenAI-compatible address.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod admission;
mod answering;
mod api;
mod app;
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
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot, watch};

use self::admission::Admission;
use self::app::App;
pub use self::app::ServerSettings;
pub use self::catalog::{Backend, Catalog, OtherModels, ServedStrategies};
pub use self::guard::Guard;
use self::metrics::Metrics;
use self::runs::Runs;

/// How long the last responses of a shutdown are given to get out.
const FLUSH_TIME: Duration = Duration::from_secs(2);

/// The embedded model keeps 16 prompts. With more questions than this under way, each pushes the others' out.
const EMBEDDED_QUESTIONS: usize = 8;

/// Listens with a queue that is long enough for a burst of connections.
pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(4096)
}

impl ServerSettings {
    /// Serves until `stop` completes, and then drains. `stop_now` cuts the draining short.
    pub async fn serve(
        self,
        listener: TcpListener,
        stop: impl Future<Output = ()>,
        stop_now: impl Future<Output = ()>,
    ) -> io::Result<()> {
        let admission = Admission::new(self.max_requests);
        let runs = Runs::new(self.kept_runs);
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
