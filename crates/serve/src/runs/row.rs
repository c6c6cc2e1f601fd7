//! A run's row in the list of runs.

use thoughtloom_core::Trace;
use thoughtloom_core::text::excerpt;
use thoughtloom_view::escape_markup;

pub(super) fn row(id: &str, trace: &Trace) -> String {
    let text = |text: &str, limit| escape_markup(&excerpt(text, limit));
    let has_failed = trace.stop.is_some() && trace.answer.is_none();
    let failure = || format!("No answer: {}", trace.reason.as_deref().unwrap_or_default());
    let outcome = trace.answer.as_ref().map(ToString::to_string).or(has_failed.then(failure)).unwrap_or_default();
    let question = if trace.question.trim().is_empty() { "(a picture)" } else { &trace.question };
    let state = trace.stop.map_or("running", |stop| stop.as_str());
    let started = &trace.started_at;
    format!(
        r#"<tr{}><td><time datetime="{started}">{started}</time></td><td>{}</td><td><a href="runs/{id}">{}</a></td><td>{}</td><td class="{state}">{state}</td><td>{}</td></tr>"#,
        if has_failed { r#" class="failed""# } else { "" },
        text(&trace.strategy, 60),
        text(question, 140),
        text(&outcome, 140),
        trace.usage
    )
}
