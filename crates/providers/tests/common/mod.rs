//! A hosted model on a scripted server.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::time::Duration;

use serde_json::json;
use thoughtloom_core::{Question, RunSettings, Schema, Trace};
use thoughtloom_providers::{ApiKey, Endpoint, EndpointOptions, Hosted, Retry, RetryPolicy};
use thoughtloom_strategies::Io;
use thoughtloom_testkit::Server;

pub const KEY: &str = "sk-test-0123456789abcdef";
pub const GOOD: &str = r#"{"answer": "4"}"#;

pub fn hosted(spec: &str, url: &str) -> Retry<Hosted> {
    let options =
        EndpointOptions { base_url: Some(url.into()), api_key: Some(ApiKey::new(KEY)), ..EndpointOptions::default() };
    let policy = RetryPolicy { first_pause: Duration::from_millis(1), ..RetryPolicy::default() };
    Retry::new(Hosted::new(Endpoint::resolve(spec, options, |_| None).unwrap()).unwrap(), policy)
}

pub fn run(spec: &str, server: &Server) -> RunSettings {
    RunSettings::new(std::sync::Arc::new(hosted(spec, server.url())))
}

/// A question whose answer is asked for as JSON.
pub fn shaped() -> Question {
    Question::new("2 + 2?").answer_schema(Schema::new(json!({"type": "string", "minLength": 1})).unwrap())
}

pub async fn ask(run: &RunSettings) -> Trace {
    run.solve(&Io::default(), &shaped()).await
}
