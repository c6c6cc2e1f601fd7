//! A layer's attention block, with its norm and its residual connection.

use candle_core::{DType, Result, Tensor};
use candle_nn::ops::softmax_last_dim;
use candle_nn::rotary_emb::rope;
use thoughtloom_local::Projection::{Key, Output, Query, Value};

use super::layer::Layer;
use super::updates::Updates;
use crate::pack::PackedBatch;

/// Where a pack's tokens stand, and which of them each may see.
pub(super) struct Layout {
    mask: Tensor,
    cos: Tensor,
    sin: Tensor,
    length: usize,
    head_size: usize,
    groups: usize,
}

impl Layout {
    pub fn new(pack: &PackedBatch, frequencies: &Tensor, key_value_heads: usize) -> Result<Self> {
        let length = pack.tokens.len();
        let device = frequencies.device();
        let positions = Tensor::from_slice(&pack.positions, (length, 1), device)?.to_dtype(DType::F32)?;
        let angles = positions.broadcast_mul(frequencies)?;
        let mask = Tensor::from_vec(pack.mask(), (length, length), device)?;
        let head_size = 2 * frequencies.elem_count();
        Ok(Self { mask, cos: angles.cos()?, sin: angles.sin()?, length, head_size, groups: key_value_heads })
    }

    /// From a row for each token to a matrix for each key-value head, in which its query heads stand one above another.
    fn split(&self, x: &Tensor) -> Result<Tensor> {
        x.reshape((self.length, (), self.head_size))?.transpose(0, 1)?.reshape((self.groups, (), self.head_size))
    }

    fn join(&self, heads: &Tensor) -> Result<Tensor> {
        heads.reshape(((), self.length, self.head_size))?.transpose(0, 1)?.reshape((self.length, ()))
    }

    /// Turns each token by its position. `direction` is 1, or -1 to turn a gradient back.
    fn rotate(&self, heads: &Tensor, direction: f64) -> Result<Tensor> {
        let turned = rope(&heads.reshape((1, (), self.length, self.head_size))?, &self.cos, &(&self.sin * direction)?)?;
        turned.reshape(heads.shape())
    }

    fn scale(&self) -> f64 {
        (self.head_size as f64).sqrt().recip()
    }
}

pub(super) struct AttentionPass {
    input: Tensor,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    shares: Tensor,
    mixed: Tensor,
}

pub(super) fn forward(layer: &Layer, layout: &Layout, input: Tensor) -> Result<(Tensor, AttentionPass)> {
    let normed = layer.attention_norm.forward(&input)?;
    let heads = |projection| layout.split(&layer[projection].forward(&normed)?);
    let queries = (layout.rotate(&heads(Query)?, 1.0)? * layout.scale())?;
    let keys = layout.rotate(&heads(Key)?, 1.0)?;
    let values = heads(Value)?;
    let scores = queries.matmul(&keys.t()?)?;
    let masked = scores.reshape(((), layout.length, layout.length))?.broadcast_add(&layout.mask)?;
    let shares = softmax_last_dim(&masked)?.reshape(scores.shape())?;
    let mixed = shares.matmul(&values)?;
    let output = (layer[Output].forward(&layout.join(&mixed)?)? + &input)?;
    Ok((output, AttentionPass { input, queries, keys, values, shares, mixed }))
}

impl AttentionPass {
    pub fn backward(self, layer: &Layer, layout: &Layout, d_output: &Tensor, gradient: &mut Updates) -> Result<Tensor> {
        let Self { input, queries, keys, values, shares, mixed } = self;
        let d_mixed = layout.split(&layer[Output].backward(&layout.join(&mixed)?, d_output, gradient)?)?;
        // Shares add up to one, so only how much a value beats the mixture counts.
        let of_mixture = (&d_mixed * mixed)?.sum_keepdim(2)?;
        let d_scores = (d_mixed.matmul(&values.t()?)?.broadcast_sub(&of_mixture)? * &shares)?;
        let d_queries = layout.rotate(&(d_scores.matmul(&keys)? * layout.scale())?, -1.0)?;
        let d_keys = layout.rotate(&d_scores.t()?.matmul(&queries)?, -1.0)?;
        let d_values = shares.t()?.matmul(&d_mixed)?;

        let normed = layer.attention_norm.forward(&input)?;
        let mut back = |projection, d_heads| layer[projection].backward(&normed, &layout.join(d_heads)?, gradient);
        let d_normed = (back(Query, &d_queries)? + back(Key, &d_keys)? + back(Value, &d_values)?)?;
        layer.attention_norm.backward(&input, &d_normed)? + d_output
    }
}
