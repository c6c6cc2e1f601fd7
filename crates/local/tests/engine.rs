//! Conversion and decoding, on a tiny model with random weights.

use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tempfile::TempDir;
use thoughtloom_core::{Finish, Message, Model, ModelError, Request, Role, Schema};
use thoughtloom_local::{Embedded, Hub, LocalError, Options, Source, Store};
use thoughtloom_testkit::tiny;
use thoughtloom_testkit::tiny::{Files, WINDOW};

async fn load(files: &Files) -> Result<Embedded, LocalError> {
    let home = TempDir::new().unwrap();
    let folder = home.path().join("tiny");
    tiny::write(files, &folder);
    let file =
        Store::new(home.path(), Hub::new("", None)).prepare(&Source::parse(folder.to_str().unwrap())?, &|_| {}).await?;
    Embedded::load("tiny", &file, None, Options { threads: 1.try_into().ok(), ..Options::default() }).await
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
async fn calls_made_together_share_their_prefix_and_reply_as_they_would_alone() {
    let requests = ["one", "two", "three"].map(|own| request(&format!("{} {own}", "shared words ".repeat(20))));
    let model = tiny().await;
    let together = try_join_all(requests.iter().map(|request| model.complete(request))).await.unwrap();
    assert_eq!(
        together.iter().map(|reply| reply.tokens.unwrap().cached > 240).collect::<Vec<_>>(),
        [false, true, true]
    );
    for (request, reply) in requests.iter().zip(together) {
        assert_eq!(tiny().await.complete(request).await.unwrap().text, reply.text);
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
        (("broken.gguf", b"not a model at all".into()), "broken.gguf"),
    ] {
        let files = tiny::files().into_iter().chain([file]).collect();
        assert!(matches!(load(&files).await, Err(LocalError::BadModel(message)) if message.contains(words)), "{words}");
    }
}
