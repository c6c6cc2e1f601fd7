//! The default models, and what is known about them beyond their repositories.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The model that runs when none is named.
pub const CAPABLE_MODEL: &str = "local/HuggingFaceTB/SmolLM3-3B";

/// The model that stands in where memory is short. It is quick, and seldom right about anything hard.
pub const SMALL_MODEL: &str = "local/HuggingFaceTB/SmolLM2-360M-Instruct";

/// The least memory on which [`CAPABLE_MODEL`] is the default. A machine sold as 6 GB reports a little under that.
pub const CAPABLE_MODEL_MEMORY: u64 = 5 << 30;

/// A repository of safetensors whose best quantisation has been measured.
#[derive(Debug)]
pub(crate) struct CatalogEntry {
    repository: &'static str,
    pub quantization: &'static str,
    /// Repositories that hold it as GGUF, in the order that they are tried.
    pub builds: &'static [&'static str],
}

const LISTINGS: [CatalogEntry; 1] = [CatalogEntry {
    repository: "HuggingFaceTB/SmolLM3-3B",
    quantization: "Q4_K_M",
    builds: &["ggml-org/SmolLM3-3B-GGUF", "unsloth/SmolLM3-3B-GGUF"],
}];

pub(crate) fn listing(repository: &str) -> Option<&'static CatalogEntry> {
    LISTINGS.iter().find(|listing| listing.repository == repository)
}

/// The model that runs on this machine when none is named.
pub fn default_model() -> &'static str {
    default_for(memory())
}

fn default_for(memory: u64) -> &'static str {
    // Zero means that the system would not say.
    if (1..CAPABLE_MODEL_MEMORY).contains(&memory) { SMALL_MODEL } else { CAPABLE_MODEL }
}

/// The machine's memory, or its container's. What is free just now does not count, or the default would come and go.
fn memory() -> u64 {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_small_model_stands_in_only_where_memory_is_known_to_be_short() {
        assert_eq!([0, 4 << 30, 8 << 30].map(default_for), [CAPABLE_MODEL, SMALL_MODEL, CAPABLE_MODEL]);
    }
}
