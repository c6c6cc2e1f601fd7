//! From bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// Detection is slow, so it reads this many bytes from the first that is not ASCII.
const SAMPLE_BYTES: usize = 64 << 10;
/// A word or two could be in many encodings. Under a Western domain, the detector takes those for Windows-1252.
const WESTERN_DOMAIN: &[u8] = b"uk";

/// The text of a file, with `\n` ending its lines. An error says what else the file is.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    let (text, encoding, is_damaged) = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow).decode(bytes);

    // Old Windows tools end a file with Ctrl-Z.
    let text = text.trim_end_matches('\u{1a}').trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    if text.contains('\0') || text.starts_with("%PDF-") {
        return Err("this is not plain text; export it as text in UTF-8".into());
    }
    if is_damaged {
        return Err(invalid_at(&text, encoding.name()));
    }
    // Read in one encoding, a file that was pieced together from two would have half of its accents garbled.
    if encoding.is_single_byte() && bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) {
        return Err(invalid_at(&String::from_utf8_lossy(bytes), "UTF-8"));
    }
    Ok(text)
}

fn invalid_at(text: &str, encoding: &str) -> String {
    let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    format!("line {} is not valid {encoding}; save the file as UTF-8", before.matches('\n').count() + 1)
}

/// The text without what copying from a page or a chat leaves: hard spaces and a Markdown fence. Lines keep their numbers.
pub fn without_paste_marks(text: &str) -> Cow<'_, str> {
    let fenced = text.trim().strip_prefix("```").and_then(|opened| opened[opened.find('\n')?..].strip_suffix("```"));
    let text = fenced.unwrap_or(text);
    if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        for text in ["é", "£5", "naïve", "5 µm", "3×4", "Œuvre", "Tromsø,Bodø", "Café\n€5\n"] {
            let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            for bytes in [
                marked.clone().into_bytes(),
                text.replace('\n', "\r").into_bytes(),
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                [&WINDOWS_1252.encode(text).0[..], b"\x1a"].concat(),
            ] {
                assert_eq!(decode(&bytes).as_deref(), Ok(text), "{bytes:?}");
            }
        }
    }

    #[test]
    fn other_scripts_are_read_in_their_own_encodings() {
        for (encoding, text) in [(WINDOWS_1251, "Привет, как дела?"), (SHIFT_JIS, "東京,大阪")] {
            assert_eq!(decode(&encoding.encode(text).0).as_deref(), Ok(text));
        }
    }

    #[test]
    fn an_accent_far_into_a_file_is_still_seen() {
        let text = "a,b\n".repeat(SAMPLE_BYTES) + "Nîmes";
        assert_eq!(decode(&WINDOWS_1252.encode(&text).0), Ok(text));
    }

    #[test]
    fn what_cannot_be_read_for_sure_is_refused() {
        assert_eq!(decode(b"Caf\xc3\xa9\nCaf\xe9"), Err("line 2 is not valid UTF-8; save the file as UTF-8".into()));
        assert!(decode(b"PK\x03\x04\x14\0\x06\0\x08").is_err());
        assert!(decode(b"a\0,\0b\0").is_err());
    }
}
