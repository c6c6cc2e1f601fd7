//! A thread for each core, on which a connection stays.
//!
//! A request that is passed through is a few microseconds of work between two waits. On a work-stealing runtime, waking
//! other threads for it costs as much again, and makes the slowest requests far slower.

use std::io;
use std::num::NonZeroUsize;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutStream;

/// A connection that sends no whole request head for this long is closed. Proxies reuse theirs for a minute.
const IDLE_TIMEOUT: Duration = Duration::from_secs(75);
/// A connection that takes no more of its response for this long is closed, since that holds memory and a place.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);

/// Serves until `stop` completes and the requests in flight are over. Dropping the future cuts them off.
pub(crate) async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) -> io::Result<()> {
    let mut threads = JoinSet::new();
    let mut senders = Vec::new();
    let mut keep_alives = Vec::new();
    for _ in 0..std::thread::available_parallelism().map_or(1, NonZeroUsize::get) {
        let (sender, connections) = unbounded_channel();
        let (keep_alive, cut_off) = oneshot::channel::<()>();
        let serving = serve_lane(connections, router.clone());
        threads.spawn_blocking(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
                tokio::select! {
                    () = serving => Ok(()),
                    _ = cut_off => Ok(()),
                }
            })
        });
        senders.push(sender);
        keep_alives.push(keep_alive);
    }
    let deal = async move {
        for sender in senders.iter().cycle() {
            let (stream, _) = Listener::accept(&mut listener).await;
            let _ = stream.into_std().map(|stream| sender.send(stream));
        }
    };
    tokio::select! {
        biased;
        () = stop => {}
        () = deal => {}
        Some(failed) = threads.join_next() => return failed?,
    }
    threads.join_all().await.into_iter().collect()
}

/// Serves the connections that it is dealt, and drains once no more can come.
async fn serve_lane(mut connections: UnboundedReceiver<std::net::TcpStream>, router: Router) {
    let mut http = http1::Builder::new();
    let open = GracefulShutdown::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
    while let Some(stream) = connections.recv().await {
        if let Ok(stream) = stream.set_nodelay(true).and_then(|()| TcpStream::from_std(stream)) {
            let service = TowerToHyperService::new(router.clone());
            let mut stream = TimeoutStream::new(stream);
            stream.set_write_timeout(Some(STALL_TIMEOUT));
            tokio::spawn(open.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service)));
        }
    }
    open.shutdown().await;
}
