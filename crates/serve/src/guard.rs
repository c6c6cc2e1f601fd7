//! Who may use the server.

use std::net::IpAddr;

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use base64::prelude::{BASE64_STANDARD, Engine};
use thoughtloom_hints::Hint;

use crate::error::{ApiError, Result};

/// The checks that every request but the health check must pass.
#[derive(Debug)]
pub struct Guard {
    /// Hashes are compared in constant time, and the key itself is not kept.
    key: Option<blake3::Hash>,
    is_loopback: bool,
    hosts: Vec<String>,
    origins: Vec<String>,
}

impl Guard {
    /// `None` if the address can be reached from other machines and there is no key.
    ///
    /// `hosts` are further names by which a loopback server is reached, and `origins` the sites whose pages may call it.
    pub fn new(address: IpAddr, key: Option<&str>, hosts: Vec<String>, origins: Vec<String>) -> Option<Self> {
        let key = key.map(str::trim).filter(|key| !key.is_empty()).map(|key| blake3::hash(key.as_bytes()));
        let is_loopback = address.to_canonical().is_loopback();
        (is_loopback || key.is_some()).then_some(Self { key, is_loopback, hosts, origins })
    }

    /// The request's origin, if it is one of the other sites that may call.
    pub(crate) fn allowed_origin(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        headers
            .get(ORIGIN)
            .filter(|&origin| self.origins.iter().any(|allowed| allowed.trim_end_matches('/') == origin))
            .cloned()
    }

    /// Any web page can send requests to loopback, from its own origin or under a name that it points there.
    pub(crate) fn check_source(&self, headers: &HeaderMap) -> Result<()> {
        let forbidden = |problem| Err(ApiError::new(StatusCode::FORBIDDEN, "forbidden", problem));
        let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        let is_ours = |origin: &HeaderValue| {
            origin.to_str().is_ok_and(|origin| origin.split_once("://").is_some_and(|(_, site)| site == host))
        };
        if !self.is_loopback {
            return Ok(());
        }
        if !self.is_known_host(host) {
            return forbidden(format!(
                "this Host is not the server's own; start it with {} to add one",
                Hint::AllowHost
            ));
        }
        if headers.get(ORIGIN).is_some_and(|origin| !is_ours(origin)) && self.allowed_origin(headers).is_none() {
            let cure = format!("start it with {} to let them", Hint::AllowOrigin);
            return forbidden(format!("pages of this Origin may not call the server; {cure}"));
        }
        Ok(())
    }

    fn is_known_host(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        let name = authority.host();
        let is_loopback = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        is_loopback
            || name.eq_ignore_ascii_case("localhost")
            || self.hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(name) || allowed == host)
    }

    /// A browser gives the key as a password. It would send that unasked, so it counts only for pages.
    pub(crate) fn check_key(&self, headers: &HeaderMap, is_page: bool) -> Result<()> {
        let Some(key) = self.key else { return Ok(()) };
        let given = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let given = given.and_then(|(scheme, secret)| match scheme.to_ascii_lowercase().as_str() {
            "bearer" => Some(secret.trim().to_owned()),
            "basic" if is_page => {
                Some(String::from_utf8(BASE64_STANDARD.decode(secret).ok()?).ok()?.split_once(':')?.1.to_owned())
            }
            _ => None,
        });
        if given.is_some_and(|given| blake3::hash(given.as_bytes()) == key) {
            Ok(())
        } else {
            Err(ApiError::new(
                StatusCode::UNAUTHORIZED,
                "invalid_api_key",
                "send this server's key as `Authorization: Bearer KEY`",
            ))
        }
    }
}
