//! How each provider is told to think, and the room that thinking gets.

mod common;

use common::run;
use serde_json::{Value, json};
use thoughtloom_core::{Stop, Trace};
use thoughtloom_strategies::Cot;
use thoughtloom_testkit::{Received, Response, Server};

const FIELDS: [&str; 8] = [
    "reasoning_effort",
    "reasoning",
    "thinking",
    "think",
    "output_config",
    "chat_template_kwargs",
    "thinking_token_budget",
    "reasoning_budget_tokens",
];

/// A reply in all three wire formats at once.
fn reply(text: &str, is_cut: bool) -> Response {
    let (finish, stop) = if is_cut { ("length", "max_tokens") } else { ("stop", "end_turn") };
    let message = json!({"content": text, "thinking": "Hm.", "reasoning_content": "Hm."});
    let body = json!({
        "choices": [{"message": message, "finish_reason": finish}],
        "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}], "stop_reason": stop,
        "message": message, "done_reason": finish, "prompt_eval_count": 9, "eval_count": 9,
        "usage": {"prompt_tokens": 9, "completion_tokens": 9, "input_tokens": 9, "output_tokens": 9},
    });
    Response::json(200, &body)
}

fn answer() -> Response {
    reply("Final answer: 4", false)
}

async fn ask(spec: &str, thinking: Option<&str>, server: &Server) -> Trace {
    let mut run = run(spec, server);
    run.models.thinking = thinking.map(|text| text.parse().unwrap());
    run.solve(&Cot::default(), &"2 + 2?".into()).await
}

fn setting(request: &Received) -> Value {
    FIELDS.into_iter().filter_map(|field| Some((field, request.body.get(field)?.clone()))).collect()
}

#[tokio::test]
async fn each_provider_is_told_in_its_own_words_and_only_when_the_user_says() {
    let effort = |effort: &str| json!({"reasoning_effort": effort});
    let adaptive = json!({"type": "adaptive", "display": "summarized"});
    let switch = |effort: &str, is_on: bool| json!({"reasoning_effort": effort, "chat_template_kwargs": {"enable_thinking": is_on}});
    let mut budgeted = switch("low", true);
    (budgeted["thinking_token_budget"], budgeted["reasoning_budget_tokens"]) = (500.into(), 500.into());
    for (spec, expected) in [
        ("openai/gpt-6", [effort("none"), effort("medium"), effort("low")]),
        ("azure/d", [effort("none"), effort("medium"), effort("low")]),
        ("gemini/m", [effort("none"), effort("medium"), effort("low")]),
        ("openai/self-hosted", [switch("none", false), switch("medium", true), budgeted]),
        ("ollama/m", [json!(false), json!(true), json!("low")].map(|think| json!({"think": think}))),
        (
            "openrouter/a/b",
            [json!({"effort": "none"}), json!({"enabled": true}), json!({"max_tokens": 500})]
                .map(|reasoning| json!({"reasoning": reasoning})),
        ),
        (
            "deepseek/m",
            [
                json!({"thinking": {"type": "disabled"}}),
                json!({"thinking": {"type": "enabled"}}),
                json!({"thinking": {"type": "enabled"}, "reasoning_effort": "low"}),
            ],
        ),
        (
            "anthropic/m",
            [
                json!({"thinking": {"type": "disabled"}}),
                json!({"thinking": adaptive}),
                json!({"thinking": adaptive, "output_config": {"effort": "low"}}),
            ],
        ),
    ] {
        let server = Server::in_turn([answer()]);
        for thinking in [None, Some("off"), Some("on"), Some("500")] {
            let trace = ask(spec, thinking, &server).await;
            assert!(trace.answer == Some("4".into()) && trace.usage.thinking_tokens > 0, "{spec}");
        }
        let sent: Vec<_> = server.received().iter().map(setting).collect();
        assert_eq!((&sent[0], &sent[1..]), (&json!({}), &expected[..]), "{spec}");
    }
}

