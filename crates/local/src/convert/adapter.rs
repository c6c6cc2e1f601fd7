//! An adapter's matrices as GGUF tensors.

use super::gguf::Tensor;
use super::projection::Projection;
use super::tensors::{exact, interleave_halves};
use crate::{Adapter, LoraUpdate};

/// An adapter's tensors, for a model whose heads have this size.
pub(super) fn of_adapter(adapter: &Adapter, head_size: usize) -> Vec<Tensor<'static>> {
    let rank = adapter.rank;
    let halves = |(&(layer, projection), LoraUpdate { a, b }): (&(usize, Projection), &LoraUpdate)| {
        let name = |half| format!("blk.{layer}.{}.weight.lora_{half}", projection.gguf_name());
        let rows: Vec<_> = b.chunks(rank).collect();
        // Rows that make no whole heads are left for llama.cpp to refuse.
        let is_rotated = projection.is_rotated() && rows.len().is_multiple_of(head_size);
        let b = if is_rotated { interleave_halves(&rows, head_size) } else { rows };
        [exact(name('a'), &[rank, a.len() / rank], a), exact(name('b'), &[b.len(), rank], &b.concat())]
    };
    adapter.updates.iter().flat_map(halves).collect()
}
