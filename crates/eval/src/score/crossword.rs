//! Mini crosswords: letters out of 25, words out of 10, and the whole game.

use thoughtloom_answers::StatedAnswer;
use thoughtloom_core::pattern;

use super::result::Score;

const SIDE: usize = 5;
const BLANK: char = '_';

pub(super) fn mark(found: &StatedAnswer, letters: &[char]) -> Option<Score> {
    let grid = on_one_line(&found.text).or_else(|| in_rows(&found.text)).or_else(|| on_one_line(found.line()))?;
    let is_right = |at: usize| grid[at] == letters[at];
    let rows = (0..SIDE).filter(|row| (0..SIDE).all(|column| is_right(row * SIDE + column)));
    let columns = (0..SIDE).filter(|column| (0..SIDE).all(|row| is_right(row * SIDE + column)));
    let right_letters = (0..grid.len()).filter(|&at| is_right(at)).count();
    let letters = right_letters as f64 / grid.len() as f64;
    let words = (rows.count() + columns.count()) as f64 / (2 * SIDE) as f64;
    let shown: Vec<_> = grid.chunks(SIDE).map(String::from_iter).collect();
    let score = Score::of(shown.join(" "), right_letters == grid.len());
    Some(score.with_metric("letters", letters).with_metric("words", words))
}

fn cells(text: &str) -> Vec<&str> {
    pattern!("[A-Za-z_]+").find_iter(text).map(|cell| cell.as_str()).collect()
}

/// Five words, or 25 letters, with nothing else.
fn on_one_line(text: &str) -> Option<Vec<char>> {
    let cells = cells(text);
    let is_grid = [(SIDE, SIDE), (SIDE * SIDE, 1)]
        .iter()
        .any(|&(count, size)| cells.len() == count && cells.iter().all(|cell| cell.len() == size));
    is_grid.then(|| cells.concat().to_uppercase().chars().collect())
}

/// The last five rows of the last full block of rows, or else the longest block. Short rows are padded.
fn in_rows(text: &str) -> Option<Vec<char>> {
    let row = |line: &str| {
        let unlabelled = pattern!(r"(?i)^\W*(?:(?:row|across|h) ?\d|\d)\W+").replace(line, "");
        let cells = cells(&unlabelled);
        let is_word = matches!(cells[..], [word] if word.len() >= 3) && !unlabelled.trim_end().ends_with([':', '!']);
        let is_letters = cells.len() > 1 && cells.iter().all(|cell| cell.len() == 1);
        ((is_word || is_letters) && !unlabelled.contains(|c: char| c.is_ascii_digit()))
            .then(|| cells.concat().to_uppercase())
    };
    let across = pattern!(r"(?im)^\W*(?:down|columns|vertical)\W*$").splitn(text, 2).next().unwrap_or_default();
    let text =
        if across.len() < text.len() && text[across.len()..].lines().count() <= SIDE + 3 { across } else { text };
    let lines: Vec<_> = text.lines().filter(|line| !cells(line).is_empty()).map(row).collect();
    let block =
        lines.split(Option::is_none).max_by_key(|block| block.len().min(SIDE)).filter(|block| block.len() > 1)?;
    let rows = block[block.len().saturating_sub(SIDE)..].iter().flatten();
    let padded = rows.flat_map(|row| row.chars().chain([BLANK; SIDE]).take(SIDE));
    Some(padded.chain(std::iter::repeat(BLANK)).take(SIDE * SIDE).collect())
}
