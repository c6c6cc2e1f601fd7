//! From a model of Llama's family in safetensors to a quantised GGUF file.

mod adapter;
mod architecture;
mod config;
mod gguf;
mod projection;
pub(crate) mod source_files;
mod tensors;
mod tokenizer;

use std::fs::File;
use std::path::{Path, PathBuf};

use llama_cpp_sys_2 as sys;
use tempfile::NamedTempFile;

pub(crate) use self::architecture::LLAMA;
pub use self::config::Config;
use self::gguf::{Field, Metadata, Tensor};
pub use self::projection::Projection;
use self::source_files::is_weights;
pub(crate) use self::tensors::Shard;
pub use self::tensors::floats;
use crate::{Adapter, LocalError, llama};

const REQUIRED: [&str; 2] = ["config.json", "tokenizer.json"];
const OPTIONAL: [&str; 2] = ["tokenizer_config.json", "chat_template.jinja"];

/// How finely a converted model's weights are stored.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Quantization {
    name: &'static str,
    file_type: sys::llama_ftype,
    /// On average over a small model, whose embeddings are a large part of it and are kept finer.
    bits_per_weight: f64,
}

impl Quantization {
    const KNOWN: [Self; 6] = [
        Self { name: "Q8_0", file_type: sys::LLAMA_FTYPE_MOSTLY_Q8_0, bits_per_weight: 8.5 },
        Self { name: "Q6_K", file_type: sys::LLAMA_FTYPE_MOSTLY_Q6_K, bits_per_weight: 6.6 },
        Self { name: "Q5_K_M", file_type: sys::LLAMA_FTYPE_MOSTLY_Q5_K_M, bits_per_weight: 5.8 },
        Self { name: "Q4_K_M", file_type: sys::LLAMA_FTYPE_MOSTLY_Q4_K_M, bits_per_weight: 5.0 },
        Self { name: "Q4_0", file_type: sys::LLAMA_FTYPE_MOSTLY_Q4_0, bits_per_weight: 4.7 },
        Self { name: "F16", file_type: sys::LLAMA_FTYPE_MOSTLY_F16, bits_per_weight: 16.0 },
    ];

    pub fn named(name: Option<&str>) -> Result<Self, LocalError> {
        let name = name.unwrap_or("Q8_0");
        Self::KNOWN.into_iter().find(|known| known.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            LocalError::BadModel(format!(
                "safetensors cannot be converted to {name}; choose one of {}",
                Self::KNOWN.map(|known| known.name).join(", ")
            ))
        })
    }

    /// About how many bytes converting this many bytes of 16-bit weights writes: a plain copy, and then the result.
    pub fn bytes_written(self, weights: u64) -> u64 {
        weights + (weights as f64 * self.bits_per_weight / 16.0) as u64
    }
}

/// The files that conversion reads, among those of a folder or a repository.
pub(crate) fn inputs<'a>(names: &[&'a str]) -> Result<Vec<&'a str>, String> {
    if names.contains(&Adapter::CONFIG) && !names.iter().copied().any(is_weights) {
        return Err("it is an adapter and no whole model; an adapter is named by its folder on this machine".into());
    }
    if !names.iter().copied().any(is_weights) {
        return Err("it holds neither a GGUF file nor model*.safetensors; name one that does".into());
    }
    if let Some(missing) = REQUIRED.iter().find(|required| !names.contains(required)) {
        return Err(format!("it has no {missing}, which conversion needs; name a GGUF build of the model instead"));
    }
    Ok(names
        .iter()
        .copied()
        .filter(|name| is_weights(name) || REQUIRED.contains(name) || OPTIONAL.contains(name))
        .collect())
}

/// Says whether the model can be converted, from its settings alone.
pub(crate) fn check(folder: &Path) -> Result<(), LocalError> {
    describe(folder).map(drop)
}

fn describe(folder: &Path) -> Result<(Config, Metadata), LocalError> {
    let config = Config::read(&folder.join("config.json"))?;
    let mut metadata = config.metadata();
    metadata.extend(tokenizer::metadata(folder, &config)?);
    Ok((config, metadata))
}

/// Converts the model in `folder`, and writes it to `output`.
pub(crate) fn to_gguf(folder: &Path, output: &Path, quantization: Quantization) -> Result<(), LocalError> {
    // A conversion outlives a caller that is cancelled, so a second one must wait for it. Shared disks may refuse.
    let _turn = File::open(folder.join("tokenizer.json")).ok().filter(|file| cfg!(unix) && file.lock().is_ok());
    let (config, metadata) = describe(folder)?;
    let shards = Shard::open_all(folder)?;
    let tensors = tensors::for_gguf(folder, &shards, &config)?;

    let unquantized = unquantized_path(output);
    let written = File::create(&unquantized).and_then(|file| gguf::write(file, &metadata, &tensors));
    let result = written
        .map_err(LocalError::io(&unquantized))
        .and_then(|()| llama::quantize(&unquantized, output, quantization.file_type));
    let _ = std::fs::remove_file(&unquantized);
    result?;
    // llama.cpp does not flush, and the file is about to be declared whole.
    File::options().append(true).open(output).and_then(|file| file.sync_all()).map_err(LocalError::io(output))
}

/// How many bytes a conversion to `output` has written so far.
pub(crate) fn written_so_far(output: &Path) -> u64 {
    [&unquantized_path(output), output].iter().flat_map(|path| path.metadata()).map(|file| file.len()).sum()
}

fn unquantized_path(output: &Path) -> PathBuf {
    output.with_extension("unquantized")
}

pub(crate) fn check_weights(folder: &Path, shards: &[Shard], config: &Config) -> Result<(), LocalError> {
    tensors::for_gguf(folder, shards, config).map(drop)
}

/// The model without its weights, which is enough to tokenize with.
pub(crate) fn vocabulary_to_gguf(folder: &Path) -> Result<(Config, NamedTempFile), LocalError> {
    let (config, metadata) = describe(folder)?;
    Ok((config, temporary(&metadata, &[])?))
}

pub(crate) fn adapter_to_gguf(
    adapter: &Adapter,
    architecture: String,
    head_size: usize,
) -> Result<NamedTempFile, LocalError> {
    let metadata = [
        ("general.type", Field::Text("adapter".into())),
        ("general.architecture", Field::Text(architecture)),
        ("adapter.type", Field::Text("lora".into())),
        ("adapter.lora.alpha", Field::Real(adapter.alpha as f32)),
    ];
    temporary(&metadata.map(|(key, field)| (key.into(), field)).into(), &adapter::of_adapter(adapter, head_size))
}

fn temporary(metadata: &Metadata, tensors: &[Tensor<'_>]) -> Result<NamedTempFile, LocalError> {
    let written = NamedTempFile::new().and_then(|file| gguf::write(&file, metadata, tensors).map(|()| file));
    written.map_err(LocalError::io(&std::env::temp_dir()))
}
