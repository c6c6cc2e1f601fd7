//! Cutting an endpoint's secrets out of what its server sends back, in any spelling that a server may echo.

use std::cmp::Reverse;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use url::form_urlencoded;

use crate::Endpoint;

const MASK: &str = "[key]";
/// Stand-in keys such as `none` are ordinary words, so a reply keeps short ones.
const SHORTEST_IN_REPLY: usize = 16;
const SHORTEST_IN_ERROR: usize = 6;

/// Each spelling of each secret, the longest first.
#[derive(Clone)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(endpoint: &Endpoint) -> Self {
        let url = &endpoint.url;
        let pairs = url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
        let mut written: Vec<_> = pairs.filter(|(name, _)| *name != "api-version").map(|(_, value)| value).collect();
        // With no password, it is the name that is the secret.
        written.push(url.password().unwrap_or(url.username()));
        let mut secrets: Vec<_> = written.iter().flat_map(|&secret| [secret.to_owned(), decoded(secret)]).collect();
        secrets.extend(endpoint.key.iter().map(|key| key.expose().to_owned()));
        if !url.username().is_empty() || url.password().is_some() {
            let credentials = format!("{}:{}", decoded(url.username()), decoded(url.password().unwrap_or_default()));
            secrets.push(BASE64_STANDARD.encode(credentials));
        }
        let spellings = |secret: &String| {
            let encoded = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            [secret.clone(), secret.replace('/', "\\/"), secret.replace('/', "\\\\/"), encoded]
        };
        let mut spellings: Vec<_> =
            secrets.iter().filter(|secret| secret.len() >= SHORTEST_IN_ERROR).flat_map(spellings).collect();
        spellings.sort_by_key(|spelling| (Reverse(spelling.len()), spelling.clone()));
        spellings.dedup();
        Self(spellings)
    }

    /// A whole body, without secrets. It keeps every other byte, unless JSON's escapes hid one.
    pub fn cut_from_body(&self, body: &[u8], is_success: bool) -> Vec<u8> {
        let is_error = !is_success || holds_error(body);
        let body = self.cut(body, is_error);
        let may_hide_one = !self.0.is_empty() && (contains(&body, "\\u00") || contains(&body, "\\/"));
        let unescaped = may_hide_one.then(|| serde_json::from_slice::<Value>(&body).ok()).flatten();
        let unescaped = unescaped.map(|json| json.to_string().into_bytes()).unwrap_or_default();
        Some(self.cut(&unescaped, is_error)).filter(|cut| *cut != unescaped).unwrap_or(body)
    }

    pub fn cut(&self, bytes: &[u8], is_error: bool) -> Vec<u8> {
        let shortest = if is_error { SHORTEST_IN_ERROR } else { SHORTEST_IN_REPLY };
        let mut cut = Vec::with_capacity(bytes.len());
        for piece in bytes.utf8_chunks() {
            let found = self.0.iter().filter(|secret| secret.len() >= shortest && piece.valid().contains(*secret));
            let text =
                found.fold(std::borrow::Cow::from(piece.valid()), |text, secret| text.replace(secret, MASK).into());
            cut.extend_from_slice(text.as_bytes());
            cut.extend_from_slice(piece.invalid());
        }
        cut
    }

    /// How many of the last bytes may be the start of a secret, and so must wait for the next part of a stream.
    pub fn begun_at_end_of(&self, bytes: &[u8]) -> usize {
        let begun = |secret: &String| (1..secret.len()).rfind(|&length| bytes.ends_with(&secret.as_bytes()[..length]));
        self.0.iter().filter_map(begun).max().unwrap_or(0)
    }
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Secrets(…)")
    }
}

/// An error can arrive inside a 200, or in a stream.
pub(crate) fn holds_error(body: &[u8]) -> bool {
    contains(body, "\"error\"")
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.utf8_chunks().any(|piece| piece.valid().contains(text))
}

fn decoded(text: &str) -> String {
    let pair = format!("={}", text.replace('+', "%2B").replace('&', "%26"));
    form_urlencoded::parse(pair.as_bytes()).map(|(_, value)| value).collect()
}
