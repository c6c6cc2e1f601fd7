//! Files as people save them: text in any usual encoding, documents, tables, and downloads.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod archive;
pub mod document;
#[cfg(feature = "download")]
pub mod download;
mod panics;
mod read;
pub mod rows;
pub mod table;
mod text;
mod write;

pub use read::{FileError, Mebibytes, read_bytes, read_text, read_within};
pub use text::{decode, without_paste_marks};
pub use write::{folder_of, is_same_file, write_with};
