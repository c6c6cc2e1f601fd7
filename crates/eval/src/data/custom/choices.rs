//! The options of the user's multiple-choice questions, and which of them the answer names.

use serde_json::Value;
use thoughtloom_answers::Options;
use thoughtloom_core::pattern;
use thoughtloom_runner::Result;

use super::cells::{as_text, python_list, python_texts};
use crate::score::Choices;
use thoughtloom_files::table::{Row, Table};

/// A way in which an answer may name an option.
type Naming = fn(&str, &[String]) -> Option<usize>;

/// One column that lists the options, or else a run such as `A, B, C` or `option 1, option 2`.
pub(super) fn columns(names: &[String]) -> Vec<usize> {
    if let Some(listed) = names.iter().position(|name| ["choices", "options"].contains(&name.as_str())) {
        return vec![listed];
    }
    let place = |mark: &str| {
        let is_option = |name: &String| {
            ["choice", "option", "answer", "op"].iter().any(|word| {
                name.strip_prefix(word).is_some_and(|rest| {
                    rest.trim_matches([' ', '(', ')']) == mark && (*word != "answer" || mark.parse::<u8>().is_err())
                })
            })
        };
        names.iter().position(|name| is_option(name) || (name == mark && mark.parse::<u8>().is_err()))
    };
    let lettered: Vec<_> = ('a'..='z').map_while(|letter| place(&letter.to_string())).collect();
    let numbered = || (usize::from(place("0").is_none())..).map_while(|number| place(&number.to_string())).collect();
    Some(if lettered.len() > 1 { lettered } else { numbered() })
        .filter(|run: &Vec<_>| run.len() > 1)
        .unwrap_or_default()
}

/// Each row's options, or `None` for a row that has none.
pub(super) fn of(table: &Table, columns: &[usize], answer: usize) -> Result<Vec<Option<Choices>>> {
    let rows: Vec<_> = table.rows.iter().map(|row| (row, options(row, columns))).collect();
    let asked = || rows.iter().filter(|(_, options)| !options.is_empty());
    if let Some((row, _)) =
        asked().find(|(_, options)| !(2..=Options::MOST).contains(&options.len()) || options.contains(&String::new()))
    {
        let cure = "list 2 to 26 options with none empty, split by | or by lines, or as a JSON array";
        return Err(table.error(row.line, format_args!("these choices cannot be read; {cure}")).into());
    }
    // The whole column settles what its answers mean, since `2` may be an option's text or its number.
    let fits = |naming: &Naming| asked().all(|(row, options)| naming(row.get(answer), options).is_some());
    let naming: Naming = match [by_letter, by_text, from_zero, from_one].map(|naming: Naming| fits(&naming)) {
        [false, true, ..] => by_text,
        [false, false, true, false] => from_zero,
        [false, false, false, true] => from_one,
        _ => |answer, options| by_letter(answer, options).or_else(|| by_text(answer, options)),
    };
    let choices = |(row, options): &(&Row, Vec<String>)| {
        let unclear = || {
            table.error(
                row.line,
                format_args!("the answer {:?} does not clearly name an option; write its letter", row.get(answer)),
            )
        };
        let right = &options[naming(row.get(answer), options).ok_or_else(unclear)?];
        Ok(Choices(options.iter().map(|option| (option.clone(), option == right)).collect()))
    };
    rows.iter().map(|row| (!row.1.is_empty()).then(|| choices(row)).transpose()).collect()
}

fn options(row: &Row, columns: &[usize]) -> Vec<String> {
    let mut options: Vec<String> = match columns {
        &[listed] => split(row.get(listed)),
        _ => columns.iter().map(|&column| row.get(column).into()).collect(),
    };
    options.truncate(options.iter().rposition(|option| !option.is_empty()).map_or(0, |last| last + 1));
    let unlettered = |(option, letter): (&String, char)| {
        let found = pattern!(r"(?s)^\(?([A-Za-z])[).:]\s+(.+)").captures(option)?;
        found[1].starts_with([letter, letter.to_ascii_lowercase()]).then(|| found[2].to_owned())
    };
    options.iter().zip('A'..).map(unlettered).collect::<Option<_>>().unwrap_or(options)
}

fn split(cell: &str) -> Vec<String> {
    match serde_json::from_str::<Value>(cell) {
        Ok(Value::Array(options)) => return options.iter().map(as_text).collect(),
        // ARC holds labels and texts side by side.
        Ok(Value::Object(fields)) => {
            return fields
                .get("text")
                .and_then(Value::as_array)
                .map_or_else(|| fields.values().map(as_text).collect(), |texts| texts.iter().map(as_text).collect());
        }
        _ => {}
    }
    // Python's tuples and R's vectors differ from a list only in their brackets.
    let as_list = pattern!(r"(?s)^c?\((.*)\)$").replace(cell, "[$1]");
    if let Some(options) = python_list(&as_list).or_else(|| python_texts(cell)) {
        return options;
    }
    for letter in [pattern!(r"(?:^|[,;|]?\s+)\(?([A-Z])[).:]\s+"), pattern!(r"(?:^|\s*[,;|]?\s+)\(?([a-z]) ?[).]\s+")] {
        let letters: String = letter.captures_iter(cell).map(|found| found[1].to_ascii_uppercase()).collect();
        if letters.len() > 1 && letters.chars().eq(('A'..).take(letters.len())) {
            return letter.split(cell).skip(1).map(String::from).collect();
        }
    }
    match ['\n', '|', ';'].into_iter().find(|&separator| cell.contains(separator)) {
        // Split at its commas, a list in another notation would give pieces of its syntax as options.
        _ if cell.starts_with("{'") || cell.starts_with("[{") => vec![cell.into()],
        None if pattern!(r"^\w*[\[({]").is_match(cell) => vec![cell.into()],
        separator => cell.split(separator.unwrap_or(',')).map(|option| option.trim().into()).collect(),
    }
}

fn by_letter(answer: &str, options: &[String]) -> Option<usize> {
    let found = pattern!(r"^\(?([A-Za-z])(?:[).]|[).:]\s+(.+))?$").captures(answer)?;
    let at = usize::from(found[1].to_ascii_uppercase().as_bytes()[0] - b'A');
    options.get(at).filter(|option| found.get(2).is_none_or(|text| text.as_str() == *option)).map(|_| at)
}

fn by_text(answer: &str, options: &[String]) -> Option<usize> {
    let loosely = || {
        options.iter().position(|option| {
            option.to_lowercase().trim_end_matches('.') == answer.to_lowercase().trim_end_matches('.')
        })
    };
    options.iter().position(|option| option == answer).or_else(loosely)
}

fn from_zero(answer: &str, options: &[String]) -> Option<usize> {
    answer.parse().ok().filter(|&at| at < options.len())
}

fn from_one(answer: &str, options: &[String]) -> Option<usize> {
    answer.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < options.len())
}
