//! Each way in which servers fail, and what comes of it.

mod common;

use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Duration;

use common::{GOOD, KEY, ask, hosted, run};
use serde_json::{Value, json};
use thoughtloom_core::{Message, Model, Price, Request, Role, RunSettings, Stop, Trace};
use thoughtloom_providers::{ApiKey, Endpoint, EndpointOptions, Hosted};
use thoughtloom_testkit::{Response, Server};

fn choice(message: &Value, finish: &str) -> Response {
    Response::json(
        200,
        &json!({"choices": [{"message": message, "finish_reason": finish}], "usage": {"prompt_tokens": 9}}),
    )
}

fn delta(content: &str) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": {"content": content}}]}))
}

/// The trace and the requests when `fault` comes first and a good reply after it.
async fn after(fault: Response) -> (Trace, usize) {
    let server = Server::in_turn([fault, Response::completion(GOOD)]);
    (ask(&run("openai/m", &server)).await, server.count())
}

async fn check_recovers(fault: Response, calls: u64, requests: usize) {
    let (trace, received) = after(fault.clone()).await;
    assert_eq!((trace.answer, trace.usage.calls, received), (Some("4".into()), calls, requests), "{fault:?}");
}

async fn check_stops(fault: Response, stop: Stop, words: &str) {
    let (trace, received) = after(fault.clone()).await;
    assert_eq!((trace.stop, received), (Some(stop), 1), "{fault:?}");
    assert!(trace.reason.as_ref().unwrap().contains(words), "{:?}", trace.reason);
}

