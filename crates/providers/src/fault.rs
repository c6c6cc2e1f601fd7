//! Telling apart the ways in which servers say no.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;
use thoughtloom_core::pattern;
use thoughtloom_core::text::excerpt;

const OVERFLOW: [&str; 13] = [
    "request too large for",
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
const FILTER_CODES: [&str; 4] = ["content_filter", "content_policy", "invalid_prompt", "data_inspection_failed"];
const BAD_KEY: [&str; 5] =
    ["invalid_api_key", "organization_on_hold", "authentication_error", "api key not valid", "valid api key"];
const UNKNOWN_MODEL: [&str; 6] =
    ["model_not_found", "deploymentnotfound", "not a valid model", "model not exist", "unknown model", "invalid model"];

/// An error response, from any provider's envelope.
#[derive(Debug)]
pub(crate) struct ErrorResponse {
    pub status: u16,
    /// What the server said, on one line.
    pub message: String,
    /// The parameter that it blames, if it has a field for that.
    pub parameter: Option<String>,
    pub code: Option<String>,
    pub retry_after: Option<Duration>,
    should_retry: Option<bool>,
    is_daily_quota: bool,
    /// Its machine-readable names for the error, in lower case.
    codes: String,
}

/// What a [`ErrorResponse`] means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    BadKey,
    NoCredit,
    DailyQuota,
    NotFound,
    Filtered,
    /// The server checked this one reply against the schema, and it failed.
    MissedSchema,
    Overflow,
    /// Calls that share one cache have filled it, though each would fit alone.
    SharedCacheFull,
    Transient,
    /// The server will not take the request as it is written.
    Invalid,
}

impl ErrorResponse {
    /// The fault in a response, if it has one. Some arrive inside a 200.
    pub fn find(status: u16, headers: &HeaderMap, text: &str, body: &Value) -> Option<Self> {
        // Gemini wraps its errors in an array, and OpenRouter puts some in the choice.
        let envelope = body.get(0).unwrap_or(body);
        let choice = &envelope["choices"][0];
        let is_broken = |reason: &str| pattern!(r"(?i)error|\Aabort|\Ainsufficient_system_resource").is_match(reason);
        let broke_off = Some(&choice["finish_reason"]).filter(|reason| reason.as_str().is_some_and(is_broken));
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
        // Gemini gives its wait, and which quota is spent, in the body alone.
        let details = || error["details"].as_array().into_iter().flatten();
        let delay = details().find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s'));
        let mut violations = details().flat_map(|detail| detail["violations"].as_array().into_iter().flatten());
        Some(Self {
            is_daily_quota: violations
                .any(|violation| violation["quotaId"].as_str().is_some_and(|id| id.contains("PerDay"))),
            status: if is_success { inner_status.unwrap_or(implied_status) } else { status },
            message: excerpt(&words(error).unwrap_or_else(|| text.into()), 500),
            parameter: error["param"].as_str().map(String::from),
            code: error["code"].as_str().map(|code| excerpt(code, 100)),
            retry_after: retry_after(header("retry-after-ms"), header("retry-after").or(delay)),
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
            // OpenRouter holds credit for the calls in flight, and frees it as they end.
            402 if self.retry_after.is_some() => Kind::Transient,
            _ if is_billing || self.status == 402 || self.mentions(&["credit balance", "api usage limits"]) => {
                Kind::NoCredit
            }
            429 if self.is_daily_quota => Kind::DailyQuota,
            // Azure's filter itself can be down.
            500.. if self.codes.contains("content_filter_error") => Kind::Transient,
            _ if FILTER_CODES.iter().any(|code| self.codes.contains(code)) => Kind::Filtered,
            _ if self.codes.contains("json_validate_failed") => Kind::MissedSchema,
            403 if self.mentions(&["flagged", "moderation"]) => Kind::Filtered,
            401 | 403 => Kind::BadKey,
            429 if is_retryable && !self.mentions(&["request too large for"]) => Kind::Transient,
            500.. if self.mentions(&["context size has been exceeded"]) => Kind::SharedCacheFull,
            // Whatever words it uses, a server that is unavailable or names a wait blames no request.
            500.. if is_retryable && (matches!(self.status, 503 | 529) || self.retry_after.is_some()) => {
                Kind::Transient
            }
            // Text Generation Inference bounds the sum of the two.
            _ if self.mentions(&["max_new_tokens"]) && self.mentions(&["inputs"]) => Kind::Overflow,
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

    /// For an overflow that this output cap may have caused, a lower one to try.
    pub fn room_for_output(&self, cap: u32) -> Option<u32> {
        // vLLM stops counting at the first token too many, so its figure says nothing of the prompt.
        if self.mentions(&["at least", " characters"]) {
            return Some(cap / 2);
        }
        let markers = ["<=", "maximum context length", "> "];
        let window = markers.into_iter().find_map(|marker| numbers(self.message.split_once(marker)?.1).next())?;
        // A proxy may put the status before the message.
        let mut others: Vec<_> =
            numbers(&pattern!(r"(?i)(?:code|status|error|http):? [45]\d\d\b").replace_all(&self.message, "")).collect();
        let mut take = |known| others.iter().position(|&number| number == known).map(|at| others.swap_remove(at));
        take(window);
        let names_cap = take(cap).is_some();
        // Beside the cap, a number past the window is the sum. Otherwise the prompt's size is the least of the rest.
        let sum =
            others.iter().filter(|&&number| names_cap && number > window.max(cap)).max().filter(|_| others.len() > 1);
        let prompt = sum.map(|sum| sum - cap).or_else(|| others.iter().copied().filter(|&number| number > 0).min());
        window.checked_sub(prompt?)
    }
}

/// Those that stand alone, and so not the digits in a model's name.
fn numbers(text: &str) -> impl Iterator<Item = u32> + use<> {
    let text = pattern!(r",(\d{3})\b").replace_all(text, "$1");
    let words = text.split(|c: char| c.is_whitespace() || "()[]=,".contains(c));
    let numbers = words.filter_map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()).parse().ok());
    numbers.collect::<Vec<_>>().into_iter()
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