#[tokio::test]
async fn a_refused_setting_gives_way_to_the_nearest_that_is_taken() {
    for (spec, thinking, refused, message, expected, note) in [
        (
            "openai/gpt-6",
            "off",
            r#""none""#,
            "reasoning_effort does not support 'none'",
            json!({"reasoning_effort": "low"}),
            "cannot stop",
        ),
        ("ollama/m", "500", r#""think""#, "\"m\" does not support thinking", json!({}), "no setting for thinking"),
        (
            "anthropic/m",
            "2000",
            "adaptive",
            "adaptive thinking is not supported",
            json!({"thinking": {"type": "enabled", "budget_tokens": 2000}}),
            "",
        ),
        (
            "openai/m",
            "on",
            "chat_template",
            "Unknown parameter: chat_template_kwargs",
            json!({"reasoning_effort": "medium"}),
            "",
        ),
    ] {
        let server = Server::start(move |request| match request.body.to_string().contains(refused) {
            true => Response::error(400, "invalid_request_error", message),
            false => answer(),
        });
        let trace = ask(spec, Some(thinking), &server).await;
        assert_eq!(
            (trace.stop, setting(&server.received().pop().unwrap())),
            (Some(Stop::Answered), expected),
            "{spec}"
        );
        assert!(trace.notes.join(" ").contains(note), "{:?}", trace.notes);
    }
}

#[tokio::test]
async fn a_model_that_thinks_for_6000_tokens_unasked_gets_to_finish() {
    let providers =
        ["openai/gpt-6-luna", "azure/d", "openrouter/a/b", "anthropic/m", "gemini/m", "deepseek/m", "ollama/m"];
    for (spec, calls) in providers.map(|spec| (spec, 1)).into_iter().chain([("openai/self-hosted", 2)]) {
        let server = Server::start(|request| {
            let caps = ["/max_tokens", "/max_completion_tokens", "/options/num_predict"];
            let cap = caps.into_iter().find_map(|field| request.body.pointer(field)?.as_u64());
            if cap >= Some(6000) { answer() } else { reply("", true) }
        });
        let trace = ask(spec, None, &server).await;
        assert_eq!((trace.answer, trace.usage.calls), (Some("4".into()), calls), "{spec}");
    }
}

#[tokio::test]
async fn ollamas_window_grows_for_thinking_only_once_the_model_has_thought() {
    let server = Server::in_turn([reply("", true), answer()]);
    ask("ollama/m", None, &server).await;
    let windows: Vec<_> = server.received().iter().map(|request| request.body["options"]["num_ctx"].clone()).collect();
    assert!(windows[0] == 8192 && windows[1].as_u64() > Some(16_384), "{windows:?}");
}

#[tokio::test]
async fn current_claude_models_are_not_asked_to_write_their_reasoning_out() {
    for (spec, is_current) in [
        ("anthropic/claude-opus-5-5", true),
        ("anthropic/claude-fable-5", true),
        ("openrouter/anthropic/claude-sonnet-5.5", true),
        ("anthropic/claude-sonnet-4-5-20250929", false),
        ("anthropic/claude-3-5-haiku", false),
    ] {
        let server = Server::in_turn([answer()]);
        let notes = ask(spec, None, &server).await.notes.join(" ");
        let sent = &server.received()[0];
        let (is_told_to_think, is_noted) = (setting(sent) != json!({}), notes.contains("reasons in its own thinking"));
        let is_spared = !sent.body["messages"].to_string().contains("step by step");
        assert_eq!([is_spared, is_told_to_think, is_noted], [is_current; 3], "{spec}");
    }
}

#[tokio::test]
async fn a_refusal_shows_its_grounds() {
    let details = json!({"type": "refusal", "category": "reasoning_extraction", "explanation": "Ask for less."});
    let server = Server::in_turn([Response::json(
        200,
        &json!({"content": [], "stop_reason": "refusal", "stop_details": details}),
    )]);
    assert!(ask("anthropic/m", None, &server).await.reason.unwrap().ends_with("reasoning_extraction: Ask for less."));
}
