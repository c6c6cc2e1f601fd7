//! The text of a PDF.

use pdf_extract::{Document, PlainTextOutput, output_doc_page};

use super::DocumentText;
use crate::archive::damaged;
use crate::panics;

const RECOGNISE: &str = "run text recognition (OCR) on it first";

/// Each page's text, under its number.
pub(super) fn text(bytes: &[u8]) -> Result<DocumentText, String> {
    let loaded = panics::catch(|| Document::load_mem(bytes)).ok_or_else(|| damaged("its objects cannot be read"))?;
    let mut pdf = loaded.map_err(damaged)?;
    // One that only restricts printing or copying has an empty password.
    if pdf.is_encrypted() && pdf.decrypt("").is_err() {
        return Err("it has a password; save a copy without one".into());
    }

    let mut document = DocumentText { text: String::new(), scanned_pages: Vec::new() };
    for (number, page) in pdf.get_pages() {
        let text = page_text(&pdf, number)
            .ok_or_else(|| format!("page {number} cannot be read; print it to a new PDF, or export it as text"))?;
        if !text.trim().is_empty() {
            document.text += &format!("[Page {number}]\n{}\n\n", text.trim());
        } else if pdf.get_page_images(page).is_ok_and(|images| !images.is_empty()) {
            document.scanned_pages.push(number);
        }
    }
    if document.text.is_empty() {
        return Err(format!("this PDF has no text, as is usual for a scan; {RECOGNISE}"));
    }
    Ok(document)
}

fn page_text(pdf: &Document, number: u32) -> Option<String> {
    let mut text = String::new();
    panics::catch(|| output_doc_page(pdf, &mut PlainTextOutput::new(&mut text), number))?.ok()?;
    Some(text)
}
