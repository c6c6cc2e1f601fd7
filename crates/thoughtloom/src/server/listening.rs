//! Binding an address, and serving on it.

use std::net::SocketAddr;

use thoughtloom_hints::Hint;
use thoughtloom_serve::{Guard, listen};
use tokio::net::TcpListener;

use super::builder::Server;
use crate::error::Error;

/// A server whose models are ready and whose address is bound. Connections wait until it [serves](Self::serve).
#[derive(Debug)]
#[must_use]
pub struct BoundServer {
    server: thoughtloom_serve::ServerSettings,
    listener: TcpListener,
    address: SocketAddr,
}

impl Server {
    /// Serves at an address until `shutdown` completes, and then finishes the requests in flight.
    pub async fn serve(self, address: impl Into<SocketAddr>, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        self.bind(address).await?.serve(shutdown).await
    }

    /// Makes the models ready and binds an address. Port 0 takes a free one.
    pub async fn bind(self, address: impl Into<SocketAddr>) -> Result<BoundServer, Error> {
        let address = address.into();
        let host = address.ip();
        let needs_key =
            || Error::input(format_args!("other machines can reach {host}, so it needs a key; set {}", Hint::ApiKey));
        let guard = Guard::new(host, self.api_key.as_deref(), self.hosts.clone(), self.origins.clone())
            .ok_or_else(needs_key)?;
        let server = thoughtloom_serve::ServerSettings {
            catalog: self.catalog().await?,
            guard,
            max_requests: self.max_requests,
            max_body: self.max_body,
            kept_runs: self.kept_runs,
            is_cached: self.is_cached,
            keep_alive: self.keep_alive,
            drain: self.drain,
            word_hint: self.word_hint,
        };
        let unavailable =
            |error| Error::system(format_args!("{address} cannot be listened on: {error}; try another port"));
        let listener = listen(address).map_err(unavailable)?;
        Ok(BoundServer { server, address: listener.local_addr().map_err(unavailable)?, listener })
    }
}

impl BoundServer {
    /// The address that it is bound to. Clients' base URL is `http://ADDRESS/v1`.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `shutdown` completes, and then finishes the requests in flight.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        self.serve_until(shutdown, std::future::pending()).await
    }

    /// Like [`serve`](Self::serve), but if `cut_off` completes after `shutdown`, those requests are not waited for.
    pub async fn serve_until(
        self,
        shutdown: impl Future<Output = ()>,
        cut_off: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        self.server.serve(self.listener, shutdown, cut_off).await.map_err(Error::system)
    }
}
