//! Names as people type them.

use std::borrow::Cow;

use strum::VariantArray;
use unicode_normalization::UnicodeNormalization;

/// Reads a variant's name, or lists the names.
pub(crate) fn by_name<T: VariantArray + Copy + Into<&'static str>>(given: &str) -> Result<T, String> {
    let wanted = given.trim().to_lowercase().replace(['_', ' '], "-");
    let found = T::VARIANTS.iter().copied().find(|&variant| variant.into() == wanted);
    found.ok_or_else(|| {
        let names: Vec<&str> = T::VARIANTS.iter().map(|&variant| variant.into()).collect();
        format!("choose one of {}", names.join(", "))
    })
}

/// A name without the differences that spreadsheets and keyboards put in: spacing, accents' form, width, a final `.0`.
pub(crate) fn tidy_name(name: &str) -> Cow<'_, str> {
    let name = name.trim();
    let is_whole = |(whole, zeros): &(&str, &str)| whole.parse::<i64>().is_ok() && *zeros == "0";
    if let Some((whole, _)) = name.split_once('.').filter(is_whole) {
        return whole.into();
    }
    if name.is_ascii() && !name.contains("  ") {
        return name.into();
    }
    let narrow = |c: char| if matches!(c, '！'..='～') { c.nfkc().next().unwrap_or(c) } else { c };
    let visible: String = name.nfc().filter(|c| !matches!(c, '\u{200b}' | '\u{feff}' | '\u{ad}')).map(narrow).collect();
    visible.split_whitespace().collect::<Vec<_>>().join(" ").into()
}

/// A name in lower case without what people put round it, as in `node "x"`, `the medici` or `member #5`.
pub(crate) fn without_title(name: &str) -> &str {
    let marks = ['"', '\'', '#'];
    match name.split_once(' ').map(|(title, rest)| (title, rest.trim_matches(marks))) {
        Some((title, rest)) if ["vertex", "node", "the"].contains(&title) || rest.parse::<u64>().is_ok() => rest,
        _ => name.trim_matches(marks),
    }
}

/// Where some words first stand in a text, other than as part of longer ones.
pub(crate) fn find_words(text: &str, words: &str) -> Option<usize> {
    let joins = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    text.match_indices(words)
        .map(|(at, _)| at)
        .find(|&at| !text[..at].ends_with(joins) && !text[at + words.len()..].starts_with(joins))
}
