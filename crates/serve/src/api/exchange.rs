//! A request and its completion, whichever route they take.

use axum::response::sse::Event;
use serde_json::{Map, Value};
use thoughtloom_core::{Message, Schema, Usage};

use crate::error::ApiError;

/// Without the model's tokenizer, a token is taken to be this many bytes.
pub(super) const BYTES_PER_TOKEN: usize = 4;

/// What a client wants, in either dialect.
#[derive(Debug)]
pub(crate) struct ClientRequest {
    /// That of its response and its trace. It cannot be guessed.
    pub id: String,
    /// It ends with a user's turn.
    pub messages: Vec<Message>,
    pub schema: Option<Schema>,
    /// Whether its schema is that of a choice between calls and a message.
    pub has_functions: bool,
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
    pub calls: Vec<FunctionCall>,
    pub ending: FinishReason,
    /// The sum of all calls.
    pub usage: Usage,
    /// How a strategy's run went.
    pub about: Option<Value>,
}

/// A call for the client to make.
#[derive(Debug)]
pub(crate) struct FunctionCall {
    pub id: String,
    pub name: String,
    /// In JSON.
    pub arguments: String,
}

impl Completion {
    /// Caps the answer, which is written whole, since a cap on its call would fall on the reasoning before it.
    pub fn within(mut self, max_tokens: Option<u32>) -> Self {
        let room = max_tokens.map_or(usize::MAX, |tokens| (tokens as usize).saturating_mul(BYTES_PER_TOKEN));
        if self.text.len() > room {
            self.text.truncate(self.text.floor_char_boundary(room));
            self.ending = FinishReason::Cut;
        }
        self
    }

    pub fn cut_at(mut self, stop: &[String]) -> Self {
        let end = stop.iter().filter(|stop| !stop.is_empty()).filter_map(|stop| self.text.find(stop)).min();
        if let Some(end) = end.filter(|_| self.ending != FinishReason::Refused) {
            self.text.truncate(end);
            self.ending = FinishReason::Whole;
        }
        self
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FinishReason {
    Whole,
    Cut,
    Filtered,
    /// The model would not answer, and the text says why.
    Refused,
}

/// Writes one response.
pub(crate) trait ResponseEncoder: Send {
    fn opening(&mut self) -> Vec<Event>;
    fn thought(&mut self, line: &str) -> Vec<Event>;
    fn closing(&mut self, completion: &Completion) -> Vec<Event>;
    fn failure(&mut self, error: &ApiError) -> Vec<Event>;
    /// The response if it is not streamed, with the thoughts so far.
    fn whole(&self, completion: &Completion) -> Value;
}
