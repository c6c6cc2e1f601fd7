//! The text of a Word document, with its tracked changes accepted.

use std::io::{BufRead, BufReader, Read};

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::archive::{self, damaged};
use crate::read::Mebibytes;

const UNPACKED_LIMIT: Mebibytes = Mebibytes(512);

/// The parts that hold text, by the start of their names, each with the heading that it gets.
const PARTS: [(&str, &str); 6] = [
    ("word/document", ""),
    ("word/footnotes", "Footnotes:"),
    ("word/endnotes", "Endnotes:"),
    ("word/comments", "Comments:"),
    ("word/header", "Page header:"),
    ("word/footer", "Page footer:"),
];

/// Elements whose text stands elsewhere too, or is no longer there. `tabs` holds tab stops, not tabs.
const SKIPPED: [&str; 6] = ["Fallback", "moveFrom", "del", "tabs", "rPrChange", "pPrChange"];

pub(super) fn text(bytes: &[u8]) -> Result<String, String> {
    let mut archive = archive::open(bytes, UNPACKED_LIMIT)?;
    let mut names: Vec<String> =
        (0..archive.len()).filter_map(|at| Some(archive.by_index_raw(at).ok()?.name().ok()?.into())).collect();
    names.sort();
    if !names.iter().any(|name| name.starts_with(PARTS[0].0)) {
        return Err("this is not a Word document; export it as .docx, PDF, CSV or text".into());
    }
    let mut sections = Vec::new();
    for (start, heading) in PARTS {
        for name in names.iter().filter(|name| name.starts_with(start) && name.ends_with(".xml")) {
            let part = archive.by_name(name).map_err(damaged)?.take(UNPACKED_LIMIT.0 << 20);
            let text = part_text(BufReader::new(part)).map_err(damaged)?;
            if !text.trim().is_empty() {
                sections.push(format!("{heading}\n{}", text.trim()));
            }
        }
    }
    if sections.is_empty() {
        return Err("it has no text; if it holds scans, run text recognition (OCR) on them first".into());
    }
    Ok(sections.join("\n\n").trim_start().into())
}

fn part_text(xml: impl BufRead) -> Result<String, quick_xml::Error> {
    let mut reader = Reader::from_reader(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut writer = TextWriter::default();
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(element) if SKIPPED.contains(&element.local_name().as_ref()) => {
                reader.read_to_end_into(element.name(), &mut Vec::new())?;
            }
            Event::Start(element) => writer.start(&element),
            Event::End(element) => writer.end(element.local_name().as_ref()),
            Event::Text(text) if writer.is_in_text => writer.text += &text,
            Event::GeneralRef(name) if writer.is_in_text => writer.text += &unescape(&format!("&{};", &*name))?,
            Event::Eof => return Ok(writer.text),
            _ => {}
        }
    }
}

/// Writes a paragraph or a table's row on each line.
#[derive(Default)]
struct TextWriter {
    text: String,
    is_in_text: bool,
    /// Run together with its base, an exponent would make another number.
    is_superscript: bool,
    open_cells: usize,
}

impl TextWriter {
    fn start(&mut self, element: &BytesStart<'_>) {
        let attribute = |name: &str| {
            let found = element.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name);
            found.map(|attribute| attribute.value.into_owned()).unwrap_or_default()
        };
        match element.local_name().as_ref() {
            "r" => self.is_superscript = false,
            "vertAlign" => self.is_superscript = attribute("val") == "superscript",
            "t" => {
                self.is_in_text = true;
                self.text.extend(std::mem::take(&mut self.is_superscript).then_some('^'));
            }
            "tab" => self.text.push('\t'),
            "br" | "cr" => self.end_line(),
            "noBreakHyphen" => self.text.push('-'),
            "numPr" => self.text += "- ",
            "tc" => {
                self.open_cells += 1;
                self.text += "| ";
            }
            "footnoteReference" | "endnoteReference" => self.text += &format!("[note {}]", attribute("id")),
            "footnote" | "endnote" if attribute("type").is_empty() => {
                self.text += &format!("[note {}] ", attribute("id"));
            }
            // The parts of an equation's fraction and power.
            "num" => self.text.push('('),
            "den" => self.text += "/(",
            "sup" => self.text += "^(",
            _ => {}
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            "t" => self.is_in_text = false,
            "p" | "tr" => self.end_line(),
            "tc" => self.open_cells -= 1,
            "num" | "den" | "sup" => self.text.push(')'),
            _ => {}
        }
    }

    fn end_line(&mut self) {
        self.text.push(if self.open_cells == 0 { '\n' } else { ' ' });
    }
}
