//! A tiny Llama with random weights, in the files that a hub would hold.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::collections::BTreeMap;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};

pub const WINDOW: usize = 512;
const VOCABULARY: usize = 320;

pub type Files = BTreeMap<&'static str, Vec<u8>>;

pub fn config() -> Value {
    json!({
        "model_type": "llama", "vocab_size": VOCABULARY, "hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 1,
        "num_attention_heads": 2, "num_key_value_heads": 1, "max_position_embeddings": WINDOW, "rms_norm_eps": 1e-5,
        "tie_word_embeddings": true,
    })
}

/// A token for each byte, spelled as `byte` says, after `others`.
pub fn tokenizer(others: &[&str], byte: impl Fn(u8) -> String) -> Value {
    let specials = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"];
    let texts = specials.iter().chain(others).map(ToString::to_string).chain((0..=255).map(byte));
    let added: Vec<_> =
        specials.iter().enumerate().map(|(id, text)| json!({"id": id, "content": text, "special": true})).collect();
    let vocabulary: BTreeMap<_, _> = texts.zip(0..).collect();
    json!({"model": {"vocab": vocabulary, "merges": [["a", "b"]]}, "added_tokens": added, "pre_tokenizer": {"type": "ByteLevel"}})
}

/// GPT-2 spells a byte as itself if it is visible, and otherwise as a character from U+0100 on.
fn gpt2_spelling(byte: u8) -> String {
    let is_visible = |byte: &u8| matches!(byte, 33..=126 | 161..=172 | 174..);
    let code =
        if is_visible(&byte) { byte.into() } else { 256 + (0..byte).filter(|byte| !is_visible(byte)).count() as u32 };
    char::from_u32(code).unwrap().into()
}

fn weights() -> Vec<u8> {
    let shapes: [(&str, &[usize]); 11] = [
        ("embed_tokens", &[VOCABULARY, 64]),
        ("norm", &[64]),
        ("layers.0.input_layernorm", &[64]),
        ("layers.0.post_attention_layernorm", &[64]),
        ("layers.0.self_attn.q_proj", &[64, 64]),
        ("layers.0.self_attn.k_proj", &[32, 64]),
        ("layers.0.self_attn.v_proj", &[32, 64]),
        ("layers.0.self_attn.o_proj", &[64, 64]),
        ("layers.0.mlp.gate_proj", &[128, 64]),
        ("layers.0.mlp.up_proj", &[128, 64]),
        ("layers.0.mlp.down_proj", &[64, 128]),
    ];
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let data = shapes.map(|(_, shape)| {
        (0..shape.iter().product())
            .flat_map(|_: usize| random.random_range(-0.5_f32..0.5).to_le_bytes())
            .collect::<Vec<_>>()
    });
    let views = shapes.iter().zip(&data).map(|((name, shape), data)| {
        (format!("model.{name}.weight"), TensorView::new(Dtype::F32, shape.to_vec(), data).unwrap())
    });
    safetensors::serialize(views, None).unwrap()
}

pub fn files() -> Files {
    let settings = json!({"bos_token": "<|im_start|>", "eos_token": "<|im_end|>", "chat_template": "<|im_start|>"});
    Files::from([
        ("config.json", config().to_string().into()),
        ("tokenizer.json", tokenizer(&["ab"], gpt2_spelling).to_string().into()),
        ("tokenizer_config.json", settings.to_string().into()),
        ("model.safetensors", weights()),
    ])
}

pub fn write(files: &Files, folder: &Path) {
    std::fs::create_dir_all(folder).unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.join(name), bytes).unwrap());
}
