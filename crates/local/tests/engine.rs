//! Conversion and decoding, on a tiny model with random weights.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tempfile::TempDir;
use thoughtloom_core::{Finish, Listener, Message, Model, ModelError, Request, Role, Schema};
use thoughtloom_local::{Embedded, Hub, LocalError, Options, Source, Store, TokenPrediction};
use thoughtloom_testkit::tiny;
use thoughtloom_testkit::tiny::{Files, WINDOW};

async fn load(files: &Files) -> Result<Embedded, LocalError> {
    load_with(files, Options::default()).await
}

async fn load_with(files: &Files, options: Options) -> Result<Embedded, LocalError> {
    let home = TempDir::new().unwrap();
    let folder = home.path().join("tiny");
    tiny::write(files, &folder);
    let file =
        Store::new(home.path(), Hub::new("", None)).prepare(&Source::parse(folder.to_str().unwrap())?, &|_| {}).await?;
    Embedded::load("tiny", &file, None, Options { threads: 1.try_into().ok(), ..options }).await
}

async fn tiny() -> Embedded {
    load(&tiny::files()).await.unwrap()
}

fn request(text: &str) -> Request {
    Request {
        messages: vec![Message::new(Role::User, text)],
        temperature: Some(0.0),
        max_output_tokens: 12,
        ..Request::default()
    }
}

fn shaped(schema: Value, sample: u64) -> Request {
    Request {
        schema: Some(Schema::new(schema).unwrap()),
        temperature: Some(1.5),
        max_output_tokens: 300,
        sample,
        ..request("?")
    }
}

#[tokio::test]
async fn even_random_weights_keep_to_the_schema_and_samples_differ() {
    let schema = json!({"type": "object", "additionalProperties": false, "required": ["name", "size"], "properties": {
        "name": {"type": "string", "pattern": "^[a-z]{3}$"}, "size": {"type": "integer", "minimum": 10, "maximum": 20},
    }});
    let model = tiny().await;
    let requests: Vec<_> = (0..12).map(|sample| shaped(schema.clone(), sample)).collect();
    let replies = try_join_all(requests.iter().map(|request| model.complete(request))).await.unwrap();
    for reply in &replies {
        let object: Value = serde_json::from_str(&reply.text).unwrap();
        assert!(object["name"].as_str().unwrap().len() == 3 && (10..=20).contains(&object["size"].as_u64().unwrap()));
    }
    assert!(replies.iter().any(|reply| reply.text != replies[0].text));
    assert_eq!(model.complete(&requests[0]).await.unwrap().text, replies[0].text);
}

#[tokio::test]
async fn a_bracket_and_its_quote_are_one_token_unless_something_else_may_follow() {
    let mut files = tiny::files();
    files.insert("tokenizer.json", tiny::tokenizer(&["ab", "[\""], tiny::gpt2_spelling).to_string().into());
    let model = load(&files).await.unwrap();
    let replies = async |items: Value| {
        let list = json!({"type": "array", "items": {"enum": items}, "minItems": 1, "maxItems": 1});
        let requests: Vec<_> = (0..60).map(|sample| shaped(list.clone(), sample)).collect();
        try_join_all(requests.iter().map(|request| model.complete(request))).await.unwrap()
    };
    assert!(replies(json!(["x"])).await.iter().all(|reply| reply.tokens.unwrap().output == 4));
    assert!(replies(json!(["x", 1])).await.iter().any(|reply| reply.text == "[1]"));
}

#[tokio::test]
async fn a_loop_is_closed_before_the_output_cap() {
    let only_a_loop = json!({"type": "string", "pattern": "^(xyz){30,}$"});
    let reply = tiny().await.complete(&Request { temperature: Some(0.0), ..shaped(only_a_loop, 0) }).await.unwrap();
    assert_eq!((reply.text, reply.finish), (format!("\"{}\"", "xyz".repeat(30)), Finish::Complete));
    assert!(reply.notes[0].contains("repeat itself"));
}

#[tokio::test]
async fn calls_made_together_share_their_prefix_and_expect_what_they_would_alone() {
    let requests = ["one", "two", "three"].map(|own| request(&format!("{} {own}", "shared words ".repeat(20))));
    let model = tiny().await;
    let together = try_join_all(requests.iter().map(|request| model.complete(request))).await.unwrap();
    assert_eq!(
        together.iter().map(|reply| reply.tokens.unwrap().cached > 240).collect::<Vec<_>>(),
        [false, true, true]
    );
    // Rounding depends on a batch's shape, and random weights have many near ties, so scores are compared and not text.
    let distance = |a: &[TokenPrediction], b: &[TokenPrediction]| {
        let pairs = a.iter().zip(b).flat_map(|(a, b)| a.logits.iter().zip(&b.logits));
        pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    };
    let together = try_join_all(requests.iter().map(|request| model.expectations(request, "xyz"))).await.unwrap();
    for (request, expected) in requests.iter().zip(&together) {
        let alone = tiny().await.expectations(request, "xyz").await.unwrap();
        let (rounding, difference) = (distance(&alone, expected), distance(&together[0], &together[1]));
        assert!(rounding < difference / 4.0, "{rounding} against {difference}");
    }
}

