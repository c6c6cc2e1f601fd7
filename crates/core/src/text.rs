//! Text on its way out to people and models.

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

/// Pieces of at most `bytes` that end at a paragraph, or else at a line, a sentence or a word.
pub fn passages(mut text: &str, bytes: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let most = &text[..text.floor_char_boundary(bytes)];
        let after = |mark: &str| most.rfind(mark).map(|at| at + mark.len()).filter(|&end| end > bytes / 4);
        let end = ["\n\n", "\n", ". ", " "].into_iter().find_map(after).filter(|_| most.len() < text.len());
        let (passage, rest) = text.split_at(end.unwrap_or(most.len()));
        text = rest;
        (!passage.is_empty()).then(|| passage.trim_end())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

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
