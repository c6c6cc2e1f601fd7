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

/// The parts of an equation, and what opens each. A bracket closes it.
const EQUATION_PARTS: [(&str, &str); 8] = [
    ("num", "("),
    ("den", "/("),
    ("sup", "^("),
    ("sub", "_("),
    ("rad", "√("),
    ("deg", "degree("),
    ("d", "("),
    ("mr", "("),
];

pub(super) fn text(bytes: &[u8]) -> Result<String, String> {
    let mut archive = archive::open(bytes, UNPACKED_LIMIT)?;
    let mut names: Vec<String> =
        (0..archive.len()).filter_map(|at| Some(archive.by_index_raw(at).ok()?.name().ok()?.into())).collect();
    names.sort();
    if !names.iter().any(|name| name.starts_with(PARTS[0].0)) {
        return Err("of office files only .docx is read as a document; export it as PDF, CSV or text".into());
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
    style: RunStyle,
    open_cells: usize,
    hides_degree: bool,
}

/// The styles that change what text means.
#[derive(Default)]
struct RunStyle {
    is_superscript: bool,
    is_struck: bool,
    is_hidden: bool,
}

impl TextWriter {
    fn start(&mut self, element: &BytesStart<'_>) {
        let attribute = |name: &str| {
            let found = element.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name);
            found.map(|attribute| attribute.value.into_owned()).unwrap_or_default()
        };
        let is_on = || !["0", "false"].contains(&attribute("val").as_str());
        match element.local_name().as_ref() {
            "r" => self.style = RunStyle::default(),
            "vertAlign" => self.style.is_superscript = attribute("val") == "superscript",
            "strike" | "dstrike" => self.style.is_struck |= is_on(),
            "vanish" => self.style.is_hidden = is_on(),
            "t" if !self.style.is_hidden => {
                self.is_in_text = true;
                self.text.extend(self.style.is_superscript.then_some('^'));
                self.mark_if_struck();
            }
            "sym" => self.text.push(symbol(&attribute("font"), &attribute("char"))),
            "tab" | "ptab" => self.text.push('\t'),
            "br" | "cr" => self.end_line(),
            "noBreakHyphen" => self.text.push('-'),
            "numPr" => self.text += "- ",
            "tc" => {
                self.open_cells += 1;
                self.text += "| ";
            }
            "gridSpan" | "gridBefore" => {
                let columns = attribute("val").parse::<u8>().unwrap_or(0);
                let own = u8::from(self.open_cells > 0);
                self.text += &"| ".repeat(columns.saturating_sub(own).into());
            }
            "footnoteReference" | "endnoteReference" => self.text += &format!("[note {}]", attribute("id")),
            "footnote" | "endnote" if attribute("type").is_empty() => {
                self.text += &format!("[note {}] ", attribute("id"));
            }
            "chr" => self.text += &attribute("val"),
            // A square root has an empty degree.
            "degHide" if is_on() => self.hides_degree = true,
            "deg" if self.hides_degree => {}
            name => {
                self.text += EQUATION_PARTS.iter().find(|(part, _)| *part == name).map_or("", |(_, opening)| opening)
            }
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            "t" if self.is_in_text => {
                self.is_in_text = false;
                self.mark_if_struck();
            }
            "p" | "tr" => self.end_line(),
            "tc" => self.open_cells -= 1,
            "deg" if self.hides_degree => self.hides_degree = false,
            _ if EQUATION_PARTS.iter().any(|(part, _)| *part == name) => self.text.push(')'),
            _ => {}
        }
    }

    fn mark_if_struck(&mut self) {
        if self.style.is_struck {
            self.text += "~~";
        }
    }

    fn end_line(&mut self) {
        self.text.push(if self.open_cells == 0 { '\n' } else { ' ' });
    }
}

/// Word stores a sign from the font Symbol by its place in that font. Any other font's is shown as unknown.
fn symbol(font: &str, code: &str) -> char {
    const SIGNS: [(u8, char); 16] = [
        (0x2d, '−'),
        (0xa3, '≤'),
        (0xa5, '∞'),
        (0xac, '←'),
        (0xae, '→'),
        (0xb0, '°'),
        (0xb1, '±'),
        (0xb3, '≥'),
        (0xb4, '×'),
        (0xb7, '•'),
        (0xb8, '÷'),
        (0xb9, '≠'),
        (0xbb, '≈'),
        (0xd6, '√'),
        (0xd7, '⋅'),
        (0xe5, '∑'),
    ];
    let code = u16::from_str_radix(code, 16).ok().filter(|_| font == "Symbol").map(|code| code as u8);
    let sign = code.and_then(|code| match code {
        b'A'..=b'Z' => "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ".chars().nth((code - b'A').into()),
        b'a'..=b'z' => "αβχδεφγηιϕκλμνοπθρστυϖωξψζ".chars().nth((code - b'a').into()),
        b'0'..=b'?' | b'+' | b'%' => Some(code.into()),
        _ => SIGNS.iter().find(|&&(known, _)| known == code).map(|&(_, sign)| sign),
    });
    sign.unwrap_or(char::REPLACEMENT_CHARACTER)
}
