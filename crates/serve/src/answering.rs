//! Answering a request ourselves: by a strategy, or by one plain call where there is no upstream to pass it to.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Json;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::response::sse::{KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use thoughtloom_core::text::excerpt;
use thoughtloom_core::{
    AnyStrategy, ErrorDetails, Event, Failure, Finish, Model, ModelError, ModelInfo, Reply, Request, RunSettings, Stop,
    lock,
};
use thoughtloom_providers::WithParameters;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::admission::Permit;
use crate::api;
use crate::api::exchange::{ClientRequest, Completion, FinishReason, ResponseEncoder};
use crate::app::App;
use crate::catalog::Target;
use crate::error::{ApiError, Result};

/// A header lists this many bytes of ignored parameters at most.
const LONGEST_HEADER: usize = 1000;

enum Update {
    /// A line of reasoning. There are only as many as the budget has calls.
    Thought(String),
    Ended(Result<Completion>),
}

pub(crate) async fn answer(
    app: &Arc<App>,
    (mut ask, mut format): (ClientRequest, Box<dyn ResponseEncoder>),
    target: &Target,
    permit: Permit,
) -> Result<Response> {
    let strategy = strategy_for(app, target, &mut ask)?;
    let mut run = app.settings.catalog.run_for(target)?;
    run.seed = ask.seed.or(run.seed);
    // A user who asks again wants another answer, unless they or the operator asked for the same.
    run.repeat = if run.seed.is_some() || app.settings.is_cached { 0 } else { getrandom::u32().unwrap_or(0) };

    if target.backend.upstream.is_some() {
        run.models = run.models.wrapped(|model| WithParameters::around(model, ask.parameters.clone()));
    } else {
        // The embedded model samples in one way.
        ask.ignored.extend(ask.parameters.keys().cloned());
    }
    let is_embedded = target.backend.upstream.is_none();
    let mut headers = headers(&ask, strategy.is_some());

    // The work is a task of its own, so that it can still record its trace when its client has gone.
    let is_streamed = ask.is_streamed;
    let (sender, mut updates) = unbounded_channel();
    let task_app = app.clone();
    app.workers.spawn(async move {
        let ended = match strategy {
            Some(strategy) => {
                let _turn = tokio::select! {
                    turn = task_app.embedded_turns.acquire(), if is_embedded => turn.ok(),
                    () = abandoned(&task_app, &sender), if is_embedded => None,
                    else => None,
                };
                reason(&task_app, &ask, &strategy, run, &sender).await
            }
            None => reply_plainly(&task_app, &ask, &run, &sender).await,
        };
        drop(permit);
        let ended = ended.map_err(|error| task_app.reword(error));
        let _ = sender.send(Update::Ended(ended.map(|completion| completion.cut_at(&ask.stop))));
    });
    let mut next_update = move |cx: &mut std::task::Context<'_>| updates.poll_recv(cx);
    if !is_streamed {
        loop {
            match std::future::poll_fn(&mut next_update).await.unwrap_or_else(|| Update::Ended(Err(ApiError::lost()))) {
                Update::Thought(line) => drop(format.thought(&line)),
                Update::Ended(ended) => {
                    return Ok((headers, ended.map(|completion| Json(format.whole(&completion)))).into_response());
                }
            }
        }
    }
    let opening = stream::iter(format.opening());
    let updates = stream::poll_fn(next_update).chain(stream::once(async { Update::Ended(Err(ApiError::lost())) }));
    let rest = updates.scan(false, move |has_ended, update| {
        let events = (!std::mem::replace(has_ended, matches!(update, Update::Ended(_)))).then(|| match update {
            Update::Thought(line) => format.thought(&line),
            Update::Ended(Ok(completion)) => format.closing(&completion),
            Update::Ended(Err(error)) => format.failure(&error),
        });
        std::future::ready(events.map(stream::iter))
    });
    let events = Sse::new(opening.chain(rest.flatten()).map(Ok::<_, Infallible>));
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    Ok((headers, events.keep_alive(KeepAlive::new().interval(app.settings.keep_alive))).into_response())
}

fn strategy_for(app: &App, target: &Target, request: &mut ClientRequest) -> Result<Option<AnyStrategy>> {
    let Some(named) = &target.strategy else { return Ok(None) };
    if let Some(temperature) = request.temperature {
        match app.settings.catalog.at_temperature(named, temperature)? {
            Some(strategy) => return Ok(Some(strategy)),
            None => request.ignored.extend(["temperature".to_owned()]),
        }
    }
    Ok(Some(named.strategy.clone()))
}

/// They name the trace, if there will be one, and the parameters that were ignored.
fn headers(ask: &ClientRequest, is_traced: bool) -> HeaderMap {
    let ignored: Vec<_> = ask.ignored.iter().map(|name| name.escape_default().to_string()).collect();
    let mut ignored = ignored.join(", ");
    ignored.truncate(LONGEST_HEADER);
    [("x-thoughtloom-trace", if is_traced { &ask.id } else { "" }), ("x-thoughtloom-ignored", &ignored)]
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .filter_map(|(name, value)| Some((HeaderName::from_static(name), value.parse().ok()?)))
        .collect()
}

