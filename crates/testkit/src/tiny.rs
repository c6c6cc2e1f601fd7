//! A tiny Llama with random weights, in the files that a hub would hold.

use std::collections::BTreeMap;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};

/// Its context window.
pub const WINDOW: usize = 512;
const LAYERS: usize = 2;
const VOCABULARY: usize = 320;

/// The usual ChatML.
pub const CHAT_TEMPLATE: &str = "{% for turn in messages %}<|im_start|>{{ turn.role }}\n{{ turn.content }}<|im_end|>\n\
    {% endfor %}{% if add_generation_prompt %}<|im_start|>assistant{{ '\\n' }}{% endif %}";

/// Contents by name.
pub type Files = BTreeMap<&'static str, Vec<u8>>;

/// Its `config.json`.
pub fn config() -> Value {
    json!({
        "model_type": "llama", "vocab_size": VOCABULARY, "hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": LAYERS,
        "num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": WINDOW, "rms_norm_eps": 1e-5,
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
pub fn gpt2_spelling(byte: u8) -> String {
    let is_visible = |byte: &u8| matches!(byte, 33..=126 | 161..=172 | 174..);
    let code =
        if is_visible(&byte) { byte.into() } else { 256 + (0..byte).filter(|byte| !is_visible(byte)).count() as u32 };
    char::from_u32(code).expect("it is below U+0200").into()
}

fn weights() -> Vec<u8> {
    let in_layer: [(&str, &[usize]); 9] = [
        ("input_layernorm", &[64]),
        ("post_attention_layernorm", &[64]),
        ("self_attn.q_proj", &[64, 64]),
        ("self_attn.k_proj", &[32, 64]),
        ("self_attn.v_proj", &[32, 64]),
        ("self_attn.o_proj", &[64, 64]),
        ("mlp.gate_proj", &[128, 64]),
        ("mlp.up_proj", &[128, 64]),
        ("mlp.down_proj", &[64, 128]),
    ];
    let mut shapes: Vec<(String, &[usize])> = vec![("embed_tokens".into(), &[VOCABULARY, 64]), ("norm".into(), &[64])];
    shapes
        .extend((0..LAYERS).flat_map(|layer| in_layer.map(|(name, shape)| (format!("layers.{layer}.{name}"), shape))));
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut fill = |shape: &[usize]| -> Vec<u8> {
        let range = if shape.len() == 1 { 0.5_f32..1.5 } else { -0.25..0.25 };
        (0..shape.iter().product()).flat_map(|_: usize| random.random_range(range.clone()).to_le_bytes()).collect()
    };
    let data: Vec<_> = shapes.iter().map(|(_, shape)| fill(shape)).collect();
    let views = shapes.iter().zip(&data).map(|((name, shape), data)| {
        (
            format!("model.{name}.weight"),
            TensorView::new(Dtype::F32, shape.to_vec(), data).expect("the data fits its shape"),
        )
    });
    safetensors::serialize(views, None).expect("the names differ")
}

/// All of its files.
pub fn files() -> Files {
    let settings = json!({"bos_token": "<|im_start|>", "eos_token": "<|im_end|>", "chat_template": CHAT_TEMPLATE});
    Files::from([
        ("config.json", config().to_string().into()),
        ("tokenizer.json", tokenizer(&["ab"], gpt2_spelling).to_string().into()),
        ("tokenizer_config.json", settings.to_string().into()),
        ("model.safetensors", weights()),
    ])
}

/// Puts files in a folder.
pub fn write(files: &Files, folder: &Path) {
    std::fs::create_dir_all(folder).expect("the folder can be made");
    for (name, bytes) in files {
        std::fs::write(folder.join(name), bytes).expect("the folder is writable");
    }
}
