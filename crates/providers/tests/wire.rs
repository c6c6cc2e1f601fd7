//! What each provider is sent, and how its replies are read.

mod common;

use common::{GOOD, KEY, ask, run, shaped};
use serde_json::{Value, json};
use thoughtloom_core::{Question, Schema, Stop, Trace};
use thoughtloom_strategies::{Agot, Cot, Io};
use thoughtloom_testkit::{Received, Response, Script, Server};

async fn exchange(spec: &str, question: &Question, reply: &Value) -> (Received, Trace) {
    let server = Server::in_turn([Response::json(200, reply)]);
    let trace = run(spec, &server).solve(&Io::default(), question).await;
    (server.received().remove(0), trace)
}

fn pictured() -> Question {
    shaped().system("Be brief.").image("image/png", b"png")
}

fn completion(usage: &Value) -> Value {
    json!({"choices": [{"message": {"content": GOOD, "reasoning": "hm"}, "finish_reason": "stop"}], "usage": usage})
}

async fn sent(spec: &str) -> Received {
    exchange(spec, &shaped(), &completion(&json!({}))).await.0
}

fn keys(body: &Value) -> Vec<&str> {
    body.as_object().unwrap().keys().map(String::as_str).collect()
}

fn tokens(trace: &Trace) -> [u64; 3] {
    [trace.usage.input_tokens, trace.usage.output_tokens, trace.usage.cached_tokens]
}

#[tokio::test]
async fn a_compatible_server_gets_a_strict_portable_schema_and_nothing_it_may_refuse() {
    let usage = json!({"prompt_tokens": 50, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 30}, "completion_tokens_details": {"reasoning_tokens": 4}});
    let (request, trace) = exchange("openai/org/m", &pictured(), &completion(&usage)).await;
    assert_eq!(
        (request.path.as_str(), request.header("authorization")),
        ("/chat/completions", Some(format!("Bearer {KEY}").as_str()))
    );
    assert_eq!(keys(&request.body), ["model", "messages", "max_tokens", "temperature", "response_format"]);
    assert_eq!((&request.body["model"], &request.body["temperature"]), (&json!("org/m"), &json!(0.3)));
    assert_eq!(request.body["messages"][1]["content"][1]["image_url"]["url"], "data:image/png;base64,cG5n");
    assert_eq!(request.body["response_format"]["json_schema"]["strict"], true);
    assert_eq!(keys(&request.schema().unwrap()["properties"]), ["answer"]);
    assert_eq!(keys(&request.schema().unwrap()["properties"]["answer"]), ["type", "description"]);
    assert_eq!((tokens(&trace), trace.calls[0].thinking.as_deref()), ([50, 9, 30], Some("hm")));
    assert_eq!(trace.usage.thinking_tokens, 4);
}

#[tokio::test]
async fn a_reasoning_model_gets_the_new_cap_and_no_temperature() {
    let (request, trace) = exchange("openai/gpt-5.6", &shaped(), &completion(&json!({"prompt_tokens": 1}))).await;
    assert_eq!(
        keys(&request.body),
        ["model", "messages", "prompt_cache_options", "max_completion_tokens", "response_format"]
    );
    assert_eq!(trace.notes, ["openai/gpt-5.6 does not take `temperature`, so it was not sent"]);
}

#[tokio::test]
async fn azure_openrouter_and_deepseek_get_their_dialects() {
    let azure = sent("azure/o3-in-name-only").await;
    assert_eq!((azure.header("api-key"), azure.header("authorization")), (Some(KEY), None));
    assert_eq!(keys(&azure.body)[2..4], ["max_completion_tokens", "temperature"]);
    assert_eq!(sent("openrouter/a/b").await.body["provider"], json!({"require_parameters": true}));
    let deepseek = sent("deepseek/m").await.body;
    assert_eq!(deepseek["response_format"], json!({"type": "json_object"}));
    assert!(deepseek["messages"][0]["content"].as_str().unwrap().contains("JSON"));
}

#[tokio::test]
async fn usage_is_read_from_each_dialect() {
    for (usage, expected) in [
        (json!({"prompt_tokens": 50, "completion_tokens": 9, "total_tokens": 80}), [50, 30, 0]),
        (json!({"prompt_tokens": 50, "completion_tokens": 9, "prompt_cache_hit_tokens": 20}), [50, 9, 20]),
    ] {
        assert_eq!(tokens(&exchange("gemini/m", &"?".into(), &completion(&usage)).await.1), expected);
    }
}