/// Completes when the client has left or the server must stop.
async fn abandoned(app: &App, client: &UnboundedSender<Update>) {
    tokio::select! {
        () = client.closed() => {}
        () = app.halted() => {}
    }
}

async fn reason(
    app: &App,
    ask: &ClientRequest,
    strategy: &AnyStrategy,
    mut run: RunSettings,
    client: &UnboundedSender<Update>,
) -> Result<Completion> {
    let mut question = thoughtloom_core::question_of(ask.messages.clone());
    if let Some(schema) = &ask.schema {
        question = question.answer_schema(schema.clone());
    }
    let listener = client.clone();
    let details = Arc::default();
    run.observer = Some(Arc::new(move |event, _| {
        if let Some(line) = thought(event) {
            let _ = listener.send(Update::Thought(line));
        }
    }));
    run.models = run.models.wrapped(|model| Arc::new(ErrorRecorder { model, details: Arc::clone(&details) }));

    let mut trace =
        run.solve_watched(strategy, &question, abandoned(app, client), |handle| app.runs.start(&ask.id, handle)).await;
    trace.notes.extend(ask.notes.iter().cloned());
    app.metrics.count_question(&trace);
    let stop = trace.stop.unwrap_or(Stop::Interrupted);
    let reason = trace.reason.clone();
    app.runs.finish(&ask.id, &trace);
    let about = serde_json::json!({
        "trace": ask.id, "strategy": trace.strategy, "stop": stop, "reason": reason,
        "calls": trace.usage.calls, "cost": trace.usage.cost, "confidence": trace.confidence,
    });
    let completion =
        |text, ending| Completion { text, calls: Vec::new(), ending, usage: trace.usage, about: Some(about) };
    let reason = reason.unwrap_or_default();
    match &trace.answer {
        Some(answer) => {
            let text = if ask.schema.is_some() { answer.as_json().to_string() } else { answer.to_string() };
            Ok(api::with_calls(completion(text, FinishReason::Whole), ask).within(ask.max_tokens))
        }
        // Before any call, it is the strategy that refuses the request, and that is an error.
        None if stop == Stop::Refused && !trace.calls.is_empty() => Ok(completion(reason, FinishReason::Refused)),
        None if trace.timeout.is_some() => Err(ApiError::timeout()),
        None => Err(ApiError::unanswered(stop, &reason, lock(&details).as_ref())),
    }
}

fn thought(event: Event<'_>) -> Option<String> {
    match event {
        Event::NodeAdded(node) if !node.content.is_empty() => {
            Some(format!("[{}] {}: {}\n\n", node.id, excerpt(&node.title, 100), excerpt(&node.content, 500)))
        }
        Event::NodeAdded(node) => Some(format!("[{}] {}\n\n", node.id, excerpt(&node.title, 100))),
        Event::NodeEnded(node) if !node.is_final || node.id.depth() > 1 => Some(format!(
            "[{}] → {}\n\n",
            node.id,
            excerpt(node.answer.as_deref().unwrap_or(node.state.as_str()), 1000)
        )),
        _ => None,
    }
}

async fn reply_plainly(
    app: &App,
    ask: &ClientRequest,
    run: &RunSettings,
    client: &UnboundedSender<Update>,
) -> Result<Completion> {
    let model = &run.models.main;
    let request = Request {
        messages: ask.messages.clone(),
        schema: ask.schema.clone(),
        temperature: ask.temperature,
        max_output_tokens: ask.max_tokens.unwrap_or(u32::MAX).min(model.info().max_output_tokens),
        seed: run.seed,
        sample: run.repeat.into(),
        ..Request::default()
    };
    let reply = tokio::select! {
        reply = tokio::time::timeout(run.budget.timeout.unwrap_or(Duration::MAX), model.complete(&request)) => {
            reply.map_err(|_| ApiError::timeout())?
        }
        () = abandoned(app, client) => return Err(ApiError::shutting_down()),
    };
    let reply = reply.map_err(|error| {
        ApiError::unanswered(Failure::from(error.clone()).stop(), &error.to_string(), Some(error.details()))
    })?;
    let tokens = reply.tokens.unwrap_or_else(|| reply.estimated_tokens(request.estimated_input_tokens()));
    let ending = match reply.finish {
        Finish::Complete => FinishReason::Whole,
        Finish::Length => FinishReason::Cut,
        Finish::Refused | Finish::Discarded => FinishReason::Filtered,
    };
    let completion = Completion { text: reply.text, calls: Vec::new(), ending, usage: tokens.usage(None), about: None };
    Ok(api::with_calls(completion, ask))
}

/// Remembers what a model failed with, since a trace keeps only the words and a client needs the status.
#[derive(Debug)]
struct ErrorRecorder {
    model: Arc<dyn Model>,
    details: Arc<Mutex<Option<ErrorDetails>>>,
}

#[async_trait::async_trait]
impl Model for ErrorRecorder {
    fn info(&self) -> &ModelInfo {
        self.model.info()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        self.model.complete(request).await.inspect_err(|error| *lock(&self.details) = Some(error.details().clone()))
    }
}