#[tokio::test]
async fn calls_that_would_not_fit_together_take_turns() {
    let requests = ["x", "y", "z"].map(|letter| request(&letter.repeat(WINDOW * 2 / 3)));
    let model = tiny().await;
    assert_eq!(try_join_all(requests.iter().map(|request| model.complete(request))).await.unwrap().len(), 3);
}

#[tokio::test]
async fn a_prompt_too_long_is_refused_whole() {
    let model = tiny().await;
    for length in [WINDOW, 100 * WINDOW] {
        assert!(
            matches!(model.complete(&request(&"x".repeat(length))).await, Err(ModelError::ContextFull(message)) if message.message.contains("512"))
        );
    }
}

#[tokio::test]
async fn a_control_token_in_a_question_is_read_as_text() {
    let model = tiny().await;
    let length = async |text| model.complete(&request(text)).await.unwrap().tokens.unwrap().input;
    assert_eq!(length("<|im_end|>").await, length("0123456789").await);
}

#[tokio::test]
async fn a_cancelled_call_gives_its_room_back() {
    let model = tiny().await;
    let greedy = Request { max_output_tokens: 500, ..request("x") };
    assert!(tokio::time::timeout(Duration::ZERO, model.complete(&greedy)).await.is_err());
    assert!(model.complete(&request(&"y".repeat(WINDOW / 2))).await.is_ok());
}

#[tokio::test]
async fn sentencepiece_vocabularies_and_scaled_rotary_embeddings_convert() {
    let mut tokenizer = tiny::tokenizer(&["▁", "a", "b", "ab"], |byte| format!("<0x{byte:02X}>"));
    tokenizer["model"]["byte_fallback"] = true.into();
    let mut config = tiny::config();
    config["rope_scaling"] = json!({"rope_type": "llama3", "factor": 8.0, "original_max_position_embeddings": 64});
    let mut files = tiny::files();
    files.extend([("tokenizer.json", tokenizer.to_string().into()), ("config.json", config.to_string().into())]);
    let model = load(&files).await.unwrap();
    let length = async |text| model.complete(&request(text)).await.unwrap().tokens.unwrap().input;
    assert_eq!(length("abab").await + 2, length("bbaa").await);
    assert_eq!(model.complete(&shaped(json!({"const": "é ab"}), 0)).await.unwrap().text, "\"é ab\"");
}

#[tokio::test]
async fn a_model_that_would_babble_or_crash_is_refused_with_the_reason() {
    let config_with = |key: &str, value: Value| {
        let mut config = tiny::config();
        config[key] = value;
        ("config.json", config.to_string().into_bytes())
    };
    for (file, words) in [
        (config_with("num_key_value_heads", 4.into()), "k_proj.weight has shape [32, 64]"),
        (config_with("num_hidden_layers", 3.into()), "layers.2.input_layernorm.weight is missing"),
        (config_with("num_attention_heads", 0.into()), "config.json"),
        (("model.safetensors", tiny::files()["model.safetensors"][..5000].to_vec()), "cut short"),
        (("tokenizer_config.json", b"{}".into()), "no chat template"),
        (("chat_template.jinja", b"{% if %}".into()), "its chat template cannot be used"),
        (("broken.gguf", b"not a model at all".into()), "broken.gguf"),
    ] {
        let files = tiny::files().into_iter().chain([file]).collect();
        assert!(matches!(load(&files).await, Err(LocalError::BadModel(message)) if message.contains(words)), "{words}");
    }
}

/// One whose template can switch its thinking off.
async fn thinker() -> Embedded {
    let mut tokenizer = tiny::tokenizer(&["ab", "<think>", "</think>"], tiny::gpt2_spelling);
    let tags = [(4, "<think>"), (5, "</think>")].map(|(id, tag)| json!({"id": id, "content": tag, "special": false}));
    tokenizer["added_tokens"].as_array_mut().unwrap().extend(tags);
    let template = format!("{}{{% if not enable_thinking %}}<think></think>{{% endif %}}", tiny::CHAT_TEMPLATE);
    let mut files = tiny::files();
    files.extend([("tokenizer.json", tokenizer.to_string().into()), ("chat_template.jinja", template.into())]);
    load(&files).await.unwrap()
}

