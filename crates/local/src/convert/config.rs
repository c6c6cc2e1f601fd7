//! A model's `config.json`.

use std::f32::consts::TAU;
use std::num::NonZeroU32;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::architecture::{Architecture, LLAMA};
use super::gguf::{Field, Metadata};
use crate::LocalError;

const MAX_VOCABULARY: u32 = 1 << 21;
const MAX_LAYERS: u32 = 512;
const MAX_HEAD_SIZE: u32 = 4096;

/// The sizes of a model of Llama's family.
#[derive(Debug, Deserialize)]
#[allow(missing_docs, reason = "each field is as `transformers` defines it")]
pub struct Config {
    #[serde(skip, default = "plain_llama")]
    pub(crate) architecture: &'static Architecture,
    pub vocab_size: u32,
    pub hidden_size: u32,
    pub intermediate_size: u32,
    pub num_hidden_layers: u32,
    pub num_attention_heads: NonZeroU32,
    num_key_value_heads: Option<NonZeroU32>,
    head_dim: Option<u32>,
    pub max_position_embeddings: u32,
    pub rms_norm_eps: f32,
    rope_theta: Option<f32>,
    rope_scaling: Option<Rope>,
    /// Where later releases of `transformers` keep both of the above.
    rope_parameters: Option<Rope>,
    #[serde(default)]
    pub tie_word_embeddings: bool,
    #[serde(default)]
    pub bos_token_id: Value,
    #[serde(default)]
    pub eos_token_id: Value,
}

fn plain_llama() -> &'static Architecture {
    &LLAMA
}

#[derive(Debug, Deserialize)]
struct Rope {
    rope_type: Option<String>,
    r#type: Option<String>,
    rope_theta: Option<f32>,
    factor: Option<f32>,
    low_freq_factor: Option<f32>,
    high_freq_factor: Option<f32>,
    original_max_position_embeddings: Option<f32>,
}

impl Config {
    pub(super) fn read(path: &Path) -> Result<Self, LocalError> {
        let refuse =
            |problem: String| LocalError::bad_file(path, format!("{problem}; name a GGUF build of the model instead"));
        let json: Value = super::source_files::read_json(path)?;
        let architecture = Architecture::of(&json).map_err(refuse)?;
        let config = Self { architecture, ..Self::deserialize(&json).map_err(|error| refuse(error.to_string()))? };
        if !matches!(config.rope_kind(), "default" | "llama3") {
            return Err(refuse(format!("rope scaling of type {:?} cannot be converted", config.rope_kind())));
        }
        let head_is_sound = config.head_size().is_multiple_of(2) && (2..=MAX_HEAD_SIZE).contains(&config.head_size());
        if config.vocab_size > MAX_VOCABULARY || !(1..=MAX_LAYERS).contains(&config.num_hidden_layers) || !head_is_sound
        {
            return Err(refuse("its vocabulary, layer count or head size is out of range".into()));
        }
        Ok(config)
    }

    /// The heads of keys and values, each of which serves a group of query heads.
    pub fn key_value_heads(&self) -> u32 {
        self.num_key_value_heads.unwrap_or(self.num_attention_heads).get()
    }

    /// The numbers in each head.
    pub fn head_size(&self) -> u32 {
        self.head_dim.unwrap_or(self.hidden_size / self.num_attention_heads)
    }

    fn rope(&self) -> Option<&Rope> {
        self.rope_parameters.as_ref().or(self.rope_scaling.as_ref())
    }

    fn rope_kind(&self) -> &str {
        self.rope().and_then(|rope| rope.rope_type.as_deref().or(rope.r#type.as_deref())).unwrap_or("default")
    }

    fn rope_base(&self) -> f32 {
        self.rope().and_then(|rope| rope.rope_theta).or(self.rope_theta).unwrap_or(10_000.0)
    }

    /// The angle by which each pair of a head's numbers turns from one position to the next.
    pub fn rope_frequencies(&self) -> Vec<f32> {
        let divisors = self.rope_divisors().unwrap_or_else(|| vec![1.0; self.head_size() as usize / 2]);
        (0..).zip(divisors).map(|(pair, divisor)| TAU / self.wavelength(pair) / divisor).collect()
    }

    fn wavelength(&self, pair: u32) -> f32 {
        TAU * self.rope_base().powf(2.0 * pair as f32 / self.head_size() as f32)
    }

    /// What Llama 3.1 divides each rotary frequency by: slow ones by the whole factor, fast ones not at all.
    pub(super) fn rope_divisors(&self) -> Option<Vec<f32>> {
        let rope = self.rope().filter(|_| self.rope_kind() == "llama3")?;
        let low = rope.low_freq_factor.unwrap_or(1.0);
        let high = rope.high_freq_factor.unwrap_or(4.0);
        let divisor = |pair: u32| {
            let turns = rope.original_max_position_embeddings.unwrap_or(8192.0) / self.wavelength(pair);
            let unscaled = ((turns - low) / (high - low)).clamp(0.0, 1.0);
            1.0 / ((1.0 - unscaled) / rope.factor.unwrap_or(8.0) + unscaled)
        };
        Some((0..self.head_size() / 2).map(divisor).collect())
    }

    pub(super) fn metadata(&self) -> Metadata {
        let name = self.architecture.gguf_name;
        let settings = [
            ("vocab_size", Field::Count(self.vocab_size)),
            ("context_length", Field::Count(self.max_position_embeddings)),
            ("embedding_length", Field::Count(self.hidden_size)),
            ("feed_forward_length", Field::Count(self.intermediate_size)),
            ("block_count", Field::Count(self.num_hidden_layers)),
            ("attention.head_count", Field::Count(self.num_attention_heads.get())),
            ("attention.head_count_kv", Field::Count(self.key_value_heads())),
            ("attention.key_length", Field::Count(self.head_size())),
            ("attention.value_length", Field::Count(self.head_size())),
            ("attention.layer_norm_rms_epsilon", Field::Real(self.rms_norm_eps)),
            ("rope.dimension_count", Field::Count(self.head_size())),
            ("rope.freq_base", Field::Real(self.rope_base())),
        ];
        let mut metadata = vec![("general.architecture".into(), Field::Text(name.into()))];
        metadata.extend(settings.map(|(key, field)| (format!("{name}.{key}"), field)));
        metadata
    }
}
