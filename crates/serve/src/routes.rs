//! The routes, and the checks in front of them.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Request, State};
use axum::http::header::{ACCESS_CONTROL_REQUEST_HEADERS, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use thoughtloom_providers::Route;

use crate::app::App;
use crate::error::{ApiError, Result};
use crate::proxy::{Proxied, RoutingFields};
use crate::{answering, api, proxy, runs};

pub(crate) fn router(app: Arc<App>) -> Router {
    let completing = |route| post(move |State(app), body| complete(app, route, body));
    Router::new()
        .route("/v1/chat/completions", completing(Route::Chat))
        .route("/v1/responses", completing(Route::Responses))
        .route("/v1/models", get(models))
        .route("/v1/models/{*name}", get(model))
        .route("/metrics", get(metrics))
        .route("/", get(async || Redirect::temporary("runs")))
        .route("/runs", get(runs::list))
        .route("/runs/", get(async || Redirect::temporary("../runs")))
        .route("/runs/{name}", get(runs::one))
        .fallback(async |uri: Uri| {
            ApiError::new(
                StatusCode::NOT_FOUND,
                "unknown_url",
                format_args!(
                    "there is nothing at {}; chat is at /v1/chat/completions, so the base URL ends in /v1",
                    uri.path()
                ),
            )
        })
        .method_not_allowed_fallback(async |method: Method| {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", format_args!("this route takes no {method}"))
        })
        .layer(from_fn_with_state(app.clone(), guard))
        .route("/health", get(async || Json(json!({"status": "ok"}))))
        .with_state(app)
}

async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let guard = &app.settings.guard;
    let headers = request.headers();
    let is_page = request.method() == Method::GET && !request.uri().path().starts_with("/v1");
    let origin = guard.allowed_origin(headers);
    let wanted_headers = headers.get(ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let mut response = match guard.check_source(headers).and_then(|()| guard.check_key(headers, is_page)) {
        _ if origin.is_some() && request.method() == Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
        Ok(()) => app.admission.count_until_sent(next.run(request).await, !is_page).await,
        Err(error) if is_page && error.status == StatusCode::UNAUTHORIZED => {
            ([(WWW_AUTHENTICATE, r#"Basic realm="Thoughtloom: any name, with the key as the password""#)], error)
                .into_response()
        }
        Err(error) => app.reword(error).into_response(),
    };
    if let Some(origin) = origin {
        let headers = response.headers_mut();
        headers.insert("access-control-allow-origin", origin);
        headers.insert("access-control-expose-headers", HeaderValue::from_static("*"));
        headers.insert("vary", HeaderValue::from_static("origin"));
        headers.extend(wanted_headers.map(|wanted| (axum::http::header::ACCESS_CONTROL_ALLOW_HEADERS, wanted)));
    }
    response
}

async fn complete(app: Arc<App>, route: Route, body: Body) -> Response {
    let response = dispatch(&app, route, body).await.into_response();
    app.metrics.count_response(response.status().as_u16());
    response
}

async fn dispatch(app: &Arc<App>, route: Route, body: Body) -> Result<Response> {
    let (mut permit, body) = app.admission.admit(body, app.settings.max_body).await?;
    let routing = RoutingFields::open(&body)?;
    let target = app.settings.catalog.resolve(&routing.model)?;
    let uses_tools = target.strategy.is_some() && routing.has_other_tools();
    if let Some(upstream) = target.backend.upstream.as_ref().filter(|_| target.strategy.is_none() || uses_tools) {
        let sent = routing.for_model(target.other_model.as_deref().unwrap_or(upstream.model()), &body);
        match proxy::pass(app, upstream, route, sent, permit, if uses_tools { "tools" } else { "model" }).await? {
            // Many servers have chat completions alone.
            Proxied::NoRoute(_, kept) if route == Route::Responses && !routing.has_other_tools() => permit = kept,
            Proxied::NoRoute(response, _) | Proxied::Answered(response) => return Ok(response),
        }
    }
    // The embedded model answers to any plain name, so it gives its own, and a misspelt strategy shows.
    let is_stand_in = target.strategy.is_none() && target.backend.upstream.is_none();
    let model = if is_stand_in { &target.backend.name } else { &routing.model };
    answering::answer(app, api::read(route, &body, model)?, &target, permit).await
}

fn describe(name: &str) -> Value {
    json!({"id": name, "object": "model", "created": 0, "owned_by": "thoughtloom"})
}

async fn models(State(app): State<Arc<App>>) -> Json<Value> {
    Json(
        json!({"object": "list", "data": app.settings.catalog.names().iter().map(|name| describe(name)).collect::<Value>()}),
    )
}

async fn model(State(app): State<Arc<App>>, Path(name): Path<String>) -> Result<Json<Value>> {
    let catalog = &app.settings.catalog;
    let is_known = catalog.resolve(&name)?.strategy.is_some() || catalog.names().contains(&name);
    is_known
        .then(|| Json(describe(&name)))
        .ok_or_else(|| ApiError::unknown_model(format_args!("{name:?} is not listed, though the upstream may know it")))
}

async fn metrics(State(app): State<Arc<App>>) -> impl IntoResponse {
    (
        [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        app.metrics.text(app.admission.in_use()),
    )
}
