//! Errors, with their true status and in OpenAI's envelope.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde_json::{Value, json};
use thoughtloom_core::{ErrorDetails, Stop};

#[derive(Debug, Clone)]
pub(crate) struct ApiError {
    pub status: StatusCode,
    code: String,
    pub message: String,
    parameter: Option<String>,
    /// A header that tells the SDK whether to try again.
    advice: Option<(&'static str, &'static str)>,
}

pub(crate) type Result<T, E = ApiError> = std::result::Result<T, E>;

impl ApiError {
    pub fn new(status: StatusCode, code: &str, message: impl Display) -> Self {
        // Left to itself, the SDK would run a whole question three times.
        let advice = Some(("x-should-retry", "false"));
        Self { status, code: code.into(), message: message.to_string(), parameter: None, advice }
    }

    /// For a request that was passed through. Nobody has retried it, so that is left to the client.
    pub fn passed_on(status: StatusCode, code: Option<&str>, message: impl Display) -> Self {
        Self { advice: None, ..Self::new(status, code.unwrap_or("upstream_error"), message) }
    }

    pub fn invalid(parameter: impl Display, problem: impl Display) -> Self {
        let error = Self::new(StatusCode::BAD_REQUEST, "invalid_value", format_args!("`{parameter}` {problem}"));
        Self { parameter: Some(parameter.to_string()), ..error }
    }

    pub fn unsupported(parameter: impl Display, cure: &str) -> Self {
        Self {
            code: "unsupported_parameter".into(),
            ..Self::invalid(parameter, format_args!("cannot be honoured here; {cure}"))
        }
    }

    pub fn unknown_model(problem: impl Display) -> Self {
        Self { parameter: Some("model".into()), ..Self::new(StatusCode::NOT_FOUND, "model_not_found", problem) }
    }

    pub fn overloaded() -> Self {
        Self {
            advice: Some(("retry-after", "1")),
            ..Self::new(
                StatusCode::TOO_MANY_REQUESTS,
                "server_overloaded",
                "the server has all the requests that it takes; try again shortly",
            )
        }
    }

    pub fn shutting_down() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "shutting_down", "the server was stopped before it had an answer")
    }

    /// The task that was answering ended without a word, which only a bug can cause.
    pub fn lost() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", "the server lost this request")
    }

    pub fn timeout() -> Self {
        Self::new(StatusCode::GATEWAY_TIMEOUT, "timeout", "the time limit was reached")
    }

    /// A run that gave no answer. `details` is what the model last failed with.
    pub fn unanswered(stop: Stop, reason: &str, details: Option<&ErrorDetails>) -> Self {
        let (status, code) = match stop {
            Stop::Interrupted => return Self::shutting_down(),
            Stop::ContextFull => return Self::new(StatusCode::BAD_REQUEST, "context_length_exceeded", reason),
            Stop::Refused => return Self::new(StatusCode::BAD_REQUEST, "refused", reason),
            Stop::Budget => return Self::new(StatusCode::BAD_REQUEST, "budget_exceeded", reason),
            Stop::Rejected => (StatusCode::BAD_REQUEST, "rejected"),
            Stop::Outage => (StatusCode::BAD_GATEWAY, "upstream_error"),
            _ => return Self::new(StatusCode::BAD_GATEWAY, "unusable_reply", reason),
        };
        let theirs = details.and_then(|details| StatusCode::from_u16(details.status?).ok());
        let status =
            theirs.map_or(status, |theirs| if theirs.as_u16() < 400 { StatusCode::BAD_GATEWAY } else { theirs });
        Self::new(status, details.and_then(|details| details.code.as_deref()).unwrap_or(code), reason)
    }

    /// What goes under `error`.
    pub fn details(&self) -> Value {
        let kind = match self.status.as_u16() {
            401 => "authentication_error",
            403 => "permission_error",
            429 => "rate_limit_error",
            500.. => "server_error",
            _ => "invalid_request_error",
        };
        json!({"message": self.message, "type": kind, "param": self.parameter, "code": self.code})
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, AppendHeaders(self.advice), Json(json!({"error": self.details()}))).into_response()
    }
}
