//! A layer's gated feed-forward block, with its norm and its residual connection.

use candle_core::{Result, Tensor};
use candle_nn::ops::sigmoid;
use thoughtloom_local::Projection::{Down, Gate, Up};

use super::layer::Layer;
use super::updates::Updates;

pub(super) struct FeedForwardPass {
    input: Tensor,
    /// The gate's sigmoid.
    openness: Tensor,
    /// The gate times its sigmoid.
    activated: Tensor,
    up: Tensor,
}

pub(super) fn forward(layer: &Layer, input: Tensor) -> Result<(Tensor, FeedForwardPass)> {
    let normed = layer.feed_forward_norm.forward(&input)?;
    let gate = layer[Gate].forward(&normed)?;
    let up = layer[Up].forward(&normed)?;
    let openness = sigmoid(&gate)?;
    let activated = (gate * &openness)?;
    let output = (layer[Down].forward(&(&activated * &up)?)? + &input)?;
    Ok((output, FeedForwardPass { input, openness, activated, up }))
}

impl FeedForwardPass {
    pub fn backward(self, layer: &Layer, d_output: &Tensor, gradient: &mut Updates) -> Result<Tensor> {
        let Self { input, openness, activated, up } = self;
        let d_gated = layer[Down].backward(&(&activated * &up)?, d_output, gradient)?;
        let slope = ((openness.affine(-1.0, 1.0)? * &activated)? + openness)?;
        let d_gate = ((&d_gated * up)? * slope)?;
        let d_up = (d_gated * activated)?;

        let normed = layer.feed_forward_norm.forward(&input)?;
        let d_normed =
            (layer[Gate].backward(&normed, &d_gate, gradient)? + layer[Up].backward(&normed, &d_up, gradient)?)?;
        layer.feed_forward_norm.backward(&input, &d_normed)? + d_output
    }
}
