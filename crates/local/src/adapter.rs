//! LoRA adapters in PEFT's format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use safetensors::SafeTensors;
use safetensors::tensor::TensorView;
use serde_json::Value;

use crate::LocalError;
use crate::convert::source_files::read_json;
use crate::convert::{Projection, Shard, floats};

/// A LoRA adapter for the projections of a Llama.
#[derive(Clone, PartialEq)]
pub struct Adapter {
    /// Where it was read from.
    pub folder: PathBuf,
    /// The hub repository or the folder of the model that it changes.
    pub base: String,
    /// The inner size of each update.
    pub rank: usize,
    /// An update counts `alpha / rank` times.
    pub alpha: f64,
    /// By layer and projection.
    pub updates: BTreeMap<(usize, Projection), LoraUpdate>,
}

/// `b · a`, which is added to a projection's weights.
#[derive(Debug, Clone, PartialEq)]
pub struct LoraUpdate {
    /// A row for each rank.
    pub a: Vec<f32>,
    /// A row for each output.
    pub b: Vec<f32>,
}

impl Adapter {
    /// The file of its settings.
    pub const CONFIG: &str = "adapter_config.json";
    /// The file of its weights.
    pub const WEIGHTS: &str = "adapter_model.safetensors";

    /// The name under which PEFT stores one half of an update, `A` or `B`.
    pub fn tensor_name(layer: usize, projection: Projection, half: char) -> String {
        format!("base_model.model.model.layers.{layer}.{}.lora_{half}.weight", projection.module())
    }

    /// Reads a folder. Whatever would not run as it does in PEFT is refused.
    pub fn read(folder: &Path) -> Result<Self, LocalError> {
        let config_file = folder.join(Self::CONFIG);
        let weights_file = folder.join(Self::WEIGHTS);
        if let Some(missing) = [&config_file, &weights_file].into_iter().find(|file| !file.is_file()) {
            return Err(LocalError::bad_file(missing, "it is missing; name a folder that `train sft` or PEFT saved"));
        }
        let config: Value = read_json(&config_file)?;
        if let Some(setting) = unsupported(&config) {
            return Err(beyond_us(&config_file, format_args!("its {setting} is {}", config[setting])));
        }
        let lacking = |setting| LocalError::bad_file(&config_file, format_args!("it needs its {setting}; set it"));
        let base = config["base_model_name_or_path"].as_str().filter(|base| !base.is_empty());
        let base = base.ok_or_else(|| lacking("base_model_name_or_path"))?.into();
        let rank = config["r"].as_u64().filter(|&rank| rank > 0).ok_or_else(|| lacking("r"))? as usize;
        let alpha = config["lora_alpha"].as_f64().filter(|&alpha| alpha > 0.0).ok_or_else(|| lacking("lora_alpha"))?;
        let alpha = if config["use_rslora"] == true { alpha * (rank as f64).sqrt() } else { alpha };
        Ok(Self { folder: folder.into(), base, rank, alpha, updates: read_updates(&weights_file, rank)? })
    }

    /// Changes whenever what it computes does.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (&(layer, projection), LoraUpdate { a, b }) in &self.updates {
            hasher.update(format!("({layer}, {projection}) {} {}", self.rank, self.alpha).as_bytes());
            hasher.update(&a.iter().chain(b).flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
        }
        hasher.finalize().to_hex()[..16].into()
    }
}

impl std::fmt::Debug for Adapter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Adapter").field("folder", &self.folder).field("base", &self.base).finish_non_exhaustive()
    }
}

fn beyond_us(file: &Path, problem: impl std::fmt::Display) -> LocalError {
    let cure = "merge it into its model with PEFT's merge_and_unload, and run that";
    LocalError::bad_file(file, format_args!("{problem}, and only plain LoRA on a Llama's projections runs; {cure}"))
}

/// A setting that makes the adapter more than plain LoRA. PEFT names its variants `use_…` and `…_config`.
fn unsupported(config: &Value) -> Option<&str> {
    let is_set = |value: &Value| match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        value => !value.is_null() && *value != false && *value != "none",
    };
    let is_unsupported = |(name, value): &(&String, &Value)| match name.as_str() {
        "peft_type" => *value != "LORA",
        // The other ways of starting also change the base model's weights.
        "init_lora_weights" => value.as_str().is_some_and(|way| !["gaussian", "eva", "orthogonal"].contains(&way)),
        "use_rslora" | "eva_config" | "runtime_config" => false,
        "bias" | "rank_pattern" | "alpha_pattern" | "layer_replication" | "alora_invocation_tokens" => is_set(value),
        name => (name.starts_with("use_") || name.ends_with("_config")) && is_set(value),
    };
    config.as_object()?.iter().find(is_unsupported).map(|(name, _)| name.as_str())
}

fn read_updates(file: &Path, rank: usize) -> Result<BTreeMap<(usize, Projection), LoraUpdate>, LocalError> {
    let shard = Shard::open(file)?;
    let damaged = |problem| LocalError::bad_file(file, format_args!("{problem}; save the adapter again"));
    let tensors = SafeTensors::deserialize(&shard.bytes).map_err(|error| damaged(error.to_string()))?;
    let mut tensors: BTreeMap<String, TensorView<'_>> = tensors.tensors().into_iter().collect();
    let mut updates = BTreeMap::new();
    while let Some(name) = tensors.keys().next() {
        let layer = name.split('.').find_map(|part| part.parse().ok()).unwrap_or_default();
        let is_of = |projection| ['A', 'B'].iter().any(|&half| *name == Adapter::tensor_name(layer, projection, half));
        let projection = Projection::ALL.into_iter().find(|&projection| is_of(projection));
        let projection = projection.ok_or_else(|| beyond_us(file, format_args!("it holds {name:?}")))?;
        let mut take = |half, rank_axis: usize| {
            let name = Adapter::tensor_name(layer, projection, half);
            let view = tensors.remove(&name).filter(|view| view.shape().len() == 2 && view.shape()[rank_axis] == rank);
            let values = view.and_then(|view| floats(&view));
            values
                .filter(|values| !values.is_empty() && values.iter().all(|value| value.is_finite()))
                .ok_or_else(|| damaged(format!("{name} is not a matrix of finite numbers of rank {rank}")))
        };
        updates.insert((layer, projection), LoraUpdate { a: take('A', 0)?, b: take('B', 1)? });
    }
    if updates.is_empty() { Err(damaged("it holds no weights".into())) } else { Ok(updates) }
}
