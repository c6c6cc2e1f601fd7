//! The text of a document: PDF, Word, HTML or plain.

mod docx;
mod html;
mod pdf;

use std::path::Path;

use crate::archive::{is_compound_file, is_zip};
use crate::read::{FileError, Mebibytes};
use crate::text::decode;

/// The limit on a document's text, and on the file of one that is plain or HTML.
pub const TEXT_LIMIT: Mebibytes = Mebibytes(16);

/// What a document says.
#[derive(Debug)]
pub struct DocumentText {
    /// In the order that it is read.
    pub text: String,
    /// The pages, counted from 1, that have pictures and next to no text.
    pub scanned_pages: Vec<u32>,
}

/// Takes the text out of a file's bytes. HTML is known by the extension, since plain text may quote it.
pub fn extract(path: &Path, bytes: &[u8]) -> Result<DocumentText, FileError> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let whole = |text| DocumentText { text, scanned_pages: Vec::new() };
    let extracted = if bytes.starts_with(b"%PDF-") || extension == "pdf" {
        pdf::text(bytes)
    } else if is_zip(bytes) {
        docx::text(bytes).map(whole)
    } else if is_compound_file(bytes) {
        Err("this is an old office file, or has a password; save it as .docx or PDF, without one".into())
    } else if bytes.len() as u64 > TEXT_LIMIT.0 << 20 {
        Err(TEXT_LIMIT.exceeded())
    } else if ["html", "htm", "xhtml"].contains(&extension.as_str()) {
        decode(bytes).and_then(|html| html::text(&html)).map(whole)
    } else {
        decode(bytes).map(whole)
    };
    match extracted {
        Ok(document) if document.text.len() as u64 > TEXT_LIMIT.0 << 20 => {
            Err(FileError::new(path, format_args!("as text, {}", TEXT_LIMIT.exceeded())))
        }
        extracted => extracted.map_err(|problem| FileError::new(path, problem)),
    }
}