#[tokio::test]
async fn a_schema_that_strict_mode_cannot_express_is_checked_afterwards() {
    let map = Schema::new(json!({"type": "object", "additionalProperties": {"type": "integer"}})).unwrap();
    let reply =
        json!({"choices": [{"message": {"content": r#"{"answer": {"a": 1}}"#}}], "usage": {"prompt_tokens": 1}});
    let (request, trace) = exchange("openai/m", &Question::new("?").answer_schema(map), &reply).await;
    assert_eq!(request.body["response_format"], json!({"type": "json_object"}));
    assert_eq!((trace.answer, trace.notes.len()), (Some(json!({"a": 1}).into()), 1));
}

#[tokio::test]
async fn a_run_needs_few_schemas_and_llama_server_gets_their_bounds() {
    let server = Server::start(|request| Response::following(Script::COMPLEX, request).header("server", "llama.cpp"));
    let trace = run("openai/m", &server).solve(&Agot::default(), &"?".into()).await;
    assert_eq!(trace.schemas.len(), 4);
    let bounded = |request: &Received| {
        request.schema()?.pointer("/properties/thoughts").map(|thoughts| thoughts.get("maxItems").is_some())
    };
    assert_eq!(server.received().iter().filter_map(bounded).take(3).collect::<Vec<_>>(), [false, true, true]);
}

fn message(stop_reason: &str) -> Value {
    json!({
        "content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": GOOD}], "stop_reason": stop_reason,
        "usage": {"input_tokens": 5, "cache_creation_input_tokens": 15, "cache_read_input_tokens": 30, "output_tokens": 9},
    })
}

#[tokio::test]
async fn anthropic_gets_its_own_format_with_cache_points_and_no_temperature() {
    let (request, trace) = exchange("anthropic/m", &pictured(), &message("end_turn")).await;
    assert_eq!((request.path.as_str(), request.header("x-api-key")), ("/v1/messages", Some(KEY)));
    assert_eq!(request.header("anthropic-version"), Some("2026-10-21"));
    assert_eq!(keys(&request.body), ["model", "max_tokens", "messages", "system", "output_config"]);
    assert_eq!(request.body["output_config"]["format"]["type"], "json_schema");
    let picture = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "cG5n"}, "cache_control": {"type": "ephemeral"}});
    assert_eq!(request.body["messages"][0]["content"][1], picture);
    assert_eq!((tokens(&trace), trace.answer), ([50, 9, 30], Some("4".into())));
    assert_eq!(trace.notes, ["anthropic/m does not take `temperature`, so it was not sent"]);
}

#[tokio::test]
async fn anthropic_output_that_failed_its_schema_or_was_refused_is_discarded() {
    for (stop_reason, stop) in [("schema_enforcement_failed", Stop::Unreadable), ("refusal", Stop::Refused)] {
        assert_eq!(exchange("anthropic/m", &"?".into(), &message(stop_reason)).await.1.stop, Some(stop));
    }
}

fn ollama_reply() -> Value {
    json!({"message": {"content": GOOD}, "done": true, "done_reason": "stop", "prompt_eval_count": 50, "eval_count": 9})
}

#[tokio::test]
async fn ollama_is_called_natively_and_may_not_cut_the_prompt() {
    let (request, trace) = exchange("ollama/m:7b", &pictured(), &ollama_reply()).await;
    let body = &request.body;
    assert_eq!(
        (request.path.as_str(), [&body["stream"], &body["truncate"], &body["shift"]]),
        ("/api/chat", [&json!(false); 3])
    );
    assert_eq!(body["options"], json!({"num_ctx": 8192, "num_predict": 16_384, "temperature": 0.3}));
    assert_eq!((&body["messages"][1]["images"], &body["format"]["type"]), (&json!(["cG5n"]), &json!("object")));
    assert_eq!(tokens(&trace), [50, 9, 0]);
}

#[tokio::test]
async fn ollamas_window_grows_with_the_prompt_and_never_shrinks() {
    let server = Server::in_turn([Response::json(200, &ollama_reply())]);
    let run = run("ollama/m", &server);
    run.solve(&Cot::default(), &"word ".repeat(10_000).into()).await;
    ask(&run).await;
    assert_eq!(
        server.received().iter().map(|request| request.body["options"]["num_ctx"].clone()).collect::<Vec<_>>(),
        [32_768; 2]
    );
}

#[tokio::test]
async fn a_users_parameters_go_where_each_provider_takes_them() {
    for (spec, pointers) in [
        ("openai/m", ["/top_k", "/reasoning_effort"]),
        ("anthropic/m", ["/top_k", "/output_config/effort"]),
        ("ollama/m", ["/options/top_k", "/think"]),
    ] {
        let server = Server::in_turn([Response::error(401, "", "No.")]);
        let parameters = json!({"top_k": 3, "reasoning_effort": "low"}).as_object().unwrap().clone();
        let model = thoughtloom_providers::WithParameters::around(run(spec, &server).models.main, parameters);
        ask(&thoughtloom_core::RunSettings::new(model)).await;
        let body = &server.received()[0].body;
        assert_eq!(
            pointers.map(|pointer| body.pointer(pointer).cloned()),
            [Some(json!(3)), Some(json!("low"))],
            "{body}"
        );
    }
}

#[tokio::test]
async fn cache_points_are_marked_for_the_models_that_need_them() {
    for (spec, mark) in [
        ("openai/gpt-5.6", Some("prompt_cache_breakpoint")),
        ("openai/gpt-6-luna", Some("prompt_cache_breakpoint")),
        ("openrouter/anthropic/claude-sonnet-4", Some("cache_control")),
        ("openai/gpt-5.5", None),
    ] {
        let server = Server::in_turn([Response::completion(GOOD)]);
        ask(&run(spec, &server)).await;
        let body = &server.received()[0].body;
        let content = &body["messages"][0]["content"];
        assert!(
            mark.map_or(content.is_string(), |mark| content[0][mark].is_object() && content[1][mark].is_null()),
            "{body}"
        );
        assert_eq!(body["prompt_cache_options"]["mode"] == "explicit", mark == Some("prompt_cache_breakpoint"));
    }
}

#[tokio::test]
async fn ollamas_window_doubles_when_the_estimate_was_too_low() {
    let server = Server::start(|request| match request.body["options"]["num_ctx"].as_u64() {
        Some(..=32_768) => Response::json(400, &json!({"error": "the input length exceeds the context length"})),
        _ => Response::json(200, &json!({"message": {"content": "4"}, "done": true})),
    });
    let question = thoughtloom_core::Question::new("1 2\n".repeat(9000));
    let trace = run("ollama/m", &server).solve(&thoughtloom_strategies::Io::default(), &question).await;
    assert_eq!((trace.answer, server.count()), (Some("4".into()), 2));
}
