//! The adapter's matrices, as training holds them.

use std::collections::BTreeMap;

use thoughtloom_local::{LoraUpdate, Projection};

pub(super) type Result<T, E = candle_core::Error> = std::result::Result<T, E>;

/// A number for each of an adapter's: its weights, or their gradient.
pub type Updates = BTreeMap<(usize, Projection), LoraUpdate>;
