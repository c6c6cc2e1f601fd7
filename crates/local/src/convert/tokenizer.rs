//! A model's `tokenizer.json` as GGUF metadata.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::config::Config;
use super::gguf::{Field, Metadata};
use super::source_files::read_json;
use crate::LocalError;

const NORMAL: i32 = 1;
const CONTROL: i32 = 3;
const USER_DEFINED: i32 = 4;
const UNUSED: i32 = 5;
const BYTE: i32 = 6;

/// The part of Llama 3's splitting pattern that tells it from others.
const LLAMA_3_DIGITS: &str = r"\p{L}+|\p{N}{1,3}|";

#[derive(Deserialize)]
struct Tokenizer {
    model: BytePairs,
    #[serde(default)]
    added_tokens: Vec<AddedToken>,
    #[serde(default)]
    pre_tokenizer: Value,
    #[serde(default)]
    post_processor: Value,
}

#[derive(Deserialize)]
struct BytePairs {
    vocab: HashMap<String, usize>,
    merges: Vec<Merge>,
    /// True of tokenizers that came from SentencePiece.
    #[serde(default)]
    byte_fallback: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair([String; 2]),
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
    content: String,
    special: bool,
}

pub(super) fn metadata(folder: &Path, config: &Config) -> Result<Metadata, LocalError> {
    let path = folder.join("tokenizer.json");
    let refuse =
        |problem: &str| LocalError::bad_file(&path, format!("{problem}; name a GGUF build of the model instead"));
    let tokenizer: Tokenizer = read_json(&path)?;
    let settings_path = folder.join("tokenizer_config.json");
    let settings: Value = if settings_path.exists() { read_json(&settings_path)? } else { Value::Null };
    let (tokens, kinds) =
        tokenizer.vocabulary(config.vocab_size as usize).ok_or_else(|| refuse("it has more tokens than the model"))?;

    let mut metadata = Vec::new();
    for (key, name, fallback) in [
        ("tokenizer.ggml.bos_token_id", "bos_token", &config.bos_token_id),
        ("tokenizer.ggml.eos_token_id", "eos_token", &config.eos_token_id),
    ] {
        // The tokenizer's settings spell the token. The model's own give its id, or a list of ids.
        let spelling = settings[name].as_str().or(settings[name]["content"].as_str());
        let by_spelling = tokens.iter().position(|token| Some(token.as_str()) == spelling).map(|id| id as u64);
        let by_id = fallback.as_u64().or(fallback[0].as_u64());
        if let Some(Ok(id)) = by_spelling.or(by_id).map(u32::try_from) {
            metadata.push((key, Field::Count(id)));
        }
    }
    let adds_bos = settings["add_bos_token"].as_bool().unwrap_or_else(|| tokenizer.starts_with_special_token());
    metadata.push(("tokenizer.ggml.add_bos_token", Field::Flag(adds_bos)));
    metadata
        .extend(chat_template(folder, &settings).map(|template| ("tokenizer.chat_template", Field::Text(template))));

    if tokenizer.model.byte_fallback {
        // SentencePiece merges the piece with the best score first, and numbers its pieces best first.
        let scores = (0..tokens.len()).map(|id| -(id as f32)).collect();
        metadata.extend([
            ("tokenizer.ggml.model", Field::Text("llama".into())),
            ("tokenizer.ggml.scores", Field::Reals(scores)),
        ]);
    } else {
        let splitter =
            tokenizer.splitter().ok_or_else(|| refuse("its pre_tokenizer is not one that can be converted"))?;
        let joined = |merge| match merge {
            Merge::Joined(joined) => joined,
            Merge::Pair(pair) => pair.join(" "),
        };
        metadata.extend([
            ("tokenizer.ggml.model", Field::Text("gpt2".into())),
            ("tokenizer.ggml.pre", Field::Text(splitter.into())),
            ("tokenizer.ggml.merges", Field::Texts(tokenizer.model.merges.into_iter().map(joined).collect())),
        ]);
    }
    metadata.extend([
        ("tokenizer.ggml.tokens", Field::Texts(tokens)),
        ("tokenizer.ggml.token_type", Field::Integers(kinds)),
    ]);
    Ok(metadata.into_iter().map(|(key, field)| (key.into(), field)).collect())
}

impl Tokenizer {
    /// Each token's text and kind, by id; `None` if an id is past `size`.
    fn vocabulary(&self, size: usize) -> Option<(Vec<String>, Vec<i32>)> {
        let mut vocabulary: Vec<_> = (0..size).map(|id| (format!("[unused {id}]"), UNUSED)).collect();
        for (text, &id) in &self.model.vocab {
            let is_byte = self.model.byte_fallback && text.len() == 6 && text.starts_with("<0x");
            *vocabulary.get_mut(id)? = (text.clone(), if is_byte { BYTE } else { NORMAL });
        }
        for added in &self.added_tokens {
            *vocabulary.get_mut(added.id)? =
                (added.content.clone(), if added.special { CONTROL } else { USER_DEFINED });
        }
        Some(vocabulary.into_iter().unzip())
    }

    /// llama.cpp's name for the way text is split before merging.
    fn splitter(&self) -> Option<&'static str> {
        let steps = steps(&self.pre_tokenizer, "pretokenizers");
        let kinds: Vec<_> = steps.iter().map(|step| step["type"].as_str()).collect::<Option<_>>()?;
        match kinds[..] {
            ["ByteLevel"] => Some("gpt-2"),
            ["Digits", "ByteLevel"] if steps[0]["individual_digits"] == true => Some("smollm"),
            ["Split", "ByteLevel"] if steps[0]["pattern"]["Regex"].as_str()?.contains(LLAMA_3_DIGITS) => {
                Some("llama-bpe")
            }
            _ => None,
        }
    }

    fn starts_with_special_token(&self) -> bool {
        steps(&self.post_processor, "processors").iter().any(|step| step["single"][0].get("SpecialToken").is_some())
    }
}

/// A stage of a tokenizer is one step, or a sequence of them under `key`.
fn steps<'a>(stage: &'a Value, key: &str) -> &'a [Value] {
    stage[key].as_array().map_or(std::slice::from_ref(stage), Vec::as_slice)
}

fn chat_template(folder: &Path, settings: &Value) -> Option<String> {
    let template = &settings["chat_template"];
    let named = || template.as_array()?.iter().find(|named| named["name"] == "default")?["template"].as_str();
    let in_settings = || template.as_str().or_else(named).map(String::from);
    std::fs::read_to_string(folder.join("chat_template.jinja")).ok().or_else(in_settings)
}
