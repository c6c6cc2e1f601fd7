//! From the last layer to the log-probabilities of replies.

use candle_core::{Result, Tensor};
use candle_nn::ops::softmax_last_dim;

use crate::pack::PackedBatch;

/// Each row of logits is as long as the vocabulary, so only this many are held at once.
const ROWS: usize = 128;

/// The log-probability of each sequence's reply. `visit` is given some targets and the distributions before them.
pub(super) fn predict(
    head: &Tensor,
    normed: &Tensor,
    pack: &PackedBatch,
    mut visit: impl FnMut(&Tensor, &Tensor) -> Result<()>,
) -> Result<Vec<f64>> {
    let mut sums = vec![0.0; pack.sequences];
    for (start, targets) in (0..).step_by(ROWS).zip(pack.targets.chunks(ROWS)) {
        let tokens = Tensor::from_iter(targets.iter().map(|target| target.token), head.device())?;
        let logits = normed.narrow(0, start, targets.len())?.matmul(&head.t()?)?;
        let probabilities = softmax_last_dim(&logits)?;
        // A target's own probability can round to zero, so it is taken relative to the likeliest token's.
        let likeliest = logits.argmax_keepdim(1)?;
        let behind = (logits.gather(&tokens.unsqueeze(1)?, 1)? - logits.gather(&likeliest, 1)?)?;
        let logs = (behind + probabilities.gather(&likeliest, 1)?.log()?)?.flatten_all()?.to_vec1::<f32>()?;
        for (target, log) in targets.iter().zip(logs) {
            sums[target.sequence] += f64::from(log);
        }
        visit(&tokens, &probabilities)?;
    }
    Ok(sums)
}
