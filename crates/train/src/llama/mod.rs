//! A Llama with LoRA updates, forwards and backwards.
//!
//! The gradients are written out, block by block. candle's own would also be taken for every frozen weight, would keep
//! every intermediate tensor, and do not pass through its fused operations.

mod attention;
mod feed_forward;
mod head;
mod layer;
mod linear;
mod updates;

use candle_core::{Device, Tensor};
use thoughtloom_local::{Adapter, OriginalModel, Projection};

use self::attention::{AttentionPass, Layout};
use self::feed_forward::FeedForwardPass;
use self::layer::Layer;
use self::linear::{Linear, Norm};
use self::updates::Result;
pub use self::updates::Updates;
use crate::TrainError;
use crate::pack::PackedBatch;

/// The frozen weights, and the adapter that is set, in full precision.
#[derive(Debug)]
pub struct Llama {
    embedding: Tensor,
    layers: Vec<Layer>,
    norm: Norm,
    head: Tensor,
    frequencies: Tensor,
    key_value_heads: usize,
}

/// A forward pass, with what the way back needs.
pub(crate) struct Pass<'a> {
    model: &'a Llama,
    pack: &'a PackedBatch,
    layout: Layout,
    blocks: Vec<(AttentionPass, FeedForwardPass)>,
    /// The last layer's output before each target.
    last: Tensor,
    /// The gradient of each target's log-probability with respect to the head's input.
    directions: Tensor,
    /// That of each sequence's reply.
    pub log_probabilities: Vec<f64>,
}

impl Llama {
    /// Loads it onto a GPU if the build has one, and otherwise the CPU.
    pub fn load(original: &OriginalModel) -> Result<Self, TrainError> {
        let device = if cfg!(feature = "metal") { Device::new_metal(0) } else { Device::cuda_if_available(0) }?;
        let config = &original.config;
        let read = original.weights()?;
        let tensor = |name: &str, shape: &[usize]| {
            Tensor::from_vec(read(&format!("{name}.weight")).unwrap_or_default(), shape, &device)
        };
        let table = [config.vocab_size as usize, config.hidden_size as usize];
        let norm = |name: &str| tensor(name, &table[1..]).map(|weight| Norm { weight, epsilon: config.rms_norm_eps });
        let layer = |number: usize| {
            let linear = |projection: &Projection| {
                let weight =
                    tensor(&format!("model.layers.{number}.{}", projection.module()), &projection.shape(config))?;
                Ok(Linear { place: (number, *projection), weight, update: None })
            };
            Ok(Layer {
                attention_norm: norm(&format!("model.layers.{number}.input_layernorm"))?,
                feed_forward_norm: norm(&format!("model.layers.{number}.post_attention_layernorm"))?,
                projections: Projection::ALL.iter().map(linear).collect::<Result<_>>()?,
            })
        };
        let embedding = tensor("model.embed_tokens", &table)?;
        Ok(Self {
            layers: (0..config.num_hidden_layers as usize).map(layer).collect::<Result<_>>()?,
            norm: norm("model.norm")?,
            head: if config.tie_word_embeddings { embedding.clone() } else { tensor("lm_head", &table)? },
            embedding,
            frequencies: Tensor::new(config.rope_frequencies(), &device)?,
            key_value_heads: config.key_value_heads() as usize,
        })
    }

    /// Replaces the adapter's weights.
    pub fn set(&mut self, adapter: &Adapter) -> Result<(), TrainError> {
        let misfit = || {
            TrainError::in_file(
                &adapter.folder,
                format_args!("it does not fit {}; check base_model_name_or_path", adapter.base),
            )
        };
        for (&(layer, projection), update) in &adapter.updates {
            let linear = &mut self.layers.get_mut(layer).ok_or_else(misfit)?.projections[projection as usize];
            let (outputs, inputs) = linear.weight.dims2()?;
            if [update.a.len(), update.b.len()] != [inputs, outputs].map(|size| size * adapter.rank) {
                return Err(misfit());
            }
            linear.set(update, adapter.rank, adapter.alpha / adapter.rank as f64)?;
        }
        Ok(())
    }

    /// The logits before each token of an example's replies.
    pub fn logits(&self, example: &crate::Example) -> Result<Vec<Vec<f32>>, TrainError> {
        let last = self.run_layers(&PackedBatch::all(&[example])[0], drop)?.1;
        Ok(self.norm.forward(&last)?.matmul(&self.head.t()?)?.to_vec2()?)
    }

    /// The log-probability of each sequence's reply.
    pub(crate) fn score(&self, pack: &PackedBatch) -> Result<Vec<f64>> {
        head::predict(&self.head, &self.norm.forward(&self.run_layers(pack, drop)?.1)?, pack, |_, _| Ok(()))
    }

    pub(crate) fn forward<'a>(&'a self, pack: &'a PackedBatch) -> Result<Pass<'a>> {
        let mut blocks = Vec::new();
        let mut directions = Vec::new();
        let (layout, last) = self.run_layers(pack, |block| blocks.push(block))?;
        let keep = |tokens: &Tensor, probabilities: &Tensor| {
            directions.push((self.head.index_select(tokens, 0)? - probabilities.matmul(&self.head)?)?);
            Ok(())
        };
        let log_probabilities = head::predict(&self.head, &self.norm.forward(&last)?, pack, keep)?;
        Ok(Pass {
            model: self,
            pack,
            layout,
            blocks,
            last,
            directions: Tensor::cat(&directions, 0)?,
            log_probabilities,
        })
    }

    /// Gives the last layer's output before each target.
    fn run_layers(
        &self,
        pack: &PackedBatch,
        mut keep: impl FnMut((AttentionPass, FeedForwardPass)),
    ) -> Result<(Layout, Tensor)> {
        let layout = Layout::new(pack, &self.frequencies, self.key_value_heads)?;
        let mut stream = self.embedding.index_select(&Tensor::new(&*pack.tokens, self.head.device())?, 0)?;
        for layer in &self.layers {
            let (attended, fed);
            (stream, attended) = attention::forward(layer, &layout, stream)?;
            (stream, fed) = feed_forward::forward(layer, stream)?;
            keep((attended, fed));
        }
        Ok((layout, stream.index_select(&self.target_rows(pack)?, 0)?))
    }

    fn target_rows(&self, pack: &PackedBatch) -> Result<Tensor> {
        Tensor::from_iter(pack.targets.iter().map(|target| target.row), self.head.device())
    }
}

impl Pass<'_> {
    /// Adds the gradient of a loss to `gradient`, given its slope along each sequence's log-probability.
    pub fn backward(self, slopes: &[f64], gradient: &mut Updates) -> Result<()> {
        let model = self.model;
        let pack = self.pack;
        let slopes = pack.targets.iter().map(|target| slopes[target.sequence] as f32);
        let slopes = Tensor::from_iter(slopes, model.head.device())?.unsqueeze(1)?;
        let d_last = model.norm.backward(&self.last, &self.directions.broadcast_mul(&slopes)?)?;
        let mut d_stream = Tensor::zeros((pack.tokens.len(), d_last.dim(1)?), d_last.dtype(), d_last.device())?
            .index_add(&model.target_rows(pack)?, &d_last, 0)?;
        for (layer, (attended, fed)) in model.layers.iter().zip(self.blocks).rev() {
            d_stream = fed.backward(layer, &d_stream, gradient)?;
            d_stream = attended.backward(layer, &self.layout, &d_stream, gradient)?;
        }
        Ok(())
    }
}
