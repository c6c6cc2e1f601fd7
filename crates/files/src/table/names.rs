//! Finding a column by its name, however that is spelt.

use unicode_normalization::UnicodeNormalization;

/// A column's name as lower-case words, with any unit or remark in round brackets after them.
pub fn words(name: &str) -> String {
    let plain = |text: &str| {
        let text: String = text.replace('#', " no ").nfkc().flat_map(char::to_lowercase).collect();
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    match name.split_once(['(', '[']).map(|(stem, remark)| (plain(stem), plain(remark))) {
        Some((stem, remark)) if !stem.is_empty() && !remark.is_empty() => format!("{stem} ({remark})"),
        _ => plain(name),
    }
}

/// The place of the one column of this name, or else of the one that has it before a remark. All are [`words`].
pub fn place(columns: &[String], name: &str) -> Option<usize> {
    let all = |fits: &dyn Fn(&str) -> bool| (0..columns.len()).filter(|&at| fits(&columns[at])).collect::<Vec<_>>();
    match (&all(&|column| column == name)[..], &all(&|column| column.split(" (").next() == Some(name))[..]) {
        (&[only], _) | ([], &[only]) => Some(only),
        _ => None,
    }
}