#[tokio::test]
async fn transient_faults_are_retried_and_are_not_calls() {
    for status in [408, 409, 429, 500, 502, 503, 529] {
        check_recovers(Response::error(status, "busy", "later"), 1, 2).await;
    }
    check_recovers(choice(&json!({"content": ""}), "insufficient_system_resource"), 1, 2).await;
    check_recovers(choice(&json!({"content": r#"{"answer": "5"}"#}), "abort"), 1, 2).await;
    check_recovers(Response::error(500, "server_error", "Context size has been exceeded."), 1, 2).await;
    check_recovers(Response::error(402, "", "Credit is held for calls in flight").header("retry-after", "0"), 1, 2)
        .await;
    check_recovers(choice(&json!({"content": r#"{"answer": "5"}"#}), "NETWORK_ERROR"), 1, 2).await;
    check_recovers(Response::error(503, "", "No backend with this context length is free"), 1, 2).await;
    check_recovers(Response::error(500, "content_filter_error", "The filter is unavailable"), 1, 2).await;
    check_recovers(Response::json(200, &json!({"choices": []})), 1, 2).await;
    check_recovers(Response::new(200, "data: [DONE]\n\n"), 1, 2).await;
    let broken = format!("{}event: error\ndata: {{\"message\": \"overloaded\"}}\n\ndata: [DONE]\n\n", delta("{"));
    check_recovers(Response::new(200, broken), 1, 2).await;
    check_recovers(Response::new(502, "<html>Bad Gateway</html>"), 1, 2).await;
    check_recovers(Response::new(200, r#"{"choices": [{"mess"#), 1, 2).await;
    let per_minute = json!([{"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "Check your plan and billing details."}}]);
    check_recovers(Response::json(429, &per_minute), 1, 2).await;
    check_recovers(Response::error(429, "tokens", "Rate limit: reduce the length of your prompts"), 1, 2).await;
}

#[tokio::test]
async fn the_server_has_the_last_word_on_retrying() {
    check_recovers(Response::error(400, "odd", "hiccup").header("x-should-retry", "true"), 1, 2).await;
    check_stops(Response::error(500, "odd", "broken").header("x-should-retry", "false"), Stop::Outage, "broken").await;
}

#[tokio::test]
async fn retrying_is_bounded() {
    let server = Server::in_turn([Response::error(503, "busy", "later")]);
    let trace = ask(&run("openai/m", &server)).await;
    assert_eq!((trace.stop, trace.usage.calls, server.count()), (Some(Stop::Outage), 1, 5));
    check_stops(Response::error(429, "busy", "later").header("retry-after", "3600"), Stop::Rejected, "3600 s").await;
}

#[tokio::test]
async fn a_dropped_connection_is_retried() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        for mut connection in listener.incoming().take(5).map(Result::unwrap) {
            assert!(connection.read(&mut [0; 4096]).unwrap() > 0);
            connection.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{").unwrap();
        }
    });
    let trace = ask(&RunSettings::new(Arc::new(hosted("openai/m", &url)))).await;
    assert!(trace.reason.unwrap().ends_with("(tried 5 times)"));
    server.join().unwrap();
}

#[tokio::test]
async fn retry_after_holds_back_callers_that_were_never_refused() {
    let wait = Duration::from_millis(400);
    let server = Server::in_turn([
        Response::error(429, "busy", "later").header("retry-after-ms", "400"),
        Response::completion(GOOD),
    ]);
    let (model, request) = (hosted("openai/m", server.url()), Request::default());
    let latecomer = async {
        while server.count() == 0 || server.in_flight() > 0 {
            tokio::task::yield_now().await;
        }
        tokio::time::sleep(wait / 2).await;
        model.complete(&request).await
    };
    tokio::try_join!(model.complete(&request), latecomer).unwrap();
    let received = server.received();
    assert_eq!(received.iter().filter(|request| request.at >= received[0].at + wait).count(), 2);
}

#[tokio::test]
async fn a_bad_key_stops_at_once_and_is_never_repeated() {
    let echo = Response::error(401, "invalid_api_key", &format!("Incorrect API key provided: {KEY}"));
    check_stops(echo.clone(), Stop::Rejected, "check OPENAI_API_KEY").await;
    check_stops(
        Response::json(400, &json!([{"error": {"code": 400, "message": "API key not valid."}}])),
        Stop::Rejected,
        "refused the API key",
    )
    .await;
    for leak in [
        echo,
        Response::completion(KEY),
        Response::new(400, format!(r#"{{"error": "{}"}}"#, KEY.replace('-', r"\u002d"))),
        Response::new(400, KEY),
    ] {
        assert!(!after(leak).await.0.to_json().contains(KEY));
    }
}

#[tokio::test]
async fn spent_credit_stops_at_once() {
    let openai =
        json!({"error": {"type": "insufficient_quota", "code": "project_spend_limit_exceeded", "message": "No."}});
    let anthropic = json!({"error": {"type": "rate_limit_error", "message": "No.", "details": {"error_code": "spend_limit_reached"}}});
    for fault in [
        Response::json(429, &openai),
        Response::json(429, &anthropic),
        Response::new(402, ""),
        Response::error(400, "", "You have reached your API usage limits."),
    ] {
        check_stops(fault, Stop::Rejected, "out of credit").await;
    }
}

#[tokio::test]
async fn an_unknown_model_stops_at_once() {
    for fault in [
        Response::error(404, "model_not_found", "No such model"),
        Response::json(404, &json!({"error": "model 'm' not found"})),
        Response::error(400, "invalid_request_error", "Model Not Exist"),
        Response::new(307, "").header("location", "/elsewhere"),
    ] {
        check_stops(fault, Stop::Rejected, "check the model's name").await;
    }
}

#[tokio::test]
async fn a_question_too_long_stops_at_once() {
    for fault in [
        Response::error(400, "context_length_exceeded", "Too much"),
        Response::json(
            400,
            &json!({"error": {"code": 400, "type": "exceed_context_size_error", "message": "Too much"}}),
        ),
        Response::error(400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum"),
        Response::json(500, &json!({"error": "the input length exceeds the context length"})),
        Response::error(
            400,
            "",
            "This model's maximum context length is 4096 tokens. You requested 9096 (5000 in the messages).",
        ),
    ] {
        check_stops(fault, Stop::ContextFull, "too long for the context window").await;
    }
}

#[tokio::test]
async fn an_output_cap_that_does_not_fit_is_lowered() {
    for (message, cap) in [
        ("This model's maximum context length is 2048 tokens and your request has 48 input tokens.", 2000),
        ("input length and `max_tokens` exceed context limit: 198000 + 4096 > 200000", 2000),
        ("max_tokens is too large: 4096. This model supports at most 1024 completion tokens.", 1024),
        ("inputs plus max_new_tokens must be <= 4096, but they are 400 and 4096", 3696),
        (
            "`inputs` tokens + `max_new_tokens` must be <= 2048. Given: 100 `inputs` tokens and 4096 `max_new_tokens`",
            1948,
        ),
        ("over the maximum context length of 2048: 100 tokens from the input messages, 4096 for the completion", 1948),
        (
            "Error code: 400 - The maximum context length is 8192. You requested 9096 (5000 in the messages, 4096 out).",
            3192,
        ),
        ("The maximum context length is 8,192. You requested 9,096 (4,200 of text, 800 of images, 4,096 out).", 3192),
        ("The maximum context length is 8192 tokens. You asked for 4096 and sent at least 4097 input tokens.", 2048),
    ] {
        let server =
            Server::in_turn([Response::error(400, "invalid_request_error", message), Response::completion(GOOD)]);
        assert!(ask(&run("openai/m", &server)).await.answer.is_some());
        assert_eq!(server.received()[1].body["max_tokens"], cap);
    }
}

#[tokio::test]
async fn an_error_inside_a_200_is_an_error() {
    check_recovers(Response::json(200, &json!({"error": {"code": 502, "message": "Provider down"}})), 1, 2).await;
    let in_choice = json!({"choices": [{"message": {"content": r#"{"answer": "5"}"#}, "error": {"message": "Lost"}}]});
    check_recovers(Response::json(200, &in_choice), 1, 2).await;
    check_stops(
        Response::json(200, &json!({"error": {"code": 402, "message": "Pay up"}})),
        Stop::Rejected,
        "out of credit",
    )
    .await;
}

#[tokio::test]
async fn refusals_and_filters_are_not_answers() {
    check_stops(choice(&json!({"content": null, "refusal": "I cannot."}), "stop"), Stop::Refused, "I cannot.").await;
    check_stops(choice(&json!({"content": GOOD}), "content_filter"), Stop::Refused, "declined").await;
    check_stops(choice(&json!({"content": GOOD}), "content_filter: RECITATION"), Stop::Refused, "declined").await;
    check_stops(Response::error(400, "invalid_prompt", "Flagged"), Stop::Refused, "Flagged").await;
    check_stops(Response::error(400, "content_filter", "Blocked"), Stop::Refused, "Blocked").await;
}

#[tokio::test]
async fn untidy_replies_are_read() {
    for content in [
        format!("```json\n{GOOD}\n```"),
        format!("Sure! {GOOD} Done."),
        format!(r#"<think>{{"answer": "5"}}</think>{GOOD}"#),
    ] {
        check_recovers(Response::completion(&content), 1, 1).await;
    }
    check_recovers(choice(&json!({"content": [{"type": "text", "text": GOOD}]}), "stop"), 1, 1).await;
    check_recovers(Response::new(200, format!("\n\n\n{}", json!({"choices": [{"message": {"content": GOOD}}]}))), 1, 1)
        .await;
}

#[tokio::test]
async fn useless_replies_are_asked_for_again() {
    for fault in [
        Response::completion(r#"<think>Perhaps {"answer": "5"}"#),
        Response::completion("Four, I think."),
        Response::error(400, "json_validate_failed", "It does not match the schema"),
        choice(&json!({"content": null, "reasoning_content": r#"{"answer": "5"}"#}), "length"),
        choice(&json!({"content": null, "reasoning_content": r#"Perhaps {"answer": "5"}"#}), "stop"),
        choice(&json!({"content": r#"{"answer": "5", "answer": "5"#}), "repetition"),
        choice(&json!({"content": r#"{"reasoning": "so", "answer": "5"#}), "length"),
        Response::json(200, &json!({"choices": [], "usage": {"prompt_tokens": 9}})),
    ] {
        check_recovers(fault, 2, 2).await;
    }
}

#[tokio::test]
async fn missing_usage_is_estimated_and_noted() {
    let (trace, _) = after(Response::json(200, &json!({"choices": [{"message": {"content": GOOD}}]}))).await;
    assert!(trace.usage.input_tokens > 0 && trace.usage.output_tokens > 0);
    assert_eq!(trace.notes, ["openai/m reported no usage, so its token counts are estimates"]);
}

#[tokio::test]
async fn a_refused_parameter_is_dropped_once_remembered_and_noted() {
    for (parameter, successor) in [("temperature", None), ("seed", None), ("max_tokens", Some("max_completion_tokens"))]
    {
        let server = Server::start(move |request| match request.body.get(parameter) {
            Some(_) => Response::error(400, "unsupported_parameter", &format!("Unsupported parameter: '{parameter}'")),
            None => Response::completion(GOOD),
        });
        let run = RunSettings { seed: Some(7), ..run("openai/m", &server) };
        for trace in [ask(&run).await, ask(&run).await] {
            assert_eq!(
                (trace.usage.calls, trace.notes),
                (1, vec![format!("openai/m does not take `{parameter}`, so it was not sent")])
            );
        }
        let last = server.received().pop().unwrap();
        assert_eq!((last.number, last.schema().is_some()), (2, true));
        assert!(successor.is_none_or(|successor| last.body.get(successor).is_some()));
    }
}

#[tokio::test]
async fn json_modes_step_down_one_at_a_time_even_for_parallel_calls() {
    let modes = |server: &Server| {
        server.received().iter().map(|request| request.body["response_format"]["type"].to_string()).collect::<Vec<_>>()
    };
    let refusing = |refused: &'static [&str]| {
        Server::start(move |request| {
            match refused.iter().any(|mode| request.body["response_format"]["type"] == *mode) {
                true => Response::error(400, "invalid_request_error", "This response_format type is unavailable now"),
                false => Response::completion(GOOD),
            }
        })
    };

    let server = refusing(&["json_schema"]);
    let parallel = run("openai/m", &server);
    tokio::join!(ask(&parallel), ask(&parallel));
    assert!(ask(&parallel).await.notes[0].contains("does not take a JSON Schema"));
    assert_eq!(modes(&server).iter().filter(|mode| *mode == "\"json_object\"").count(), 3);

    let server = refusing(&["json_schema", "json_object"]);
    let run = run("openai/m", &server);
    assert!(ask(&run).await.answer.is_some() && ask(&run).await.notes[1].contains("no JSON mode"));
    assert_eq!(modes(&server), ["\"json_schema\"", "\"json_object\"", "null", "null"]);
}

#[tokio::test]
async fn an_error_that_blames_nothing_changes_nothing() {
    let echo = json!({"detail": [{"loc": ["body", "messages"], "msg": "bad", "input": {"temperature": 0.3}}]});
    check_stops(Response::json(422, &echo), Stop::Outage, "messages").await;
    check_stops(Response::error(400, "", "max_tokens must be at least 8192"), Stop::Outage, "at least").await;
}

#[tokio::test]
async fn gemini_gives_its_wait_and_its_quota_in_the_body() {
    let exhausted = |quota: &str| {
        let details = json!([{"violations": [{"quotaId": quota}]}, {"retryDelay": "3600s"}]);
        Response::json(429, &json!([{"error": {"code": 429, "message": "No.", "details": details}}]))
    };
    check_stops(exhausted("GenerateRequestsPerMinutePerProjectPerModel"), Stop::Rejected, "wait of 3600 s").await;
    check_stops(exhausted("GenerateRequestsPerDayPerProjectPerModel"), Stop::Rejected, "quota for the day").await;
}

#[tokio::test]
async fn odd_replies_are_read_with_a_note() {
    for (reply, note) in [
        (choice(&json!({"content": null, "reasoning_content": GOOD}), "stop"), "sent its reply as thinking"),
        (choice(&json!({"content": GOOD}), "sleepy"), "unknown reason \"sleepy\""),
    ] {
        let (trace, received) = after(reply).await;
        assert!(trace.answer == Some("4".into()) && received == 1 && trace.notes[0].contains(note), "{trace:?}");
    }
}

#[tokio::test]
async fn a_server_that_only_streams_is_read() {
    let event =
        |delta: &str, finish: Value| json!({"choices": [{"delta": {"content": delta}, "finish_reason": finish}]});
    let opening = format!(": ping\n\ndata: {}\n\n", event(&GOOD[..5], Value::Null));
    let whole = Response::new(200, format!("{opening}data: {}\n\ndata: [DONE]\n\n", event(&GOOD[5..], json!("stop"))));
    check_recovers(whole.clone(), 1, 1).await;
    check_recovers(Response::new(200, opening), 1, 2).await;
    let server = Server::start(move |request| match request.body["stream"] == true {
        true => whole.clone(),
        false => Response::error(400, "", "this model needs stream to be true"),
    });
    assert_eq!(ask(&run("openai/m", &server)).await.answer, Some("4".into()));
}

#[tokio::test]
async fn a_server_with_no_system_role_gets_that_text_in_the_first_turn() {
    let server = Server::start(|request| match request.body["messages"][0]["role"] == "system" {
        true => Response::error(400, "", "this template has no system role"),
        false => Response::completion("4"),
    });
    let messages = vec![Message::new(Role::System, "Be brief."), Message::new(Role::User, "2 + 2?")];
    let reply = hosted("openai/m", server.url()).complete(&Request { messages, ..Request::default() }).await.unwrap();
    assert!(reply.notes[0].contains("no system role"));
    assert_eq!(server.received()[1].body["messages"], json!([{"role": "user", "content": "Be brief.\n\n2 + 2?"}]));
}

#[tokio::test]
async fn openrouter_gives_up_the_temperature_before_the_schema() {
    let server = Server::start(|request| match request.body.get("temperature") {
        Some(_) => Response::error(404, "", "No endpoints found that can handle the requested parameters."),
        None => Response::completion(GOOD),
    });
    assert!(ask(&run("openrouter/a/m", &server)).await.answer.is_some() && server.received()[1].schema().is_some());
}

#[tokio::test]
async fn a_secret_is_cut_out_in_any_spelling() {
    let echo = Server::start(|request| {
        let said = format!("{} with {}", request.path, request.header("authorization").unwrap_or_default());
        Response::error(401, "", &said)
    });
    let address = format!("{}/v1?code=SECRET%3D%3D", echo.url().replace("//", "//u:PASSWORD@"));
    let endpoint = |url: &str, key: Option<&str>| {
        let options =
            EndpointOptions { base_url: Some(url.into()), api_key: key.map(ApiKey::new), ..Default::default() };
        RunSettings::new(Arc::new(Hosted::new(Endpoint::resolve("openai/m", options, |_| None).unwrap()).unwrap()))
    };
    let reason = ask(&endpoint(&address, None)).await.reason.unwrap();
    assert!(reason.ends_with("?code=[key] with Basic [key]"), "{reason}");

    let escaping = Server::in_turn([Response::new(
        200,
        r#"{"choices": [{"message": {"content": "{\"answer\": \"abcdefgh\/01234567\"}"}}]}"#,
    )]);
    assert_eq!(ask(&endpoint(escaping.url(), Some("abcdefgh/01234567"))).await.answer, Some("[key]".into()));

    let key = Some("sk-Abcd/efgh+ijkl0123==");
    for spelling in
        [r"sk-Abcd/efgh+ijkl0123\\u003d\\u003D", "sk-Abcd/efgh%2bijkl0123%3D%253D", "sk-Abcd&#x2F;efgh&#43;ijkl0123=="]
    {
        let server = Server::in_turn([Response::new(401, spelling)]);
        assert!(ask(&endpoint(server.url(), key)).await.reason.unwrap().ends_with(": [key]"), "{spelling}");
    }
    let halves = [delta(r#"{"answer": "sk-Abcd/ef"#), delta(r#"gh+ijkl0123=="}"#), "data: [DONE]\n\n".into()];
    let streaming = Server::in_turn([Response::new(200, halves.concat())]);
    assert_eq!(ask(&endpoint(streaming.url(), key)).await.answer, Some("[key]".into()));

    let naming = Server::in_turn([Response::completion(r#"{"answer": "meta-llama-3-8b-instruct"}"#)]);
    let address = format!("{}?deployment=meta-llama-3-8b-instruct", naming.url());
    assert_eq!(ask(&endpoint(&address, None)).await.answer, Some("meta-llama-3-8b-instruct".into()));
}

#[tokio::test]
async fn a_filter_of_any_name_is_a_refusal() {
    check_stops(Response::error(400, "data_inspection_failed", "Not that."), Stop::Refused, "Not that.").await;
    check_stops(choice(&json!({"content": "Not that."}), "SAFETY"), Stop::Refused, "Not that.").await;
}

#[tokio::test]
async fn an_organisation_on_hold_stops_the_run() {
    check_stops(Response::error(400, "organization_on_hold", "Disabled."), Stop::Rejected, "refused the API key").await;
}

#[tokio::test]
async fn thinking_that_ollama_leaves_out_of_its_count_is_estimated() {
    let message = json!({"content": GOOD, "thinking": "Let me think. ".repeat(100)});
    let body = json!({"message": message, "done": true, "prompt_eval_count": 50, "eval_count": 9});
    let server = Server::in_turn([Response::json(200, &body)]);
    let trace = ask(&run("ollama/m", &server)).await;
    assert!(trace.usage.output_tokens > 200 && trace.notes.concat().contains("estimate"), "{:?}", trace.usage);
}

#[tokio::test]
async fn cache_writes_with_no_price_are_noted() {
    let usage = json!({"prompt_tokens": 2000, "prompt_tokens_details": {"cache_write_tokens": 1500}});
    let body = json!({"choices": [{"message": {"content": GOOD}}], "usage": usage});
    let server = Server::in_turn([Response::json(200, &body)]);
    let options = EndpointOptions {
        base_url: Some(server.url().into()),
        price: Some(Price::new(1.0, 5.0)),
        ..Default::default()
    };
    let model = Hosted::new(Endpoint::resolve("openai/m", options, |_| None).unwrap()).unwrap();
    assert!(ask(&RunSettings::new(Arc::new(model))).await.notes.concat().contains("`cache_write`"));
}
