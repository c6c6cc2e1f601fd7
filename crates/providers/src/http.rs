//! What every way of calling an endpoint over HTTP shares.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, ClientBuilder};

use crate::endpoint::{Endpoint, EndpointError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub(crate) fn client(
    endpoint: &Endpoint,
    limit: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client, EndpointError> {
    endpoint.check_key()?;
    let mut client = Client::builder()
        .user_agent(concat!("thoughtloom/", env!("CARGO_PKG_VERSION")))
        // A redirect would carry the key to another host.
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    let host = endpoint.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified()) {
        client = client.no_proxy();
        if endpoint.url.scheme() == "http" {
            // Loading the system's certificates is slow, and fails where there are none.
            client = client.tls_certs_only([]);
        }
    }
    limit(client).build().map_err(|error| EndpointError(format!("HTTP could not be set up: {}", root_cause(&error))))
}

/// The key, if there is one, in this header and after this scheme.
pub(crate) fn key_header(endpoint: &Endpoint, (name, scheme): (&'static str, &str)) -> HeaderMap {
    let value = endpoint.key.as_ref().and_then(|key| HeaderValue::try_from(format!("{scheme}{}", key.expose())).ok());
    let header = |mut value: HeaderValue| {
        value.set_sensitive(true);
        (HeaderName::from_static(name), value)
    };
    value.map(header).into_iter().collect()
}

pub(crate) fn unreachable(endpoint: &Endpoint, error: reqwest::Error) -> String {
    let cure = if error.is_connect() { "; check that the server is running at that address" } else { "" };
    format!("no reply from {}: {}{cure}", endpoint.address(), root_cause(&error.without_url()))
}

pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
