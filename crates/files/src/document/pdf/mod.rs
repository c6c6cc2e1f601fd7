//! The text of a PDF.

mod lines;
mod widths;

use pdf_extract::{Document, MediaBox, OutputDev, OutputError, Transform, output_doc_page};

use self::lines::Glyph;
use super::DocumentText;
use crate::archive::damaged;
use crate::panics;

/// A scan may still have a stamp or a page number.
const FEWEST_BYTES_OF_A_PAGE: usize = 60;

/// Each page's text, under its number.
pub(super) fn text(bytes: &[u8]) -> Result<DocumentText, String> {
    let loaded = panics::catch(|| Document::load_mem(bytes)).ok_or_else(|| damaged("its objects cannot be read"))?;
    let mut pdf = loaded.map_err(damaged)?;
    // One that only restricts printing or copying has an empty password.
    if pdf.is_encrypted() && pdf.decrypt("").is_err() {
        return Err("it has a password; save a copy without one".into());
    }

    widths::spell_out_ranges(&mut pdf);

    let mut document = DocumentText { text: String::new(), scanned_pages: Vec::new() };
    for (number, page) in pdf.get_pages() {
        let text = page_text(&pdf, number)
            .ok_or_else(|| format!("page {number} cannot be read; print it to a new PDF, or export it as text"))?;
        if !text.trim().is_empty() {
            document.text += &format!("[Page {number}]\n{}\n\n", text.trim());
        }
        if text.len() < FEWEST_BYTES_OF_A_PAGE && pdf.get_page_images(page).is_ok_and(|images| !images.is_empty()) {
            document.scanned_pages.push(number);
        }
    }
    if document.text.is_empty() {
        return Err("this PDF has no text, as is usual for a scan; run text recognition (OCR) on it first".into());
    }
    Ok(document)
}

fn page_text(pdf: &Document, number: u32) -> Option<String> {
    let mut page = Glyphs::default();
    panics::catch(|| output_doc_page(pdf, &mut page, number))?.ok()?;
    Some(lines::text(&page.glyphs))
}

/// The crate's own writer takes all text to run rightwards. It joins the cells of a table that is turned or drawn out of order.
#[derive(Default)]
struct Glyphs {
    glyphs: Vec<Glyph>,
    starts_run: bool,
}

impl OutputDev for Glyphs {
    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        spacing: f64,
        font_size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        let advance = width * font_size + spacing;
        self.glyphs.push(Glyph {
            text: text.into(),
            start: [place.m31, place.m32],
            end: [place.m31 + advance * place.m11, place.m32 + advance * place.m12],
            direction: [place.m11, place.m12].map(|part| part / place.m11.hypot(place.m12)),
            size: font_size.abs() * place.m21.hypot(place.m22),
            starts_run: std::mem::take(&mut self.starts_run),
        });
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        self.starts_run = true;
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
