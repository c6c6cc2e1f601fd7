//! The page of recent runs, and each run in the viewer.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use thoughtloom_hints::Hint;
use thoughtloom_view::{PAGE_COLOURS, live_html, page_data};

use crate::app::App;
use crate::error::{ApiError, Result};

const HTML: &str = "text/html; charset=utf-8";

/// Traces hold users' words, so nothing may keep or frame them.
fn private(kind: &'static str, body: String) -> Response {
    (
        [
            ("content-type", kind),
            ("cache-control", "no-store"),
            ("x-frame-options", "DENY"),
            ("x-content-type-options", "nosniff"),
        ],
        body,
    )
        .into_response()
}

pub(crate) async fn list(State(app): State<Arc<App>>) -> Response {
    let rows = app.runs.rows();
    let empty = match app.runs.capacity {
        0 => "This server keeps no runs.",
        _ => "No question has been put to a strategy yet.",
    };
    let rows = if rows.is_empty() { format!(r#"<tr><td colspan="6">{empty}</td></tr>"#) } else { rows };
    private(HTML, include_str!("list.html").replacen("{colours}", PAGE_COLOURS, 1).replacen("{rows}", &rows, 1))
}

/// `ID` is the page, `ID.json` the trace, and `ID.data` what the page asks for while the run goes on.
pub(crate) async fn one(State(app): State<Arc<App>>, Path(name): Path<String>) -> Result<Response> {
    let (id, form) = name.split_once('.').unwrap_or((&name, ""));
    // A response's own id names its run too.
    let id = id.trim_start_matches("chatcmpl-").trim_start_matches("resp_");
    let gone = || {
        let problem = format!("this run is not kept, or is no longer; see {}", Hint::KeepRuns);
        app.reword(ApiError::new(StatusCode::NOT_FOUND, "trace_not_found", problem))
    };
    let trace = match app.runs.get(id) {
        None if form.is_empty() => {
            let page = include_str!("missing.html").replacen("{colours}", PAGE_COLOURS, 1);
            return Ok((StatusCode::NOT_FOUND, private(HTML, page)).into_response());
        }
        found => found.ok_or_else(gone)?,
    };
    match form {
        "" => Ok(private(HTML, live_html(&trace))),
        "json" => Ok(private("application/json", trace.to_json())),
        "data" => Ok(private("application/json", page_data(&trace))),
        _ => Err(gone()),
    }
}
