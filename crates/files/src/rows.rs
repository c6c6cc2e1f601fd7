//! The rows of CSV and its like.

pub use csv::StringRecord as Cells;

/// What may part a row's cells, the least ambiguous first.
pub const SEPARATORS: [u8; 4] = *b"\t;|,";

/// The separator that Excel's first line `sep=;` names.
pub fn declared_separator(text: &str) -> Option<u8> {
    text.strip_prefix("sep=")?.bytes().next().filter(|separator| separator.is_ascii() && *separator != b'\n')
}

/// A row that swallowed the rest of the file.
#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("line {line}: a quotation mark is never closed; close it or remove it")]
pub struct UnclosedQuote {
    line: usize,
}

/// Reads rows one at a time, into one buffer. They may differ in length.
#[derive(Debug)]
pub struct Rows<'t> {
    text: &'t str,
    reader: csv::Reader<&'t [u8]>,
    cells: Cells,
}

impl<'t> Rows<'t> {
    /// The separator must be ASCII.
    pub fn new(text: &'t str, separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        Self { text, reader: builder.from_reader(text.as_bytes()), cells: Cells::new() }
    }

    /// The next row, and the line that it starts on.
    pub fn next_row(&mut self) -> Result<Option<(usize, &Cells)>, UnclosedQuote> {
        let start = self.reader.position().clone();
        if !self.reader.read_record(&mut self.cells).expect("text in memory splits at ASCII into text") {
            return Ok(None);
        }
        // A record starts where the one before it ended, and so includes any empty lines.
        let source = &self.text[start.byte() as usize..self.reader.position().byte() as usize];
        let line = start.line() as usize + source.bytes().take_while(|&byte| byte == b'\n').count();
        if self.cells.as_slice().contains('\n') && source.matches('"').count() % 2 == 1 {
            return Err(UnclosedQuote { line });
        }
        if self.cells.as_slice().contains('"') {
            self.cells = self.cells.iter().map(unquote_after_space).collect();
        }
        Ok(Some((line, &self.cells)))
    }
}

/// After a space, the CSV reader leaves quotation marks in place.
fn unquote_after_space(cell: &str) -> &str {
    let inside = || cell.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
    inside().unwrap_or(cell)
}
