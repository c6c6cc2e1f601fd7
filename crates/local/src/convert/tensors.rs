//! Renaming and reordering weights as llama.cpp expects them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use llama_cpp_sys_2 as sys;
use memmap2::Mmap;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::config::Config;
use super::gguf::Tensor;
use super::projection::Projection;
use crate::LocalError;
use crate::disk::file_names;

/// One safetensors file, mapped so that a model larger than memory still converts.
pub(crate) struct Shard {
    path: PathBuf,
    pub bytes: Mmap,
}

impl Shard {
    #[allow(unsafe_code)]
    pub fn open(path: &Path) -> Result<Self, LocalError> {
        let file = File::open(path).map_err(LocalError::io(path))?;
        // SAFETY: the map is only read. As with any program that maps weights, the file must not change meanwhile.
        let bytes = unsafe { Mmap::map(&file) }.map_err(LocalError::io(path))?;
        Ok(Self { path: path.into(), bytes })
    }

    pub fn open_all(folder: &Path) -> Result<Vec<Self>, LocalError> {
        let names = file_names(folder)?;
        names.iter().filter(|name| super::is_weights(name)).map(|name| Self::open(&folder.join(name))).collect()
    }

    pub fn floats(&self, name: &str) -> Option<Vec<f32>> {
        floats(&SafeTensors::deserialize(&self.bytes).ok()?.tensor(name).ok()?)
    }
}

/// A tensor's values, unless they are not plain floats.
pub fn floats(view: &TensorView<'_>) -> Option<Vec<f32>> {
    let halves = || view.data().as_chunks().0.iter();
    match view.dtype() {
        Dtype::BF16 => Some(halves().map(|&bytes| bf16::from_le_bytes(bytes).into()).collect()),
        Dtype::F16 => Some(halves().map(|&bytes| f16::from_le_bytes(bytes).into()).collect()),
        Dtype::F32 => Some(view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()),
        _ => None,
    }
}

/// A tensor that the architecture calls for.
struct RequiredTensor {
    theirs: String,
    ours: String,
    shape: Vec<usize>,
    /// Whether rotary embeddings act on its output.
    is_rotated: bool,
}

fn wanted(config: &Config) -> Vec<RequiredTensor> {
    let vocabulary = config.vocab_size as usize;
    let hidden = config.hidden_size as usize;
    let want = |theirs: &str, ours: &str, shape: &[usize]| RequiredTensor {
        theirs: format!("{theirs}.weight"),
        ours: format!("{ours}.weight"),
        shape: shape.into(),
        is_rotated: false,
    };
    let mut all = vec![
        want("model.embed_tokens", "token_embd", &[vocabulary, hidden]),
        want("model.norm", "output_norm", &[hidden]),
    ];
    if !config.tie_word_embeddings {
        all.push(want("lm_head", "output", &[vocabulary, hidden]));
    }
    for layer in 0..config.num_hidden_layers {
        let want = |theirs, ours, shape: &[usize]| {
            want(&format!("model.layers.{layer}.{theirs}"), &format!("blk.{layer}.{ours}"), shape)
        };
        all.push(want("input_layernorm", "attn_norm", &[hidden]));
        all.push(want("post_attention_layernorm", "ffn_norm", &[hidden]));
        all.extend(Projection::ALL.map(|each| RequiredTensor {
            is_rotated: each.is_rotated(),
            ..want(each.module(), each.gguf_name(), &each.shape(config))
        }));
    }
    all
}

/// Every tensor of the model. One that is missing, misshapen or left over is an error: such a model would babble.
pub(super) fn for_gguf<'a>(folder: &Path, shards: &'a [Shard], config: &Config) -> Result<Vec<Tensor<'a>>, LocalError> {
    let mut found = BTreeMap::new();
    for shard in shards {
        let damaged = |error| {
            LocalError::bad_file(&shard.path, format!("{error}; the file is cut short or damaged, so fetch it again"))
        };
        found.extend(SafeTensors::deserialize(&shard.bytes).map_err(damaged)?.tensors());
    }
    let refuse = |problem| {
        LocalError::bad_file(folder, format!("{problem}; check that all shards are there, or name a GGUF build"))
    };
    let mut tensors = Vec::new();
    for wanted in wanted(config) {
        let view = found.remove(&wanted.theirs).ok_or_else(|| refuse(format!("{} is missing", wanted.theirs)))?;
        tensors.push(convert(wanted, &view, config.head_size() as usize).map_err(refuse)?);
    }
    if let Some(extra) = found.keys().find(|name| *name != "lm_head.weight" && !name.ends_with("inv_freq")) {
        return Err(refuse(format!("{extra:?} has no place in a {} model", config.architecture.model_type)));
    }
    tensors
        .extend(config.rope_divisors().map(|divisors| exact("rope_freqs.weight".into(), &[divisors.len()], &divisors)));
    Ok(tensors)
}

fn convert<'a>(wanted: RequiredTensor, view: &TensorView<'a>, head_size: usize) -> Result<Tensor<'a>, String> {
    let RequiredTensor { theirs, ours: name, shape, is_rotated } = wanted;
    if view.shape() != shape || shape.contains(&0) {
        return Err(format!("{theirs} has shape {:?}, but config.json implies {shape:?}", view.shape()));
    }
    let kind = match view.dtype() {
        Dtype::BF16 => sys::GGML_TYPE_BF16,
        Dtype::F16 => sys::GGML_TYPE_F16,
        Dtype::F32 => sys::GGML_TYPE_F32,
        other => return Err(format!("{theirs} is of type {other:?}, not a plain float")),
    };
    if shape.len() == 1 {
        // llama.cpp wants norms in full precision.
        return Ok(exact(name, &shape, &floats(view).unwrap_or_default()));
    }
    let rows: Vec<&[u8]> = view.data().chunks(view.data().len() / shape[0]).collect();
    let pieces = if is_rotated { interleave_halves(&rows, head_size) } else { vec![view.data()] };
    Ok(Tensor { name, shape, kind, data: pieces.into_iter().map(Cow::Borrowed).collect() })
}

pub(super) fn exact(name: String, shape: &[usize], values: &[f32]) -> Tensor<'static> {
    let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    Tensor { name, shape: shape.into(), kind: sys::GGML_TYPE_F32, data: vec![bytes.into()] }
}

/// `transformers` pairs each row of a head with the one half a head further on; llama.cpp pairs neighbours.
pub(super) fn interleave_halves<T: Copy>(rows: &[T], head_size: usize) -> Vec<T> {
    let heads = rows.chunks(head_size).map(|head| head.split_at(head_size / 2));
    heads.flat_map(|(first, second)| first.iter().zip(second).flat_map(|(&a, &b)| [a, b])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_interleaved_within_each_head() {
        assert_eq!(interleave_halves(&[0, 1, 2, 3, 4, 5, 6, 7], 4), [0, 2, 1, 3, 4, 6, 5, 7]);
    }
}