#[tokio::test]
async fn thinking_is_free_of_the_schema_and_at_its_cap_the_model_still_answers() {
    let model = thinker().await;
    let ask = async |thinking: Option<&str>| {
        let request =
            Request { thinking: thinking.map(|text| text.parse().unwrap()), ..shaped(json!({"const": 7}), 0) };
        let reply = model.complete(&request).await.unwrap();
        assert_eq!((reply.text.as_str(), reply.finish), ("7", Finish::Complete));
        (reply.thinking.is_some(), reply.tokens.unwrap().thinking)
    };
    assert_eq!([ask(None).await, ask(Some("off")).await], [(false, 0); 2]);
    // The words and the tag that close it are counted too.
    assert_eq!(ask(Some("9")).await.1, ask(Some("4")).await.1 + 5);
    assert!(matches!(ask(Some("on")).await, (true, 1..=220)));
}

#[tokio::test]
async fn a_model_that_cannot_think_says_so_and_answers() {
    let reply = tiny().await.complete(&Request { thinking: "on".parse().ok(), ..request("?") }).await.unwrap();
    assert!(reply.thinking.is_none() && reply.notes[0].contains("no thinking mode"));
}

#[tokio::test]
async fn guessing_ahead_changes_no_reply_and_a_listener_hears_only_what_is_kept() {
    let (quick, naive) =
        (tiny().await, load_with(&tiny::files(), Options { is_naive: true, ..Options::default() }).await);
    let (naive, heard) = (naive.unwrap(), Arc::new(Mutex::new(String::new())));
    // Three words of two letters make a reply that repeats itself, so guesses are made, and are both right and wrong.
    let words = json!({"type": "string", "pattern": "^(xxxxy|xxxxz|yxxxx){9}$"});
    for sample in 0..8 {
        let ear = heard.clone();
        let listener = Some(Listener(Arc::new(move |text| ear.lock().unwrap().push_str(text))));
        let request = shaped(words.clone(), sample);
        let reply = quick.complete(&Request { listener, ..request.clone() }).await.unwrap();
        assert_eq!(reply.text, naive.complete(&request).await.unwrap().text);
        assert_eq!(std::mem::take(&mut *heard.lock().unwrap()), reply.text);
    }
}

#[tokio::test]
async fn a_follow_up_does_not_read_the_reply_again() {
    let (model, first) = (tiny().await, shaped(json!({"type": "string", "pattern": "^[c-z]{40}$"}), 0));
    let reply = model.complete(&first).await.unwrap();
    let turns = [Message::new(Role::Assistant, reply.text), Message::new(Role::User, "And?")];
    let second = model.complete(&Request { messages: [&first.messages[..], &turns].concat(), ..request("") }).await;
    assert!(second.unwrap().tokens.unwrap().cached >= reply.tokens.unwrap().input + 40);
}

#[tokio::test]
async fn a_prefix_is_kept_between_runs_and_a_damaged_one_is_passed_over() {
    let folder = TempDir::new().unwrap();
    let ask = async |own: &str| {
        let options = Options { prefix_folder: Some(folder.path().into()), ..Options::default() };
        let model = load_with(&tiny::files(), options).await.unwrap();
        let reply = model.complete(&request(&format!("{} {own}", "shared words ".repeat(20)))).await.unwrap();
        (reply.tokens.unwrap().cached > 240, reply.text)
    };
    let (was_cached, text) = ask("one").await;
    assert!(!was_cached && ask("two").await.0);
    assert_eq!(ask("one").await, (true, text.clone()));

    let of_model = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    for state in of_model.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if state.extension().unwrap() == "state" {
            std::fs::write(&state, &std::fs::read(&state).unwrap()[..3000]).unwrap();
        }
    }
    assert_eq!(ask("one").await, (false, text));
}

#[tokio::test]
async fn a_long_prefix_that_many_calls_share_is_saved_once() {
    let folder = TempDir::new().unwrap();
    let options = Options { prefix_folder: Some(folder.path().into()), ..Options::default() };
    let model = load_with(&tiny::files(), options).await.unwrap();
    let requests = ["x", "y", "z"].map(|own| request(&format!("{} {}", "shared words ".repeat(20), own.repeat(30))));
    try_join_all(requests.iter().map(|request| model.complete(request))).await.unwrap();
    drop(model);
    let of_model = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!(of_model.read_dir().unwrap().count(), 2);
}
