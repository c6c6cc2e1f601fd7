//! A thread for each core, on which a connection stays.
//!
//! A request that is passed through is a few microseconds of work between two waits. On a work-stealing runtime, waking
//! other threads for it costs as much again, and makes the slowest requests far slower.

use std::io;
use std::net::SocketAddr;
use std::num::NonZeroUsize;

use axum::Router;
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

type Connection = (std::net::TcpStream, SocketAddr);

/// The connections that are dealt to one thread.
struct Lane(mpsc::UnboundedReceiver<Connection>);

impl Listener for Lane {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        while let Some((stream, peer)) = self.0.recv().await {
            if let Ok(stream) = stream.set_nodelay(true).and_then(|()| TcpStream::from_std(stream)) {
                return (stream, peer);
            }
        }
        std::future::pending().await
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// Serves until `stop` completes and the requests in flight are over. Dropping the future cuts them off.
pub(crate) async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) -> io::Result<()> {
    let (is_draining, mut threads, mut lanes) = (watch::Sender::new(false), JoinSet::new(), Vec::new());
    for _ in 0..std::thread::available_parallelism().map_or(1, NonZeroUsize::get) {
        let (lane, connections) = mpsc::unbounded_channel();
        let (mut draining, mut dropped) = (is_draining.subscribe(), is_draining.subscribe());
        let serving = axum::serve(Lane(connections), router.clone())
            .with_graceful_shutdown(async move { _ = draining.changed().await });
        threads.spawn_blocking(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
                tokio::select! {
                    served = serving.into_future() => served,
                    _ = dropped.wait_for(|_| false) => Ok(()),
                }
            })
        });
        lanes.push(lane);
    }
    let deal = async move {
        for lane in lanes.iter().cycle() {
            let (stream, peer) = Listener::accept(&mut listener).await;
            let _ = stream.into_std().map(|stream| lane.send((stream, peer)));
        }
    };
    tokio::select! {
        biased;
        () = stop => {}
        () = deal => {}
        Some(failed) = threads.join_next() => return failed?,
    }
    is_draining.send_replace(true);
    threads.join_all().await.into_iter().collect()
}
