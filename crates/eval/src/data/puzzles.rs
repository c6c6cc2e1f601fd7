//! The Game of 24 and mini crosswords, in the files of Yao et al. (2023).

use std::path::Path;

use thoughtloom_runner::{Result, RunError};

use super::file;
use super::loaded::LoadedItems;
use crate::Item;
use crate::score::{AnswerKey, solve_24};
use thoughtloom_files::table::{Row, Table, place};

/// The puzzles that the fewest people solved come first; of two alike, the one that took longer.
pub(super) fn load_game24(path: &Path) -> Result<LoadedItems> {
    let table = Table::read(path, "the Game of 24's column Puzzles", |columns| place(columns, "puzzles").is_some())?;
    let [rank, puzzle, rate] =
        ["rank", "puzzles", "solved rate"].map(|name| place(table.columns(), name).unwrap_or(usize::MAX));
    let item = |row: &Row| {
        let numbers: Option<Vec<u32>> = row
            .get(puzzle)
            .split_whitespace()
            .map(|number| number.parse().ok().filter(|&number| number < 10_000))
            .collect();
        let solved = numbers
            .and_then(|numbers| <[u32; 4]>::try_from(numbers).ok())
            .and_then(|numbers| Some((numbers, solve_24(numbers)?)));
        let (numbers @ [a, b, c, d], solution) = solved
            .ok_or_else(|| table.error(row.line, "a puzzle is four whole numbers that can make 24; mend this one"))?;
        let share = match row.get(rate).trim_end_matches('%').trim().replace(',', ".").parse::<f64>() {
            Err(_) if rate != usize::MAX => {
                return Err(table.error(row.line, "the solved rate is not a number; write one such as 99.2%").into());
            }
            share => share.unwrap_or_default(),
        };
        let words = format!(
            "Make 24 from the numbers {a}, {b}, {c} and {d}. Use each exactly once, with only + - * / and brackets. Answer with one expression."
        );
        Ok((share, Item { id: row.get(rank).into(), ..Item::new(words, AnswerKey::Game24(numbers), solution) }))
    };
    let mut puzzles = table.rows.iter().rev().map(item).collect::<Result<Vec<_>>>()?;
    puzzles.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(LoadedItems::new(puzzles.into_iter().map(|(_, item)| item).collect(), table.notes))
}

pub(super) fn load_crosswords(path: &Path) -> Result<Vec<Item>> {
    let item = |(number, (clues, letters)): (usize, ([String; 10], [char; 25]))| {
        if !letters.iter().all(char::is_ascii_alphabetic) {
            return Err(RunError::in_file(path, format_args!("puzzle {number} has a cell that is no letter; mend it")));
        }
        let letters = letters.map(|letter| letter.to_ascii_uppercase());
        let list = |what: &str, clues: &[String]| {
            (1..).zip(clues).map(|(at, clue)| format!("\n{what} {at}: {clue}")).collect::<String>()
        };
        let words = format!(
            "Fill a 5 by 5 crossword that has no black squares, so that each row and each column is a word of five letters.\n{}{}\n\n\
             Answer with the five rows from the top, one on each line, with spaces between the letters.",
            list("Row", &clues[..5]),
            list("Column", &clues[5..])
        );
        let rows: Vec<_> =
            letters.chunks(5).map(|row| row.iter().map(char::to_string).collect::<Vec<_>>().join(" ")).collect();
        Ok(Item::new(words, AnswerKey::Crossword(letters.into()), rows.join("\n")))
    };
    (1..).zip(file::json::<Vec<_>>(path, "mini crosswords")?).map(item).collect()
}
