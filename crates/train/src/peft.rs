//! Making adapters, and saving them as PEFT does.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Write;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;
use thoughtloom_local::{Adapter, Config, LoraUpdate, Projection};

use crate::TrainError;
use crate::error::Result;

/// An adapter on every projection that changes nothing yet: as in PEFT, `A` is random and `B` is zero.
pub fn fresh_adapter(base: String, config: &Config, rank: usize, alpha: f64, seed: u64) -> Adapter {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let places = (0..config.num_hidden_layers as usize).flat_map(|layer| Projection::ALL.map(|each| (layer, each)));
    let update = |place: (usize, Projection)| {
        let [outputs, inputs] = place.1.shape(config);
        let bound = (inputs as f32).sqrt().recip();
        let a = (0..rank * inputs).map(|_| random.random_range(-bound..bound)).collect();
        (place, LoraUpdate { a, b: vec![0.0; outputs * rank] })
    };
    Adapter { folder: Default::default(), base, rank, alpha, updates: places.map(update).collect() }
}

/// Writes its weights, and then the settings that make the folder an adapter.
pub fn save_adapter(adapter: &Adapter, folder: &Path) -> Result {
    let rank = adapter.rank;
    let tensors = adapter.updates.iter().flat_map(|(&(layer, projection), LoraUpdate { a, b })| {
        [('A', vec![rank, a.len() / rank], a), ('B', vec![b.len() / rank, rank], b)]
            .map(|(half, shape, values)| (Adapter::tensor_name(layer, projection, half), shape, &values[..]))
    });
    write_tensors(&folder.join(Adapter::WEIGHTS), tensors, ("format", "pt".into()))?;

    let modules: BTreeSet<_> =
        adapter.updates.keys().filter_map(|(_, each)| each.module().rsplit('.').next()).collect();
    let layers: BTreeSet<_> = adapter.updates.keys().map(|&(layer, _)| layer).collect();
    let config = json!({
        "peft_type": "LORA", "task_type": "CAUSAL_LM", "base_model_name_or_path": adapter.base,
        "r": rank, "lora_alpha": adapter.alpha, "lora_dropout": 0.0, "bias": "none", "inference_mode": true,
        "target_modules": modules, "layers_to_transform": layers,
    });
    write_whole(&folder.join(Adapter::CONFIG), format!("{config:#}\n").as_bytes())
}

/// Writes tensors, each given as its name, its shape and its values, with one entry of metadata.
pub(crate) fn write_tensors<'a>(
    path: &Path,
    tensors: impl IntoIterator<Item = (String, Vec<usize>, &'a [f32])>,
    (key, value): (&str, String),
) -> Result {
    let as_bytes = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let tensors: Vec<_> = tensors.into_iter().map(|(name, shape, values)| (name, shape, as_bytes(values))).collect();
    let views =
        tensors.iter().map(|(name, shape, bytes)| Ok((name, TensorView::new(Dtype::F32, shape.clone(), bytes)?)));
    let bytes = views
        .collect::<Result<Vec<_>, _>>()
        .and_then(|views| safetensors::serialize(views, Some(HashMap::from([(key.into(), value)]))));
    write_whole(path, &bytes.map_err(|error| TrainError::unwritable(path, error))?)
}

/// Replaces a file in one step, so that a crash or a full disk never leaves half of it.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result {
    let draft = path.with_extension("partial");
    let written = File::create(&draft).and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
    written.and_then(|()| std::fs::rename(&draft, path)).map_err(|error| TrainError::unwritable(path, error))
}
