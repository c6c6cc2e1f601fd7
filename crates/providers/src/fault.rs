//! Telling apart the ways in which servers say no.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;
use thoughtloom_core::text::excerpt;

const OVERFLOW: [&str; 12] = [
    "context_length_exceeded",
    "exceed_context_size",
    "maximum context length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "input token count",
    "reduce the length",
];
/// Matched against codes alone: Gemini words its per-minute limit as a matter of billing.
const BILLING_CODES: [&str; 4] = ["insufficient_quota", "credit", "spend_limit", "billing"];
const BAD_KEY: [&str; 4] = ["invalid_api_key", "authentication_error", "api key not valid", "valid api key"];
const UNKNOWN_MODEL: [&str; 6] =
    ["model_not_found", "deploymentnotfound", "not a valid model", "model not exist", "unknown model", "invalid model"];

/// An error response, from any provider's envelope.
#[derive(Debug)]
pub(crate) struct Fault {
    pub status: u16,
    /// What the server said, on one line.
    pub message: String,
    /// The parameter that it blames, if it has a field for that.
    pub parameter: Option<String>,
    pub code: Option<String>,
    pub retry_after: Option<Duration>,
    should_retry: Option<bool>,
    /// Its machine-readable names for the error, in lower case.
    codes: String,
}

/// What a [`Fault`] means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    BadKey,
    NoCredit,
    NotFound,
    Filtered,
    /// The server checked this one reply against the schema, and it failed.
    MissedSchema,
    Overflow,
    Transient,
    /// The server will not take the request as it is written.
    Invalid,
}

impl Fault {
    /// The fault in a response, if it has one. Some arrive inside a 200.
    pub fn find(status: u16, headers: &HeaderMap, text: &str, body: &Value) -> Option<Self> {
        // Gemini wraps its errors in an array, and OpenRouter puts some in the choice.
        let envelope = body.get(0).unwrap_or(body);
        let choice = &envelope["choices"][0];
        let broke_off = Some(&choice["finish_reason"])
            .filter(|reason| *reason == "error" || *reason == "insufficient_system_resource");
        let is_set = |error: &&Value| !error.is_null() && **error != "" && **error != false;
        let error = [&envelope["error"], &choice["error"]].into_iter().find(is_set).or(broke_off);
        let is_success = (200..300).contains(&status);
        if is_success && error.is_none() {
            return None;
        }
        let error = error.unwrap_or(envelope);
        let codes = [&error["type"], &error["code"], &error["status"], &error["details"]["error_code"]];
        let codes = codes.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ").to_lowercase();
        let inner_status =
            error["code"].as_u64().and_then(|code| code.try_into().ok()).filter(|code| (400..600).contains(code));
        let implied_status = if codes.contains("invalid_request") { 400 } else { 502 };
        let header = |name| headers.get(name)?.to_str().ok();
        Some(Self {
            status: if is_success { inner_status.unwrap_or(implied_status) } else { status },
            message: excerpt(&words(error).unwrap_or_else(|| text.into()), 500),
            parameter: error["param"].as_str().map(String::from),
            code: error["code"].as_str().map(|code| excerpt(code, 100)),
            retry_after: retry_after(header("retry-after-ms"), header("retry-after")),
            should_retry: header("x-should-retry").and_then(|value| value.parse().ok()),
            codes,
        })
    }

    /// Whether the message or a code holds any of these lower-case phrases.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        let message = self.message.to_lowercase();
        phrases.iter().any(|phrase| message.contains(phrase) || self.codes.contains(phrase))
    }

    pub fn kind(&self) -> Kind {
        let is_billing = BILLING_CODES.iter().any(|code| self.codes.contains(code));
        let is_retryable = self.should_retry.unwrap_or(matches!(self.status, 408 | 409 | 429 | 500..));
        match self.status {
            _ if is_billing || self.status == 402 || self.mentions(&["credit balance"]) => Kind::NoCredit,
            _ if self.codes.contains("content_filter") => Kind::Filtered,
            _ if self.codes.contains("json_validate_failed") => Kind::MissedSchema,
            403 if self.mentions(&["flagged", "moderation"]) => Kind::Filtered,
            401 | 403 => Kind::BadKey,
            429 if is_retryable => Kind::Transient,
            _ if self.status == 413 || self.mentions(&OVERFLOW) => Kind::Overflow,
            _ if self.mentions(&BAD_KEY) => Kind::BadKey,
            300..=399 | 404 | 405 => Kind::NotFound,
            _ if self.mentions(&UNKNOWN_MODEL) => Kind::NotFound,
            _ if is_retryable => Kind::Transient,
            _ => Kind::Invalid,
        }
    }

    /// The whole numbers in the message.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        numbers(&self.message)
    }

    /// For an overflow that the output cap caused, the tokens that the window has left after the prompt.
    pub fn room_for_output(&self) -> Option<u32> {
        if let Some((_, sum)) = self.message.split_once("context limit:") {
            let mut terms = numbers(sum);
            let (input, _cap, window) = (terms.next()?, terms.next()?, terms.next()?);
            return window.checked_sub(input);
        }
        let window = numbers(self.message.split_once("maximum context length is")?.1).next()?;
        let before = |phrase| numbers(self.message.split_once(phrase)?.0).last();
        window.checked_sub(["in the messages", "input tokens", "of text input"].into_iter().find_map(before)?)
    }
}

fn numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

fn words(error: &Value) -> Option<String> {
    // FastAPI servers list each field that failed, beside an echo of the request that must not be searched.
    let of_field = |field: &Value| format!("{}: {}", field["loc"], field["msg"].as_str().unwrap_or_default());
    let fields = error["detail"].as_array().map(|fields| fields.iter().map(of_field).collect::<Vec<_>>().join("; "));
    let message = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str);
    // OpenRouter's own message is generic; that of the provider behind it is the raw one.
    let raw = error["metadata"]["raw"].as_str().map(|raw| format!(": {raw}")).unwrap_or_default();
    message.map(|message| format!("{message}{raw}")).or(fields)
}

fn retry_after(milliseconds: Option<&str>, seconds_or_date: Option<&str>) -> Option<Duration> {
    let number = |text: Option<&str>, per_second: f64| {
        Duration::try_from_secs_f64(text?.trim().parse::<f64>().ok()? / per_second).ok()
    };
    let date = || httpdate::parse_http_date(seconds_or_date?).ok()?.duration_since(SystemTime::now()).ok();
    number(milliseconds, 1000.0).or_else(|| number(seconds_or_date, 1.0)).or_else(date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_comes_in_three_forms() {
        assert_eq!(retry_after(Some("250"), Some("9")), Some(Duration::from_millis(250)));
        assert_eq!(retry_after(None, Some("1.5")), Some(Duration::from_millis(1500)));
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
        assert!(retry_after(None, Some(&date)).is_some_and(|wait| (3000..=3600).contains(&wait.as_secs())));
        assert_eq!(retry_after(Some("-1"), Some("NaN")), None);
    }
}
