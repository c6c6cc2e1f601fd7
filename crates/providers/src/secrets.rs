//! Cutting an endpoint's secrets out of what its server sends back, in any spelling that a server may echo.

use std::cmp::Reverse;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::bytes::{Regex, RegexBuilder};
use thoughtloom_core::pattern;
use url::form_urlencoded;

use crate::Endpoint;

const MASK: &str = "[key]";
/// Stand-in keys such as `none` are ordinary words, so a reply keeps short ones.
const SHORTEST_IN_REPLY: usize = 16;
const SHORTEST_IN_ERROR: usize = 6;
/// In bytes, with every character escaped.
const LONGEST_SPELLING: usize = 16 << 10;

/// What an endpoint must not give away.
#[derive(Clone)]
pub(crate) struct Secrets {
    in_reply: Option<Regex>,
    /// An error may quote the address, so nothing of its query is kept there.
    in_error: Option<Regex>,
}

impl Secrets {
    pub fn of(endpoint: &Endpoint) -> Self {
        let url = &endpoint.url;
        let pairs = url.query().unwrap_or_default().split('&').map(|pair| pair.split_once('=').unwrap_or(("", pair)));
        let names_secret = pattern!(r"(?i)\A\z|key|token|secret|code|sig|auth|pass|cred");
        let (named, others): (Vec<_>, Vec<_>) =
            pairs.filter(|(name, _)| *name != "api-version").partition(|(name, _)| names_secret.is_match(name));
        let mut secrets: Vec<_> = named.iter().map(|(_, value)| decoded(value)).collect();
        // With no password, it is the name that is the secret.
        secrets.push(decoded(url.password().unwrap_or(url.username())));
        secrets.extend(endpoint.key.iter().map(|key| key.expose().to_owned()));
        if !url.username().is_empty() || url.password().is_some() {
            let credentials = format!("{}:{}", decoded(url.username()), decoded(url.password().unwrap_or_default()));
            secrets.push(BASE64_STANDARD.encode(credentials));
        }
        let in_reply = any_spelling(&secrets, SHORTEST_IN_REPLY);
        secrets.extend(others.iter().map(|(_, value)| decoded(value)));
        Self { in_reply, in_error: any_spelling(&secrets, SHORTEST_IN_ERROR) }
    }

    /// A whole body, without secrets. It keeps every other byte.
    pub fn cut_from_body(&self, body: &[u8], is_success: bool) -> Vec<u8> {
        self.cut(body, !is_success || holds_error(body))
    }

    pub fn cut(&self, bytes: &[u8], is_error: bool) -> Vec<u8> {
        let secrets = if is_error { &self.in_error } else { &self.in_reply };
        secrets.as_ref().map_or(bytes.into(), |secrets| secrets.replace_all(bytes, MASK.as_bytes())).into_owned()
    }

    /// How many of the last bytes of a stream must wait for its next part, since a secret may have begun in them.
    ///
    /// No secret spans lines, and a client does nothing with an event before its line ends.
    pub fn unsettled_end_of(&self, bytes: &[u8]) -> usize {
        let line = bytes.iter().rev().take(LONGEST_SPELLING).take_while(|&&byte| byte != b'\n');
        if self.in_error.is_some() { line.count() } else { 0 }
    }
}

/// Matches each secret that is long enough, the longest first, however each of its characters is escaped.
fn any_spelling(secrets: &[String], shortest: usize) -> Option<Regex> {
    let mut secrets: Vec<_> = secrets.iter().filter(|secret| secret.len() >= shortest).collect();
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    let patterns: Vec<String> = secrets.iter().map(|secret| secret.chars().map(any_escape).collect()).collect();
    let build = || RegexBuilder::new(&patterns.join("|")).size_limit(usize::MAX).build();
    (!patterns.is_empty()).then(|| build().expect("every character is escaped"))
}

/// A character as it is, or as JSON, an address or HTML writes it, once or several times over.
fn any_escape(character: char) -> String {
    let plain = regex::escape(&character.to_string());
    let code = u32::from(character);
    let in_json = format!(r"\\+u(?i-u:{code:04x})");
    if character.is_ascii_alphanumeric() {
        return format!("(?:{plain}|{in_json})");
    }
    let in_address: String = character.to_string().bytes().map(|byte| format!("%(?:25)*(?i-u:{byte:02x})")).collect();
    format!(r"(?:{in_json}|{in_address}|&#(?i-u:x0*{code:x});|&#0*{code};|&[a-z]+;|\\*{plain})")
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Secrets(…)")
    }
}

/// An error can arrive inside a 200, or in a stream.
pub(crate) fn holds_error(body: &[u8]) -> bool {
    body.utf8_chunks().any(|piece| piece.valid().contains("\"error\""))
}

fn decoded(text: &str) -> String {
    let pair = format!("={}", text.replace('+', "%2B").replace('&', "%26"));
    form_urlencoded::parse(pair.as_bytes()).map(|(_, value)| value).collect()
}
