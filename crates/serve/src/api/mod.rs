//! OpenAI's two dialects. Each reads a request into an [`ClientRequest`], and writes a [`Completion`] whole or as events.

mod chat;
mod conversation;
mod parameters;
mod responses;

use axum::http::StatusCode;
use axum::response::sse::Event;
use serde_json::{Map, Value};
use thoughtloom_core::{Message, Schema, Usage};
use thoughtloom_providers::Route;

use self::parameters::Parameters;
use crate::error::{ApiError, Result};

/// Without the model's tokenizer, a token is taken to be this many bytes.
const BYTES_PER_TOKEN: usize = 4;

/// Once it is read, a value takes some forty times the bytes that can spell it.
const MOST_VALUES: usize = 50_000;

/// What a client wants, in either dialect.
#[derive(Debug)]
pub(crate) struct ClientRequest {
    /// That of its response and its trace. It cannot be guessed.
    pub id: String,
    /// It ends with a user's turn.
    pub messages: Vec<Message>,
    pub schema: Option<Schema>,
    pub temperature: Option<f64>,
    pub seed: Option<u64>,
    pub max_tokens: Option<u32>,
    pub stop: Vec<String>,
    pub is_streamed: bool,
    /// The model's own parameters, which every call carries.
    pub parameters: Map<String, Value>,
    /// The client's own labels, for the trace.
    pub notes: Vec<String>,
    /// The hints, and the parameters that are none of OpenAI's.
    pub ignored: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Completion {
    pub text: String,
    pub ending: Ending,
    /// The sum of all calls.
    pub usage: Usage,
    /// How a strategy's run went.
    pub about: Option<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Whole,
    Cut,
    Filtered,
    /// The model would not answer, and the text says why.
    Refused,
}

/// Writes one response.
pub(crate) trait ResponseFormat: Send {
    fn opening(&mut self) -> Vec<Event>;
    fn thought(&mut self, line: &str) -> Vec<Event>;
    fn closing(&mut self, completion: &Completion) -> Vec<Event>;
    fn failure(&mut self, error: &ApiError) -> Vec<Event>;
    /// The response if it is not streamed, with the thoughts so far.
    fn whole(&self, completion: &Completion) -> Value;
}

/// The response will name `model`.
pub(crate) fn read(route: Route, body: &[u8], model: &str) -> Result<(ClientRequest, Box<dyn ResponseFormat>)> {
    if has_too_many_values(body) {
        let problem = format!("the body holds more than the limit of {MOST_VALUES} JSON values; send less");
        return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "request_too_large", problem));
    }
    let mut given: Map<_, _> = serde_json::from_slice(body).map_err(not_json)?;
    given.insert("model".into(), model.into());
    let parameters = Parameters::new(given);
    let mut id = [0; 16];
    getrandom::fill(&mut id).map_err(|_| ApiError::lost())?;
    let id = format!("{:032x}", u128::from_le_bytes(id));
    match route {
        Route::Chat => chat::read(id, parameters),
        Route::Responses => responses::read(id, parameters),
    }
}

/// Counts the commas and openings outside strings.
pub(crate) fn has_too_many_values(json: &[u8]) -> bool {
    let (mut is_in_string, mut is_escaped) = (false, false);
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

impl Completion {
    /// Caps the answer, which is written whole, since a cap on its call would fall on the reasoning before it.
    pub fn within(mut self, max_tokens: Option<u32>) -> Self {
        let room = max_tokens.map_or(usize::MAX, |tokens| (tokens as usize).saturating_mul(BYTES_PER_TOKEN));
        if self.text.len() > room {
            self.text.truncate(self.text.floor_char_boundary(room));
            self.ending = Ending::Cut;
        }
        self
    }

    pub fn cut_at(mut self, stop: &[String]) -> Self {
        let end = stop.iter().filter(|stop| !stop.is_empty()).filter_map(|stop| self.text.find(stop)).min();
        if let Some(end) = end.filter(|_| self.ending != Ending::Refused) {
            self.text.truncate(end);
            self.ending = Ending::Whole;
        }
        self
    }
}
