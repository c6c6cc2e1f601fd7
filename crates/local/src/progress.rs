//! News of a model being made ready.

/// A step in making a model ready.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress<'a> {
    /// Another process is preparing the same model.
    Waiting,
    /// Part of a file has arrived.
    Downloading {
        /// The file.
        name: &'a str,
        /// Bytes so far.
        done: u64,
        /// Bytes in all.
        total: u64,
    },
    /// Safetensors are being turned into GGUF and quantised.
    Converting {
        /// Bytes written so far.
        done: u64,
        /// About how many there will be.
        total: u64,
    },
}
