//! Text on its way in from files, and on its way out to people.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text of a file as people really save it, with `\n` ending its lines.
///
/// It may be UTF-8 or UTF-16, with or without a byte-order mark, or Windows-1252. An error says what else it is.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess_encoding(bytes), 0));
    let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    // Old Windows tools end a file with Ctrl-Z.
    let text = text.trim_end_matches('\u{1a}').trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let line_of = |c: char| text.split(c).next().unwrap_or_default().matches('\n').count() + 1;
    if text.contains('\0') || text.starts_with("%PDF-") {
        return Err("this is not plain text; export it as text in UTF-8".into());
    }
    if is_damaged {
        let line = line_of(char::REPLACEMENT_CHARACTER);
        return Err(format!("line {line} is not valid {}; save the file as UTF-8", encoding.name()));
    }
    Ok(text)
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let zeros = |offset: usize| bytes.iter().skip(offset).step_by(2).take(512).filter(|&&byte| byte == 0).count();
    let most_pairs = (bytes.len() / 2).min(512) / 2;
    if zeros(1) > most_pairs && zeros(0) <= most_pairs {
        return UTF_16LE;
    }
    if zeros(0) > most_pairs && zeros(1) <= most_pairs {
        return UTF_16BE;
    }
    // Western text has its accents among plain letters. Any other text that is not UTF-8 is refused, not garbled.
    let has_utf8 = || bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    let has_foreign_run = || bytes.windows(4).any(|run| run.iter().all(|byte| !byte.is_ascii()));
    if str::from_utf8(bytes).is_ok() || has_utf8() || has_foreign_run() { UTF_8 } else { WINDOWS_1252 }
}

/// Refuses a stored format that is newer than the one `known`, in the words that say so.
pub fn check_version(found: Option<u64>, known: u64) -> Result<(), String> {
    match found {
        Some(version) if version > known => {
            Err(format!("this has format version {version}, but this build reads up to {known}; upgrade Thoughtloom"))
        }
        _ => Ok(()),
    }
}

/// `1,234,567`.
pub fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// `1 call`, `2 calls`.
pub fn plural(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

/// An amount with enough digits that a small cost never reads as none.
pub fn dollars(amount: f64) -> String {
    if amount <= 0.0 {
        return "$0".into();
    }
    let decimals = (1.0 - amount.log10().floor()).clamp(2.0, 9.0) as usize;
    format!("${amount:.decimals$}")
}

/// Whether a terminal would show the character rather than obey it, and XML would take it.
pub fn is_printable(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    matches!(c, '\n' | '\t') || !(c.is_control() || reorders_text || matches!(c, '\u{fffe}' | '\u{ffff}'))
}

/// The text with each character that is not [printable](is_printable) replaced.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").chars().map(|c| if is_printable(c) { c } else { char::REPLACEMENT_CHARACTER }).collect()
}

/// JSON with each character that is not [printable](is_printable) escaped, which leaves its value as it was.
pub fn printable_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if is_printable(c) { escaped.push(c) } else { escaped += &format!("\\u{:04x}", u32::from(c)) }
    }
    escaped
}

/// The start of the text as one printable line of at most `limit` characters.
pub fn excerpt(text: &str, limit: usize) -> String {
    let words = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    let mut line: Vec<char> = words.skip(1).take(limit.saturating_add(1)).collect();
    if line.len() > limit {
        line.truncate(limit.saturating_sub(1));
        line.push('…');
    }
    printable(&String::from_iter(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let text = "Café\r\n€5\r\n";
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        let marked = format!("\u{feff}{text}");
        for bytes in [
            marked.clone().into_bytes(),
            text.replace("\r\n", "\r").into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            b"Caf\xe9\r\n\x805\r\n\x1a".to_vec(),
        ] {
            assert_eq!(decode(&bytes).as_deref(), Ok("Café\n€5\n"), "{bytes:?}");
        }
    }

    #[test]
    fn what_cannot_be_read_for_sure_is_refused() {
        let expected = Err("line 2 is not valid UTF-8; save the file as UTF-8".into());
        assert_eq!(decode(b"Caf\xc3\xa9\nCaf\xe9"), expected);
        assert_eq!(decode(b"Russian:\n\xef\xf0\xe8\xe2\xe5\xf2"), expected);
        assert!(decode(b"PK\x03\x04\x14\0\x06\0\x08").is_err());
    }

    #[test]
    fn small_costs_keep_two_significant_digits() {
        assert_eq!([0.0, 0.000_001_23, 0.0456, 12.3].map(dollars), ["$0", "$0.0000012", "$0.046", "$12.30"]);
    }

    #[test]
    fn escape_sequences_lose_their_power() {
        assert_eq!(printable("a\x1b[2Jb\r\n\tc\u{9b}\u{202e}"), "a�[2Jb\n\tc��");
    }

    #[test]
    fn an_excerpt_is_one_short_line() {
        assert_eq!(excerpt("  één\n twee  drie", 8), "één twe…");
        assert_eq!(excerpt("één twee", 8), "één twee");
    }
}
