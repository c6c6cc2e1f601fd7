//! What `calamine` leaves out of an OpenDocument sheet: merged cells, formulas with no value, and numbers' formats.

use std::io::{BufRead, BufReader};

use calamine::Dimensions;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::archive::{self, damaged};
use crate::table::LIMIT;

#[derive(Default)]
pub(super) struct Layout {
    pub merged: Vec<Dimensions>,
    /// Counted from 1.
    pub uncalculated_rows: Vec<usize>,
    /// Blocks of cells in the order of their starts, each with its format as Excel would write it.
    formats: Vec<(Dimensions, String)>,
}

impl Layout {
    pub fn read(bytes: &[u8], sheet: &str) -> Result<Self, String> {
        let mut archive = archive::open(bytes, LIMIT)?;
        let content = archive.by_name("content.xml").map_err(damaged)?;
        Self::parse(BufReader::new(content), sheet).map_err(damaged)
    }

    pub fn format_at(&self, (row, column): (u32, u32)) -> &str {
        let is_before = |block: &Dimensions| block.end.0 < row || (block.start.0 <= row && block.end.1 < column);
        let found = self.formats.get(self.formats.partition_point(|(block, _)| is_before(block)));
        found.filter(|(block, _)| block.contains(row, column)).map_or("", |(_, format)| format)
    }

    fn parse(xml: impl BufRead, sheet: &str) -> Result<Self, quick_xml::Error> {
        let mut reader = Reader::from_reader(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut layout = Self::default();
        // Equal rows and equal cells are stored once, so each element stands for a block.
        let mut block = Dimensions::default();
        let (mut next_row, mut next_column) = (0_u32, 0_u32);
        let (mut is_in_number, mut lacks_value) = (false, false);
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer)? {
                Event::Start(element) => match element.local_name().as_ref() {
                    name if name == "annotation"
                        || (name == "table" && attribute(&element, "name").as_deref() != Some(sheet)) =>
                    {
                        reader.read_to_end_into(element.name(), &mut Vec::new())?;
                    }
                    "table-row" => {
                        (block.start.0, block.end.0) = (next_row, last(next_row, &element, "number-rows-repeated"));
                        (next_row, next_column) = (block.end.0.saturating_add(1), 0);
                    }
                    "table-cell" | "covered-table-cell" => {
                        block.start.1 = next_column;
                        block.end.1 = last(next_column, &element, "number-columns-repeated");
                        next_column = block.end.1.saturating_add(1);
                        is_in_number = attribute(&element, "value-type").as_deref() == Some("float");
                        lacks_value =
                            attribute(&element, "formula").is_some() && attribute(&element, "value-type").is_none();
                        layout.add_cell(&element, block);
                    }
                    // A formula whose value is the empty text has no type either, but has a paragraph.
                    "p" => lacks_value = false,
                    _ => {}
                },
                Event::End(element) if lacks_value && element.local_name().as_ref() == "table-cell" => {
                    layout.uncalculated_rows.push(block.start.0 as usize + 1);
                }
                Event::Text(text) if is_in_number && !text.trim().is_empty() => {
                    is_in_number = false;
                    // Only a code, such as `00123` or `123-45-6789`, is shown like this.
                    if text.starts_with('0') || text.trim_start_matches('-').contains('-') {
                        layout.formats.push((block, text.replace(|c: char| c.is_ascii_digit(), "0")));
                    }
                }
                Event::Eof => return Ok(layout),
                _ => {}
            }
        }
    }

    fn add_cell(&mut self, cell: &BytesStart<'_>, block: Dimensions) {
        let (row, column) = block.start;
        let last_row = last(row, cell, "number-rows-spanned");
        if last_row > row {
            self.merged.push(Dimensions { start: block.start, end: (last_row, column) });
        }
        if attribute(cell, "value-type").as_deref() == Some("percentage") {
            self.formats.push((block, "0%".into()));
        }
    }
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = element.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
    Some(unescape(&found.value).ok()?.into())
}

/// The last of as many rows or columns as an attribute says, from the `first`.
fn last(first: u32, element: &BytesStart<'_>, count: &str) -> u32 {
    let count = attribute(element, count).and_then(|count| count.parse().ok()).unwrap_or(1_u32);
    first.saturating_add(count.saturating_sub(1))
}
