//! Passing a request through to the upstream, and its reply back, byte for byte.

use std::borrow::Cow;

use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{FutureExt, stream};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use thoughtloom_core::text::excerpt;
use thoughtloom_providers::{ProxiedReply, Proxy, Route};

use crate::admission::Permit;
use crate::app::App;
use crate::error::{ApiError, Result};

/// The starts of the upstream's headers that a client can use. Cookies and the account's names are not among them.
const KEPT_HEADERS: [&str; 7] = [
    "content-type",
    "cache-control",
    "retry-after",
    "x-should-retry",
    "x-request-id",
    "x-ratelimit-",
    "openai-processing-ms",
];

/// As little of a request as it takes to route it.
#[derive(Deserialize)]
struct Fields<'b> {
    #[serde(borrow)]
    model: Option<&'b RawValue>,
    tools: Option<&'b RawValue>,
    functions: Option<&'b RawValue>,
    messages: Option<&'b RawValue>,
    input: Option<&'b RawValue>,
}

/// The marks of an earlier turn about a tool that is no function, or about a function in the oldest form.
#[derive(Deserialize)]
struct Turn<'b> {
    #[serde(borrow)]
    role: Option<Cow<'b, str>>,
    #[serde(rename = "type", borrow)]
    kind: Option<Cow<'b, str>>,
    function_call: Option<IgnoredAny>,
    call_id: Option<IgnoredAny>,
}

pub(crate) struct RoutingFields<'b> {
    pub model: String,
    written_model: &'b str,
    fields: Fields<'b>,
    body: &'b [u8],
}

impl<'b> RoutingFields<'b> {
    pub fn open(body: &'b [u8]) -> Result<Self> {
        let fields = serde_json::from_slice::<Fields<'_>>(body).map_err(crate::api::not_json)?;
        let written_model = fields.model.map_or("", RawValue::get);
        let model = serde_json::from_str(written_model)
            .map_err(|_| ApiError::invalid("model", "must be a name; GET /v1/models lists some"))?;
        Ok(Self { model, written_model, fields, body })
    }

    /// Whether it is about tools that a strategy cannot choose for a client: a provider's own, or those of the retired `functions`.
    pub fn has_other_tools(&self) -> bool {
        if crate::api::has_too_many_values(self.body) {
            return self.fields.tools.or(self.fields.functions).is_some();
        }
        let listed = |list: Option<&'b RawValue>| {
            list.and_then(|list| serde_json::from_str::<Vec<Turn<'_>>>(list.get()).ok()).unwrap_or_default()
        };
        let is_other = |turn: &Turn<'_>| {
            let is_function = turn.kind.as_deref().is_some_and(|kind| kind.starts_with("function_call"));
            turn.function_call.is_some()
                || turn.role.as_deref() == Some("function")
                || (turn.call_id.is_some() && !is_function)
        };
        listed(self.fields.tools).iter().any(|tool| tool.kind.as_deref() != Some("function"))
            || !listed(self.fields.functions).is_empty()
            || listed(self.fields.messages.or(self.fields.input)).iter().any(is_other)
    }

    /// The body with nothing changed but the model's name.
    pub fn for_model(&self, model: &str, body: &Bytes) -> Bytes {
        if model == self.model {
            return body.clone();
        }
        let start = self.written_model.as_ptr().addr() - body.as_ptr().addr();
        [&body[..start], Value::from(model).to_string().as_bytes(), &body[start + self.written_model.len()..]]
            .concat()
            .into()
    }
}

fn unreachable(problem: String) -> ApiError {
    ApiError::passed_on(StatusCode::BAD_GATEWAY, None, problem)
}

/// What came of passing a request through.
pub(crate) enum Proxied {
    Answered(Response),
    /// The upstream has no such route, and said so in this response.
    NoRoute(Response, Permit),
}

/// Sends a body on, and gives the reply as it arrives, with a header that says `why` it was passed through.
pub(crate) async fn pass(
    app: &App,
    upstream: &Proxy,
    route: Route,
    body: Bytes,
    permit: Permit,
    why: &'static str,
) -> Result<Proxied> {
    let mut reply = tokio::select! {
        biased;
        reply = upstream.send(route, body) => reply.map_err(unreachable)?,
        () = app.halted() => return Err(ApiError::shutting_down()),
    };
    let kept =
        reply.headers().iter().filter(|(name, _)| KEPT_HEADERS.iter().any(|start| name.as_str().starts_with(start)));
    let mut headers: HeaderMap = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    headers.insert("x-thoughtloom-passthrough", HeaderValue::from_static(why));
    let status = reply.status();
    if status.is_success() {
        let is_stream = headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
        let body =
            if is_stream { events(app, reply, permit) } else { reply.whole().await.map_err(unreachable)?.into() };
        return Ok(Proxied::Answered((status, headers, body).into_response()));
    }
    let text = String::from_utf8_lossy(&reply.whole().await.map_err(unreachable)?).into_owned();
    let body: Value = serde_json::from_str(&text).unwrap_or_default();
    let code = [&body["error"], &body[0]["error"], &body].into_iter().find_map(|error| error["code"].as_str());
    let response = if status.as_u16() >= 400 && body["error"].is_object() {
        (status, headers, text).into_response()
    } else {
        headers.remove(CONTENT_TYPE);
        let ours = if status.as_u16() < 400 { StatusCode::BAD_GATEWAY } else { status };
        let said = format!("the upstream said ({}): {}", status.as_u16(), excerpt(&text, 500));
        (headers, ApiError::passed_on(ours, code, said)).into_response()
    };
    let lacks_route = matches!(status.as_u16(), 404 | 405 | 501) && matches!(code, None | Some("unknown_url"));
    Ok(if lacks_route { Proxied::NoRoute(response, permit) } else { Proxied::Answered(response) })
}

/// A stream that breaks off ends in an error, since one that only closed would look whole.
fn events(app: &App, reply: ProxiedReply, permit: Permit) -> Body {
    let next = async |state: Option<(ProxiedReply, Permit, _)>| {
        let (mut reply, permit, mut halted) = state?;
        let chunk = tokio::select! {
            chunk = reply.chunk() => chunk.map_err(unreachable),
            () = &mut halted => Err(ApiError::shutting_down()),
        };
        Some(match chunk.transpose()? {
            Ok(chunk) => (Ok::<_, std::convert::Infallible>(chunk), Some((reply, permit, halted))),
            Err(error) => (Ok(format!("\n\ndata: {}\n\n", json!({"error": error.details()})).into()), None),
        })
    };
    Body::from_stream(stream::unfold(Some((reply, permit, app.halted().boxed())), next))
}
