//! OpenAI's two dialects. Each reads a request into an [`ClientRequest`], and writes a [`Completion`] whole or as events.

mod chat;
mod conversation;
pub(crate) mod exchange;
mod parameters;
mod responses;
mod tools;

use axum::http::StatusCode;
use serde_json::Map;
use thoughtloom_providers::Route;

use self::exchange::{ClientRequest, Completion, ResponseEncoder};
use self::parameters::Parameters;
use crate::error::{ApiError, Result};

/// Once it is read, a value takes some forty times the bytes that can spell it.
const MOST_VALUES: usize = 50_000;

/// The response will name `model`.
pub(crate) fn read(route: Route, body: &[u8], model: &str) -> Result<(ClientRequest, Box<dyn ResponseEncoder>)> {
    if has_too_many_values(body) {
        let problem = format!("the body holds more than the limit of {MOST_VALUES} JSON values; send less");
        return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "request_too_large", problem));
    }
    let mut given: Map<_, _> = serde_json::from_slice(body).map_err(not_json)?;
    given.insert("model".into(), model.into());
    let mut parameters = Parameters::new(given);
    let functions = tools::Functions::take(&mut parameters)?;
    let mut id = [0; 16];
    getrandom::fill(&mut id).map_err(|_| ApiError::lost())?;
    let id = format!("{:032x}", u128::from_le_bytes(id));
    let (mut request, encoder) = match route {
        Route::Chat => chat::read(id, parameters)?,
        Route::Responses => responses::read(id, parameters)?,
    };
    if let Some(functions) = functions {
        functions.offer(&mut request)?;
    }
    Ok((request, encoder))
}

/// Takes the calls out of the answer to a request that offered functions.
pub(crate) fn with_calls(mut completion: Completion, request: &ClientRequest) -> Completion {
    let answer = request.has_functions.then(|| tools::split(&completion.text, &request.id));
    if let Some((text, calls)) = answer.flatten() {
        completion.text = text;
        completion.calls = calls;
    }
    completion
}

/// Counts the commas and openings outside strings.
pub(crate) fn has_too_many_values(json: &[u8]) -> bool {
    let mut is_in_string = false;
    let mut is_escaped = false;
    let starts_value = |&&byte: &&u8| {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        !is_in_string && matches!(byte, b',' | b'[' | b'{')
    };
    json.iter().filter(starts_value).nth(MOST_VALUES).is_some()
}

pub(crate) fn not_json(error: serde_json::Error) -> ApiError {
    ApiError::new(StatusCode::BAD_REQUEST, "invalid_json", format_args!("the body must be one JSON object: {error}"))
}
